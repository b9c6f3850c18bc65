"""Each action by its keys, against real Lean. A test does many, since starting a supervisor takes seconds."""

import itertools
import re
import threading

from keyboard import at_dashboard
from loopback import Reply, calls

SQUARE = "def IsSq (n : Nat) : Prop := ∃ r, r * r = n\n\n"
FALSE = """\
theorem restored (a b : Nat) : a - b + b = a := by
  sorry

theorem caller (n : Nat) : n + 1 - 1 + 1 = n + 1 := restored (n + 1) 1

theorem halved (n : Nat) : n / 2 < n := by
  sorry
"""
# Automation finds no such witness.
BOTH = "theorem both : IsSq 1522756 ∧ IsSq 1525225 := by\n  sorry\n"


async def test_false_lemmas_get_hypotheses_and_undo_survives_a_restart(project, monkeypatch):
    project.write("A.lean", FALSE)
    project.env["FORMALIZE_AUTOMATION_SECONDS"] = "20"
    async with at_dashboard(project, monkeypatch) as at:
        await at.sees("Paused", "Scope: A.lean", "Model: none")
        rung = []
        monkeypatch.setattr(at.app, "bell", lambda: rung.append(True))
        await at.press("p")
        await at.becomes(restored="refuted", halved="refuted")
        assert [item.node for item in at.feed.inbox.items] == ["restored", "halved"]
        assert rung == [True]
        await at.press("n")
        await at.sees("Counterexample", "false for a = ", "⊢ a - b + b = a", "blocks 1")

        await at.press("a")
        await at.sees("(h : b ≤ a)", "no counterexample found")
        await at.until(lambda: "testing…" not in at.screen)
        for binder, told in (
            ("c \\le a", "does not elaborate"),
            ("a < 0", "contradict"),
            ("0 < a", "still false for"),
        ):
            at.app.screen.entry.fill("")
            await at.type(binder)
            await at.press("enter")
            await at.sees(told)
        at.app.screen.entry.fill("")
        await at.press("tab", "enter")
        await at.check(
            "Breaks 1 node: caller", "counterexample is gone", "+theorem restored (a b : Nat) (h : b ≤ a)"
        )
        assert project.read("A.lean") == FALSE
        await at.press("ctrl+r")
        await at.apply("restored (h := by sorry)", "Reopens 1 node: caller")
        await at.becomes(restored="proved", caller="proved")

        await at.press("n", "a")
        await at.sees("(h : 0 < n)", "no counterexample found")
        await at.check("This changes the target halved")
        await at.press("enter", "enter")
        await at.sees("Change a target?")
        assert "(h : 0 < n)" not in project.read("A.lean")
        await at.press("y")
        await at.becomes(halved="proved")
        await at.press("u")
        await at.sees("PASS (amended): 2 of 2 targets", "Amended: halved")
        await at.press("x")
        assert "PASS (amended)" in project.read(".formalize/audit-report.html")
        finished = project.read("A.lean")
        await at.press("escape", "z")
        await at.apply("Undoes", "-theorem halved (n : Nat) (h : 0 < n)")
        await at.becomes(halved="refuted")
        await at.until(lambda: not at.feed.cards["halved"].differences)
        assert "audit PASS" not in at.screen
    async with at_dashboard(project, monkeypatch) as at:
        assert at.feed.run.phase != "paused"
        await at.press("Z")
        await at.apply("Redoes")
        await at.becomes(halved="proved")
        assert project.read("A.lean") == finished
        await at.until(lambda: not at.feed.cards["halved"].differences)


