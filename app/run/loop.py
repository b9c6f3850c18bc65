"""A run from start to end: the supervisor with its watcher and its inbox of actions, then the audit."""

import asyncio
import gc
from collections.abc import AsyncGenerator
from contextlib import asynccontextmanager

from sqlmodel import col

from ...core.errors import Problem, Refused
from ...core.ladder import Outcome
from ...core.text import counted
from ...store.tables import Revision
from ..actions import queue
from ..actions.control import audit
from ..actions.undoing import undo
from ..project.project import Project
from ..project.watcher import watch
from ..reports.report import REPORT, Report
from .scope import Scope
from .supervisor import Supervisor

REVERT_ROUNDS = 3


@asynccontextmanager
async def supervising(project: Project, scope: Scope, paused: bool = False) -> AsyncGenerator[Supervisor]:
    # Each write makes an object for each command of its file. At Python's default, that sets off full collections.
    gc.set_threshold(20_000)
    supervisor = Supervisor(project, scope, paused)
    services = [
        asyncio.create_task(watch(project, supervisor.files_changed)),
        asyncio.create_task(queue.serve(supervisor)),
    ]
    for service in services:
        service.add_done_callback(supervisor.ended)
    try:
        yield supervisor
    finally:
        for service in services:
            service.cancel()
        await asyncio.gather(*services, return_exceptions=True)
        await supervisor.close()


async def revert_disagreements(supervisor: Supervisor, report: Report) -> bool:
    """Takes back each proof of ours that checked, but that the real build refuses."""
    project, reverted = supervisor.project, False
    blamed: dict[str, str] = {}
    for file, line, message in report.audit.build_errors:
        above = [node for node in project.blueprint.nodes.values() if node.file == file and node.line <= line]
        if above and not (node := max(above, key=lambda node: node.line)).errors:
            blamed[node.name] = message
    for name, message in blamed.items():
        node = project.blueprint.nodes.get(name)
        users = (
            [project.blueprint[user] for user in project.blueprint.users(name)]
            if node and project.history.author(node)
            else []
        )
        attempt = next(filter(None, (project.history.fill(each) for each in (node, *users) if each)), None)
        if attempt and attempt.revision:
            try:
                await undo(supervisor, attempt.revision)
            except (Refused, Problem):
                continue
            project.store.change(
                Revision, col(Revision.reverses) == attempt.revision, author="audit", kind="revert"
            )
            project.history.save(
                attempt,
                outcome=Outcome.FAILED,
                found="",
                after="",
                diagnosis=f"the real build refused its proof: {message}",
            )
            project.say(f"! The real build refused the proof of {attempt.node}, so it was taken back.")
            reverted = True
    return reverted


async def to_the_end(supervisor: Supervisor) -> Report | None:
    """Proves and audits. None if nothing in scope has ever rested on a hole."""
    project, report = supervisor.project, None
    for _ in range(REVERT_ROUNDS):
        await supervisor.run()
        if fatal := supervisor.fatal or supervisor.unreadable:
            raise Problem(fatal)
        if not (supervisor.scope.goals(project, supervisor.worked) or project.targets.missing):
            return None
        await audit(supervisor)
        report = REPORT.validate_json(project.store.recall("report") or "")
        if not await revert_disagreements(supervisor, report):
            break
    return report


def opening(supervisor: Supervisor) -> list[str]:
    project, settings = supervisor.project, supervisor.project.settings
    nodes = [project.blueprint[name] for name in supervisor.scope.nodes(project)]
    holes = sum(len(node.holes) for node in nodes)
    if not holes:
        return []
    holed = counted(sum(bool(node.holes) for node in nodes), "declaration")
    lines = [f"{counted(holes, 'hole')} in {holed} ({supervisor.scope.describe(project)})"]
    if supervisor.has_model:
        model = settings.roles()["prover"].name
        lines.append(
            f"Model {model}, {counted(settings.workers, 'prover')}, budget ${supervisor.budget.run.limit:.2f}"
        )
    elif settings.prover_command and settings.model != "none":
        lines.append(f"The prover is {settings.prover_command[0]}, whose spending the budget does not cover.")
    elif settings.model != "none":
        lines.append("No API key is set (ANTHROPIC_API_KEY), so only automation runs.")
    return lines
