"""The one run loop, behind `prove`, the dashboard and MCP: prove, audit at rest, and take back what fails to build."""

import asyncio

from ...core.errors import Problem, Refused
from ...core.report import Report
from ...lean.runtime.program import Failure, Undecided
from ..project.board import Board, audit_key
from .auditing import audit_scope, has_goals, revert_disagreements
from .supervisor import Supervisor

# How many audits a run that is ending may begin.
AUDIT_ROUNDS = 3


class RunLoop:
    def __init__(self, supervisor: Supervisor, attached: bool = False) -> None:
        """While a dashboard or an agent is `attached`, the run stays at rest. Otherwise it ends there."""
        self._supervisor, self._project, self.attached = supervisor, supervisor.project, attached
        # A run that nobody watches ends with an audit of its own. Others make do with one that still holds.
        self._afresh = not attached
        self._report: Report | None = None
        # The last board that was looked at, and the key of the last state that was audited.
        self._looked: Board | None = None
        self._audited = ""

    async def run(self) -> Report | None:
        """Returns its last audit, or None if there was nothing to audit."""
        work = asyncio.create_task(self._supervisor.run())
        steering = asyncio.create_task(self._steer())
        try:
            done, _ = await asyncio.wait([work, steering], return_when=asyncio.FIRST_COMPLETED)
            for task in done:
                task.result()
            return self._report
        finally:
            for task in (steering, work):
                task.cancel()
            await asyncio.gather(steering, work, return_exceptions=True)

    async def _steer(self) -> None:
        supervisor, rounds = self._supervisor, 0
        while await supervisor.caught_up.wait():
            if not supervisor.at_rest:
                continue
            ending = not self.attached or supervisor.out_of_time
            if supervisor.obstacle:
                if ending:
                    raise Problem(supervisor.obstacle)
            elif rounds < AUDIT_ROUNDS and self._is_due(ending):
                rounds += ending
                await self._audit(ending, patient=rounds == AUDIT_ROUNDS)
            elif ending:
                return

    def _is_due(self, ending: bool) -> bool:
        supervisor, store = self._supervisor, self._project.store
        # The supervisor makes a new board at each step, so the same board means that nothing has happened.
        if supervisor.board is self._looked:
            return False
        if not ending and any(map(supervisor.writer.is_being_edited, supervisor.editor.saved)):
            return False
        self._looked, key = supervisor.board, audit_key(store, supervisor.board)
        if key == self._audited or (store.view.verdict(key) and not self._afresh):
            return False
        self._audited, self._report = key, None
        return has_goals(supervisor)

    def _sources(self) -> list[str]:
        return [module.source.key for module in self._project.snapshot.modules.values()]

    async def _audit(self, ending: bool, patient: bool) -> None:
        """A save or a prover makes the audit that is under way worthless, so it is given up unless `patient`."""
        supervisor, sources = self._supervisor, self._sources()
        task = asyncio.create_task(audit_scope(supervisor))
        try:
            while not (await asyncio.wait([task], timeout=0.25))[0]:
                if not patient and (supervisor.running or self._sources() != sources):
                    self._audited, self._looked = "", None
                    return
            self._report = task.result()
            if self._sources() == sources:
                await revert_disagreements(supervisor, self._report)
        except (Problem, Refused, Failure, Undecided) as error:
            if ending:
                raise
            self._project.alert(f"The audit could not be done: {error}")
        finally:
            task.cancel()
            await asyncio.gather(task, return_exceptions=True)
