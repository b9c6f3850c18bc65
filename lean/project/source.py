"""Replacing a person's file without ever losing one of their saves."""

import ctypes
import errno
import os
import re
import shutil
import sys
from bisect import bisect_left
from contextlib import suppress
from pathlib import Path

from ...core.errors import Problem
from ...core.patch import Edit


def as_lean_reads(raw: str) -> str:
    return raw.replace("\r\n", "\n")


def in_raw(raw: str, edits: list[Edit]) -> list[Edit]:
    """Carries edits of the text that Lean reads over to the file. New lines end as their neighbour does."""
    returns = [found.start() - i for i, found in enumerate(re.finditer("\r\n", raw))]

    def carry(edit: Edit) -> Edit:
        start, stop = (offset + bisect_left(returns, offset) for offset in (edit.start, edit.stop))
        neighbour = after if (after := raw.find("\n", start)) >= 0 else raw.rfind("\n")
        windows = neighbour > 0 and raw[neighbour - 1] == "\r"
        return Edit(start, stop, edit.text.replace("\n", "\r\n") if windows else edit.text)

    return [carry(edit) for edit in edits]


def _exchange(a: Path, b: Path) -> None:
    libc = ctypes.CDLL(None, use_errno=True)
    here, swap = -100, 2
    if sys.platform == "darwin":
        failed = libc.renamex_np(bytes(a), bytes(b), swap)
    else:
        failed = libc.renameat2(here, bytes(a), here, bytes(b), swap)
    if not failed:
        return
    code = ctypes.get_errno()
    if code not in (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP):
        raise OSError(code, os.strerror(code), str(b))
    # Network file systems cannot exchange. A second link still catches a save made in place.
    aside = a.with_name(a.name + "2")
    aside.unlink(missing_ok=True)
    aside.hardlink_to(b)
    a.replace(b)
    aside.replace(a)


class ReadOnly(Problem):
    """A file, or its folder, may not be written."""


def is_writable(path: Path) -> bool:
    """Root may write anywhere, but what nobody else may write to is meant to stay as it is."""
    path = path.resolve()
    with suppress(FileNotFoundError):
        return all(each.stat().st_mode & 0o222 and os.access(each, os.W_OK) for each in (path, path.parent))
    return True


def _spare(path: Path) -> Path:
    return path.with_name(f".{path.name}.formalize")


def replace(path: Path, before: str, after: str) -> bool:
    """Atomically makes the file `after` if it is `before`. Otherwise the file keeps what it has."""
    path = path.resolve()
    spare = _spare(path)
    try:
        if path.read_bytes() != before.encode():
            return False
        if not is_writable(path):
            raise PermissionError(errno.EACCES, "it is read-only")
        with spare.open("wb") as stream:
            stream.write(after.encode())
            stream.flush()
            os.fsync(stream.fileno())
        shutil.copymode(path, spare)
        if os.geteuid() == 0:
            os.chown(spare, path.stat().st_uid, path.stat().st_gid)
        _exchange(spare, path)
    except OSError as error:
        with suppress(OSError):
            spare.unlink()
        if isinstance(error, FileNotFoundError):
            return False
        refused = error.errno in (errno.EACCES, errno.EPERM, errno.EROFS)
        raise (ReadOnly if refused else Problem)(f"Cannot write {path}: {error.strerror}.") from None
    displaced = spare.read_bytes()
    placed, expected = displaced, after.encode()
    # What was displaced is a save. Put it back, and likewise any save that this displaces.
    while displaced != before.encode():
        _exchange(spare, path)
        if (newer := spare.read_bytes()) == expected:
            break
        placed, expected = newer, placed
    spare.unlink()
    return displaced == before.encode()


def recover(path: Path, before: str, after: str) -> None:
    """Finishes a `replace` that was killed half way."""
    path = path.resolve()
    spare = _spare(path)
    if not spare.exists():
        return
    left = spare.read_bytes()
    if left == before.encode() or after.encode().startswith(left):
        spare.unlink()
    elif path.exists() and path.read_bytes() == after.encode():
        spare.replace(path)
    else:
        spare.replace(path.with_name(path.name + ".saved"))


def create(root: Path, file: str, text: str) -> None:
    """Makes a file of the project unless there is one of that name. It needs no lock, since it replaces nothing."""
    (root / file).parent.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError), (root / file).open("x", encoding="utf-8") as stream:
        stream.write(text)
