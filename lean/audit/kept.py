"""What audits keep for later ones: compiled modules, and Lake's answers. No sandbox is shown this folder."""

import hashlib
import os
import shutil
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from ..runtime.install import cache_folder
from ..runtime.stamps import file_hash, stamps

UNUSED_SECONDS = 30 * 24 * 3600


def whole_hash(*parts: object) -> str:
    """Unlike a `digest` it is not shortened, since whoever writes the sources could search for two that share one."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def folder_hash(folder: Path) -> str:
    return whole_hash([(file.name, file_hash(file)) for file in sorted(folder.iterdir())])


class KeptBuilds:
    """A build is a folder of files, at `KEY/HASH`: the hash of its inputs, then that of the files themselves."""

    def __init__(self, most_bytes: int) -> None:
        self._folder, self._most_bytes = cache_folder() / "audits", most_bytes

    def fetch(self, key: str, into: Path) -> str | None:
        """Copies a build to a new folder, and gives its hash. One that is damaged, or being removed, is none."""
        with suppress(OSError, StopIteration):
            kept = shutil.copytree(found := next((self._folder / key).iterdir()), into)
            if folder_hash(kept) == found.name:
                os.utime(self._folder / key)
                return found.name
        shutil.rmtree(into, ignore_errors=True)
        shutil.rmtree(self._folder / key, ignore_errors=True)
        return None

    def keep(self, key: str, files: Path) -> str:
        """Gives their hash. A full disk, or another audit that got there first, only means that they are not kept."""
        name = folder_hash(files)
        with suppress(OSError):
            self._folder.mkdir(mode=0o700, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self._folder) as staged:
                shutil.copytree(files, Path(staged, key, name))
                Path(staged, key).rename(self._folder / key)
        return name

    def recall(self, key: str) -> str | None:
        with tempfile.TemporaryDirectory() as folder:
            found = self.fetch(key, files := Path(folder, "files"))
            return found and (files / "text").read_text(encoding="utf-8")

    def remember(self, key: str, text: str) -> None:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "text").write_text(text, encoding="utf-8")
            self.keep(key, Path(folder))

    def prune(self) -> None:
        """Removes those that were used longest ago until the rest fit, and any that nobody has used for a month."""
        builds: list[tuple[float, int, Path]] = []
        for folder in self._folder.glob("*"):
            with suppress(OSError):
                size = sum(size for _, size, _, _ in stamps(folder))
                builds.append((folder.stat().st_mtime, size, folder))
        total = 0
        for used, size, folder in sorted(builds, reverse=True):
            if (total := total + size) > self._most_bytes or used < time.time() - UNUSED_SECONDS:
                shutil.rmtree(folder, ignore_errors=True)
