"""The action that brings a paper into the blueprint."""

from functools import partial
from pathlib import Path

from ...core.errors import Refused
from ...core.text import counted
from ..papers import drafting
from ..papers.destination import module_with_room
from ..papers.drafting import SCAFFOLD, Drafting
from ..revisions.proposals import comparison
from ..run.budget import CommandBudget
from ..run.supervisor import Supervisor
from .requests import Response, StatePaper

# A blueprinter takes this many targets at once.
BATCH = 6


async def state_paper(supervisor: Supervisor, asked: StatePaper) -> Response:
    project, editor, paper = supervisor.project, supervisor.editor, asked.paper
    supervisor.require_model(asked.limits)
    models, command = project.settings.within(asked.limits).roles(), CommandBudget(asked.limits)
    cited = [each for each in project.store.papers.citations() if each.target and each.paper == paper.name]
    stated = {each.label for each in cited if each.node in project.blueprint}
    chosen = paper.targets(list(asked.targets))
    wanted = [each for each in chosen if each.label not in stated]
    names: list[str] = []
    # With no statement chosen, as in a PDF, the blueprinter chooses.
    for batch in (
        [wanted[at : at + BATCH] for at in range(0, len(wanted), BATCH)] if chosen or cited else [[]]
    ):
        module = await module_with_room(editor, Path(asked.file))
        at = (await editor.apply(partial(drafting.scaffolded, project, module), dry=True)).after
        job, draft = drafting.job(project, at, paper, batch, models), Drafting(editor, module, paper, batch)
        result = await supervisor.jobs.perform_for_paper(
            paper.name, job, command, project.client(SCAFFOLD, at), draft.handlers
        )
        if not draft.targets:
            cause = result.diagnosis or "every target lacks a prerequisite"
            raise Refused(f"The blueprinter wrote nothing{' more' if names else ''}: {cause}.")
        names += draft.targets
    told = [f"{name}\n{comparison(project, name)}" for name in names]
    told.append(f"{counted(len(names), 'target')} stated." if names else "Those targets are stated already.")
    return Response("\n\n".join(told))
