"""Asking git about the project."""

import asyncio
import subprocess
from pathlib import Path

from ..runtime.toolchain import clean_environment


def git(root: Path, *words: str) -> bytes | None:
    """None if it fails. A repository's own configuration must not get to run a program."""
    command = [
        "git",
        "-c",
        "core.fsmonitor=false",
        "-c",
        "core.hooksPath=/dev/null",
        "--no-optional-locks",
        *words,
    ]
    try:
        done = subprocess.run(command, cwd=root, capture_output=True, input=b"", env=clean_environment())
    except OSError:
        return None
    return done.stdout if done.returncode == 0 else None


def _has_mark(root: Path, *marks: str) -> bool:
    for folder in (root, *root.parents):
        if (git := folder / ".git").exists():
            if git.is_file():
                git = folder / git.read_text(errors="replace").removeprefix("gitdir:").strip()
            return any((git / mark).exists() for mark in marks)
    return False


def git_is_busy(root: Path) -> bool:
    return _has_mark(root, "MERGE_HEAD", "rebase-merge", "rebase-apply", "CHERRY_PICK_HEAD", "REVERT_HEAD")


async def git_at_rest(root: Path) -> None:
    """Waits while a checkout is under way, which writes the files first. A lock that a crash left is not waited out."""
    for _ in range(60):
        if not _has_mark(root, "index.lock", "HEAD.lock"):
            return
        await asyncio.sleep(0.05)
