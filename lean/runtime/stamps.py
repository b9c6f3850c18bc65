"""Tells whether files have changed."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

# A file's path, size, time of modification and time of change. No program can set the last.
Stamp = tuple[str, int, int, int]
_UNREAD = ("__pycache__", ".git", "node_modules")


def file_hash(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def stamps(folder: Path | str, deep: bool = True, ending: str = "") -> list[Stamp]:
    """Of each file in the folder, without reading any. A folder that does not exist has none."""
    found: list[Stamp] = []
    with suppress(FileNotFoundError, NotADirectoryError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.endswith(ending) and entry.is_file():
                status = entry.stat()
                found.append((entry.path, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
            elif deep and entry.is_dir(follow_symlinks=False) and entry.name not in _UNREAD:
                found += stamps(entry.path, deep, ending)
    return sorted(found)
