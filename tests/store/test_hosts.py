"""Two hosts never have one database open."""

import socket
from types import SimpleNamespace

import psutil
import pytest

from formalize.app.project.lock import locked
from formalize.core.errors import Problem
from formalize.lean.project.location import Location
from formalize.store import hosts
from formalize.store.store import Store


@pytest.fixture
def move_to(monkeypatch, tmp_path):
    """Makes this process one on a host that has mounted the folder as a kind of file system."""

    def move(host, kind):
        mounts = [
            SimpleNamespace(mountpoint=place, fstype=of) for place, of in (("/", "ext4"), (tmp_path, kind))
        ]
        monkeypatch.setattr(socket, "gethostname", lambda: host)
        monkeypatch.setattr(psutil, "disk_partitions", lambda all: mounts)
        hosts._is_remote.cache_clear()

    return move


@pytest.mark.parametrize(("first", "second"), [("nfs4", "nfs4"), ("ext4", "fuse.sshfs"), ("nfs", "ext4")])
async def test_a_second_host_changes_nothing_until_the_first_has_left(tmp_path, move_to, first, second):
    (state := (location := Location(tmp_path)).state).mkdir()
    move_to("one", first)
    stores = [Store(state), Store(state)]
    stores.pop().close()
    before = {file: file.stat().st_mtime_ns for file in state.iterdir()}
    move_to("two", second)
    with pytest.raises(Problem, match="in use on one"):
        Store(state)
    with pytest.raises(Problem, match="in use on one"):
        async with locked(location, True, print):
            pass
    assert {file: file.stat().st_mtime_ns for file in state.iterdir()} == before
    stores.pop().close()
    Store(state).close()
    assert not list(state.glob("*.claim"))


def test_what_a_killed_process_left_stops_neither_its_host_nor_a_new_container(tmp_path, move_to):
    left = tmp_path / f"one@{2**22 + 1}@0@local.claim"
    left.touch()
    move_to("two", "overlay")
    Store(tmp_path).close()
    move_to("one", "nfs4")
    Store(tmp_path).close()
    assert not left.exists()
