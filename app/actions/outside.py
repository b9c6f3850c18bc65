"""What `formalize mcp` can ask for. Nothing here approves, or changes a statement."""

import json
from typing import Any

from ...agents.models.client import Fatal, OutOfMoney, Rejected
from ...core.agenda import Task
from ...core.errors import Problem, Refused
from ...core.ladder import Outcome, Rung
from ..reports import views
from ..run.supervisor import Supervisor
from .editing import workable
from .registry import Answer, action

ADVISERS = ("ask_partner", "informal_proof")


@action
async def tool(supervisor: Supervisor, name: str, node: str, arguments: dict[str, Any]) -> Answer:
    """Runs one of the prover's tools at a node or, for `task`, gives what a prover is told of it."""
    project = supervisor.project
    node = workable(project, node)
    if not project.blueprint[node].holes:
        raise Refused(f"{node} has its proof already.")
    project.workspace.launcher.sandbox.require("Lean text from an agent", project.settings.unsandboxed)
    if name in ADVISERS:
        supervisor.require_model()
    visit = await supervisor.attempts.visit(
        supervisor.situation(), Task(Rung.AGENT, node, project.blueprint[node].question)
    )
    if name == "task":
        return Answer(visit.task()[1])
    try:
        text, failed = await visit.use(name, arguments)
    except (Fatal, Rejected, OutOfMoney) as error:
        raise Problem("The budget is spent." if isinstance(error, OutOfMoney) else str(error)) from None
    if failed:
        raise Refused(text)
    if visit.result and visit.client.attempt.outcome == Outcome.ANSWERED:
        project.history.save(
            visit.client.attempt, diagnosis=visit.result.diagnosis, leads=json.dumps(visit.result.leads)
        )
    return Answer(text)


@action
async def overview(supervisor: Supervisor) -> Answer:
    project = supervisor.project
    return Answer(views.status_text(project.store, project.board(supervisor.situation().standings)))


@action
async def editor(supervisor: Supervisor, question: str, file: str, line: int = 1, column: int = 1) -> Answer:
    """Asks the language server for the `outline`, `hover`, `definition` or `goal`."""
    project = supervisor.project
    source = next(
        (module.source for module in project.snapshot.modules.values() if module.file == file), None
    )
    if source is None or question not in ("outline", "hover", "definition", "goal"):
        raise Refused(f"{file} is not one of the project's files, by its path from the root.")
    answer = await getattr(project.language_server(), question)(
        source, *(() if question == "outline" else (line, column))
    )
    return Answer(answer or "Lean has nothing to say there.")
