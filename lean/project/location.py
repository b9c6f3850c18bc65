"""Where a project is, and which of its files are modules."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from ...core.errors import NoProject, Problem
from .lakefile import Package, lakefile, module_name

STATE, LOCK = ".formalize", "formalize.lock"
MAX_FILES = 200_000


@dataclass(frozen=True)
class Location:
    """A Lake project, or a folder of lone files."""

    root: Path
    # The file that the user named, relative to the root.
    file: str | None = None
    # Whether the user named the folder, and so means every lone file in it.
    named: bool = False
    # Another checkout of the project, whose dependencies this one uses.
    lender: Path | None = None

    @property
    def is_lake(self) -> bool:
        return lakefile(self.root) is not None

    @property
    def state(self) -> Path:
        return self.root / STATE

    @classmethod
    def find(cls, path: Path | None) -> "Location":
        try:
            start = (path or Path.cwd()).resolve(strict=True)
        except (OSError, RuntimeError):
            raise Problem(f"There is no such file or folder: {path or '.'}") from None
        if start.is_file() and start == lakefile(start.parent):
            start = start.parent
        if not start.is_dir():
            if start.suffix != ".lean" or not start.is_file():
                raise Problem(f"{path} is not a Lean file: its name does not end in `.lean`.")
            # A file in a linked folder belongs to the project through which it was named.
            if path and not any(map(lakefile, start.parents)):
                named = Path(os.path.normpath(path.absolute()))
                if above := next(filter(lakefile, named.parents), None):
                    return cls(above.resolve(), named.relative_to(above).as_posix())
            root = next((folder for folder in start.parents if lakefile(folder)), start.parent)
            return cls(root, start.relative_to(root).as_posix())
        for folder in (start, *start.parents):
            if lakefile(folder) or ((folder / STATE).is_dir() and (path is None or folder == start)):
                return cls(folder, named=path is not None)
        if path is None:
            raise NoProject(
                f"There is no Lean project in {start} or above it. "
                "To start one from a .lean file or a folder, run `formalize init PATH`."
            )
        return cls(start, named=True)

    def walk(self) -> Iterator[tuple[Path, list[str]]]:
        """Each folder with its files, less what is hidden, built, or another package. Lone files have no subfolders.

        A linked folder is followed if it may hold modules, and only its Lean files count.
        """
        settings = file.read_bytes() if (file := lakefile(self.root)) else None

        def is_entered(folder: Path) -> bool:
            if settings is None or folder.name[0] == "." or folder.name == "node_modules":
                return False
            if lakefile(folder) or (folder / "lib" / "lean").is_dir():
                return False
            if not folder.is_symlink():
                return True
            named = (
                folder.name[0].isupper()
                or folder.with_suffix(".lean").exists()
                or os.fsencode(folder.name) in settings
            )
            return named and not any(
                above.resolve().is_relative_to(folder.resolve()) for above in folder.parents
            )

        for folder, folders, names in os.walk(self.root, followlinks=True):
            here = Path(folder)
            folders[:] = [name for name in sorted(folders) if is_entered(here / name)]
            ending = "" if here.resolve().is_relative_to(self.root) else ".lean"
            yield (
                here,
                [n for n in sorted(names) if n[0] != "." and n.endswith(ending) and (here / n).is_file()],
            )

    def files(self) -> list[str]:
        found: list[str] = []
        for folder, names in self.walk():
            inside = folder.relative_to(self.root)
            found += [(inside / name).as_posix() for name in names]
            if len(found) > MAX_FILES:
                raise Problem(f"{self.root} holds more than the limit of {MAX_FILES:,} files.")
        return found if self.file is None or self.file in found else [*found, self.file]


@dataclass(frozen=True)
class Unit:
    """A source file, and how Lake compiles it."""

    name: str
    file: str
    options: tuple[tuple[str, str], ...] = ()
    in_library: bool = False
    # In a library among the default targets, and named by that library's globs.
    default: bool = False
    root: bool = False
    # Part of a `lean_exe`, and of no `lean_lib`.
    program: bool = False


def units(package: Package, files: list[str]) -> dict[str, Unit]:
    """By module name."""
    found: dict[str, Unit] = {}
    for file in files:
        if not file.endswith(".lean") or file == "lakefile.lean":
            continue
        owners = [(library, parts) for library in package.libraries if (parts := library.parts(file))]
        if owners:
            library, parts = owners[-1]
            default = any(library.default for library, _ in owners)
            root = any(library.default and library.builds(parts) for library, parts in owners)
            name = module_name(parts)
            program = all(library.executable for library, _ in owners)
            found[name] = Unit(name, file, tuple(library.options.items()), True, default, root, program)
        else:
            name = module_name(PurePosixPath(file).with_suffix("").parts)
            found.setdefault(name, Unit(name, file, package.options))
    return found
