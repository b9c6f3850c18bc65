"""Programs from conda-forge, for a machine that lacks them."""

import asyncio
import fcntl
import os
import sys
from collections.abc import AsyncGenerator, Callable
from contextlib import asynccontextmanager
from pathlib import Path

import platformdirs

from ...core.errors import Problem

Say = Callable[[str], None]


def cache_folder() -> Path:
    return Path(os.environ.get("FORMALIZE_CACHE") or platformdirs.user_cache_dir("formalize")).resolve()


def is_complete(folder: Path) -> bool:
    return (folder / "complete").exists()


@asynccontextmanager
async def filling(folder: Path) -> AsyncGenerator[bool]:
    """Says whether a folder of the cache still has to be filled. One process at a time may do that."""
    if is_complete(folder):
        yield False
        return
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = folder.with_name(folder.name + ".lock").open("w")
    except OSError as error:
        raise Problem(
            f"Cannot write {folder}: {error.strerror}. Set FORMALIZE_CACHE to another folder."
        ) from None
    with lock:
        while not try_lock(lock.fileno()):
            await asyncio.sleep(0.2)
        yield not is_complete(folder)
        (folder / "complete").touch()


def try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


async def install(spec: str, prefix: Path, say: Say) -> None:
    async with filling(prefix) as needed:
        if not needed:
            return
        import rattler

        downloads = cache_folder() / "downloads"
        try:
            records = await rattler.solve(
                ["conda-forge"],
                [spec],
                gateway=rattler.Gateway(cache_dir=downloads),
                virtual_packages=rattler.VirtualPackage.detect(),
            )
            size = sum(record.size or 0 for record in records) / 2**20
            say(f"Installing {spec} from conda-forge into {prefix}: {size:,.0f} MiB to download, once.")
            work = asyncio.ensure_future(
                rattler.install(
                    records,
                    prefix,
                    cache_dir=downloads,
                    show_progress=sys.stderr.isatty(),
                    execute_link_scripts=False,
                )
            )
            while not (await asyncio.wait([work], timeout=10))[0]:
                if not sys.stderr.isatty():
                    say(
                        f"  {len(list(prefix.glob('conda-meta/*.json')))} of {len(records)} packages installed"
                    )
            work.result()
        # rattler's errors share no base class.
        except Exception as error:
            cause = str(error).strip().partition("\n")[0]
            raise Problem(f"Could not install {spec} from conda-forge: {cause}") from None
