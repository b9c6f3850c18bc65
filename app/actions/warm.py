"""What the background process keeps of each project, and how a run takes that over."""

import asyncio
import os
import socket
import time
from collections.abc import AsyncGenerator
from contextlib import ExitStack, asynccontextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from ...core.errors import Problem, Refused
from ...lean.checker.pool import CheckerState, Limits, Pool
from ...lean.project.location import STATE
from ...lean.project.reader import Reader
from ...lean.project.residents import Residents
from ...lean.runtime import memory
from ...lean.runtime.launcher import Launcher
from ...lean.runtime.process import Child
from ...lean.runtime.scratch import scratch_folder
from . import rendezvous


@dataclass(eq=False)
class WarmProject:
    used: float = field(default_factory=time.monotonic)
    # The Lean and the limits that the rest was made with.
    made_with: object = None
    residents: Residents | None = None
    reader: Reader | None = None
    folder: ExitStack = field(default_factory=ExitStack)

    async def close(self) -> None:
        if self.residents:
            await self.residents.close()
        self.folder.close()


class WarmProjects:
    def __init__(self) -> None:
        self._projects: dict[Path, WarmProject] = {}
        # Checkers that a run has taken over. A sandbox ends with the process that started it, so this one stays.
        self._lent: list[tuple[WarmProject, list[Child]]] = []

    def roots(self) -> list[Path]:
        return sorted(self._projects)

    def is_lending(self) -> bool:
        return bool(self._lent)

    def use(self, root: Path) -> WarmProject:
        (project := self._projects.setdefault(root, WarmProject())).used = time.monotonic()
        return project

    @asynccontextmanager
    async def lease(self, root: Path, launcher: Launcher, limits: Limits) -> AsyncGenerator[WarmProject]:
        made_with = launcher.key, limits
        if self.use(root).made_with != made_with:
            await self._projects.pop(root).close()
            project = self.use(root)
            scratch = project.folder.enter_context(scratch_folder())
            project.made_with, project.residents = made_with, Residents(scratch / "scratch", limits)
        try:
            yield self.use(root)
        except Exception as error:
            if not isinstance(error, Problem | Refused):
                await self._projects.pop(root).close()
            raise
        finally:
            if root in self._projects:
                self.use(root)

    async def expire(self, seconds: float) -> None:
        """Lets go of the projects that have been idle for that long or are gone, and of others if memory is short."""
        for root, project in sorted(self._projects.items(), key=lambda each: each[1].used):
            crowded = len(self._projects) > 1 and memory.is_scarce()
            if crowded or time.monotonic() >= project.used + seconds or not (root / STATE).is_dir():
                await self._projects.pop(root).close()
            elif project.residents:
                await project.residents.pool.trim()
        for project, children in list(self._lent):
            if all(child.process.returncode is not None for child in children):
                self._lent.remove((project, children))
                for child in children:
                    await child.close()
                await project.close()

    async def hand_over(self, root: Path, line: socket.socket) -> None:
        """Each checker then ends with the process at the other end of the line."""
        project, children = self._projects.pop(root, WarmProject()), list[Child]()
        self._lent.append((project, children))
        if project.residents:
            await project.residents.close_attached()
            while given := project.residents.pool.give_up():
                state, child = given
                children.append(child)
                with child.released() as descriptors:
                    rendezvous.send(line, asdict(state), descriptors)


def _offered(root: Path) -> list[tuple[CheckerState, list[int]]]:
    found: list[tuple[CheckerState, list[int]]] = []
    with suppress(OSError), rendezvous.turn(place := rendezvous.address()):
        if line := rendezvous.connected(place):
            with line:
                line.settimeout(rendezvous.READY_SECONDS)
                rendezvous.send(line, {"root": os.fspath(root)})
                while True:
                    state, descriptors = rendezvous.receive(line)
                    found.append((CheckerState(**state), descriptors))
    return found


async def take_over(root: Path, pool: Pool) -> None:
    """Moves the background process's checkers for the project, if it has any and is not busy, into the pool."""
    for state, descriptors in await asyncio.to_thread(_offered, root):
        await pool.adopt(state, descriptors)
