"""The files that a paper may read: those of its folder, or those of its archive."""

import posixpath
from abc import ABC, abstractmethod
from pathlib import Path

from ...core.errors import Problem

MAX_SOURCE_BYTES = 3_000_000
# The text goes to a model, so nothing but LaTeX is read, wherever the paper points.
SUFFIXES = (".tex", ".ltx", ".latex", ".sty", ".cls", ".clo", ".def", ".inc")


class OffLimits(Exception):
    """A paper names a file that it may not read. The message says why, and goes on from the file's name."""


class PaperFiles(ABC):
    @abstractmethod
    def find(self, name: str) -> str | None:
        """The path that messages give for a file, if there is one. The name starts at the paper's folder."""

    @abstractmethod
    def data(self, path: str) -> bytes:
        """Of a file that was found. It may stop once it is past the limit."""

    def text(self, path: str) -> str:
        if len(data := self.data(path)) > MAX_SOURCE_BYTES:
            raise Problem(f"{path}:1: it is larger than the limit of {MAX_SOURCE_BYTES // 10**6} MB.")
        if b"\0" in data:
            raise Problem(f"{path}:1 is not UTF-8 text. Save the file as UTF-8.")
        # A stray byte in a comment or a class file does no harm. The reader reports those that reach the text.
        return data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n").replace("\r", "\n")


def _require_latex(name: str) -> None:
    if not name.lower().endswith(SUFFIXES):
        raise OffLimits("is not a LaTeX file by its name")


class FolderFiles(PaperFiles):
    def __init__(self, folder: Path, bound: Path) -> None:
        """Nothing outside `bound` is read."""
        self._folder, self._bound = folder, bound.resolve()

    def find(self, name: str) -> str | None:
        path = self._folder / name
        try:
            if not (real := path.resolve()).is_relative_to(self._bound):
                raise OffLimits(f"lies outside {self._bound}")
            if not real.is_file():
                return None
        except (OSError, ValueError, RuntimeError):
            # The name is too long, or is a loop of links.
            return None
        _require_latex(real.name)
        return str(path)

    def data(self, path: str) -> bytes:
        try:
            with Path(path).open("rb") as file:
                return file.read(MAX_SOURCE_BYTES + 1)
        except OSError as error:
            raise Problem(f"Cannot read {path}: {error.strerror}.") from None


class ArchiveFiles(PaperFiles):
    def __init__(self, archive: Path, members: dict[str, bytes], folder: str = "") -> None:
        """`folder` is that of the main file, among the members."""
        self._prefix, self._members, self._folder = f"{archive}/", members, folder

    def find(self, name: str) -> str | None:
        name = posixpath.normpath(posixpath.join(self._folder, name))
        if name.startswith(("/", "../")):
            raise OffLimits("lies outside the archive")
        if name not in self._members:
            return None
        _require_latex(name)
        return self._prefix + name

    def data(self, path: str) -> bytes:
        return self._members[path.removeprefix(self._prefix)]
