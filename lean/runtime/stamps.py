"""Tells whether files have changed, without reading them."""

import os
from contextlib import suppress
from pathlib import Path

# A file's path, size, time of modification and time of change. No program can set the last.
Stamp = tuple[str, int, int, int]


def stamps(folder: Path | str, deep: bool = True) -> list[Stamp]:
    """Of each file in the folder. One that does not exist has none."""
    found: list[Stamp] = []
    with suppress(FileNotFoundError, NotADirectoryError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_file():
                status = entry.stat()
                found.append((entry.path, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
            elif deep and entry.name != "__pycache__":
                found += stamps(entry.path)
    return sorted(found)
