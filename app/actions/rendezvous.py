"""Where the background process is found, and how messages pass to it. Every command imports this, so it stays light."""

import fcntl
import hashlib
import json
import os
import socket
import stat
import sys
from collections.abc import Generator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

READY = b"+"
# One that takes longer than this to say that it is ready is done without.
READY_SECONDS = 20
_RIGHTS = ("Groups:", "CapEff:", "NoNewPrivs:", "Seccomp:", "Cpus_allowed:")


def _circumstances() -> list[object]:
    """What it cannot take over from a command that it serves: the code, the rights and the view of the files."""
    found: list[object] = [sys.executable, __file__, os.uname().nodename, os.getgid(), os.getgroups()]
    with suppress(OSError):
        found += [Path("/proc/self/ns", kind).readlink() for kind in ("mnt", "net", "pid")]
        found += [
            line for line in Path("/proc/self/status").read_text().split("\n") if line.startswith(_RIGHTS)
        ]
    return found


def address() -> Path:
    """Its socket, in a folder that only this user can enter. Raises `OSError` if there is no such folder."""
    parent = os.environ.get("XDG_RUNTIME_DIR") or os.environ.get("TMPDIR") or "/tmp"
    (folder := Path(parent, f"formalize-{os.getuid()}").absolute()).mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    if not stat.S_ISDIR(status.st_mode) or status.st_uid != os.getuid() or status.st_mode & 0o077:
        raise PermissionError(f"{folder} is not this user's alone.")
    return folder / hashlib.sha256(repr(_circumstances()).encode()).hexdigest()[:16]


@contextmanager
def turn(place: Path, wait: bool = False) -> Generator[None]:
    """It serves one command at a time. Raises `OSError` if another has the turn."""
    with place.with_suffix(".turn").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        yield


def connected(place: Path) -> socket.socket | None:
    """None if there is no background process, or it has chosen to end. Raises `OSError` if it does not answer."""
    line = socket.socket(socket.AF_UNIX)
    line.settimeout(READY_SECONDS)
    with suppress(FileNotFoundError, ConnectionError):
        line.connect(str(place))
        if line.recv(1) == READY:
            line.settimeout(None)
            return line
    line.close()
    return None


def send(line: socket.socket, message: Any, descriptors: Sequence[int] = ()) -> None:
    data = json.dumps(message).encode()
    size = len(data).to_bytes(8, "big")
    if descriptors:
        socket.send_fds(line, [size], descriptors)
    else:
        line.sendall(size)
    line.sendall(data)


def receive(line: socket.socket) -> tuple[Any, list[int]]:
    """A message and its descriptors. Raises `ConnectionError` if the other side has gone."""
    size, descriptors, _, _ = socket.recv_fds(line, 8, 8)
    for each in descriptors:
        os.set_inheritable(each, False)
    data, length = b"", int.from_bytes(size, "big")
    while len(data) < length and (more := line.recv(length - len(data))):
        data += more
    if not data or len(data) < length:
        for each in descriptors:
            os.close(each)
        raise ConnectionResetError
    return json.loads(data), descriptors
