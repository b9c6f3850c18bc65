"""What a write may and may not do to a project."""

import os
import signal
from functools import partial

import pytest
from loopback import calls
from squares import QUICK, gated, in_process, square
from watched import watched

from formalize.app.actions.handlers import perform
from formalize.app.actions.requests import Assume, TryProof
from formalize.app.revisions import plans
from formalize.app.revisions.journal import Journal
from formalize.core.attempt import Attempt, Rung
from formalize.core.errors import Problem
from formalize.core.note import Note, NoteKind
from formalize.core.plan import Draft, Lemma, Plan
from formalize.core.revision import RevisionKind
from formalize.lean.audit.judge import Judge
from formalize.lean.project.graph import ModuleGraph
from formalize.lean.proving.candidates import Constraints
from formalize.lean.proving.splice import Candidate

EASY = "theorem easy (n : Nat) : n ≤ n + 1 := by\n  sorry\n"


async def test_saves_that_lean_reads_the_same_neither_stop_a_request_nor_get_lost(
    project, opened, model, monkeypatch
):
    project.write("A.lean", f"def unused := 1\n\n{square('big')}")
    gate = gated(model)
    async with watched(opened("A.lean", **in_process(model, monkeypatch)), paused=False) as run:
        await run.until(lambda: model.requests)
        for old, new in (
            ("theorem big", "/-- Mine. -/\ntheorem big"),
            ("  sorry", "  -- an idea\n  sorry"),
            (" : ∃ n : Nat, ", " :\n    ∃ n : Nat,  "),
            ("def unused", "/-- Also mine. -/\ndef unused"),
            # A half-typed statement is another goal, but the request is let finish.
            ("1522756", "1522756 +"),
            ("1522756 +", "1522756"),
        ):
            project.edit("A.lean", old, new)
            await run.until(lambda: run.loaded.snapshot.modules["A"].source.raw == project.read("A.lean"))
        saved = project.read("A.lean")
        gate.set()
        await run.becomes(big="proved")
        assert project.read("A.lean") == saved.replace("sorry", "exact ⟨1234, rfl⟩")
        assert len(model.requests) == 1
        assert run.loaded.store.spending.total() < 0.05


async def test_the_goal_and_its_context_follow_what_lean_reads(project, opened):
    text = """
        structure Pos where
          n : Nat
          pos : 0 < n
        instance : Inhabited Pos := ⟨⟨1, sorry⟩⟩
        def f (n : Nat) := n + 1
        theorem about : (default : Pos).n = f 0 := sorry
        theorem apart : 1 = 2 := sorry
    """
    project.write("A.lean", text)
    async with opened("A.lean") as loaded:

        async def changes(old, new):
            was = loaded.blueprint
            project.edit("A.lean", old, new)
            await loaded.refresh()
            fields = [(name, field) for name in ("about", "apart") for field in ("goal_hash", "context_hash")]
            return {(n, f) for n, f in fields if getattr(was[n], f) != getattr(loaded.blueprint[n], f)}

        assert not await changes("structure", "/-! A heading. -/\n\n/-- Positive. -/\nstructure")
        assert not await changes("⟨1, sorry⟩", "⟨1, by decide⟩")
        assert not await changes(":= n + 1", ":=\n  n + 1 -- the next")
        assert not await changes("apart : 1 = 2", "apart : (Eq 1 (2))")
        for old, new in (("⟨1, by", "⟨2, by"), ("n + 1", "n + 2")):
            assert await changes(old, new) == {
                ("about", "goal_hash"),
                ("about", "context_hash"),
                ("apart", "context_hash"),
            }


def test_a_helper_takes_no_name_that_the_build_has_elsewhere(project, model, lake):
    project.write("../dep/lakefile.toml", 'name = "dep"\n[[lean_lib]]\nname = "Dep"\n')
    project.write("../dep/Dep.lean", "theorem in_dependency : True := trivial\n")
    extra = '[[require]]\nname = "dep"\npath = "../dep"\n[[lean_lib]]\nname = "Extra"'
    project.lake(extra, A=square("big"), B="import Dep\ntheorem in_sibling : True := trivial\n")
    project.write("Extra.lean", "import P\n-- its_own\ntheorem in_other_library : True := trivial\n")
    lake(project.root, "build", "Dep")
    names = ["in_sibling", "in_other_library", "in_dependency", "its_own"]
    model.answer = lambda request: calls(
        "submit",
        helpers=f"theorem {names[request.turn]} : ∃ n : Nat, n * n = 1522756 := ⟨1234, rfl⟩",
        proof=f"exact {names[request.turn]}",
    )
    assert "PASS" in project.run("prove", "P/A.lean", **QUICK).out
    assert [
        f"`{name}` is in use" in request.last
        for name, request in zip(names, model.requests[1:], strict=False)
    ] == [True] * 3
    lake(project.root, "build", "P", "Extra")


