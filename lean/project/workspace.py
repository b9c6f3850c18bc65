"""A project's checkers, with the compiled modules that they import."""

import asyncio
import os
import tempfile
from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from ...core.calls import Answer
from ...core.text import digest
from ..checker.module_requests import OpenModule
from ..checker.pool import Checker, Limits
from ..checker.requests import CheckerClient, CommandRequest
from ..runtime.launcher import Access, Launcher
from ..runtime.program import LeanProgram
from ..runtime.scratch import NoCache, scratch_folder
from ..runtime.stamps import file_hash
from .artifacts import Artifacts, link
from .graph import ModuleGraph
from .location import Location
from .module import Cache, Module, Source
from .residents import Residents
from .snapshot import Origin


class Workspace:
    def __init__(
        self,
        location: Location,
        launcher: Launcher,
        cache: Cache,
        folder: Path,
        limits: Limits,
        residents: Residents | None = None,
    ) -> None:
        """`folder` is this workspace's alone for as long as it is open. `residents` that are given outlive it."""
        self.location, self.launcher, self.cache, self.limits = location, launcher, cache, limits
        self._borrows, self._residents = bool(residents), residents or Residents(folder / "scratch", limits)
        self.scratch, self.pool = self._residents.scratch, self._residents.pool
        self.attached, self.layouts = self._residents.attached, self.scratch / "layouts"
        self.graph = ModuleGraph(location, launcher, cache, self.scratch, limits)
        self.artifacts = Artifacts(self.graph, cache, folder / "modules")
        self._compiled: dict[tuple[str, str], asyncio.Task[Path]] = {}
        # By module, for its latest `checker_key`.
        self._imports: dict[str, tuple[str, dict[str, Path]]] = {}
        self._asking_lake = asyncio.Lock()

    async def close(self) -> None:
        for task in self._compiled.values():
            task.cancel()
        await asyncio.gather(*self._compiled.values(), return_exceptions=True)
        if not self._borrows:
            await self._residents.close()
        self.artifacts.prune(keep=3 * len(self.graph.units) + 20)

    @cached_property
    def _surroundings(self) -> str:
        """What a checker from another workspace has to share with this one's: the Lean, and the data files."""
        copy = self.graph.filled_copy().folder
        data = [
            copy / name
            for name in self.location.files()
            if not name.endswith((".lean", "lake-manifest.json"))
        ]
        return digest(self.launcher.key, [(file.name, file_hash(file)) for file in data if file.is_file()])

    async def is_built(self, source: Source) -> bool:
        texts = {name: module.source.raw for name, module in source.visible.items()}
        async with self._asking_lake:
            return await self.artifacts.is_built(source.unit.name, texts | {source.unit.name: source.raw})

    async def compiled(self, module: Module, kind: str = "any") -> Path:
        """The folder that holds the module's compiled files, which are made if need be."""
        key = (
            kind,
            module.source.key if kind == "exact" else module.source.checker_key + module.reading.interface,
        )
        task = self._compiled.get(key)
        if task is None or (task.done() and (task.cancelled() or task.exception())):
            task = self._compiled[key] = asyncio.create_task(self._compile(module, kind))
        return await asyncio.shield(task)

    async def place_for(self, module: Module, kind: str = "any") -> Path:
        imports = list((await self.imports_of(module.source)).values())
        # A built module names constants inside its imports' proofs, so those have to be built ones too.
        if kind != "stated" and all(place.name.startswith("built") for place in imports):
            place = self.artifacts.place(module, "built", imports)
            current = (kind == "any" and place.exists()) or await self.is_built(module.source)
            if current and kind == "exact":
                place = self.artifacts.place(module, "exact", imports)
            if current and not place.exists():
                self.artifacts.adopt(module, place)
            if current:
                return place
        return self.artifacts.place(module, "stated" if kind == "any" else kind, imports)

    async def _compile(self, module: Module, kind: str) -> Path:
        place = await self.place_for(module, kind)
        if not place.exists():
            async with self.checker(module.source, urgent=True) as checker:
                await self.artifacts.export(checker, place, self.limits.read_seconds)
        os.utime(place)
        return place

    async def imports_of(self, source: Source, kind: str = "any") -> dict[str, Path]:
        if (
            kind == "any"
            and (known := self._imports.get(source.unit.name))
            and known[0] == source.checker_key
        ):
            return known[1]
        places = await asyncio.gather(*(self.compiled(module, kind) for module in source.visible.values()))
        found = dict(zip(source.visible, places, strict=True))
        if kind == "any":
            self._imports[source.unit.name] = source.checker_key, found
        return found

    def laid_out(self, modules: dict[str, Path]) -> Path:
        self.layouts.mkdir(exist_ok=True)
        folder = Path(tempfile.mkdtemp(dir=self.layouts))
        link(modules, folder)
        return folder

    def access(self, scratch: Path, imports: dict[str, Path]) -> Access:
        """Where a process runs that elaborates the project's text."""
        dependencies, copy = self.graph.dependencies, self.graph.filled_copy()
        link(imports, scratch / "modules")
        libraries = os.pathsep.join(map(str, dependencies.library_path))
        return Access(
            scratch,
            [copy.folder, self.artifacts.folder, *copy.readable],
            [*dependencies.lean_path, scratch / "modules"],
            copy.folder,
            {"LD_LIBRARY_PATH": libraries, "DYLD_LIBRARY_PATH": libraries},
        )

    def client(self, origin: Callable[[], Origin], urgent: bool = False) -> CheckerClient:
        """`origin` says where the command is now. It moves as the file is written to."""

        async def ask(request: CommandRequest[Answer]) -> Answer:
            at = origin()
            async with self.checker(at.module.source, urgent, request.searches) as checker:
                return await checker.ask(replace(request, index=at.index))

        return ask

    @asynccontextmanager
    async def checker(
        self, source: Source, urgent: bool = False, long: bool = False
    ) -> AsyncGenerator[Checker]:
        imports = await self.imports_of(source)

        async def start(scratch: Path) -> LeanProgram:
            child = await self.launcher.start_program("Checker", self.access(scratch, imports))
            program = LeanProgram(child, scratch, self.limits.memory)
            try:
                await program.ask(
                    OpenModule(
                        seconds=self.limits.read_seconds,
                        module=source.unit.name,
                        file=source.unit.file,
                        text=source.text,
                        options=source.unit.options,
                        project=tuple(imports),
                        plugins=tuple(self.graph.dependencies.plugins),
                        dynlibs=tuple(self.graph.dependencies.dynlibs),
                    )
                )
            except BaseException:
                await program.close()
                raise
            return program

        key = digest(source.checker_key, self._surroundings, [place.name for place in imports.values()])
        async with self.pool.lease(source.unit.name, key, source.text, start, urgent, long) as checker:
            yield checker


@asynccontextmanager
async def temporary_workspace(
    location: Location, launcher: Launcher, limits: Limits, files: Sequence[str], cache: Cache | None = None
) -> AsyncGenerator[Workspace]:
    with scratch_folder() as folder:
        workspace = Workspace(location, launcher, cache or NoCache(), folder, limits)
        try:
            lone = (
                [file for file in location.files() if file.endswith(".lean")] if not location.is_lake else []
            )
            await workspace.graph.scan(not location.file, [location.file] if location.file else files or lone)
            yield workspace
        finally:
            await workspace.close()
