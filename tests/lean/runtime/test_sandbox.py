import pytest

from formalize.lean.runtime import sandbox


@pytest.mark.parametrize(
    ("chosen", "readable"),
    [("Xcode 16.app/Contents/Developer", "Xcode 16.app"), ("CommandLineTools", "CommandLineTools")],
)
def test_the_macos_profile_lets_git_read_the_chosen_xcode(tmp_path, monkeypatch, chosen, readable):
    (program := tmp_path / "xcode-select").write_text(f"#!/bin/sh\necho '{tmp_path / chosen}'\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(sandbox, "developer_tools", sandbox.developer_tools.__wrapped__)
    reading, _, writing = sandbox.seatbelt_profile([], []).partition("file-write*")
    assert f'(subpath "{tmp_path / readable}")' in reading and "subpath" not in writing