async def test_a_node_is_split_proved_restated_and_edited_without_a_key(project, monkeypatch, tmp_path):
    original = SQUARE + BOTH
    project.write("A.lean", original)
    project.env |= {"FORMALIZE_AUTOMATION_SECONDS": "20", "EDITOR": f"sh {tmp_path / 'editor'}", "VISUAL": ""}
    (tmp_path / "editor").write_text(
        'echo "$1" > "$0.line"; sed s/1525225/1527696/ "$2" > "$2~"; mv "$2~" "$2"'
    )
    async with at_dashboard(project, monkeypatch) as at:
        for key in "cP":
            await at.press(key)
            await at.sees("That needs a model: set ANTHROPIC_API_KEY")
        await at.type("stheorem left : IsSq 1522756\ntheorem wrong : \\forall n : Nat, n \\le 3")
        await at.check("wrong is false", "+theorem wrong : ∀ n : Nat, n ≤ 3")
        assert "give the whole" not in at.screen
        await at.apply()
        await at.becomes(left="open", wrong="open")
        await at.press("D")
        await at.apply("Removes left, wrong")
        assert project.read("A.lean") == original
        await at.type("stheorem left : IsSq 1522756\ntheorem right : IsSq 1525225")
        await at.check("The parts give the whole")
        await at.apply()

        await at.select("left")
        await at.type("wexact \\<1233, rfl\\>")
        await at.press("enter")
        await at.sees("1233 * 1233")
        at.app.screen.field.fill("exact ⟨1234, rfl⟩")
        await at.check("+  exact ⟨1234, rfl⟩")
        await at.apply()
        await at.becomes(left="proved")
        await at.press("y")
        assert at.app.clipboard == "theorem left : IsSq 1522756 := by\n  exact ⟨1234, rfl⟩"

        await at.select("right")
        await at.press("E")
        await at.until(lambda: at.app.screen.entry.text == ": IsSq 1525225" and "enter check" in at.screen)
        await at.type(" \\or False")
        await at.check("+theorem right : IsSq 1525225 ∨ False")
        await at.apply()
        await at.type("iTry [1235] first.")
        await at.apply()
        await at.sees("Hint", "Try [1235] first.")

        await at.press("t")
        await at.sees("hint for right", "restated right", "split of both: left, right")
        await at.press("j", "z")
        await at.apply("-theorem right : IsSq 1525225 ∨ False")
        await at.sees("undone")
        await at.press("escape")

        await at.select("both")
        await at.press("e")
        await at.sees("Changed since it was anchored", "+ theorem both : IsSq 1522756 ∧ IsSq 1527696")
        assert (
            project.read("A.lean")
            .splitlines()[int((tmp_path / "editor.line").read_text()) - 1]
            .startswith("  sorry")
        )
        await at.press("u", "r")
        await at.sees("FAIL", "differs from the original")
        await at.press("escape", "O")
        await at.apply("Approves the changed target both")
        await at.until(lambda: not at.feed.inbox.items)
        await at.press("colon")
        await at.type("drop")
        await at.press("enter")
        await at.until(lambda: not at.feed.cards["both"].target)


async def test_a_running_prover_is_hinted_cancelled_retried_and_its_proof_reviewed(
    project, model, monkeypatch
):
    text = SQUARE + "theorem big : IsSq 1522756 := by\n  sorry\n"
    project.write("A.lean", text)
    project.env |= {
        "FORMALIZE_AUTOMATION_SECONDS": "0.5",
        "FORMALIZE_DIRECT_TURNS": "1000",
        "FORMALIZE_NODE_BUDGET": "100",
    }
    hinted, numbers = threading.Event(), itertools.count()

    def answer(request):
        if "haiku" in request.body["model"]:
            return calls("submit", proof="exact ⟨1234, rfl⟩")
        if "It ends in 4." in request.last:
            hinted.set()
        reply = calls("lookup", names=[f"Nat.guess_{next(numbers)}"])
        reply.blocks.insert(0, {"text": "Is it @[simp] or [bold]not[/bold]? \x1b[2J"})
        reply.pace = 0.3
        return reply

    model.answer = answer
    async with at_dashboard(project, monkeypatch, review=True) as at:
        await at.type("b40")
        await at.press("tab")
        await at.type("0")
        await at.press("enter")
        await at.sees("greater than or equal to 1")
        await at.press("backspace", "2")
        await at.apply()
        await at.sees("Budget: $40.00", "0 of 2")
        assert not model.requests
        await at.press("p")
        await at.sees("Is it @[simp] or [bold]not[/bold]?", "\\x1b[2J", "1 of 2", "direct")
        await at.type("iIt ends in 4.")
        await at.apply()
        await at.until(hinted.is_set)
        await at.press("q")
        await at.sees("This stops 1 prover")
        await at.press("n", "p")
        await at.becomes(big="open")
        await at.sees("Paused: press")
        await at.press("p")
        await at.becomes(big="proving")
        await at.press("x")
        await at.sees("you cancelled its prover")
        await at.type("r2")
        await at.press("tab")
        await at.type("claude-haiku-5-5")
        await at.apply()
        await at.sees("held for your review", "+  exact ⟨1234, rfl⟩")
        await at.press("R")
        await at.becomes(big="stuck")
        assert project.read("A.lean") == text
        await at.press("r")
        await at.apply()
        await at.sees("held for your review")
        await at.press("o")
        await at.becomes(big="proved")
        assert project.read("A.lean") == text.replace("sorry", "exact ⟨1234, rfl⟩")


