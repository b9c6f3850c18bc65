"""What `formalize mcp` can ask for. Nothing here approves, or changes a statement."""

from ...agents.models.client import Fatal, OutOfMoney, Rejected
from ...core.agenda import Task
from ...core.attempt import Outcome, Rung
from ...core.errors import Problem, Refused
from ..run.supervisor import Supervisor
from .editing import workable
from .requests import AskServer, Response, ShowBoard, UseTool

ADVISERS = ("ask_partner", "informal_proof")


async def use_tool(supervisor: Supervisor, asked: UseTool) -> Response:
    project = supervisor.project
    node = project.blueprint[workable(project, asked.node)]
    if not node.holes:
        raise Refused(f"{node.name} has its proof already.")
    project.workspace.launcher.sandbox.require("Lean text from an agent", project.settings.unsandboxed)
    if asked.name in ADVISERS:
        supervisor.require_model()
    agent = await supervisor.jobs.outside_agent(
        supervisor.situation(), Task(Rung.AGENT, node.name, node.goal_hash)
    )
    if asked.name == "task":
        return Response(agent.task()[1])
    try:
        text, failed = await agent.use(asked.name, asked.given)
    except (Fatal, Rejected, OutOfMoney) as error:
        raise Problem("The budget is spent." if isinstance(error, OutOfMoney) else str(error)) from None
    if failed:
        raise Refused(text)
    if agent.result and agent.service.outcome == Outcome.ANSWERED:
        supervisor.attempts.answer(agent.service.attempt.id, agent.result.diagnosis, agent.result.leads)
    return Response(text)


async def ask_server(supervisor: Supervisor, asked: AskServer) -> Response:
    project = supervisor.project
    source = next(
        (module.source for module in project.snapshot.modules.values() if module.file == asked.file), None
    )
    if source is None:
        raise Refused(f"{asked.file} is not one of the project's files, by its path from the root.")
    place = () if asked.question == "outline" else (asked.line, asked.column)
    return Response(
        await getattr(project.language_server(), asked.question)(source, *place)
        or "Lean has nothing to say there."
    )


async def show_board(supervisor: Supervisor, _: ShowBoard) -> None:
    supervisor.publish_now()
