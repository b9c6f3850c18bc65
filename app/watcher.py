"""Notices when the project's files are saved, moved or deleted."""

import asyncio
from collections.abc import Callable
from pathlib import Path

from watchfiles import awatch

from .session import Session

SETTINGS = ("lakefile.toml", "lakefile.lean", "lake-manifest.json", "lean-toolchain")


def _folders(session: Session) -> list[Path]:
    """Each is watched on its own, since a recursive watch would walk `.lake`."""
    root = session.location.root
    return sorted({root, *(folder for folder, _ in session.location.walk())})


def _is_news(session: Session, path: Path) -> bool:
    if path.name.startswith("."):
        return False
    if path.suffix != ".lean" or path.name in SETTINGS:
        return path.name in SETTINGS or (session.location.is_lake and not path.suffix and not path.is_file())
    file = path.relative_to(session.location.root).as_posix()
    known = next((module for module in session.snapshot.modules.values() if module.file == file), None)
    try:
        return path.read_bytes() != known.source.raw.encode() if known else session.location.is_lake
    except OSError:
        return known is not None


async def watch(session: Session, changed: Callable[[], None]) -> None:
    """Runs until it is cancelled. Our own writes are no news, since the session has their text already."""
    root = session.location.root
    while True:
        folders = _folders(session)
        stop = asyncio.Event()
        first = True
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
                paths = {Path(path) for _, path in changes}
                if first:
                    # Something may have been saved before the watch began.
                    paths |= {root / module.file for module in session.snapshot.modules.values()}
                    first = False
                if any(_is_news(session, path) for path in paths):
                    changed()
                if any(not path.suffix for path in paths) and _folders(session) != folders:
                    break
        except FileNotFoundError:
            changed()
            await asyncio.sleep(0.2)
        finally:
            stop.set()
