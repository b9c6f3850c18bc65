"""Actions that take revisions back, and make them again."""

from ..revisions import undoing
from ..run.supervisor import Supervisor
from .requests import Change, Redo, Undo


async def undo(supervisor: Supervisor, asked: Undo) -> Change:
    project = supervisor.project
    rewrite = await supervisor.editor.apply(lambda: undoing.undo(project, asked.revision), asked.dry)
    undone = filter(None, map(project.store.revisions.get, reversed(rewrite.records.undone)))
    told = [f"Undoes {each.id}: {each.summary}" for each in undone] + rewrite.consequences()
    return Change("\n".join(told), rewrite.diff, way_back="redo", revision=rewrite.reverses)


async def redo(supervisor: Supervisor, asked: Redo) -> Change:
    rewrite = await supervisor.editor.apply(lambda: undoing.redo(supervisor.project), asked.dry)
    return Change(
        "\n".join([f"Redoes {rewrite.summary.partition(' ')[2]}", *rewrite.consequences()]), rewrite.diff
    )
