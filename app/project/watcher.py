"""Notices when the project's files are saved, moved or deleted, and when a dependency is built again."""

import asyncio
import time
from collections.abc import Callable
from pathlib import Path

from watchfiles import awatch  # pyright: ignore[reportUnknownVariableType]

from ...lean.project.location import LOCK
from .project import Project

SETTINGS = ("lakefile.toml", "lakefile.lean", "lake-manifest.json", "lean-toolchain", LOCK)
# Between looks at the dependencies. After a change they may be half built, and reading then asks Lake in vain.
LOOK_SECONDS, BUILDING_SECONDS = 2, 30


def _folders(project: Project) -> list[Path]:
    """Each is watched on its own, since a recursive watch would walk `.lake`."""
    root = project.location.root
    return sorted({root, *(folder for folder, _ in project.location.walk())})


def _differs(project: Project, path: Path) -> bool:
    """Whether a Lean file is other than the project knows it."""
    location = project.location
    file = path.relative_to(location.root).as_posix()
    known = next((module for module in project.snapshot.modules.values() if module.file == file), None)
    if known is None:
        return path.is_file() and (location.is_lake or (location.named and not location.file))
    try:
        return path.read_bytes() != known.source.raw.encode()
    except OSError:
        return True


async def watch(project: Project, changed: Callable[[], None], busy: Callable[[], bool]) -> None:
    """Runs until it is cancelled. Our own writes are no news, since the project has their text already.

    `busy` says whether the files are being read or written.
    """
    root, again = project.location.root, False
    # A file that is changed back has to be read again too: the project may be reading the text in between.
    reported: set[Path] = set()
    next_look = 0.0
    while True:
        folders, stop, first = _folders(project), asyncio.Event(), True
        try:
            async for changes in awatch(
                *folders,
                recursive=False,
                watch_filter=None,
                step=30,
                stop_event=stop,
                rust_timeout=200,
                yield_on_timeout=True,
            ):
                paths = {path for _, name in changes if not (path := Path(name)).name.startswith(".")}
                if first:
                    # Something may have been saved before the watch began.
                    paths |= {root / module.file for module in project.snapshot.modules.values()}
                differing = {path for path in paths if path.suffix == ".lean" and _differs(project, path)}
                # The dependencies' folders are too large to watch, so the files that are imported are looked at.
                if rebuilt := time.monotonic() > next_look and not busy():
                    rebuilt = project.dependencies_changed()
                    next_look = time.monotonic() + (BUILDING_SECONDS if rebuilt else LOOK_SECONDS)
                if (
                    differing
                    or rebuilt
                    or paths & reported
                    or any(path.name in SETTINGS for path in paths)
                    or (first and again)
                ):
                    changed()
                reported, first = (reported - paths) | differing, False
                if any(path.is_dir() or path in folders for path in paths) and project.location.is_lake:
                    break
        except FileNotFoundError:
            changed()
            await asyncio.sleep(0.2)
        finally:
            stop.set()
        again = True
