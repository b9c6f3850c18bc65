"""The toolchain is the one that elan would take, and elan is never asked: it might download one."""

import pytest

from formalize.core.errors import Problem
from formalize.lean.runtime import toolchain
from formalize.lean.runtime.elan import Elan

RELEASES = ("v4.9.0", "v4.33.0", "v4.34.0-rc2", "v4.34.0-rc10")
NIGHTLIES = ("nightly-2026-07-01", "nightly-2026-08-01")
LATEST = "leanprover--lean4---v4.33.0"


@pytest.fixture
def home(tmp_path, monkeypatch, launcher):
    """elan's folder, in which every toolchain is the real Lean."""
    home = tmp_path / "elan"
    (home / "bin").mkdir(parents=True)
    (home / "bin/elan").touch(0o755)
    (home / "toolchains").mkdir()
    names = [f"leanprover--lean4---{each}" for each in RELEASES]
    for name in (*names, *(f"leanprover--lean4-nightly---{each}" for each in NIGHTLIES), "mine"):
        (home / "toolchains" / name).symlink_to(launcher.toolchain.prefix)
    monkeypatch.setenv("ELAN_HOME", str(home))
    monkeypatch.delenv("ELAN_TOOLCHAIN", raising=False)
    return home


@pytest.mark.parametrize(
    ("name", "folder"),
    [
        ("leanprover/lean4:v4.33.0", LATEST),
        ("leanprover/lean4:4.33.0", LATEST),
        ("4.33.0", LATEST),
        ("stable", LATEST),
        ("leanprover/lean4:stable", LATEST),
        ("beta", "leanprover--lean4---v4.34.0-rc10"),
        ("nightly", "leanprover--lean4-nightly---nightly-2026-08-01"),
        ("leanprover/lean4:nightly-2026-07-01", "leanprover--lean4-nightly---nightly-2026-07-01"),
        ("leanprover/lean4-nightly:nightly-2026-07-01", "leanprover--lean4-nightly---nightly-2026-07-01"),
        ("mine", "mine"),
        ("leanprover/lean4:v4.34.0", None),
        ("someone/lean4:stable", None),
    ],
)
def test_a_name_leads_to_elans_folder(home, name, folder):
    assert Elan.find().prefix(name) == (folder and home / "toolchains" / folder)


def test_the_environment_wins_then_the_nearest_override_or_file(home, project, monkeypatch):
    inner = project.write("inner/lean-toolchain", "leanprover/lean4:v4.33.0\r\n").parent
    (home / "settings.toml").write_text(f'[overrides]\n"{project.root}" = "mine"\n')
    project.write("lean-toolchain", "stable\n")
    assert toolchain.pinned(project.root) == toolchain.pinned(project.root / "other") == "mine"
    assert toolchain.pinned(inner) == "leanprover/lean4:v4.33.0"
    monkeypatch.setenv("ELAN_TOOLCHAIN", "nightly")
    assert toolchain.pinned(inner) == "nightly"


def test_what_is_chosen_starts_and_what_is_missing_is_named(home, project, launcher):
    (home / "settings.toml").write_text('default_toolchain = "stable"\n')
    found = toolchain.installed(project.root)
    assert (found.origin, found.prefix) == ("elan", launcher.toolchain.prefix)
    project.write("lean-toolchain", "nightly-2026-01-01")
    with pytest.raises(Problem, match="elan toolchain install nightly-2026-01-01"):
        toolchain.installed(project.root)
    project.write("lean-toolchain", "leanprover/lean4:v4.23.0")
    with pytest.raises(Problem, match=r"needs 4\.24 or later"):
        toolchain.installed(project.root)


@pytest.mark.parametrize("path", ["./lean", "build/stage1", "/opt/lean"])
def test_a_project_cannot_name_a_program_of_its_own_as_lean(home, project, path):
    project.write("lean-toolchain", path)
    with pytest.raises(Problem, match="does not name a toolchain"):
        toolchain.installed(project.root)
