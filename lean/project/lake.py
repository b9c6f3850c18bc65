"""Questions for Lake. It is asked in a copy of the project, so it leaves the user's `.lake` alone."""

import errno
import json
import os
import re
import shutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ...core.errors import Problem
from ...core.text import clip
from ..runtime.files import read_text
from ..runtime.launcher import Access, Finished, Launcher
from . import artifact_cache
from .lakefile import Package, lakefile, name_parts
from .location import Location
from .manifest import Manifest

# The files of one compiled module that an import reads.
ARTIFACTS = (".olean", ".olean.server", ".olean.private", ".ir", ".ir.sig")
OUT_OF_DATE = 3
# In a copy: the stand-ins for dependencies, and Lake's artifact cache.
STAND_INS, CACHE = ".dependencies", ".artifact-cache"
# How Lean reports the file of a write that a read-only mount, Landlock or macOS refused.
_REFUSED = re.compile(rf"\(error code: (?:{errno.EROFS}|{errno.EACCES}|{errno.EPERM})\b.*\n\s*file: (.+)")
# Lake only reads these, or removes them before it makes them again. Any other file it may write in place.
NEVER_REWRITTEN = (
    ".lean",
    ".olean",
    ".server",
    ".private",
    ".ilean",
    ".ir",
    ".c",
    ".o",
    ".export",
    ".a",
    ".so",
)


def module_path(folder: Path, module: str, suffix: str) -> Path:
    *folders, last = name_parts(module)
    return folder.joinpath(*folders, last + suffix)


@dataclass(frozen=True)
class Dependencies:
    """How to import the dependencies' modules."""

    lean_path: tuple[Path, ...] = ()
    source_path: tuple[Path, ...] = ()
    library_path: tuple[Path, ...] = ()
    plugins: list[Any] = field(default_factory=list[Any])
    dynlibs: tuple[str, ...] = ()


def _mirror(folder: Path, to: Path, project: Path) -> None:
    """Makes a stand-in for a dependency, for Lake to write in."""

    def left_out(inside: str, _: list[str]) -> list[str]:
        ours = [
            ".git",
            "node_modules",
            *([project.name] if Path(inside, project.name).resolve() == project else []),
        ]
        return [*ours, "packages"] if Path(inside).name == ".lake" else ours

    def take(file: str, copy: str) -> None:
        Path(copy).unlink(missing_ok=True)
        if file.endswith(NEVER_REWRITTEN) and Path(file).name != "lakefile.olean":
            Path(copy).symlink_to(file)
        else:
            shutil.copy2(file, copy)

    shutil.copytree(
        folder,
        to,
        ignore=left_out,
        copy_function=take,
        ignore_dangling_symlinks=True,
        dirs_exist_ok=True,
    )


