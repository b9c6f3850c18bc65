"""After each fault nothing is lost, nothing is wrongly proved, no process is left, and the next run finishes."""

import asyncio
import errno
import os
import shutil
import signal
import sqlite3
import threading

import psutil
import pytest
from driver import descendants, gone, until
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test
from loopback import calls

from formalize.app.actions import queue
from formalize.app.project.cards import BoardBuilder
from formalize.app.revisions import fills
from formalize.app.revisions.journal import Journal
from formalize.app.run.scope import Scope
from formalize.app.run.supervisor import Supervisor
from formalize.core.errors import Problem, Refused
from formalize.lean.project import source
from formalize.lean.project.assembly import Assembler
from formalize.lean.proving.splice import Candidate
from formalize.store.tables import Revision

HARD = "theorem big : ∃ n : Nat, n * n = 1522756 := by\n  sorry\n"
QUICK = {"FORMALIZE_AUTOMATION_SECONDS": "0.3"}


def test_a_killed_prover_and_checker_and_a_closed_terminal(project, model):
    project.write("A.lean", HARD)
    proceed = threading.Event()

    def answer(request):
        if request.turn == 0:
            return calls("check", proof="exact ⟨1, rfl⟩")
        proceed.wait()
        return calls("submit", proof="exact ⟨1234, rfl⟩")

    model.answer = answer
    process = project.start("prove", "A.lean", **QUICK)
    until(lambda: len(model.requests) == 2)
    for child in descendants(process):
        if child.name() in ("Checker", "lean") or "formalize.agents.forkserver" in child.cmdline()[-1:]:
            child.kill()
    until(lambda: len(model.requests) == 3)
    children = descendants(process)
    process.send_signal(signal.SIGHUP)
    project.finish(process, 130)
    until(lambda: gone(children))
    assert project.read("A.lean") == HARD
    proceed.set()
    project.run("prove", **QUICK)
    assert [request.turn for request in model.requests] == [0, 1, 1, 1]


async def prove(loaded, name, script="omega"):
    rewrite = await fills.fill(
        loaded,
        name,
        loaded.snapshot.origin(name).skeleton,
        Candidate({0: script}, layouts={0: 0}),
        "automation",
    )
    return rewrite.apply()


async def test_a_full_disk_changes_nothing(project, opened, monkeypatch):
    project.write("A.lean", text := "theorem a (n : Nat) : n ≤ n := by\n  sorry\n")

    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    async with opened("A.lean") as loaded:
        with monkeypatch.context() as patched, pytest.raises(Problem, match="No space left"):
            patched.setattr(source.os, "fsync", full)
            await prove(loaded, "a")
        assert (project.tree(), loaded.store.rows(Revision)) == ({"A.lean": text.encode()}, [])
        await prove(loaded, "a")
        assert loaded.standings()["a"].status == "proved"


def paused_before_its_proof(project, model, proof, *words):
    """A run whose prover waits for its reply, and the way to let that arrive."""
    proceed = threading.Event()
    model.answer = lambda _: proceed.wait() and calls("submit", proof=proof)
    process = project.start("prove", *words, **QUICK)
    until(lambda: model.requests)
    return process, proceed.set


def test_a_disk_that_fills_in_mid_run_ends_it_and_the_next_run_finishes(project, model):
    project.write("A.lean", HARD)
    process, proceed = paused_before_its_proof(project, model, "exact ⟨1234, rfl⟩", "A.lean")
    children = descendants(process)
    # From now on none of the supervisor's files takes another byte.
    psutil.Process(process.pid).rlimit(psutil.RLIMIT_FSIZE, (0, 0))
    proceed()
    assert "The database cannot be used" in project.finish(process, 2).err
    until(lambda: gone(children))
    assert project.tree() == {"A.lean": HARD.encode()}
    assert project.run("prove", "--json", **QUICK).statuses == {"big": "proved"}


def test_a_toolchain_that_changes_in_mid_run_passes_no_audit(project, model):
    project.write("A.lean", HARD)
    process, proceed = paused_before_its_proof(project, model, "exact ⟨1234, rfl⟩", "A.lean")
    pin = project.write("lean-toolchain", "leanprover/lean4:nightly-2031-01-01")
    proceed()
    done = project.finish(process, 2)
    assert "`lean-toolchain` has changed" in done.err and "PASS" not in done.out
    pin.unlink()
    assert project.run("prove", "--json", **QUICK).statuses == {"big": "proved"}
    assert len(model.requests) == 1


def test_a_dependency_that_changes_in_mid_run_is_followed(project, model, lake):
    project.write("../dep/lakefile.toml", 'name = "dep"\n[[lean_lib]]\nname = "Dep"\n')
    project.write("../dep/Dep.lean", "def three := 3\n")
    text = f"import Dep\ntheorem t : three = 3 := by decide\n{HARD}"
    project.lake('[[require]]\nname = "dep"\npath = "../dep"', A=text)
    lake(project.root, "build", "Dep")
    process, proceed = paused_before_its_proof(project, model, "exact ⟨1234, rfl⟩", "--json")
    # Built aside and swapped in at once, so that the run never finds it half made.
    aside = shutil.copytree(dep := project.root / "../dep", project.root / "../next")
    (aside / "Dep.lean").write_text("def three := 4\n")
    lake(aside, "build", "Dep")
    source._exchange(aside, dep)
    proceed()
    assert project.finish(process, 1).statuses == {"t": "broken", "big": "proved"}


SWELL = """do
  let big ← IO.mkRef (Array.replicate (2 ^ 27 + (← IO.monoMsNow) % 2) 0)
  IO.sleep 600000
  big.modify (·.push 1)"""


