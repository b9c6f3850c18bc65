"""Warm checkers, each bound to one module, lent to whoever needs one."""

import asyncio
import tempfile
import time
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil

from ...core import patch
from ...core.calls import Answer
from ..runtime.launcher import CORES
from ..runtime.program import LeanProgram, LeanRequest
from .module_requests import LoadText

# A checker that has answered this many requests makes way for a fresh one.
RECYCLE_AFTER = 3000
# How long a request can be passed over for those that find their module already loaded.
PATIENCE_SECONDS = 5.0
# How long a save or a finished proof waits behind searches before it gets a checker beyond the limit.
URGENT_SECONDS = 0.3


@dataclass(frozen=True)
class Limits:
    checkers: int = max(1, min(CORES, 16, psutil.virtual_memory().total // (3 * 2**30)))
    memory: int = min(8 * 2**30, psutil.virtual_memory().total // 2)
    # For one candidate, and for a person's command or a whole module's statements.
    check_seconds: float = 60
    read_seconds: float = 900


class Checker:
    def __init__(self, program: LeanProgram, module: str, checker_key: str, limits: Limits) -> None:
        self.program, self._limits = program, limits
        self.module, self.checker_key = module, checker_key
        self._text = ""
        self.requests = 0

    async def load(self, text: str) -> None:
        if text != self._text:
            edit = patch.around(self._text, text)
            start, stop = (len(self._text[:offset].encode()) for offset in (edit.start, edit.stop))
            await self.ask(LoadText(span=(start, stop), text=edit.text, seconds=self._limits.read_seconds))
            self._text = text

    async def ask(self, request: LeanRequest[Answer]) -> Answer:
        self.requests += 1
        return await self.program.ask(request)


@dataclass(eq=False)
class _Lease:
    module: str
    checker_key: str
    urgent: bool
    long: bool
    since: float
    granted: asyncio.Future[Checker | None]


class Pool:
    def __init__(self, limits: Limits, scratch: Path) -> None:
        self.limits, self._scratch = limits, scratch
        self._idle: list[Checker] = []
        self._waiting: list[_Lease] = []
        self._active: list[_Lease] = []
        self.started = 0
        # The modules that provers are at work on. Starting a checker is dear, so theirs are replaced last.
        self.wanted: set[str] = set()

    def _warm(self, request: _Lease) -> Checker | None:
        return next((c for c in reversed(self._idle) if c.checker_key == request.checker_key), None)

    def _in_the_way(self, request: _Lease) -> Checker | None:
        """The idle checker that has to go before another may start."""
        if len(self._idle) + len(self._active) < self.limits.checkers:
            return None
        return min(self._idle, key=lambda c: c.module in self.wanted - {request.module}, default=None)

    def _may_start(self, request: _Lease, waited: float) -> bool:
        if len(self._active) >= self.limits.checkers:
            spare = len(self._active) == self.limits.checkers and all(each.long for each in self._active)
            return spare and request.urgent and (waited >= URGENT_SECONDS or bool(self._warm(request)))
        if waited >= PATIENCE_SECONDS or self._warm(request) or not (other := self._in_the_way(request)):
            return True
        # Its own module's checker is about to be free, which is sooner than another could start.
        soon = any(each.checker_key == request.checker_key and not each.long for each in self._active)
        return not (soon and other.module in self.wanted)

    def _grant(self) -> None:
        now = time.monotonic()
        while ready := [
            r for r in self._waiting if not r.granted.done() and self._may_start(r, now - r.since)
        ]:
            request = min(
                ready,
                key=lambda r: (not r.urgent, now - r.since < PATIENCE_SECONDS and not self._warm(r), r.since),
            )
            if checker := self._warm(request) or self._in_the_way(request):
                self._idle.remove(checker)
            self._active.append(request)
            request.granted.set_result(checker)

    @asynccontextmanager
    async def lease(
        self,
        module: str,
        checker_key: str,
        text: str,
        start: Callable[[Path], Awaitable[LeanProgram]],
        urgent: bool = False,
        long: bool = False,
    ) -> AsyncGenerator[Checker]:
        """A checker with `text` loaded. `start` opens the module in a new process."""
        granted: asyncio.Future[Checker | None] = asyncio.get_running_loop().create_future()
        request = _Lease(module, checker_key, urgent, long, time.monotonic(), granted)
        self._waiting.append(request)
        checker = None
        try:
            self._grant()
            try:
                while not granted.done():
                    if not (await asyncio.wait([granted], timeout=URGENT_SECONDS))[0]:
                        self._grant()
            finally:
                self._waiting.remove(request)
                checker = granted.result() if granted.done() else None
            if not urgent and self._idle and len(self._idle) + len(self._active) > self.limits.checkers:
                await self._idle.pop(0).program.close()
            if checker and not self._usable(checker, checker_key):
                await checker.program.close()
                checker = None
            if not checker:
                self.started += 1
                program = await start(Path(tempfile.mkdtemp(prefix="checker-", dir=self._scratch)))
                checker = Checker(program, module, checker_key, self.limits)
            await checker.load(text)
            yield checker
        finally:
            if checker:
                self._idle.append(checker)
            if request in self._active:
                self._active.remove(request)
            self._grant()

    def _usable(self, checker: Checker, checker_key: str) -> bool:
        child = checker.program.child
        bloated = checker.requests % 50 == 49 and child.memory() > self.limits.memory * 3 // 4
        return (
            checker.checker_key == checker_key
            and child.alive
            and checker.requests < RECYCLE_AFTER
            and not bloated
        )

    async def close(self) -> None:
        while self._idle:
            await self._idle.pop().program.close()
