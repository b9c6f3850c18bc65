"""Programs from conda-forge, for a machine that lacks them."""

import asyncio
import fcntl
import os
import sys
from collections.abc import AsyncGenerator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import platformdirs

from ...core.errors import Problem

if TYPE_CHECKING:
    from rattler import RepoDataRecord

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


def try_lock(descriptor: int, shared: bool = False) -> bool:
    """NFS gives a file that is open for reading alone no lock but a shared one."""
    try:
        fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _problem(spec: str, error: Exception) -> Problem:
    cause = str(error).strip().partition("\n")[0]
    return Problem(f"Could not install {spec} from conda-forge: {cause}")


async def _solve(spec: str) -> "list[RepoDataRecord]":
    import rattler

    gateway = rattler.Gateway(cache_dir=cache_folder() / "downloads")
    try:
        return await rattler.solve(
            ["conda-forge"], [spec], gateway=gateway, virtual_packages=rattler.VirtualPackage.detect()
        )
    # rattler's errors share no base class.
    except Exception as error:
        raise _problem(spec, error) from None


async def newest(package: str, versions: str) -> str:
    return next(
        str(each.version) for each in await _solve(f"{package} {versions}") if each.name.normalized == package
    )


async def install(spec: str, prefix: Path, say: Say) -> None:
    async with filling(prefix) as needed:
        if not needed:
            return
        import rattler

        downloads, records = cache_folder() / "downloads", await _solve(spec)
        try:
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
        except Exception as error:
            raise _problem(spec, error) from None