@pytest.mark.parametrize(
    ("body", "limit", "cause"),
    [
        ("IO.sleep 600000", {"FORMALIZE_CHECK_SECONDS": "2"}, "Undecided"),
        (SWELL, {"FORMALIZE_CHECKER_MEMORY_GIB": "0.8"}, "GiB of memory"),
    ],
    ids=["loops", "eats memory"],
)
def test_a_models_runaway_tactic_is_cut_off_and_the_run_goes_on(project, model, body, limit, cause):
    project.write("A.lean", f'import Lean\nelab "away" : tactic => {body}\n{HARD}')
    model.answer = lambda request: calls("submit", proof="exact ⟨1234, rfl⟩" + "\naway" * (not request.turn))
    assert project.run("prove", "A.lean", "--json", **limit, **QUICK).statuses["big"] == "proved"
    assert cause in model.requests[1].last
    assert "away" not in project.read("A.lean").partition("theorem")[2]


def test_a_changed_dependency_or_toolchain_voids_the_verdicts(project, lake):
    project.write("../dep/lakefile.toml", 'name = "dep"\n[[lean_lib]]\nname = "Dep"\n')
    project.write("../dep/Dep.lean", "def three := 3\n")
    project.lake(
        '[[require]]\nname = "dep"\npath = "../dep"', A="import Dep\ntheorem t : three = 3 := by decide\n"
    )
    lake(project.root, "build", "Dep")
    assert project.status().statuses == {"t": "proved"}
    project.write("../dep/Dep.lean", "def three := 4\n")
    lake(project.root, "build", "Dep")
    assert project.status().statuses == {"t": "broken"}
    project.write("lean-toolchain", "leanprover/lean4:nightly-2031-01-01")
    assert "not installed" in project.run("status", code=2).err


class Crash(BaseException):
    pass


def test_revisions_saves_undo_and_crashes_in_any_order(project, opened, monkeypatch):
    names, loop = ["a", "b", "c"], asyncio.new_event_loop()
    statements = [f"theorem {name} (n : Nat) : n ≤ n + {i} := by" for i, name in enumerate(names)]
    project.write("A.lean", "".join(f"{statement}\r\n  sorry\r\n\r\n" for statement in statements).encode())
    state = {"saves": [], "context": None}

    def reopen():
        if state["context"]:
            loop.run_until_complete(state["context"].__aexit__(None, None, None))
        state["context"] = opened("A.lean")
        state["session"] = loop.run_until_complete(state["context"].__aenter__())

    def act(name, **arguments):
        supervisor = Supervisor(state["session"], Scope(), paused=True)
        try:
            return loop.run_until_complete(queue.perform(supervisor, name, arguments))
        except (Refused, Problem):
            return None

    class Operator(RuleBasedStateMachine):
        @rule(
            name=st.sampled_from(names),
            script=st.sampled_from(["omega", "show _ ≤ _\nomega"]),
            crash=st.sampled_from([None, None, "_exchange", "_complete"]),
        )
        def fill(self, name, script, crash):
            if not state["session"].blueprint[name].holes:
                return

            def crashing(*_):
                raise Crash

            with monkeypatch.context() as patched:
                if crash:
                    patched.setattr(source if crash == "_exchange" else Journal, crash, crashing)
                try:
                    loop.run_until_complete(prove(state["session"], name, script))
                except Crash:
                    patched.undo()
                    reopen()
                    assert bool(state["session"].blueprint[name].holes) == (crash == "_exchange")

        @rule(name=st.sampled_from(names))
        def save(self, name):
            state["saves"].append(comment := f"-- note {len(state['saves'])}.")
            project.edit("A.lean", f"theorem {name} ", f"{comment}\r\ntheorem {name} ")
            loop.run_until_complete(state["session"].refresh())

        @rule(back=st.integers(1, 3))
        def undo(self, back):
            proofs = state["session"].store.rows(Revision, Revision.kind == "proof", last=back)
            if proofs:
                act("undo", revision=proofs[0].id)

        @rule()
        def redo(self):
            act("redo")

        @invariant()
        def promises(self):
            text, loaded = project.read("A.lean"), state["session"]
            assert all(text.count(piece) == 1 for piece in (*statements, *state["saves"]))
            assert text.count("\n") == text.count("\r\n")
            assert list(project.tree()) == ["A.lean"]
            assert loaded.snapshot.modules["A"].source.raw == text
            for name, statement in zip(names, statements, strict=True):
                assert loaded.standings()[name].status == (
                    "open" if f"{statement}\r\n  sorry" in text else "proved"
                )
            afresh = Assembler().snapshot(loaded.snapshot.modules).blueprint
            assert (loaded.blueprint.nodes, loaded.blueprint.unfinished) == (
                afresh.nodes,
                afresh.unfinished,
            )
            assert loaded.board() == BoardBuilder(loaded.targets).board(loaded.standings(), {})
            assert not loaded.store.rows(Revision, Revision.state == "pending")
            assert (len(loaded.targets.present), loaded.targets.changed()) == (3, [])

    reopen()
    try:
        quick = settings(
            max_examples=12,
            stateful_step_count=20,
            phases=["generate"],
            suppress_health_check=list(HealthCheck),
        )
        run_state_machine_as_test(Operator, settings=quick)
    finally:
        loop.run_until_complete(state["context"].__aexit__(None, None, None))
        loop.close()
    with sqlite3.connect(project.root / ".formalize" / "formalize.db") as database:
        assert {"proof", "save", "undo"} <= {
            kind for (kind,) in database.execute("SELECT kind FROM revision")
        }
