"""Checkers stay loaded for as long as their private memory fits."""

import mmap

import psutil
import pytest

from formalize.lean.runtime import memory


@pytest.mark.parametrize(("gib", "again"), [(4, False), (0.001, True)])
async def test_modules_are_imported_again_only_if_memory_is_short(project, opened, monkeypatch, gib, again):
    monkeypatch.setattr(memory, "is_scarce", lambda: False)
    project.lake(**{name: f"theorem {name.lower()} : 1 = 1 := by\n  sorry\n" for name in "AB"})
    async with opened(checkers=1, pool_memory_gib=gib) as loaded:
        started = loaded.workspace.pool.started
        for name in ("P.A", "P.B"):
            async with loaded.workspace.checker(loaded.snapshot.modules[name].source):
                pass
        assert (loaded.workspace.pool.started > started) == again


def test_a_mapped_file_is_no_private_memory(tmp_path):
    size, me = 2**26, psutil.Process()
    (file := tmp_path / "mapped").write_bytes(bytes(size))
    before = memory.private_bytes(me)
    with file.open("rb") as stream, mmap.mmap(stream.fileno(), 0, prot=mmap.PROT_READ) as mapped:
        assert mapped.find(b"x") == -1
        assert memory.private_bytes(me) < before + size / 2
        copied = mapped[:]
        assert memory.private_bytes(me) > before + len(copied) / 2


@pytest.mark.parametrize(
    ("line", "file"),
    [("0::/job/step", "job/memory.max"), ("4:memory:/job", "memory/job/memory.limit_in_bytes")],
)
def test_a_containers_limit_counts_as_the_machines_memory(tmp_path, line, file):
    files = {"proc/self/cgroup": line, f"sys/fs/cgroup/{file}": "4096", "sys/fs/cgroup/memory.max": "max"}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert memory.total_bytes(tmp_path) == 4096
