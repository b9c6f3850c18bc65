"""Warm checkers, each bound to one module, lent to whoever needs one."""

import asyncio
import tempfile
import time
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil

from .launcher import CORES
from .module import Source
from .resident import Reply, Resident

# A checker that has answered this many requests makes way for a fresh one.
RECYCLE_AFTER = 3000
# How long a request can be passed over for those that find their module already loaded.
PATIENCE_SECONDS = 5.0


@dataclass(frozen=True)
class Limits:
    checkers: int = max(1, min(CORES, 16, psutil.virtual_memory().total // (3 * 2**30)))
    memory: int = min(8 * 2**30, psutil.virtual_memory().total // 2)
    # For one candidate, and for a person's command or a whole module's statements.
    check_seconds: float = 60
    read_seconds: float = 900


class Checker:
    def __init__(self, resident: Resident, setting: str, limits: Limits) -> None:
        self.resident, self.setting, self._limits = resident, setting, limits
        self._text: str | None = None
        self.requests = 0

    async def load(self, text: str) -> None:
        if text != self._text:
            await self.ask("load", self._limits.read_seconds, text=text)
            self._text = text

    async def ask(self, op: str, seconds: float, /, **arguments: object) -> Reply:
        """Lean is asked to stop after `seconds`, and made to a little later."""
        self.requests += 1
        return await self.resident.ask(op, seconds + 5 + seconds / 10, ms=int(seconds * 1000), **arguments)


@dataclass(eq=False)
class _Request:
    setting: str
    urgent: bool
    long: bool
    since: float
    granted: asyncio.Future[Checker | None]


class Pool:
    def __init__(self, limits: Limits, scratch: Path) -> None:
        self.limits, self._scratch = limits, scratch
        self._idle: list[Checker] = []
        self._waiting: list[_Request] = []
        self._active: list[_Request] = []
        self.started = 0

    def _grant(self) -> None:
        while waiting := [request for request in self._waiting if not request.granted.done()]:
            warm = {checker.setting for checker in self._idle}
            overdue = time.monotonic() - PATIENCE_SECONDS
            request = min(
                waiting, key=lambda r: (not r.urgent, r.since > overdue and r.setting not in warm, r.since)
            )
            # Searches may hold every checker for a minute. A save or a finished proof does not wait for that.
            spare = request.urgent and all(active.long for active in self._active)
            if len(self._active) >= self.limits.checkers + spare:
                return
            checker = next((c for c in reversed(self._idle) if c.setting == request.setting), None)
            if not checker and self._idle and len(self._idle) + len(self._active) >= self.limits.checkers:
                checker = self._idle[0]
            if checker:
                self._idle.remove(checker)
            self._active.append(request)
            request.granted.set_result(checker)

    @asynccontextmanager
    async def lease(
        self,
        source: Source,
        start: Callable[[Path], Awaitable[Resident]],
        urgent: bool = False,
        long: bool = False,
    ) -> AsyncGenerator[Checker]:
        """A checker with `source` loaded. `start` opens the module in a new process."""
        request = _Request(
            source.setting, urgent, long, time.monotonic(), asyncio.get_running_loop().create_future()
        )
        self._waiting.append(request)
        checker = None
        try:
            self._grant()
            try:
                await request.granted
            finally:
                self._waiting.remove(request)
                checker = None if request.granted.cancelled() else request.granted.result()
            if checker and not self._usable(checker, source.setting):
                await checker.resident.close()
                checker = None
            if not checker:
                self.started += 1
                resident = await start(Path(tempfile.mkdtemp(prefix="checker-", dir=self._scratch)))
                checker = Checker(resident, source.setting, self.limits)
            await checker.load(source.text)
            yield checker
        finally:
            if checker:
                self._idle.append(checker)
            if request in self._active:
                self._active.remove(request)
            self._grant()

    def _usable(self, checker: Checker, setting: str) -> bool:
        child = checker.resident.child
        bloated = checker.requests % 50 == 49 and child.memory() > self.limits.memory * 3 // 4
        return checker.setting == setting and child.alive and checker.requests < RECYCLE_AFTER and not bloated

    async def close(self) -> None:
        while self._idle:
            await self._idle.pop().resident.close()