async def test_typed_tactics_are_the_persons(project, opened):
    project.write(
        "A.lean",
        f"{EASY}\ntheorem top : 3 ≤ 3 + 1 := by\n  sorry\n\ntheorem other : 4 ≤ 4 + 1 := by\n  sorry\n",
    )
    async with opened("A.lean") as loaded:
        do = partial(perform, loaded.supervisor())
        await do(TryProof("easy", "omega"))
        await do(TryProof("top", "exact easy 3"))
        await loaded.editor.apply(
            lambda: plans.rewrite_for(
                loaded.project,
                "other",
                Draft((Lemma("theorem step : 4 ≤ 4 + 1", "So.", "So."),), (("other", ("step",)),)),
                "planner",
                RevisionKind.PLAN,
            )
        )
        await do(TryProof("step", "exact easy 4"))
        change = await do(Assume("easy", "0 < n", approve=True))
        assert change.broken == ("top", "step")
        assert all(typed in project.read("A.lean") for typed in ("exact easy 3", "exact easy 4"))


async def test_notes_go_with_their_write(project, opened, monkeypatch):
    project.write("A.lean", square("big"))
    plan = Plan(
        Draft((Lemma("theorem step : 1 < 2", "So.", "So."),), (("big", ("step",)),)),
        (Note("big", NoteKind.SKETCH, "So."),),
    )
    async with opened("A.lean", quiet_seconds=0) as loaded:
        writer, goal = loaded.supervisor().writer, loaded.blueprint["big"]
        attempt = loaded.attempts.begin(Attempt("big", Rung.PLANNER, goal.goal_hash))
        project.edit("A.lean", "1522756", "1525225")
        assert await writer.offer(attempt, plan, writer.plan(attempt, goal, plan)) == "found"
        assert not loaded.store.notes.everywhere(*NoteKind)
        assert not loaded.store.revisions.authorships()

        project.edit("A.lean", "1525225", "1522756")
        await loaded.refresh()
        # The files are written, and the process dies before it can record that.
        with monkeypatch.context() as patched, pytest.raises(ZeroDivisionError):
            patched.setattr(Journal, "_complete", lambda *_: 1 / 0)
            await writer.stored(loaded.history[attempt.id], Constraints())
        assert not loaded.store.notes.everywhere(*NoteKind)
    async with opened("A.lean") as loaded:
        assert [note.kind for note in loaded.store.notes.everywhere(*NoteKind)] == [
            "comment",
            "sketch",
            "plan",
        ]
        assert (loaded.history[attempt.id].outcome, loaded.history.author(loaded.blueprint["step"])) == (
            "written",
            "planner",
        )


async def test_a_target_does_not_change_while_the_judge_gives_no_answer(project, opened, monkeypatch):
    project.write("A.lean", EASY)
    examine = Judge.examine

    async def hurried(self, folder, modules, inquiry, seconds):
        await self.close()
        return await examine(self, folder, modules, inquiry, 1e-9)

    with monkeypatch.context() as patched:
        # A stopped judge is sure to be late.
        start = ModuleGraph.program

        async def stopped(self, name, *arguments, **options):
            program = await start(self, name, *arguments, **options)
            os.killpg(program.child.process.pid, signal.SIGSTOP)
            return program

        async with opened("A.lean") as loaded:
            do = partial(perform, loaded.supervisor())
            patched.setattr(Judge, "examine", hurried)
            patched.setattr(ModuleGraph, "program", stopped)
            with pytest.raises(Problem, match="could not tell"):
                await do(Assume("easy", "0 < n"))
    assert project.read("A.lean") == EASY


def test_a_read_only_file_holds_up_only_its_own_nodes(project):
    project.lake(A=EASY, B=EASY.replace("easy", "other"))
    (project.root / "P/A.lean").chmod(0o444)
    nodes = project.run("prove", "--json", code=1).nodes
    assert (nodes["easy"]["status"], nodes["other"]["status"]) == ("stuck", "proved")
    assert "P/A.lean is read-only" in nodes["easy"]["reason"]
    assert project.status().statuses["easy"] == "stuck"
    (project.root / "P/A.lean").chmod(0o644)
    project.run("prove")


async def test_remarks_that_look_like_lists_of_parents_stay(project, opened):
    mine, note = "-- uses: nothing deep, see my notes", "-- uses: -- see page 12"
    project.write(
        "A.lean", f"theorem two : 1 < 2 ∧ 2 < 3 := by\n  {mine}\n  constructor\n  · sorry\n  · sorry\n"
    )
    draft = Draft((Lemma("theorem step : 3 < 4", "So.", "So."),), (("two", ("step",)),))
    async with opened("A.lean", quiet_seconds=0) as loaded:
        await loaded.editor.apply(
            lambda: plans.rewrite_for(loaded.project, "two", draft, "planner", RevisionKind.PLAN)
        )
        project.edit("A.lean", "3 < 4 := by\n  sorry", f"3 < 4 := by\n  sorry {note}")
        await loaded.refresh()
        supervisor, goal = loaded.supervisor(), loaded.blueprint["two"]
        attempt = loaded.attempts.begin(Attempt("two", Rung.AUTOMATION, goal.goal_hash))
        await supervisor.writer.proof(attempt, goal, Candidate({0: "omega", 1: "omega"}), Constraints())
        await perform(supervisor, TryProof("two", "decide"))
        assert project.read("A.lean").endswith(f"  {mine}\n  constructor\n  · decide\n  · omega\n")
        assert note in project.read("A.lean")
