"""The supervisor that a dashboard starts, in a process of its own. It needs no Textual."""

import asyncio
import contextlib
import os
import sys
from dataclasses import dataclass, field
from typing import Any

from pydantic import TypeAdapter

from ...core.errors import Problem, Refused
from ...lean.install import Say
from ...lean.project import Location
from ...lean.resident import Failure, Undecided
from .. import settings
from ..actions.control import audit, audit_key
from ..reports.report import REPORT
from ..run import REVERT_ROUNDS, revert_disagreements, supervising
from ..scope import Scope
from ..session import open_session
from ..supervisor import Supervisor

# What the host prints once it has read the project, and what it is told before a dashboard leaves it running.
READY, DETACH = b"ready\n", b"detach\n"
GLANCE_SECONDS = 0.25


@dataclass(frozen=True)
class Orders:
    location: Location
    flags: dict[str, Any] = field(default_factory=dict[str, Any])
    only: list[str] = field(default_factory=list[str])
    skip: list[str] = field(default_factory=list[str])
    paused: bool = False


ORDERS = TypeAdapter(Orders)


class Host:
    """Stays at rest while a dashboard is attached, and audits whenever the work has come to rest."""

    def __init__(self, supervisor: Supervisor) -> None:
        self.supervisor, self.detached = supervisor, False
        self._tried, self._version = "", object()

    def _audit_is_due(self) -> bool:
        supervisor, session = self.supervisor, self.supervisor.session
        # The supervisor makes a new board at each step, so the same board means that nothing has happened.
        if supervisor.board is self._version or supervisor.fatal or supervisor.unreadable:
            return False
        if any(supervisor.scribe.is_being_edited(file) for file in session.saved) and not self.detached:
            return False
        self._version, key = supervisor.board, audit_key(session.store, supervisor.board)
        if key == self._tried or session.store.recall("verdict", key):
            return False
        self._tried = key
        return bool(supervisor.scope.goals(session, supervisor.worked) or session.targets.missing)

    async def _audit(self) -> bool:
        """Whether a proof had to be taken back."""
        session = self.supervisor.session
        try:
            await audit(self.supervisor)
            report = REPORT.validate_json(session.store.recall("report") or "")
            return await revert_disagreements(self.supervisor, report)
        except (Problem, Refused, Failure, Undecided) as error:
            session.say(f"The audit could not be done: {error}")
            return False
        finally:
            self.supervisor.wake()

    async def _audit_unless_overtaken(self) -> bool:
        """A save or an action makes the audit that is under way worthless, so it is given up."""
        supervisor, snapshot = self.supervisor, self.supervisor.session.snapshot
        task = asyncio.create_task(self._audit())
        try:
            while not (await asyncio.wait([task], timeout=GLANCE_SECONDS))[0]:
                if supervisor.phase and (supervisor.running or supervisor.session.snapshot is not snapshot):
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
            supervisor.session.say("The time limit was reached.")
            if self._audit_is_due():
                await self._audit()
        finally:
            work.cancel()
            await asyncio.gather(work, return_exceptions=True)


async def host(orders: Orders, say: Say) -> None:
    """Stops when its input closes, as it does however the dashboard ends, unless it was told to detach."""
    loop, me, location = asyncio.get_running_loop(), asyncio.current_task(), orders.location
    hosting: Host | None = None

    def heard() -> None:
        loop.remove_reader(sys.stdin)
        if os.read(sys.stdin.fileno(), len(DETACH)) == DETACH and hosting:
            hosting.detached = True
        elif me:
            me.cancel()

    loop.add_reader(sys.stdin, heard)
    # The dashboard has read the same settings, and has said what there was to say about them.
    chosen = settings.load(location.root, orders.flags, lambda _: None)
    with contextlib.suppress(asyncio.CancelledError):
        async with (
            open_session(location, chosen, say, supervising=True) as session,
            supervising(session, Scope.parse(session, orders.only, orders.skip), orders.paused) as supervisor,
        ):
            if not orders.paused:
                supervisor.require_provers()
            hosting = Host(supervisor)
            with contextlib.suppress(BrokenPipeError):
                os.write(sys.stdout.fileno(), READY)
            await hosting.run()
