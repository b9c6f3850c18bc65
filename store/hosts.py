"""Keeps a state folder to one host at a time.

SQLite's log is indexed in memory that only the processes of one host share, so even a reader on a second host can
damage the database. A network file system's locks may not reach other hosts either. So each user of the folder
leaves a file in it, and then looks for the files of other hosts.
"""

import os
import secrets
import socket
import weakref
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil

from ..core.errors import Problem

NETWORK_FILE_SYSTEMS = frozenset(
    {
        *("nfs", "nfs4", "cifs", "smb3", "smbfs", "afpfs", "afs", "webdav", "sshfs", "macfuse"),
        *("lustre", "gpfs", "beegfs", "ceph", "ceph-fuse", "glusterfs", "panfs", "wekafs", "gfs2", "ocfs2"),
    }
)


@cache
def _is_remote(folder: Path) -> bool:
    kinds = {Path(mount.mountpoint): mount.fstype for mount in psutil.disk_partitions(all=True)}
    kind = next((kinds[place] for place in (folder, *folder.parents) if place in kinds), "")
    return kind.removeprefix("fuse.") in NETWORK_FILE_SYSTEMS


class HostClaim:
    """This host's use of a state folder, until `close` or the end of the process."""

    def __init__(self, folder: Path) -> None:
        host, remote = socket.gethostname(), _is_remote(folder.resolve())
        kind = "remote" if remote else "local"
        own = folder / f"{host}@{os.getpid()}@{secrets.token_hex(4)}@{kind}.claim"
        try:
            own.touch()
        except OSError as error:
            raise Problem(f"Cannot write in {folder}: {error.strerror}.") from None
        self._release = weakref.finalize(self, own.unlink, missing_ok=True)
        for claim in folder.glob("*@*@*@*.claim"):
            other, process, _, kind = claim.stem.rsplit("@", 3)
            if other == host:
                with suppress(OSError, ValueError):
                    if not psutil.pid_exists(int(process)):
                        claim.unlink()
            # If neither came over a network, the other name is a container's, or this machine's earlier one.
            elif remote or kind == "remote":
                self.close()
                raise Problem(
                    f"{folder} is in use on {other} (process {process}), and its database cannot be shared over a "
                    f"network. Run this there. If formalize no longer runs there, delete {folder}/{other}@*.claim."
                )

    def close(self) -> None:
        self._release()
