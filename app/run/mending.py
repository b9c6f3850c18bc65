"""Mends a stored proof that no longer checks, or that came with a plan."""

from contextlib import suppress

from ...agents.job import Unfinished
from ...agents.tools.feedback import unfinished
from ...core.agenda import Situation
from ...core.calls import adapter
from ...core.node import Node
from ...core.note import Note, NoteKind
from ...lean.proving.candidates import CandidateChecker, Constraints
from ...lean.proving.mending import Mender
from ...lean.proving.splice import Candidate
from ...lean.runtime.program import Failure, Undecided
from ..project.project import Project
from ..revisions import fills
from . import briefs


async def mended(
    project: Project, situation: Situation, goal: Node, candidate: Candidate, constraints: Constraints
) -> Candidate | None:
    """If it cannot be mended whole, what is left of it is kept for whoever is asked next."""
    from ...lean.search import nearest_names

    skeleton = await fills.skeleton_of(project, goal.name)
    if not candidate.proofs or max(candidate.proofs) >= len(skeleton.holes):
        return None

    async def nearest(name: str) -> list[str]:
        with suppress(Failure, Undecided):
            return [each for each, _ in await nearest_names(project.workspace, project.snapshot, name, 3)]
        return []

    hole = max(candidate.proofs)
    checker = CandidateChecker(project.client(goal.name), skeleton, constraints)
    lemmas = briefs.lemmas(
        project, goal, constraints.banned, briefs.unproved_in_sight(project, situation, goal.name)
    )
    draft = await Mender(checker, lemmas, project.settings.automation_seconds, nearest).mend(candidate, hole)
    if draft.outcome.acceptable:
        return draft.candidate
    left = adapter(Unfinished).dump_json(unfinished(skeleton, draft, hole)).decode()
    project.store.notes.add(Note(goal.name, NoteKind.UNFINISHED, left))
    return None
