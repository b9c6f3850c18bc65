"""Saves in an editor, with a supervisor running in this process."""

import pytest
from driver import git
from watched import watched

from formalize.app.actions.requests import Approve, Drop, GiveHint, Resume, RunAudit
from formalize.app.run.loop import RunLoop
from formalize.core.errors import Problem
from formalize.core.note import NoteKind

BASE = "def twice (n : Nat) : Nat := n + n\n\ntheorem twice_eq (n : Nat) : twice n = 2 * n := by\n  sorry\n"
TOP = "import P.Base\n\ntheorem goal : twice 4 = 2 * 4 := twice_eq 4\n"
PROOF = "unfold twice; omega"


async def test_every_kind_of_save_is_picked_up_across_files(project, opened):
    project.lake(Base=BASE, Top=TOP)
    git(project.root, "init")
    git(project.root, "add", ".")
    git(project.root, "commit", "-m", "start")
    async with watched(opened()) as run:
        await run.becomes(twice_eq="open", goal="conditional")
        await run.do(GiveHint("twice_eq", "Unfold it."))

        project.write("P/Base.lean~", BASE.replace("sorry", PROOF)).replace(project.root / "P/Base.lean")
        await run.becomes(twice_eq="proved", goal="proved")
        project.edit("P/Base.lean", PROOF, "unfold twice; exact (")
        await run.becomes(twice_eq="broken")
        project.write("P/Base.lean", BASE.replace("sorry", PROOF).replace("n + n", "n + n + 0"))
        await run.until(lambda: run.loaded.targets.changed() == ["goal"])
        assert not await run.do(RunAudit())
        git(project.root, "checkout", ".")
        await run.becomes(twice_eq="open")
        assert not run.loaded.targets.changed()
        assert [note.text for note in run.loaded.store.notes.of("twice_eq", NoteKind.HINT)] == ["Unfold it."]

        project.write(".lake/packages/q/Q.lean", "theorem hidden : True := sorry\n")
        project.write("P/New/Extra.lean", "theorem extra : 1 = 1 := sorry\n")
        await run.becomes(extra="open")
        (project.root / "P/New/Extra.lean").rename(project.root / "P/Moved.lean")
        await run.until(lambda: run.supervisor.board.cards["extra"].node.file == "P/Moved.lean")
        (project.root / "P/Moved.lean").unlink()
        await run.until(lambda: "gone from the files" in run.supervisor.board.cards["extra"].reason)
        await run.do(Drop("extra"))
        await run.becomes(extra=None, hidden=None)
    project.edit("P/Top.lean", "twice 4 = 2 * 4 := twice_eq 4", "twice 5 = 2 * 5 := twice_eq 5")
    async with opened() as loaded:
        assert loaded.targets.changed() == ["goal"]
        assert loaded.store.revisions.recorded(last=1)[0].summary == "edited P/Top.lean"


async def test_writes_wait_for_the_editor_and_for_git(project, opened):
    first, second = (
        f"theorem {name} (n : Nat) : n < n + {k} := by\n  sorry\n" for name, k in (("a", 1), ("b", 2))
    )
    project.write("A.lean", first)
    git(project.root, "init")
    async with watched(opened("A.lean", quiet_seconds=3600, automation_seconds=30)) as run:
        await run.becomes(a="open")
        project.write("A.lean", f"-- mine\n{first}")
        await run.until(lambda: run.loaded.editor.saved)
        await run.do(Resume())
        await run.holds("held while you edit A.lean")
        assert project.read("A.lean") == f"-- mine\n{first}"
        project.write("A.lean", f"-- still mine\n{first}")
        await run.until(lambda: "still" in run.loaded.store.revisions.recorded(last=1)[0].diff)
        await run.do(Approve("a"))
        await run.becomes(a="proved")
        assert project.read("A.lean").startswith("-- still mine\n")

        (merging := project.root / ".git/MERGE_HEAD").touch()
        project.write("A.lean", text := f"{project.read('A.lean')}\n{second}")
        await run.holds("held during a git merge or rebase")
        run.loaded.settings.quiet_seconds = 0
        assert not run.supervisor.writer.releasable()
        assert project.read("A.lean") == text
        merging.unlink()
        await run.becomes(b="proved")
        kinds = [each.kind for each in run.loaded.store.revisions.recorded()]
        assert kinds == ["save", "save", "proof", "save", "proof"]

        # As `git checkout` does it: the file is gone for a moment, and comes back the same.
        text = project.read("A.lean")
        (project.root / "A.lean").unlink()
        await run.until(lambda: run.supervisor.editor.unreadable or "b" not in run.loaded.blueprint)
        project.write("A.lean", text)
        await run.until(lambda: not run.supervisor.editor.unreadable and "b" in run.loaded.blueprint)


async def test_a_write_waits_through_a_rebase_with_a_conflict(project, opened):
    text = "-- base\ntheorem a (n : Nat) : n < n + 1 := by\n  sorry\n"
    project.write("A.lean", text)
    git(project.root, "init", "-b", "main")
    git(project.root, "add", ".")
    git(project.root, "commit", "-m", "start")
    git(project.root, "branch", "mine")
    for branch in ("main", "mine"):
        git(project.root, "checkout", branch)
        project.edit("A.lean", "base", branch)
        git(project.root, "commit", "-am", branch)
    async with watched(opened("A.lean", quiet_seconds=0, automation_seconds=30)) as run:
        await run.becomes(a="open")
        git(project.root, "rebase", "main", code=1)
        conflicted = project.read("A.lean")
        await run.until(lambda: run.supervisor.board.faults)
        await run.do(Resume())
        await run.holds("held during a git merge or rebase")
        assert project.read("A.lean") == conflicted
        project.write("A.lean", text.replace("base", "both"))
        await run.until(lambda: not run.supervisor.board.faults)
        git(project.root, "add", ".")
        git(project.root, "-c", "core.editor=true", "rebase", "--continue")
        await run.becomes(a="proved")
        assert project.read("A.lean").startswith("-- both\n")
        git(project.root, "grep", "sorry", "HEAD")


async def test_a_proof_waits_while_the_project_cannot_be_read(project, opened):
    file = project.write("A.lean", text := "theorem a (n : Nat) : n ≤ n + 1 := by\n  sorry\n")
    async with opened("A.lean", quiet_seconds=0) as loaded:
        # There is no watcher here, so the write is the first to meet the save.
        supervisor = loaded.supervisor(paused=False)
        try:
            file.write_bytes(b"-- \xe9\n" + text.encode())
            with pytest.raises(Problem, match="not UTF-8"):
                await RunLoop(supervisor).run()
            file.write_text(f"-- é\n{text}", encoding="utf-8")
            supervisor.files_changed()
            assert (await RunLoop(supervisor).run()).audit.passed
        finally:
            await supervisor.close()
        assert loaded.standings()["a"].status == "proved"
        assert [each.rung for each in loaded.history.of("a") if each.found] == ["automation"]


async def test_a_changed_statement_cancels_its_prover(project, opened):
    project.write("A.lean", "theorem big : ∃ n : Nat, n * n = 1522756 := by\n  sorry\n")
    async with watched(opened("A.lean", automation_seconds=600)) as run:
        await run.do(Resume())
        await run.becomes(big="proving")
        attempt = next(iter(run.supervisor.running.values())).attempt
        project.edit("A.lean", "∃ n : Nat, n * n = 1522756 := by\n  sorry", "True := trivial")
        await run.becomes(big="proved")
        assert run.loaded.history[attempt.id].outcome == "interrupted"
        assert not run.supervisor.running