ADVICE = """Take the roots apart.
```lean
theorem left : IsSq 1522756
```
```lean
theorem other : IsSq 1525225
```
Or give both at once, which is what I would do first:
```lean
exact ⟨⟨1234, rfl⟩, ⟨1235, rfl⟩⟩
```"""


async def test_the_partner_and_the_planner_advise_and_a_proposal_is_approved(project, model, monkeypatch):
    project.write("A.lean", SQUARE + BOTH + "\ntheorem halved (n : Nat) : n / 2 < n := by\n  sorry\n")
    project.env |= {"FORMALIZE_AUTOMATION_SECONDS": "20"}

    pieces, go_on = itertools.count(), threading.Event()

    class Halting(Reply):
        """The server asks for its pace before each piece, so this holds the last piece back."""

        def _pace(self):
            return 0.3 if next(pieces) < len(ADVICE) // 20 - 1 else 0 * go_on.wait(240)

        pace = property(_pace, lambda *_: None)

    def answer(request):
        if request.role == "partner":
            return Halting([{"text": ADVICE}])
        if request.role == "planner":
            lemma = {
                "lean": "theorem right : IsSq 1525225",
                "prose": "A square.",
                "sketch": "Its root.",
                "uses": [],
            }
            return calls("submit_plan", lemmas=[lemma], target_uses=["right"], target_sketch="Pair them.")
        if request.role == "refiner":
            return calls(
                "propose", node="halved", signature="(n : Nat) (h : 0 < n) : n / 2 < n", reason="Not at 0."
            )
        return calls("answer", reason="It does.", yes=True)

    model.answer = answer
    async with at_dashboard(project, monkeypatch) as at:
        await at.type("cWhy \\to not?")
        await at.press("enter")
        await at.sees("Take the roots")
        assert "as proof" not in at.screen
        go_on.set()
        await at.sees("^r as proof", "enter ask")
        assert "Why → not?" in model.asked("partner")[0].opening
        await at.press("escape", "c")
        await at.sees("Why → not?", "Or give both at once")
        await at.press("ctrl+t")
        await at.apply("Take the roots apart.")
        await at.press("ctrl+s")
        await at.check("+theorem left : IsSq 1522756", "+theorem other", "give the whole")
        await at.press("escape", "escape", "s")
        await at.sees("Ask the planner")
        await at.press("tab", "enter", "enter")
        await at.sees("+theorem right : IsSq 1525225")
        assert "right" not in project.read("A.lean")
        await at.apply()
        await at.becomes(right="open")
        await at.press("c", "ctrl+r")
        await at.check("It checks.")
        await at.apply()
        await at.becomes(both="proved")
        await at.press("escape", "p")
        await at.until(lambda: [item.kind for item in at.feed.inbox.items] == ["proposal"])
        await at.press("n")
        await at.sees("A statement from the refiner waits", "Not at 0.")
        await at.press("o")
        await at.apply("This changes the target halved")
        await at.becomes(halved="proved")
        assert re.search(r"\$0\.\d+ of \$5\.00", at.screen)
