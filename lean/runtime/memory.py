"""How much memory the machine has, and how much of it a process holds for itself."""

import ctypes
import sys
from contextlib import suppress
from pathlib import Path, PurePosixPath

import psutil


class _Usage(ctypes.Structure):
    """macOS's `rusage_info_v0`."""

    _fields_ = (
        ("uuid", ctypes.c_uint8 * 16),
        ("counters", ctypes.c_uint64 * 7),
        ("phys_footprint", ctypes.c_uint64),
        ("times", ctypes.c_uint64 * 2),
    )


def private_bytes(process: psutil.Process) -> int:
    """Leaves out the files that it maps, since all Lean processes share one copy of each `.olean`."""
    if sys.platform == "darwin":
        usage = _Usage()
        ctypes.CDLL("/usr/lib/libproc.dylib").proc_pid_rusage(process.pid, 0, ctypes.byref(usage))
        return usage.phys_footprint
    info = process.memory_info()
    return info.rss - info.shared


def total_bytes(root: Path = Path("/")) -> int:
    """The machine's memory or, in a container or a cluster's job, the limit of the control group."""
    limits, groups = [psutil.virtual_memory().total], root / "sys/fs/cgroup"
    listing = root / "proc/self/cgroup"
    for line in listing.read_text().splitlines() if listing.exists() else ():
        group = PurePosixPath(line.partition(":/")[2])
        for each in (group, *group.parents):
            for file in (groups / each / "memory.max", groups / "memory" / each / "memory.limit_in_bytes"):
                with suppress(OSError, ValueError):
                    limits.append(int(file.read_text()))
    return min(limits)


def is_scarce() -> bool:
    """Whether the machine has less than a fifth of its memory to give, whoever holds the rest."""
    memory = psutil.virtual_memory()
    return memory.available < memory.total / 5
