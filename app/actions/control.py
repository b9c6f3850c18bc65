"""Actions on the run itself."""

import time

from ...core.budget import NodeSettings
from ...core.errors import Problem, Refused
from ...core.node import Status
from ...core.text import counted, dollars
from ..project.settings import validated
from ..run.auditing import audit_scope
from ..run.prices import require_limit
from ..run.scope import Scope
from ..run.supervisor import Supervisor
from .requests import Cancel, Configure, Pause, Response, Resume, Retry, RunAudit


def _retried(supervisor: Supervisor, asked: Retry) -> tuple[list[str], str]:
    """The nodes, and what to tell the person."""
    project, blueprint = supervisor.project, supervisor.project.blueprint
    where = next(iter(Scope.parse(project, [] if asked.every else [asked.where], []).only), None)
    if where and where in blueprint:
        if not (holed := blueprint.holed.intersection(blueprint.under([where]))):
            raise Refused(f"{where} rests on no hole.")
        return [where, *holed - {where}], f"{where} is open again."
    situation = supervisor.situation()
    stuck = [
        node.name
        for node in blueprint.ordered(blueprint.holed)
        if where in (None, node.file) and not node.needs_data and situation.status(node.name) == Status.STUCK
    ]
    if not stuck:
        raise Refused(f"No node is stuck in {where or 'the project'}.")
    # The refiner's failures are filed at the root of a plan.
    roots = blueprint.reached(stuck, lambda name: blueprint.users(name) if situation.by_agent(name) else ())
    return list(roots), f"Open again: {', '.join(stuck)}."


async def retry(supervisor: Supervisor, asked: Retry) -> Response:
    project, budget, model = supervisor.project, asked.budget, asked.model
    names, told = _retried(supervisor, asked)
    if budget is not None and not 0 < budget < float("inf"):
        raise Problem("A budget has to be more than 0.")
    if model == "none":
        raise Problem("A node's own model cannot be `none`. For automation alone, use `prove --model none`.")
    if model:
        chosen = project.settings.model_copy(update={"model": model, "models": {}}).roles()
        if not chosen:
            raise Problem(f"There is no key for {model}: set ANTHROPIC_API_KEY.")
        require_limit(project.settings, chosen.values())
    await supervisor.halt([each for each in supervisor.running.values() if each.task.node in names])
    with project.store.transaction():
        for name in names:
            supervisor.attempts.retry(name)
            supervisor.setbacks.forgive(name)
            was = project.store.settings.of(name)
            project.store.settings.put(
                NodeSettings(name, budget or was.budget, model or was.model, time.time())
            )
    return Response(told)


async def cancel(supervisor: Supervisor, asked: Cancel) -> Response:
    name = supervisor.project.resolve(asked.node)
    if not (running := [each for each in supervisor.running.values() if each.task.node == name]):
        raise Refused(f"No prover is at work on {name}.")
    for each in running:
        supervisor.attempts.cancel(each.attempt.id)
    await supervisor.kill(running)
    return Response(f"Cancelled the prover of {name}.")


async def pause(supervisor: Supervisor, _: Pause) -> Response:
    supervisor.paused = True
    await supervisor.halt(list(supervisor.running.values()))
    return Response("Paused.")


async def resume(supervisor: Supervisor, _: Resume) -> Response:
    supervisor.require_provers()
    if supervisor.editor.unreadable:
        supervisor.files_changed()
    supervisor.paused, supervisor.fatal, supervisor.budget.exhausted = False, "", False
    supervisor.budget.halted.clear()
    return Response("Running.")


async def configure(supervisor: Supervisor, asked: Configure) -> Response:
    settings, workers, budget = supervisor.project.settings, asked.workers, asked.budget
    given = {name: value for name, value in (("workers", workers), ("budget", budget)) if value is not None}
    validated(given, {"workers": "The number of provers", "budget": "The budget"}.__getitem__)
    if workers is not None:
        settings.workers = workers
    if budget is not None:
        settings.budget = budget
        supervisor.budget.set_budget(budget)
    return Response(
        f"{counted(settings.workers, 'prover')}, and a budget of {dollars(supervisor.budget.run.limit)}."
    )


async def audit(supervisor: Supervisor, _: RunAudit) -> bool:
    return (await audit_scope(supervisor)).audit.passed
