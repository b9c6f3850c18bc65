"""After each fault nothing is lost, nothing is wrongly proved, no process is left, and the next run finishes."""

import errno
import os
import shutil
import signal
import threading

import psutil
import pytest
from driver import descendants, gone, until
from loopback import calls

from formalize.core.errors import Problem
from formalize.lean.project import source
from formalize.lean.proving.splice import Candidate

HARD = "theorem big : ∃ n : Nat, n * n = 1522756 := by\n  sorry\n"
QUICK = {"FORMALIZE_AUTOMATION_SECONDS": "0.3"}


def test_a_killed_prover_and_checker_and_a_closed_terminal(project, model):
    project.write("A.lean", HARD)
    proceed = threading.Event()

    def answer(request):
        if request.turn == 0:
            return calls("submit", proof="exact ⟨1, rfl⟩")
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


async def prove(loaded, name):
    await loaded.fill(name, Candidate({0: "omega"}, layouts={0: 0}))


async def test_a_full_disk_changes_nothing(project, opened, monkeypatch):
    project.write("A.lean", text := "theorem a (n : Nat) : n ≤ n := by\n  sorry\n")

    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    async with opened("A.lean") as loaded:
        with monkeypatch.context() as patched, pytest.raises(Problem, match="No space left"):
            patched.setattr(source.os, "fsync", full)
            await prove(loaded, "a")
        assert (project.tree(), loaded.store.revisions.recorded()) == ({"A.lean": text.encode()}, [])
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
