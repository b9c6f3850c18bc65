"""Temporary folders outside the project. Those that a killed process left are removed by the next."""

import shutil
import tempfile
import time
from collections.abc import Generator
from contextlib import contextmanager, suppress
from pathlib import Path

from ...core.errors import Problem
from .install import cache_folder, try_lock


@contextmanager
def scratch_folder() -> Generator[Path]:
    parent = cache_folder() / "scratch"
    try:
        parent.mkdir(parents=True, exist_ok=True)
        folder = Path(tempfile.mkdtemp(dir=parent))
    except OSError as error:
        raise Problem(
            f"Cannot write {parent}: {error.strerror}. Set FORMALIZE_CACHE to another folder."
        ) from None
    for other in parent.iterdir():
        with suppress(OSError), (other / "lock").open() as lock:
            if time.time() - (other / "lock").stat().st_mtime > 60 and try_lock(lock.fileno(), shared=True):
                shutil.rmtree(other, ignore_errors=True)
    with (folder / "lock").open("w") as lock:
        try_lock(lock.fileno())
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)


class NoCache:
    """The cache and the verdict store of a workspace that is used once."""

    def recall(self, slot: str, key: str) -> str | None:
        return None

    def remember(self, slot: str, key: str, value: str) -> None:
        pass

    def verdicts(self, fingerprints: list[str]) -> dict[str, str]:
        return {}

    def file_verdicts(self, verdicts: dict[str, str]) -> None:
        pass