class ProjectCopy:
    """The project's sources in a folder of ours. Hidden files, and data that no source names, stay behind."""

    def __init__(self, location: Location, folder: Path, launcher: Launcher) -> None:
        self.location, self.folder, self.launcher = location, folder, launcher
        self._holder = location.lender or location.root
        manifest = Manifest.read(self._holder) if location.is_lake else None
        stores = artifact_cache.stores(self._holder, launcher.toolchain)
        self._cached = {
            folder: artifact_cache.CachedDependency(folder, package, stores)
            for folder, package in (manifest.packages if manifest and stores else ())
        }
        self.manifest = manifest and manifest.moved({f: each.folder for f, each in self._cached.items()})
        # What Lean may read besides the copy.
        self.readable: list[Path] = [
            *(manifest.folders if manifest else ()),
            *(each.place for each in self._cached.values()),
        ]
        self._laid_out = False
        # The dependencies that Lake gets stand-ins for: those that it insists on writing in, or all if nothing
        # would keep it from that.
        self._mirrored = set(self.manifest.folders if self.manifest and not launcher.confines_writes else ())

    def original(self, path: Path) -> Path:
        """The user's own path for one in the view of a cached dependency."""
        for folder, each in self._cached.items():
            if path.is_relative_to(each.folder):
                return folder / path.relative_to(each.folder)
        return path

    def fill(self, only: Iterable[str] | None = None) -> None:
        """`only` names the Lean files to take. The default is all."""
        root = self.location.root
        files = self.location.files()
        sources = set(only) if only is not None else {file for file in files if file.endswith(".lean")}
        sources |= {file.name} if (file := lakefile(root)) else set[str]()
        # The folder itself stays, since running checkers have it as their working folder.
        self.folder.mkdir(parents=True, exist_ok=True)
        for entry in self.folder.iterdir():
            self._cleared(entry.name)
        self._laid_out = False
        words: set[bytes] = set()
        for name in sources:
            self._take(name)
            words.update(re.findall(rb'(?<=["/])[^"/\n]+(?=["/])', (self.folder / name).read_bytes()))
        settings = (root / file.name).read_bytes() if file else b""
        for name in files:
            top = name.partition("/")[0].encode()
            if not name.endswith(".lean") and (
                Path(name).name.encode() in words or b'"%s"' % top in settings
            ):
                self._take(name)

    def _take(self, name: str) -> None:
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(self.location.root / name, self.folder / name)

    def _cleared(self, name: str) -> Path:
        """A path in the copy with nothing at it. The project's code may have left a link there, to anywhere."""
        if (path := self.folder / name).is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        path.unlink(missing_ok=True)
        return path

    def _lay_out_dependencies(self, manifest: Manifest) -> None:
        stand_ins, cache = self._cleared(STAND_INS), self._cleared(CACHE)
        places = {folder: Path(f"{stand_ins}{folder}") for folder in self._mirrored}
        for folder, place in places.items():
            _mirror(folder, place, self._holder)
        for each in self._cached.values():
            each.lend(cache)
        self._cleared("lake-manifest.json").write_text(manifest.moved(places).text(), encoding="utf-8")
        self._laid_out = True

    async def lake(
        self,
        *words: str,
        seconds: float | None = 600,
        readable: Sequence[Path] = (),
        env: Mapping[str, str] | None = None,
    ) -> Finished:
        """Even with nothing to build, Lake writes in a dependency that lacks a `.hash` file or a loaded lakefile."""
        # What Lake builds here is never taken from the user's artifact cache, or put there.
        own = {"LAKE_ARTIFACT_CACHE": "false", "LAKE_CACHE_DIR": str(self.folder / CACHE)}
        access = Access(self.folder, [*self.readable, *readable], env=own | dict(env or {}))
        while True:
            if self.manifest and not self._laid_out:
                self._lay_out_dependencies(self.manifest)
            done = await self.launcher.run(["lake", "--no-ansi", *words], access, seconds)
            files = list(map(Path, _REFUSED.findall(done.output))) if done.code else []
            refused = {
                folder
                for folder in (self.manifest.folders if self.manifest else ())
                if any(file.is_relative_to(folder) for file in files)
            }
            if refused <= self._mirrored:
                return replace(done, output=done.output.replace(str(self.folder / STAND_INS), ""))
            self._mirrored, self._laid_out = self._mirrored | refused, False

    async def configuration(self) -> str:
        """The lakefile as TOML."""
        file = lakefile(self.location.root)
        if file is None or file.suffix == ".toml":
            return read_text(file) if file else ""
        done = await self.lake("translate-config", "toml", "translated")
        if done.code != 0:
            raise Problem(f"Lake cannot load {file}:\n{clip(done.output.strip(), 1500)}")
        return read_text(self.folder / "translated")

    async def dependencies(self, package: Package, imports: set[str]) -> Dependencies:
        """Refuses to go on unless what the project imports from them is built."""
        remedy = (
            f"Run `lake build` in {self.location.root} first (with Mathlib, `lake exe cache get` before it)."
        )
        if package.requires and not self.manifest:
            raise Problem(f"The project's dependencies have not been fetched. {remedy}")
        if not (self.manifest and self.manifest.folders):
            return Dependencies()
        done = await self.lake("env")
        if done.code != 0:
            raise Problem(f"Lake cannot load the project's dependencies. {remedy}\n{clip(done.output, 1000)}")
        env = dict(re.findall(r"^(\w+)=(.*)$", done.output, re.MULTILINE))

        def folders(name: str) -> tuple[Path, ...]:
            paths = [Path(path).resolve() for path in env.get(name, "").split(os.pathsep) if path]
            return tuple(path for path in paths if any(map(path.is_relative_to, self.readable)))

        sources = folders("LEAN_SRC_PATH")
        wanted = sorted(m for m in imports if any(module_path(s, m, ".lean").is_file() for s in sources))
        self._cleared(".imports.lean").write_text("".join(f"import {m}\n" for m in wanted), encoding="utf-8")
        done = await self.lake("setup-file", "--no-build", ".imports.lean")
        setup = next((line for line in done.output.splitlines() if line.startswith("{")), None)
        if done.code != 0 or setup is None:
            stale = ", ".join(_failed_targets(done.output)[:5]) or clip(done.output.strip(), 600)
            raise Problem(f"A dependency is not built ({stale}). {remedy}")
        loaded = json.loads(setup)
        libraries = folders("LD_LIBRARY_PATH") + folders("DYLD_LIBRARY_PATH")
        return Dependencies(
            folders("LEAN_PATH"),
            tuple(map(self.original, sources)),
            libraries,
            loaded["plugins"],
            tuple(loaded["dynlibs"]),
        )

    async def out_of_date(self, package: Package, modules: list[str]) -> set[str]:
        """Those of the user's compiled `modules` that Lake would build again. It skips what imports them."""
        theirs, ours = (
            self.location.root / package.build_folder,
            (self.folder / package.build_folder).resolve(),
        )
        if not ours.is_relative_to(self.folder):
            return set(modules)
        for part in ("lib/lean", "ir"):
            for folder in {module_path(Path(part), module, "").parent for module in modules}:
                (ours / folder).mkdir(parents=True, exist_ok=True)
                for file in (theirs / folder).glob("*.*"):
                    if file.suffix in (".trace", ".hash"):
                        shutil.copyfile(file, ours / folder / file.name)
                    elif file.suffix not in (".nobuild", ".json") and file.is_file():
                        (ours / folder / file.name).symlink_to(file.resolve())
        done = await self.lake(
            "build", "--no-build", *(f"+{m}" for m in modules), readable=[theirs.resolve()]
        )
        shutil.rmtree(ours)
        stale = set(_failed_targets(done.output))
        return stale if done.code == 0 or (done.code == OUT_OF_DATE and stale) else set(modules)


def _failed_targets(output: str) -> list[str]:
    return re.findall(r"^- \+?([^\s:]+)", output.partition("logged failures:")[2], re.MULTILINE)
