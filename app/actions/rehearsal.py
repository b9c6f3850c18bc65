"""Reads, proves and audits one small theorem in a scratch project, to show that a toolchain works."""

from contextlib import suppress

from ...core.errors import Problem, Refused
from ...lean.project.location import Location
from ...lean.proving.automation import Lemmas, automate
from ...lean.proving.candidates import CandidateChecker, Constraints
from ...lean.proving.splice import Candidate
from ...lean.runtime.launcher import Launcher
from ...lean.runtime.program import Failure, Unavailable, Undecided
from ...lean.runtime.scratch import scratch_folder
from ..project.project import Project
from ..project.reporting import anchored_order, audit_report
from ..project.settings import Settings
from ..revisions import fills
from .opening import open_project

NAME = "rehearsal"
FILES = {
    "lakefile.toml": 'name = "rehearsal"\ndefaultTargets = ["Rehearsal"]\n[[lean_lib]]\nname = "Rehearsal"\n',
    "Rehearsal.lean": f"theorem {NAME} (a b : Nat) (h : a < b) : a + 2 ≤ 2 * b := by\n  sorry\n",
}
SECONDS = 5


async def _candidate(project: Project) -> Candidate:
    """Automation's proof or, on a toolchain without automation, one such as a model would give."""
    checker = CandidateChecker(
        project.client(NAME), project.snapshot.origin(NAME).skeleton, Constraints(project.settings.policy)
    )
    with suppress(Unavailable):
        if not (found := await automate(checker, Lemmas(), SECONDS, lambda kind, text: None)).proofs:
            raise Refused("Automation found no proof.")
        return found
    if not (outcome := await checker.check(given := Candidate({0: "omega"}))).closes:
        raise Refused("\n".join(outcome.errors))
    return given


async def rehearse(launcher: Launcher) -> str:
    """The proof that passed."""
    settings = Settings.model_validate({"model": "none", "embedding_model": "none"})
    await launcher.prepare()
    with scratch_folder() as folder:
        for name, text in FILES.items():
            (folder / name).write_text(text, encoding="utf-8")
        location = Location(folder)
        try:
            async with open_project(location, settings, lambda _: None, launcher=launcher) as opened:
                project = opened.project
                candidate = await _candidate(project)
                await opened.editor.apply(lambda: fills.fill(project, NAME, candidate, NAME))
                board = project.board()
                order = anchored_order(location, project.store, board, [NAME])
                report = await audit_report(order, settings, launcher, project.store, board, lambda _: None)
        except (Refused, Failure, Undecided) as error:
            raise Problem(f"A small theorem could not be proved on this toolchain. {error}") from None
    if not report.audit.passed:
        raise Problem("A small theorem was proved, but did not pass the audit on this toolchain.")
    return candidate.proofs[0]
