"""Finds a project's modules, their imports and their dependencies, without elaborating anything."""

import json
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from pydantic import TypeAdapter

from ...core.errors import Problem
from ...core.text import checksum, clip, digest
from ..checker.pool import Limits
from ..runtime.files import read_text
from ..runtime.launcher import Access, Launcher
from ..runtime.program import LeanProgram
from . import source
from .lake import Dependencies, ProjectCopy, module_path
from .lakefile import Package, lakefile
from .location import Location, Unit, units
from .module import Cache, Header

_HEADER, _DEPENDENCIES = TypeAdapter(Header), TypeAdapter(tuple[Dependencies, str])


def _is_readable(file: Path) -> bool:
    with suppress(Problem):
        read_text(file)
        return True
    return False


class ModuleGraph:
    """The project as `scan` last found it."""

    def __init__(
        self, location: Location, launcher: Launcher, cache: Cache, scratch: Path, limits: Limits
    ) -> None:
        self.location, self.launcher, self._cache = location, launcher, cache
        self._scratch, self.limits = scratch, limits
        self.copy = ProjectCopy(location, scratch / "copy", launcher)
        self._filled = False
        self.package = Package()
        self.dependencies = Dependencies()
        # The files of each of their modules that the project imports.
        self._compiled: dict[str, list[Path]] = {}
        self.environment = ""
        self.units: dict[str, Unit] = {}
        # These hold the modules in scope and what they import, each after its imports.
        self.texts: dict[str, str] = {}
        self.headers: dict[str, Header] = {}
        self._known: dict[str, tuple[str, Header]] = {}

    def filled_copy(self, fresh: bool = False) -> ProjectCopy:
        if fresh or not self._filled:
            self.copy.fill(None if self.location.is_lake else [self.units[name].file for name in self.texts])
            self._filled = True
        return self.copy

    async def program(
        self, name: str, readable: Iterable[Path] = (), lean_path: Iterable[Path] = ()
    ) -> LeanProgram:
        scratch = Path(tempfile.mkdtemp(dir=self._scratch))
        place = Access(scratch, [*self.copy.readable, *readable], list(lean_path))
        return LeanProgram(await self.launcher.start_program(name, place), scratch, self.limits.memory)

    def vendored(self) -> list[Path]:
        """The compiled modules of dependencies that are kept among the project's own files."""
        root, manifest = self.location.lender or self.location.root, self.copy.manifest
        fetched = (root / manifest.packages_folder).resolve() if manifest else root
        return [
            folder
            for folder in self.dependencies.lean_path
            if (own := self.copy.original(folder)).is_relative_to(root) and not own.is_relative_to(fetched)
        ]

    def imports(self, name: str) -> list[str]:
        """Its direct imports among the project's modules."""
        found = dict.fromkeys(self.headers[name].imports)
        return [other for other in found if other in self.units and self.units[other].in_library]

    def closure(self, names: Iterable[str]) -> list[str]:
        found, todo = set[str](), list(names)
        while todo:
            if (name := todo.pop()) not in found:
                found.add(name)
                todo += self.imports(name)
        return [name for name in self.texts if name in found]

    async def scan(self, whole: bool, files: Iterable[str], unsaved: Mapping[str, str] | None = None) -> None:
        """`whole` takes the default targets' modules. `files` are taken in any case, if they exist.

        `unsaved` has texts to use in place of the files', by module.
        """
        root = self.location.root
        self.launcher.require_current()
        self.copy = ProjectCopy(self.location, self.copy.folder, self.launcher)
        settings = read_text(file) if (file := lakefile(root)) else ""
        key = digest(self.launcher.identity, settings, self.copy.manifest and self.copy.manifest.text())
        if (toml := self._cache.recall("lakefile", key)) is None:
            toml = await (self.filled_copy(fresh=True) if settings else self.copy).configuration()
            self._cache.remember("lakefile", key, toml)
        self.package = Package.parse(toml)
        named = {
            file for file in files if (root / file).is_file() and not {"/", ".."} & set(Path(file).parts)
        }
        self.units = units(self.package, sorted({*self.location.files(), *named}))
        # Lake never reads a file that no glob names and that nothing imports, so it may be one that cannot be read.
        wanted = [u for u in self.units.values() if u.file in named or (whole and u.default)]
        await self._follow(
            [u.name for u in wanted if u.root or u.file in named or _is_readable(root / u.file)],
            unsaved or {},
        )
        if not self.texts:
            raise Problem(f"There are no Lean files in {'the libraries of ' if settings else ''}{root}.")
        await self._find_dependencies(key)

    async def _follow(self, todo: list[str], unsaved: Mapping[str, str]) -> None:
        texts: dict[str, str] = {}
        while todo:
            batch = {n: unsaved.get(n) or read_text(self.location.root / self.units[n].file) for n in todo}
            texts |= batch
            if unknown := {name: text for name, text in batch.items() if not self._recall_header(name, text)}:
                await self._parse_headers(unknown)
            todo = sorted({other for name in batch for other in self.imports(name)} - texts.keys())
        try:
            order = list(
                TopologicalSorter({name: self.imports(name) for name in sorted(texts)}).static_order()
            )
        except CycleError as error:
            raise Problem(f"The imports form a cycle: {' → '.join(error.args[1])}.") from None
        self.texts = {name: texts[name] for name in order}

    def unread(self) -> dict[str, str]:
        """The texts of the libraries' modules that are out of scope. One that cannot be read builds with nothing."""
        found: dict[str, str] = {}
        for name, unit in self.units.items():
            if unit.in_library and name not in self.texts:
                with suppress(Problem):
                    found[name] = read_text(self.location.root / unit.file)
        return found

    async def library_imports(self, texts: Mapping[str, str]) -> set[str]:
        """The modules of dependencies, and of Lean itself, that some of the project's modules import."""
        if unknown := {name: text for name, text in texts.items() if not self._recall_header(name, text)}:
            await self._parse_headers(unknown)
        return {other for name in texts for other in self.headers[name].imports} - self.units.keys()

    def _header_key(self, text: str) -> str:
        return digest(self.launcher.identity, checksum(text))

    def _recall_header(self, name: str, text: str) -> bool:
        known = self._known.get(name)
        if known is None or known[0] != text:
            if not (stored := self._cache.recall(f"header {name}", self._header_key(text))):
                return False
            known = self._known[name] = text, _HEADER.validate_json(stored)
        self.headers[name] = known[1]
        return True

    async def _parse_headers(self, texts: Mapping[str, str]) -> None:
        """A header that does not parse counts as empty here. The module's checker then reports it."""
        with tempfile.TemporaryDirectory(dir=self._scratch) as folder:
            for number, text in enumerate(texts.values()):
                Path(folder, str(number)).write_bytes(source.as_lean_reads(text).encode())
            done = await self.launcher.run(
                ["lean", "--deps-json", *map(str, range(len(texts)))], Access(Path(folder))
            )
        if done.code != 0:
            raise Problem(f"Lean does not start: {clip(done.output.strip(), 600)}")
        for (name, text), found in zip(texts.items(), json.loads(done.output)["imports"], strict=True):
            imports: list[dict[str, str]] = found.get("result", {}).get("imports", [])
            self.keep_header(name, text, Header(tuple(each["module"] for each in imports), digest(found)))

    def keep_header(self, name: str, text: str, header: Header) -> None:
        self._known[name], self.headers[name] = (text, header), header
        self._cache.remember(f"header {name}", self._header_key(text), _HEADER.dump_json(header).decode())

    async def _find_dependencies(self, key: str) -> None:
        imports = {other for name in self.texts for other in self.headers[name].imports} - self.units.keys()

        def compiled(dependencies: Dependencies, name: str) -> list[Path]:
            # With Lake's artifact cache, only the trace shows that a module has been built again.
            files = (
                module_path(f, name, end) for f in dependencies.lean_path for end in (".olean", ".trace")
            )
            return list(filter(Path.exists, files))

        def stamp(dependencies: Dependencies) -> str:
            files = [file for name in imports for file in compiled(dependencies, name)]
            return digest(sorted((str(file), file.stat().st_mtime_ns) for file in files))

        slot = f"dependencies {digest(sorted(imports))}"
        stored = self._cache.recall(slot, key)
        found, was = _DEPENDENCIES.validate_json(stored) if stored else (Dependencies(), "")
        if stamp(found) != was:
            copy = self.filled_copy(fresh=True) if self.copy.readable else self.copy
            found = await copy.dependencies(self.package, imports)
            self._cache.remember(slot, key, _DEPENDENCIES.dump_json((found, stamp(found))).decode())
        self.dependencies, self._compiled = found, {name: compiled(found, name) for name in imports}
        # Each module's own imports are stamped by `environment_of`, so that scope does not change this.
        self.environment = digest(self.launcher.identity, self.copy.manifest and self.copy.manifest.text())

    def environment_of(self, name: str) -> str:
        """Changes with the toolchain, and whenever a dependency that the module imports is built again."""
        files = [file for other in self.headers[name].imports for file in self._compiled.get(other, ())]
        return digest(self.environment, [file.stat().st_mtime_ns for file in files if file.exists()])
