"""Where no sandbox starts, Linux's Landlock still keeps a process from writing outside its own folder.

It needs no user namespace, so it works in most containers. It hides nothing, so it does not count as a sandbox.
"""

import ctypes
import os
import struct
import sys
from collections.abc import Callable, Generator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

# From linux/landlock.h. The numbers of the system calls are the same on every architecture.
CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
ASK_VERSION, PATH_BENEATH, NO_NEW_PRIVILEGES = 1, 1, 38
# Writing, removing, making, moving and truncating: every right up to the third version's but reading and running.
CHANGES = 0x7FF2
# Earlier versions cannot forbid truncating a file.
OLDEST_VERSION = 3


@cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(code := ctypes.get_errno(), os.strerror(code))
    return result


def is_available() -> bool:
    return sys.platform == "linux" and _libc().syscall(CREATE_RULESET, None, 0, ASK_VERSION) >= OLDEST_VERSION


@contextmanager
def writing_only(folder: Path) -> Generator[Callable[[], None]]:
    """Gives the function that a child calls on itself before it runs its program."""
    libc = _libc()
    ruleset = _checked(libc.syscall(CREATE_RULESET, struct.pack("=Q", CHANGES), 8, 0))

    def restrict() -> None:
        _checked(libc.prctl(NO_NEW_PRIVILEGES, 1, 0, 0, 0))
        _checked(libc.syscall(RESTRICT_SELF, ruleset, 0))

    try:
        for path in (folder, Path("/dev")):
            descriptor = os.open(path, os.O_RDONLY)
            try:
                _checked(
                    libc.syscall(ADD_RULE, ruleset, PATH_BENEATH, struct.pack("=Qi", CHANGES, descriptor), 0)
                )
            finally:
                os.close(descriptor)
        yield restrict
    finally:
        os.close(ruleset)
