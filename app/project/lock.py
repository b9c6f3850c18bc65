"""One process at a time works in a project's state folder. The kernel frees its locks when it dies."""

import asyncio
import os
import secrets
import shutil
from collections.abc import AsyncGenerator
from contextlib import asynccontextmanager, closing, suppress

from ...core.errors import Problem
from ...core.text import digest
from ...lean.project.location import Location
from ...lean.runtime.install import Say, cache_folder, try_lock
from ...store.hosts import HostClaim
from ...store.store import Store


class Supervised(Problem):
    """Another process supervises the project."""


def is_supervised(location: Location) -> bool:
    try:
        with (location.state / "supervisor.lock").open() as lock:
            return not try_lock(lock.fileno(), shared=True)
    except OSError:
        return False


def disown_foreign(location: Location, store: Store) -> None:
    """A state folder from another machine may be a stranger's. Its history stays, and its word on Lean does not."""
    token = cache_folder() / "installation"
    # A link is made whole or not at all, even by two processes at once.
    with suppress(FileExistsError):
        token.parent.mkdir(parents=True, exist_ok=True)
        token.symlink_to(secrets.token_hex(16))
    ours = digest(str(token.readlink()), str(location.root))
    if store.settings.installation.get() != ours:
        shutil.rmtree(location.state / "modules", ignore_errors=True)
        with store.transaction():
            store.cache.clear()
            store.queue.clear()
            store.view.forget_verdict()
            store.settings.installation.set(ours)


@asynccontextmanager
async def locked(location: Location, supervising: bool, say: Say) -> AsyncGenerator[None]:
    """A short command waits for another. Nothing waits for a supervisor: that raises `Supervised`."""
    state = location.state
    is_new = not Store.exists(state) and not any(state.glob("damaged-*"))
    try:
        # Root may write anywhere, but a folder that nobody else may write to is meant to stay as it is.
        if not location.root.stat().st_mode & 0o222:
            raise PermissionError(0, "it is read-only")
        state.mkdir(exist_ok=True)
        if state.is_symlink() or any(entry.is_symlink() for entry in state.iterdir()):
            raise Problem(f"{state} is or holds a symbolic link, which formalize did not make. Remove it.")
        claim = HostClaim(state)
        (state / ".gitignore").write_text("*\n")
        supervisor, work = (state / "supervisor.lock").open("a+"), (state / "work.lock").open("a")
    except OSError as error:
        raise Problem(
            f"Cannot write in {location.root}: {error.strerror}. Work on a copy that you can write."
        ) from None
    with closing(claim), supervisor, work:
        supervisor.seek(0)
        running = Supervised(
            f"Another formalize (process {supervisor.read().strip() or '?'}) is supervising {location.root}. "
            "Join it with `formalize tui`, or stop it first."
        )
        if supervising:
            # Someone who only asks whether there is a supervisor holds the lock for an instant.
            for _ in range(5):
                if try_lock(supervisor.fileno()):
                    break
                await asyncio.sleep(0.05)
            else:
                raise running
            supervisor.truncate(0)
            print(os.getpid(), file=supervisor, flush=True)
        waited = 0
        while not try_lock(work.fileno()):
            if not supervising and is_supervised(location):
                raise running
            if (waited := waited + 1) == 10:
                say("Waiting for another formalize command in this project.")
            await asyncio.sleep(0.1)
        try:
            yield
        finally:
            if is_new and not (state / "read").exists():
                shutil.rmtree(state, ignore_errors=True)
