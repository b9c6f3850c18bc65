"""Warm checkers, each bound to one module, lent to whoever needs one."""

import asyncio
import tempfile
import time
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from ...core import patch
from ...core.calls import Answer
from ..runtime import memory
from ..runtime.launcher import CORES
from ..runtime.process import AdoptedProcess, Child
from ..runtime.program import LeanProgram, LeanRequest
from .module_requests import LoadText

# A checker that has answered this many requests makes way for a fresh one.
RECYCLE_AFTER = 3000
# How many requests pass before a checker's memory is measured again.
MEASURE_EVERY = 20
# How long a request can be passed over for those that find their module already loaded.
PATIENCE_SECONDS = 5.0
# How long a save or a finished proof waits behind searches before it gets a checker beyond the limit.
URGENT_SECONDS = 0.3
_MEMORY = memory.total_bytes()


@dataclass(frozen=True)
class Limits:
    # How many work at once, and the private memory of one.
    checkers: int = max(1, min(CORES, 16, _MEMORY // (3 * 2**30)))
    memory: int = min(8 * 2**30, _MEMORY // 2)
    # For one candidate, and for a person's command or a whole module's statements.
    check_seconds: float = 60
    read_seconds: float = 900
    # More checkers than that stay loaded, for as long as all of them fit in this much private memory.
    pool_memory: int = _MEMORY // 3


@dataclass(frozen=True)
class CheckerState:
    """All that another pool has to know of a checker to take it over."""

    pid: int
    scratch: str
    module: str
    checker_key: str
    text: str
    requests: int


class Checker:
    def __init__(self, program: LeanProgram, module: str, checker_key: str, limits: Limits) -> None:
        self.program, self._limits = program, limits
        self.module, self.checker_key = module, checker_key
        self.text = ""
        self.requests = 0
        # Its private memory, and after how many requests that was measured.
        self._size, self._measured = 0.0, -1

    def size(self) -> float:
        """Measuring takes a look at every process of the machine, so it is not done after each request."""
        if self._measured < 0 or self.requests >= self._measured + MEASURE_EVERY:
            self._size, self._measured = self.program.child.memory(), self.requests
        return self._size

    @property
    def has_holes(self) -> bool:
        """A guess, which only decides what stays loaded."""
        return "sorry" in self.text

    async def load(self, text: str) -> None:
        if text != self.text:
            edit = patch.around(self.text, text)
            start, stop = (len(self.text[:offset].encode()) for offset in (edit.start, edit.stop))
            await self.ask(LoadText(span=(start, stop), text=edit.text, seconds=self._limits.read_seconds))
            self.text = text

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

    def _fits(self, more: int) -> bool:
        """Whether there is room for that many more. Those that are not idle are taken to be as large as any."""
        if len(self._idle) + len(self._active) + more <= self.limits.checkers:
            return True
        sizes = [checker.size() for checker in self._idle]
        needed = sum(sizes) + (len(self._active) + more) * max(sizes, default=0)
        return needed < self.limits.pool_memory and not memory.is_scarce()

    def _least_useful(self, starting: str = "") -> Checker | None:
        """One that has the module `starting` with other imports is the first to go."""
        return min(
            self._idle,
            key=lambda c: (c.module != starting, c.module in self.wanted, c.has_holes),
            default=None,
        )

    def _in_the_way(self, request: _Lease) -> Checker | None:
        """The idle checker that has to go before another may start.

        A module keeps the checker for its former imports, to which an `undo` returns, and no older one.
        """
        outdated = sum(checker.module == request.module for checker in self._idle)
        return self._least_useful(request.module) if outdated > 1 or not self._fits(1) else None

    async def trim(self) -> None:
        """Ends idle checkers until the rest fit."""
        while not self._fits(0) and (checker := self._least_useful()):
            self._idle.remove(checker)
            await checker.program.close()

    def _may_start(self, request: _Lease, waited: float) -> bool:
        if len(self._active) >= self.limits.checkers:
            spare = len(self._active) == self.limits.checkers and all(each.long for each in self._active)
            return spare and request.urgent and (waited >= URGENT_SECONDS or bool(self._warm(request)))
        few = len(self._idle) + len(self._active) < self.limits.checkers
        if waited >= PATIENCE_SECONDS or few or self._warm(request):
            return True
        # Its own module's checker is about to be free, which is sooner than another could start.
        soon = any(each.checker_key == request.checker_key and not each.long for each in self._active)
        return not (soon and all(each.module in self.wanted for each in self._idle))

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
            if not urgent:
                await self.trim()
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
        bloated = checker.requests >= MEASURE_EVERY and checker.size() > self.limits.memory * 3 // 4
        return (
            checker.checker_key == checker_key
            and checker.program.child.alive
            and checker.requests < RECYCLE_AFTER
            and not bloated
        )

    def give_up(self) -> tuple[CheckerState, Child] | None:
        """Takes out an idle checker for another pool to adopt, if one is left."""
        for each in self._idle:
            if isinstance(child := each.program.child, Child) and child.alive:
                self._idle.remove(each)
                scratch = str(each.program.scratch)
                return CheckerState(
                    child.pid, scratch, each.module, each.checker_key, each.text, each.requests
                ), child
        return None

    async def adopt(self, state: CheckerState, descriptors: list[int]) -> None:
        child = await AdoptedProcess.receive(state.pid, descriptors)
        program = LeanProgram(child, Path(state.scratch), self.limits.memory)
        checker = Checker(program, state.module, state.checker_key, self.limits)
        checker.text, checker.requests = state.text, state.requests
        self._idle.append(checker)

    async def close(self) -> None:
        idle, self._idle = self._idle, []
        await asyncio.gather(*(checker.program.close() for checker in idle))
