"""Compiles each module in a sandbox of its own, so that the result can be kept for later audits.

That sandbox shows a module its inputs and nothing else, all read-only, and the result is filed under their hash. So no
module's code can have a hand in what is kept for another, unless that other imports it.
"""

import asyncio
import os
import shutil
import tempfile
import time
from collections.abc import Iterable, Mapping
from itertools import pairwise
from pathlib import Path

from ...core.text import digest
from ..project.graph import ModuleGraph
from ..project.lake import ARTIFACTS, module_path
from ..runtime.launcher import CORES, Access
from ..runtime.stamps import file_hash
from .recipes import OUTPUTS, ROOT, Recipe, quoted, written_in
from .reuse import Reuse

PARTS = (*ARTIFACTS, ".ilean")


class NeedsLake(Exception):
    """A module did not compile on its own. Only Lake's own build can say whether it is at fault."""


def _link(file: Path, to: Path) -> None:
    to.parent.mkdir(parents=True, exist_ok=True)
    os.link(file, to)


class SeparateBuild:
    def __init__(self, graph: ModuleGraph, root: Path, built: Path, scratch: Path, reuse: Reuse) -> None:
        """`root` is a copy of the project that no Lean has run in, and `built` its folder of compiled modules."""
        self._graph, self._root, self._scratch, self._reuse = graph, root, scratch, reuse
        self._built = built.relative_to(root)
        self._slots = asyncio.Semaphore(CORES)
        self._data = sorted(
            file.relative_to(root) for file in root.rglob("*") if file.is_file() and file.suffix != ".lean"
        )
        # What every module can read, besides the toolchain and the dependencies' folders.
        self.shared = [(str(name), file_hash(root / name)) for name in self._data]
        self.reused = 0

    def _files(self, name: str) -> Path:
        return self._scratch / "modules" / digest(name)

    def _lay_out(self, names: Iterable[str], root: Path) -> None:
        for name in names:
            for file in self._files(name).glob("module.*"):
                _link(file, module_path(root / self._built, name, file.name.removeprefix("module")))

    async def _compile(self, name: str, recipe: Recipe, imports: list[str], deadline: float) -> None:
        with tempfile.TemporaryDirectory(dir=self._scratch) as folder:
            shown, scratch = Path(folder, "project"), Path(folder, "scratch")
            scratch.mkdir()
            for file in (self._graph.units[name].file, *self._data):
                _link(self._root / file, shown / file)
            self._lay_out(imports, shown)
            (setup := shown / ".setup.json").write_text(
                recipe.setup.replace(ROOT, quoted(shown)), encoding="utf-8"
            )

            def placed(flag: str, word: str) -> str:
                if flag in OUTPUTS:
                    return f"{scratch}/module{Path(word).suffix}"
                return str(setup) if flag == "--setup" else word.replace(ROOT, str(shown))

            words = [placed(*pair) for pair in pairwise(("", *recipe.arguments))]
            libraries = os.pathsep.join(map(str, self._graph.dependencies.library_path))
            env = {"LD_LIBRARY_PATH": libraries, "DYLD_LIBRARY_PATH": libraries}
            env["LEAN_PATH"] = recipe.lean_path.replace(ROOT, str(shown))
            access = Access(scratch, [shown, *self._graph.copy.readable], cwd=shown, env=env)
            done = await self._graph.launcher.run(["lean", *words], access, deadline - time.monotonic())
            made = [file for part in PARTS if written_in(scratch, file := scratch / f"module{part}")]
            if done.code != 0 or not {".olean", ".ilean"} <= {file.suffix for file in made}:
                raise NeedsLake(done.output)
            (files := self._files(name)).mkdir(parents=True)
            for file in made:
                shutil.copyfile(file, files / file.name)
            log = done.output.replace(f"{shown}/", "")
            (files / "log").write_text(log, encoding="utf-8")

    async def run(self, recipes: Mapping[str, Recipe], deadline: float) -> str:
        """Leaves the modules in the copy, and gives Lean's messages. `recipes` has each module after its imports."""
        graph, kept, hashes = self._graph, self._reuse.kept, dict[str, asyncio.Task[str]]()

        async def one(name: str, recipe: Recipe) -> str:
            imports = [other for other in graph.closure([name]) if other != name]
            inputs = [(other, await hashes[other]) for other in sorted(imports)]
            file = graph.units[name].file
            key = self._reuse.key(self.shared, name, file, file_hash(self._root / file), repr(recipe), inputs)
            if found := kept.fetch(key, self._files(name)):
                self.reused += 1
                return found
            async with self._slots:
                await self._compile(name, recipe, imports, deadline)
            return kept.keep(key, self._files(name))

        hashes.update({name: asyncio.create_task(one(name, recipe)) for name, recipe in recipes.items()})
        try:
            await asyncio.gather(*hashes.values())
        finally:
            for task in hashes.values():
                task.cancel()
            await asyncio.gather(*hashes.values(), return_exceptions=True)
            kept.prune()
        self._lay_out(recipes, self._root)
        return "\n".join((self._files(name) / "log").read_text(encoding="utf-8") for name in recipes)
