"""A workspace's library: its index in the user's cache, its librarian, and the embedding model."""

import asyncio
import json
import time
from collections import Counter
from collections.abc import AsyncIterator
from pathlib import Path

from ...core.text import counted, digest
from ..project.workspace import Workspace
from ..runtime.executables import PROGRAMS
from ..runtime.install import cache_folder, filling
from ..runtime.stamps import Stamp, stamps
from . import catalogue, embedding, prose
from .index import Index
from .librarian import Librarian, built_modules
from .requests import ListDeclarations, ModuleContent

_BATCH = 25
# What decides the index's content.
_RECIPE = (
    PROGRAMS / "Formalize" / "Library" / "Catalogue.lean",
    *(Path(__file__).with_name(name) for name in ("catalogue.py", "index.py", "prose.py", "words.py")),
)


async def contents(librarian: Librarian, seconds: float) -> AsyncIterator[tuple[str, ModuleContent]]:
    for start in range(0, len(librarian.modules), _BATCH):
        batch = librarian.modules[start : start + _BATCH]
        for each in zip(
            batch, (await librarian.ask(ListDeclarations(names=batch, seconds=seconds))).modules, strict=True
        ):
            yield each


async def _build(file: Path, librarian: Librarian, workspace: Workspace) -> None:
    say = workspace.launcher.say
    say(f"Indexing {counted(len(librarian.modules), 'library module')} for search, once.")
    offered = set(librarian.modules)
    await librarian.ask(ListDeclarations(names=[]))
    modules = librarian.modules
    if left_out := sorted(offered - set(modules)):
        say(f"  Left out, since they cannot be imported with the rest: {', '.join(left_out[:8])}")
    file.unlink(missing_ok=True)
    titles = await asyncio.to_thread(prose.titles, set(workspace.graph.dependencies.source_path))
    index, uses, told = Index.create(file), Counter[str](), time.monotonic()
    try:
        done = 0
        async for module, content in contents(librarian, workspace.limits.read_seconds):
            index.add(catalogue.rows(module, content, titles))
            uses.update(content.used)
            done += 1
            if time.monotonic() > told + 5:
                say(f"  {done:,} of {len(modules):,} modules")
                told = time.monotonic()
            await asyncio.sleep(0)
        index.finish(uses)
    finally:
        index.close()
    file.with_name("modules.json").write_text(json.dumps(modules), encoding="utf-8")


class Library:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._opening = workspace, asyncio.Lock()
        self._open: tuple[Index, Librarian] | None = None
        # The workspace and the folders for which the index was last found to be current, and their files then.
        self._checked: object = None
        self._stamps: list[list[Stamp]] = []
        self._embedders: dict[str, asyncio.Task[embedding.Embedder | None]] = {}

    @classmethod
    def of(cls, workspace: Workspace) -> "Library":
        if not isinstance(library := workspace.attached.get("library"), Library):
            library = workspace.attached["library"] = cls(workspace)
        library._workspace = workspace
        return library

    async def open(self) -> tuple[Index, Librarian]:
        """Builds the index, if this toolchain with these dependencies has none yet."""
        workspace = self._workspace
        async with self._opening:
            folders = workspace.graph.dependencies.lean_path
            if self._checked != (workspace, folders):
                if (now := [stamps(folder, ending=".olean") for folder in folders]) != self._stamps:
                    await self._close_index()
                self._checked, self._stamps = (workspace, folders), now
            if self._open:
                self._open[1].workspace = workspace
                return self._open
            modules, key = await asyncio.to_thread(built_modules, workspace)
            folder = cache_folder() / "search" / digest(key, [file.read_bytes() for file in _RECIPE])
            librarian = Librarian(workspace, modules)
            try:
                async with filling(folder) as needed:
                    if needed:
                        await _build(folder / "index.db", librarian, workspace)
            except BaseException:
                await librarian.close()
                raise
            librarian.modules = json.loads((folder / "modules.json").read_text(encoding="utf-8"))
            self._open = Index.read(folder / "index.db"), librarian
            return self._open

    async def embedder(self, setting: str) -> embedding.Embedder | None:
        if setting not in self._embedders:
            self._embedders[setting] = asyncio.create_task(
                embedding.load(setting, self._workspace.launcher.say)
            )
        return await asyncio.shield(self._embedders[setting])

    async def _close_index(self) -> None:
        opened, self._open = self._open, None
        if opened:
            opened[0].close()
            await opened[1].close()

    async def close(self) -> None:
        for task in self._embedders.values():
            task.cancel()
        await self._close_index()
