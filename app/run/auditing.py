"""The audit of a run's scope, and taking back the proofs that it finds the real build to refuse."""

from dataclasses import replace
from functools import partial

from ...core.errors import Problem, Refused
from ...core.node import Node
from ...core.report import Report
from ...core.revision import AUDIT
from ...lean.runtime.program import Undecided
from ..project.board import audit_key
from ..project.project import Project
from ..project.reporting import anchored_order, audit_report
from ..revisions import undoing
from .supervisor import Supervisor


def audited_goals(supervisor: Supervisor) -> list[str]:
    project = supervisor.project
    gone = [row.name for row in project.targets.missing if project.location.file in (None, row.file)]
    return supervisor.scope.goals(project, supervisor.worked) + ([] if supervisor.scope.only else gone)


def has_goals(supervisor: Supervisor) -> bool:
    return bool(audited_goals(supervisor) or supervisor.project.targets.missing)


async def audit_scope(supervisor: Supervisor) -> Report:
    """The report is also published, with the state that it is about."""
    project, store = supervisor.project, supervisor.project.store
    if not has_goals(supervisor):
        raise Refused("There is no target in scope. `formalize audit` judges a whole project.")
    project.reader.save(project.snapshot.modules)
    board = replace(project.board(supervisor.situation().standings), run=supervisor.board.run)
    key = audit_key(store, board)
    order = anchored_order(project.location, store, board, audited_goals(supervisor))
    order = replace(
        order, narrow=bool(supervisor.scope.only), coverage=supervisor.scope.within(project, order.coverage)
    )
    order = replace(order, files=sorted({*order.files, *(supervisor.scope.only - board.cards.keys())}))
    supervisor.auditing = True
    supervisor.wake()
    try:
        report = await audit_report(
            order, project.settings, project.workspace.launcher, store, board, project.say
        )
    finally:
        supervisor.auditing = False
        supervisor.wake()
    store.view.keep_report(key, report)
    return report


def _blamed(project: Project, file: str, line: int) -> Node | None:
    """The node in whose own command the error lies, if that is one which the checker accepted."""
    for node in project.blueprint.nodes.values():
        if node.file == file and not node.errors:
            origin = project.snapshot.origin(node.name)
            if node.line <= line <= 1 + origin.module.source.text.count("\n", 0, origin.stop):
                return node
    return None


async def revert_disagreements(supervisor: Supervisor, report: Report) -> bool:
    """Takes back each proof of ours that checked, but that the real build refuses. Returns whether there was any."""
    project, history, reverted = supervisor.project, supervisor.project.history, False
    blamed: dict[int, str] = {}
    for file, line, message in report.audit.build_errors:
        if node := _blamed(project, file, line):
            # A helper came with the proof that uses it.
            users = project.blueprint.ordered(
                project.blueprint.users(node.name) if history.author(node) else ()
            )
            if attempt := next(filter(None, map(history.fill, (node, *users))), None):
                blamed.setdefault(attempt.id, message)
    for number, message in blamed.items():
        attempt = history[number]
        try:
            await supervisor.editor.apply(partial(undoing.undo, project, attempt.revision, AUDIT))
        except (Refused, Problem, Undecided) as error:
            project.alert(f"! The real build refused the proof of {attempt.node}, which stays: {error}")
        else:
            supervisor.attempts.revert(number, message)
            project.alert(f"! The real build refused the proof of {attempt.node}, so it was taken back.")
            reverted = True
    return reverted
