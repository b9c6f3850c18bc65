"""The supervisor that a dashboard starts, in a process of its own. It needs no Textual."""

import asyncio
import contextlib
import os
import sys
from dataclasses import dataclass, field
from typing import Any

from pydantic import TypeAdapter

from ...core.errors import Problem, Refused
from ...lean.project.location import Location
from ...lean.runtime.install import Say
from ...lean.runtime.program import Failure, Undecided
from ..actions.control import audit, audit_key
from ..project import settings
from ..project.project import open_project
from ..reports.report import REPORT
from ..run.loop import REVERT_ROUNDS, revert_disagreements, supervising
from ..run.scope import Scope
from ..run.supervisor import Supervisor

# What the host prints once it has read the project, and what it is told before a dashboard leaves it running.
READY, DETACH = b"ready\n", b"detach\n"
GLANCE_SECONDS = 0.25


@dataclass(frozen=True)
class RunOptions:
    location: Location
    flags: dict[str, Any] = field(default_factory=dict[str, Any])
    only: list[str] = field(default_factory=list[str])
    skip: list[str] = field(default_factory=list[str])
    paused: bool = False


RUN_OPTIONS = TypeAdapter(RunOptions)


class Host:
    """Stays at rest while a dashboard is attached, and audits whenever the work has come to rest."""

    def __init__(self, supervisor: Supervisor) -> None:
        self.supervisor, self.detached = supervisor, False
        self._tried, self._version = "", object()

    def _audit_is_due(self) -> bool:
        supervisor, project = self.supervisor, self.supervisor.project
        # The supervisor makes a new board at each step, so the same board means that nothing has happened.
        if supervisor.board is self._version or supervisor.fatal or supervisor.unreadable:
            return False
        if any(supervisor.scribe.is_being_edited(file) for file in project.saved) and not self.detached:
            return False
        self._version, key = supervisor.board, audit_key(project.store, supervisor.board)
        if key == self._tried or project.store.recall("verdict", key):
            return False
        self._tried = key
        return bool(supervisor.scope.goals(project, supervisor.worked) or project.targets.missing)

    async def _audit(self) -> bool:
        """Whether a proof had to be taken back."""
        project = self.supervisor.project
        try:
            await audit(self.supervisor)
            report = REPORT.validate_json(project.store.recall("report") or "")
            return await revert_disagreements(self.supervisor, report)
        except (Problem, Refused, Failure, Undecided) as error:
            project.say(f"The audit could not be done: {error}")
            return False
        finally:
            self.supervisor.wake()

    async def _audit_unless_overtaken(self) -> bool:
        """A save or an action makes the audit that is under way worthless, so it is given up."""
        supervisor, snapshot = self.supervisor, self.supervisor.project.snapshot
        task = asyncio.create_task(self._audit())
        try:
            while not (await asyncio.wait([task], timeout=GLANCE_SECONDS))[0]:
                if supervisor.phase and (supervisor.running or supervisor.project.snapshot is not snapshot):
                    self._tried = ""
                    return False
            return task.result()
        finally:
            task.cancel()
            await asyncio.gather(task, return_exceptions=True)

    async def run(self) -> None:
        supervisor, reverts = self.supervisor, 0
        work = asyncio.create_task(supervisor.run(until_rest=False))
        try:
            while not (await asyncio.wait([work], timeout=GLANCE_SECONDS))[0]:
                if not supervisor.at_rest:
                    continue
                if reverts < REVERT_ROUNDS and self._audit_is_due():
                    reverts = reverts + 1 if await self._audit_unless_overtaken() else 0
                elif self.detached:
                    return
            work.result()
            supervisor.project.say("The time limit was reached.")
            if self._audit_is_due():
                await self._audit()
        finally:
            work.cancel()
            await asyncio.gather(work, return_exceptions=True)


async def host(options: RunOptions, say: Say) -> None:
    """Stops when its input closes, as it does however the dashboard ends, unless it was told to detach."""
    loop, me, location = asyncio.get_running_loop(), asyncio.current_task(), options.location
    hosting: Host | None = None

    def heard() -> None:
        loop.remove_reader(sys.stdin)
        if os.read(sys.stdin.fileno(), len(DETACH)) == DETACH and hosting:
            hosting.detached = True
        elif me:
            me.cancel()

    loop.add_reader(sys.stdin, heard)
    # The dashboard has read the same settings, and has said what there was to say about them.
    chosen = settings.load(location.root, options.flags, lambda _: None)
    with contextlib.suppress(asyncio.CancelledError):
        async with (
            open_project(location, chosen, say, supervising=True) as project,
            supervising(
                project, Scope.parse(project, options.only, options.skip), options.paused
            ) as supervisor,
        ):
            if not options.paused:
                supervisor.require_provers()
            hosting = Host(supervisor)
            with contextlib.suppress(BrokenPipeError):
                os.write(sys.stdout.fileno(), READY)
            await hosting.run()
