"""Mends a stored proof that no longer checks, or that came with a plan."""

from contextlib import suppress

from ...agents.job import Unfinished
from ...agents.tools.feedback import unfinished
from ...core.agenda import Situation, Task
from ...core.calls import adapter
from ...core.note import Note, NoteKind
from ...lean.proving.candidates import CandidateChecker
from ...lean.proving.mending import Mender
from ...lean.proving.splice import Candidate
from ...lean.runtime.program import Failure, Undecided
from ..project.project import Project
from ..revisions import fills
from . import briefs


async def mended(
    project: Project, situation: Situation, task: Task, candidate: Candidate
) -> Candidate | None:
    """If it cannot be mended whole, what is left of it is kept for whoever is asked next."""
    from ...lean.search import nearest_names

    skeleton = await fills.skeleton_of(project, task.node)
    if not candidate.proofs or max(candidate.proofs) >= len(skeleton.holes):
        return None

    async def nearest(name: str) -> list[str]:
        with suppress(Failure, Undecided):
            return [each for each, _ in await nearest_names(project.workspace, project.snapshot, name, 3)]
        return []

    constraints, hole = briefs.constraints(project, situation, task), max(candidate.proofs)
    checker = CandidateChecker(project.client(task.node), skeleton, constraints)
    lemmas = briefs.lemmas(project, situation, task.node, constraints.banned)
    draft = await Mender(checker, lemmas, project.settings.automation_seconds, nearest).mend(candidate, hole)
    if draft.outcome.acceptable:
        return draft.candidate
    left = adapter(Unfinished).dump_json(unfinished(skeleton, draft, hole)).decode()
    project.store.notes.add(Note(task.node, NoteKind.UNFINISHED, left))
    return None
