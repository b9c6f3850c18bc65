import threading

from driver import until
from loopback import calls

SQUARES = """\
def IsSq (n : Nat) : Prop := ∃ r, r * r = n

theorem both : IsSq 1522756 ∧ IsSq 1525225 := by
  sorry
"""
QUICK = {"FORMALIZE_AUTOMATION_SECONDS": "0.2"}
YES = calls("answer", reason="They do.", yes=True)
LEFT = "theorem left : IsSq 1522756 := by\n  exact ⟨1234, rfl⟩"


def effort(request):
    return request.body["output_config"]["effort"]


def test_a_first_attempt_plans_with_proofs_and_only_the_faulty_one_gets_a_prover(project, model):
    project.write("A.lean", SQUARES)
    stated = {"prose": "It is a square.", "sketch": "Give the root, by `Nat.mul_self_sqrt_eq`."}
    plan = calls(
        "submit_plan",
        lemmas=[
            {"lean": "theorem left : IsSq 1522756", "proof": "refine ⟨1234, ?_⟩\ncontradiction", **stated},
            {"lean": "theorem right : IsSq 1525225", "proof": "refine ⟨1236, ?_⟩\ndecide", **stated},
        ],
        target_uses=["left", "right"],
        target_sketch="Pair them.",
        target_proof="exact ⟨left, right⟩",
    )
    replies = [plan, YES, calls("amend", changes=[{"old": "1236", "new": "1235"}])]
    model.answer = lambda _: replies.pop(0)
    done = project.run("prove", "A.lean", "--json", **QUICK)
    first, check, prover = model.requests
    assert (effort(first), effort(prover)) == ("medium", "high")
    assert "theorem left" in check.opening
    assert "theorem right" in check.opening
    assert (
        "## The last proof\n\n```lean\nrefine ⟨1236, ?_⟩\ndecide\n```\nIt checks but for 1 step."
        in prover.opening
    )
    assert "`Nat.mul_self_sqrt_eq` is not available" in prover.opening
    assert "mul_self_sqrt_eq" not in project.read("A.lean")
    assert "theorem left : IsSq 1522756 := by\n  refine ⟨1234, ?_⟩\n  rfl\n" in project.read("A.lean")
    assert done.nodes["left"]["author"] == "planner"
    assert "✓ proved left (claude-opus-5-6)" in done.err


def test_a_declined_plan_leads_to_the_prover_and_a_stall_to_a_race_that_keeps_the_helpers(project, model):
    project.write("A.lean", SQUARES)
    won = threading.Event()

    def answer(request):
        if request.role == "planner":
            return calls("stop", reason="There is nothing to split here: it only takes the right witnesses.")
        if "short first attempt" in request.opening:
            if request.turn:
                return calls(
                    "give_up",
                    verdict="proof too hard",
                    obstacle="I do not find the second root, however I try.",
                )
            return calls("submit", helpers=LEFT, proof="refine ⟨left, ?_⟩\nsorry")
        if effort(request) == "high":
            return calls("submit", proof=f"exact ⟨left, {request.turn}, by decide⟩")
        if "take a different one" in request.opening:
            won.wait()
            return calls("submit", proof="exact ⟨⟨1234, rfl⟩, 1235, rfl⟩")
        return calls("submit", proof="exact ⟨left, 1235, rfl⟩")

    model.answer = answer
    process = project.start("prove", "A.lean", **QUICK)
    try:
        until(lambda: process.poll() is not None or "sorry" not in project.read("A.lean"))
    finally:
        won.set()
    project.finish(process, 0)
    provers = model.asked("prover")
    assert [effort(each) for each in provers] == ["medium"] * 2 + ["high"] * 5 + ["xhigh"] * 2
    assert LEFT in provers[2].opening
    assert "Tests find the step `4 * 4 = 1525225` false" in provers[-1].opening
    assert project.read("A.lean").endswith(
        f"{LEFT}\n\n" + SQUARES.partition("\n\n")[2].replace("sorry", "exact ⟨left, 1235, rfl⟩")
    )


def test_the_free_search_runs_beside_the_model_and_when_the_money_is_gone(project, model):
    project.write("A.lean", "theorem big : ∃ n : Nat, n * n = 1522756 := by\n  sorry\n")
    project.run("prove", "A.lean", "--budget", "0", FORMALIZE_SEARCH_SECONDS="20", **QUICK)
    assert not model.requests
    project.write("B.lean", "theorem bigger : ∃ n : Nat, n * n = 1525225 := by\n  sorry\n")

    def slow(_):
        until(lambda: project.status().json["proposals"])
        return calls("lookup", names=["Nat"])

    model.answer = slow
    racing = {"FORMALIZE_SEARCH_SECONDS": "20", "FORMALIZE_CHECKERS": "2", "FORMALIZE_REVIEW": "true"}
    done = project.run("prove", "B.lean", "--json", code=1, **racing, **QUICK)
    assert [each["node"] for each in done.json["proposals"]] == ["bigger"]
    assert len(model.requests) <= 1


def test_a_prover_sees_the_notation_the_variables_and_its_neighbours_as_they_are_written(project, model):
    defined = (
        'def IsSq (n : Nat) : Prop := ∃ r, r * r = n\nprefix:max "□" => IsSq\ninfixl:65 " ⊹ " => Nat.add\n'
    )
    near = "theorem small : □(4 : Nat) := ⟨2, rfl⟩"
    project.lake(
        A=defined, B=f"import P.A\nvariable (k : Nat)\n{near}\ntheorem big : □1522756 := by\n  sorry\n"
    )
    model.answer = lambda _: calls("submit", proof="exact ⟨1234, rfl⟩")
    project.run("prove", **QUICK)
    (request,) = model.requests
    assert '```lean\nprefix:max "□" => IsSq\nvariable (k : Nat)\n```' in request.opening
    assert "theorem small : □(4 : Nat)\n```" in request.opening
    assert f"## Proofs nearby\n\n```lean\n{near}" in request.opening
