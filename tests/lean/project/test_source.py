from pathlib import PurePosixPath

import pytest

from formalize.core import patch
from formalize.lean.project import source
from formalize.lean.project.lakefile import Package
from formalize.lean.project.location import units


def test_edits_keep_mixed_line_ends():
    raw = "a\r\nb sorry\r\nc\nd sorry\n"
    text = source.as_lean_reads(raw)
    edits = [patch.Edit(at, at + 5, "x\ny") for at in (text.index("sorry"), text.rindex("sorry"))]
    assert patch.apply(raw, source.in_raw(raw, edits)) == "a\r\nb x\r\ny\r\nc\nd x\ny\n"


def test_a_write_keeps_the_mode_and_goes_through_a_link(tmp_path):
    (real := tmp_path / "real.lean").write_text("old")
    real.chmod(0o640)
    (link := tmp_path / "link.lean").symlink_to(real)
    assert source.replace(link, "old", "new")
    assert not source.replace(link, "old", "newer")
    assert (real.read_text(), real.stat().st_mode & 0o777, link.is_symlink()) == ("new", 0o640, True)
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize("saves", [1, 2, 3])
def test_a_save_at_any_moment_of_a_write_wins(tmp_path, monkeypatch, saves):
    (file := tmp_path / "A.lean").write_text("old")
    exchange, made = source._exchange, []

    def racing(a, b):
        if len(made) < saves:
            made.append(f"save {len(made)}")
            file.write_text(made[-1])
        exchange(a, b)

    monkeypatch.setattr(source, "_exchange", racing)
    assert not source.replace(file, "old", "ours")
    assert file.read_text() == f"save {saves - 1}"
    assert list(tmp_path.iterdir()) == [file]


def test_a_save_that_a_crash_left_aside_comes_back(tmp_path):
    (file := tmp_path / "A.lean").write_text("ours")
    (tmp_path / ".A.lean.formalize").write_text("their save")
    source.recover(file, "old", "ours")
    assert file.read_text() == "their save"


def test_modules_and_options_follow_the_lakefile():
    package = Package.parse(
        """
        defaultTargets = ["A"]
        srcDir = "src"
        leanOptions = { autoImplicit = false, weak.linter.x = true }
        [[lean_lib]]
        name = "A"
        moreLeanArgs = ["-D", "maxHeartbeats=9"]
        [[lean_lib]]
        name = "Tests"
        globs = "T.+"
        """
    )
    assert package.libraries[0].folder == PurePosixPath("src")
    found = units(package, ["src/A.lean", "src/A/1 b.lean", "src/T/X.lean", "Scratch.lean"])
    assert {name: (unit.in_library, unit.default, unit.root) for name, unit in found.items()} == {
        "A": (True, True, True),
        "A.«1 b»": (True, True, False),
        "T.X": (True, False, False),
        "Scratch": (False, False, False),
    }
    assert dict(found["A"].options) == {
        "autoImplicit": "false",
        "weak.linter.x": "true",
        "maxHeartbeats": "9",
    }
