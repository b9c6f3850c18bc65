"""Actions on the run itself."""

from ...core.errors import Problem, Refused
from ...core.ladder import Outcome
from ...core.text import counted, digest, dollars
from ...store.store import Store
from ...store.tables import Revision
from ..project.board import Board
from ..project.settings import validated
from ..reports.report import REPORT
from ..run import auditing
from ..run.budget import require_limit
from ..run.supervisor import Supervisor
from .registry import Answer, action


@action
async def retry(supervisor: Supervisor, node: str, budget: float | None = None, model: str = "") -> Answer:
    """Forgets the node's failures, and those of the unfinished nodes under it. `budget` is the node's own."""
    project, history = supervisor.project, supervisor.project.history
    name = project.resolve(node)
    if not (names := [each for each in project.blueprint.under([name]) if project.blueprint[each].holes]):
        raise Refused(f"{name} rests on no hole.")
    if budget is not None and not 0 < budget < float("inf"):
        raise Problem("A budget has to be more than 0.")
    if model == "none":
        raise Problem("A node's own model cannot be `none`. For automation alone, use `prove --model none`.")
    if model:
        chosen = project.settings.model_copy(update={"model": model, "models": {}}).roles()
        if not chosen:
            raise Problem(f"There is no key for {model}: set ANTHROPIC_API_KEY.")
        require_limit(project.settings, {each.name for each in chosen.values()})
    await supervisor.stop([each for each in supervisor.running.values() if each.task.node in names])
    for each in {name, *names}:
        history.reopen(each, everything=True)
        supervisor.forgive(each)
        for kind, text in (("retry", "-"), ("budget", str(budget or "")), ("model", model)):
            if text:
                history.note(each, kind, text)
    return Answer(f"{name} is open again.")


@action
async def cancel(supervisor: Supervisor, node: str) -> Answer:
    """Stops the node's prover. The node is then stuck until `retry`."""
    name = supervisor.project.resolve(node)
    if not (running := [each for each in supervisor.running.values() if each.task.node == name]):
        raise Refused(f"No prover is at work on {name}.")
    for each in running:
        if each.attempt.outcome == Outcome.RUNNING:
            supervisor.project.history.save(each.attempt, outcome=Outcome.CANCELLED)
    await supervisor.stop(running)
    return Answer(f"Cancelled the prover of {name}.")


@action
async def pause(supervisor: Supervisor) -> Answer:
    """Stops the provers. Their conversations are kept."""
    supervisor.paused = True
    await supervisor.halt()
    return Answer("Paused.")


@action
async def resume(supervisor: Supervisor) -> Answer:
    supervisor.require_provers()
    if supervisor.unreadable:
        supervisor.files_changed()
    supervisor.paused, supervisor.fatal, supervisor.budget.exhausted = False, "", False
    supervisor.budget.halted.clear()
    return Answer("Running.")


@action
async def configure(
    supervisor: Supervisor, workers: int | None = None, budget: float | None = None
) -> Answer:
    """Changes the number of provers, or the run's budget."""
    settings = supervisor.project.settings
    given = {name: value for name, value in (("workers", workers), ("budget", budget)) if value is not None}
    validated(given, {"workers": "The number of provers", "budget": "The budget"}.__getitem__)
    if workers is not None:
        settings.workers = workers
    if budget is not None:
        settings.budget = budget
        supervisor.budget.set_budget(budget)
    return Answer(
        f"{counted(settings.workers, 'prover')}, and a budget of {dollars(supervisor.budget.run.limit)}."
    )


def audit_key(store: Store, board: Board) -> str:
    """It changes with whatever could change the audit's verdict."""
    revisions = [row.id for row in store.rows(Revision, Revision.state != "pending", last=1)]
    nodes = sorted(
        (name, card.node.text, card.node.question, card.node.surroundings, card.target)
        for name, card in board.cards.items()
    )
    return digest(revisions, nodes, board.faults, board.run.scope)


@action
async def audit(supervisor: Supervisor) -> Answer:
    """Audits the targets in scope. The report is kept in the store, as the facts `report` and `verdict`."""
    project = supervisor.project
    project.reader.save(project.snapshot.modules)
    board = project.board()
    board.run = supervisor.board.run
    key = audit_key(project.store, board)
    goals = supervisor.scope.goals(project, supervisor.worked)
    goals += (
        []
        if supervisor.scope.only
        else [row.name for row in project.targets.missing if project.location.file in (None, row.file)]
    )
    if not (goals or project.targets.missing):
        raise Refused("There is no target in scope. `formalize audit` judges a whole project.")
    order = auditing.anchored(
        project.location, project.store, board, goals, narrow=bool(supervisor.scope.only)
    )
    supervisor.phase = "auditing"
    supervisor.announce()
    try:
        report = await auditing.report(
            order, project.settings, project.workspace.launcher, project.store, board, project.say
        )
    finally:
        supervisor.phase = ""
    project.store.remember("report", "", REPORT.dump_json(report).decode())
    project.store.remember("verdict", key, report.verdict)
    return Answer(report.headline, data={"passed": report.audit.passed})
