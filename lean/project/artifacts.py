"""Compiled modules for checkers to import, kept under the name of what they hold.

A module that the user has built is linked from their `.lake`. Any other is written by a checker, with its
theorems' proofs left out: that is quick, works for a file with errors, and stays valid as proofs change.
"""

import json
import os
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path

from ...core.text import checksum, digest
from ..checker.module_requests import ExportModule
from ..checker.pool import Checker
from ..runtime.stamps import file_hash
from .graph import ModuleGraph
from .lake import ARTIFACTS, module_path
from .lakefile import lakefile
from .module import Cache, Module


def link(folders: Mapping[str, Path], into: Path) -> None:
    """Lays modules out as Lean's search path wants them."""
    into.mkdir(exist_ok=True)
    for name, folder in folders.items():
        module_path(into, name, "").parent.mkdir(parents=True, exist_ok=True)
        for file in folder.iterdir():
            module_path(into, name, file.name.removeprefix("module")).symlink_to(file)


class Artifacts:
    def __init__(self, graph: ModuleGraph, cache: Cache, folder: Path) -> None:
        self._graph, self._cache, self.folder = graph, cache, folder
        folder.mkdir(exist_ok=True)
        # Checksums of the texts that the user's compiled files were made from, once Lake has been asked.
        self._built: dict[str, str] | None = None

    @property
    def users_folder(self) -> Path:
        return (self._graph.location.root / self._graph.package.build_folder / "lib" / "lean").resolve()

    async def is_built(self, name: str, texts: Mapping[str, str]) -> bool:
        """Whether the user's compiled file stands for `texts`, which holds the module and its imports."""
        graph = self._graph

        def exists(module: str) -> bool:
            return (
                graph.units[module].in_library and module_path(self.users_folder, module, ".olean").exists()
            )

        if not exists(name):
            return False
        if self._built is None:
            self._built = await self._ask_lake([module for module in graph.texts if exists(module)])
        return all(self._built.get(module) == checksum(text) for module, text in texts.items())

    async def _ask_lake(self, present: list[str]) -> dict[str, str]:
        """Its answer holds until the user builds again, or a dependency or the lakefile changes."""
        graph, settings = self._graph, lakefile(self._graph.location.root)
        key = digest(
            [(module, graph.environment_of(module)) for module in present],
            settings and file_hash(settings),
            [module_path(self.users_folder, module, ".olean").stat().st_mtime_ns for module in present],
        )
        imported = {other for module in present for other in graph.imports(module)}

        def state(built: Mapping[str, str]) -> str:
            """A module that was out of date may be changed back, and all that imports it is then built after all."""
            return digest([graph.texts[module] for module in sorted(imported - built.keys())])

        if stored := self._cache.recall("built", key):
            built, then = json.loads(stored)
            if state(built) == then:
                return built
        copy = graph.filled_copy()
        stale = await copy.out_of_date(graph.package, present)
        built = {
            module: checksum(file.read_bytes().decode(errors="replace"))
            for module in present
            if module not in stale and (file := copy.folder / graph.units[module].file).exists()
        }
        self._cache.remember("built", key, json.dumps([built, state(built)]))
        return built

    def place(self, module: Module, kind: str, imports: Iterable[Path]) -> Path:
        """`kind` is `built`, `stated`, or `exact` for one that has today's line numbers too.

        A stated module outlives a new lemma in a stated import. It can name constants inside a built import's proofs.
        """
        names = [place.name for place in imports if kind != "stated" or not place.name.startswith("stated")]
        content = module.source.content if kind == "exact" else ""
        return self.folder / f"{kind}-{digest(module.reading.interface, content, names)}"

    def _keep(self, files: Mapping[str, Path], place: Path) -> None:
        staged = place.with_name(f"new-{place.name}")
        shutil.rmtree(staged, ignore_errors=True)
        staged.mkdir()
        for suffix, file in files.items():
            if file.is_file() and not file.is_symlink():
                # Lake replaces its files and never rewrites them, so a second link keeps this version.
                try:
                    os.link(file, staged / f"module{suffix}")
                except OSError:
                    shutil.copyfile(file, staged / f"module{suffix}")
        staged.rename(place)

    def adopt(self, module: Module, place: Path) -> None:
        self._keep({s: module_path(self.users_folder, module.name, s).resolve() for s in ARTIFACTS}, place)

    async def export(self, checker: Checker, place: Path, seconds: float) -> None:
        files = {suffix: checker.program.scratch / f"module{suffix}" for suffix in ARTIFACTS}
        await checker.ask(ExportModule(path=str(files[".olean"]), seconds=seconds))
        if not place.exists():
            self._keep(files, place)
        for file in files.values():
            file.unlink(missing_ok=True)

    def prune(self, keep: int) -> None:
        """Removes all but those used last."""
        for place in sorted(self.folder.iterdir(), key=lambda place: -place.stat().st_mtime)[keep:]:
            shutil.rmtree(place, ignore_errors=True)
