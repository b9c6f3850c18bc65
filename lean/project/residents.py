"""A project's long-lived Lean processes, and their folder. They can serve one workspace after another."""

import asyncio
import shutil
from pathlib import Path
from typing import Protocol

from ..checker.pool import Limits, Pool


class Closable(Protocol):
    async def close(self) -> None: ...


class Residents:
    def __init__(self, scratch: Path, limits: Limits) -> None:
        self.scratch, self.pool = scratch, Pool(limits, scratch)
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir(parents=True)
        # What others keep for as long as the checkers, such as the search index.
        self.attached: dict[str, Closable] = {}

    async def close_attached(self) -> None:
        await asyncio.gather(*(self.attached.pop(name).close() for name in list(self.attached)))

    async def close(self) -> None:
        await asyncio.gather(self.pool.close(), self.close_attached())
        shutil.rmtree(self.scratch, ignore_errors=True)
