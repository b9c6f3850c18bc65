"""The background process, through the real command."""

import os
import shutil
import signal
import tempfile
from pathlib import Path

import psutil
import pytest
from driver import gone, until

import formalize.app
from formalize.app.actions import rendezvous
from formalize.app.cli import forwarding

KEY = "a-made-up-key-0123456789"
HOLE = "theorem t (n : Nat) : n < f n := by\n  sorry\n"


@pytest.fixture
def runtime(project, monkeypatch):
    """Its folder, which needs a short path. No process that a test starts is left afterwards."""
    with tempfile.TemporaryDirectory() as folder:
        monkeypatch.setenv("XDG_RUNTIME_DIR", folder)
        monkeypatch.delenv("FORMALIZE_BACKGROUND_SECONDS")
        yield Path(folder)
        for process in (left := running(folder)):
            process.kill()
        until(lambda: gone(left))


def running(runtime):
    return [
        process
        for process in psutil.process_iter(["cmdline", "environ"])
        if "formalize.app.cli.background" in (process.info["cmdline"] or ())
        and (process.info["environ"] or {}).get("XDG_RUNTIME_DIR") == str(runtime)
    ]


def started(project, program="Checker"):
    return project.read(".formalize/formalize.log").count(f"Starting the Lean program {program}")


def test_commands_share_a_checker_see_every_change_and_leave_it_to_a_run(project, runtime):
    project.write("P/step.txt", "a")
    project.lake(A='def f (n : Nat) := n + (include_str "step.txt").length\n' + HOLE)
    project.run("init", ANTHROPIC_API_KEY=KEY)
    [background] = running(runtime)
    assert KEY not in str(background.environ())
    assert rendezvous.address().parent.stat().st_mode & 0o777 == 0o700
    before, proof = started(project, ""), "exact Nat.lt_add_of_pos_right (by decide)"
    assert "is written" in project.run("attempt", "t", proof).out
    project.run("undo")
    assert "⊢ n < f n" in project.run("attempt", "t", "skip", code=1).err
    assert "changes the target t" in project.run("assume", "t", "(_h : 0 < n)", "--dry-run").out
    assert started(project, "") == before
    project.edit("P/A.lean", "def f", "axiom odd : False\ntheorem u : False := odd\ndef f")
    assert project.status().statuses == {"t": "stuck", "f": "proved", "u": "broken", "odd": "broken"}
    assert project.run("status", "--json", FORMALIZE_ALLOW_AXIOMS="odd").statuses["u"] == "proved"

    project.write("P/step.txt", "")
    project.run("attempt", "t", proof, code=1)
    project.write("P/step.txt", "a")
    project.write("lean-toolchain", "leanprover/lean4:v4.9.0\n")
    assert "4.9.0 is not supported" in project.run("status", code=2).err
    (project.root / "lean-toolchain").unlink()

    project.write("P/A.lean", "def f (n : Nat) := n + 1\n" + HOLE)
    project.run("approve", "--all")
    before, children = started(project), background.children(recursive=True)
    assert running(runtime) == [background]
    project.run("prove", "--model", "none")
    assert started(project) == before
    until(lambda: gone([background, *children]))


def test_an_interrupt_stops_the_command_and_a_kill_leaves_nothing(project, runtime):
    project.lake(A="#eval IO.sleep 600000\n")
    for victim, code in (("command", 130), ("background", 2)):
        command = project.start("init")
        until(lambda: (project.root / ".formalize/formalize.log").exists() and started(project))
        [background] = running(runtime)
        children = background.children(recursive=True)
        command.send_signal(signal.SIGINT) if victim == "command" else background.kill()
        project.finish(command, code)
        until(lambda: gone([background, *children]))  # noqa: B023


def test_it_ends_when_idle_stopped_or_upgraded(project, runtime, tmp_path):
    package = tmp_path / "site" / "formalize"
    for part in ("core", "lean", "store", "agents", "app"):
        shutil.copytree(Path(formalize.app.__file__).parent.parent / part, package / part)
    (package / "__init__.py").touch()
    project.env["PYTHONPATH"] = str(package.parent)
    project.lake(A="theorem t : True := trivial\n")
    project.run("init")
    [first] = running(runtime)
    assert f"Process {first.pid} keeps warm:\n  {project.root}\n" == project.run("background").out
    views = package / "app/reports/views.py"
    views.write_text(views.read_text().replace("There are no holes", "Upgraded"))
    assert "Upgraded" in project.run("status").out
    until(lambda: gone([first]))
    assert "Stopped" in project.run("background", "--stop").out
    until(lambda: not running(runtime))
    project.run("status", FORMALIZE_BACKGROUND_SECONDS="0.5")
    until(lambda: not running(runtime))


@pytest.mark.parametrize(
    "words",
    [["prove"], ["split", "t"], ["consult", "t"], ["audit", "--fresh"], ["attempt", "t", f"-- {KEY}"]],
)
def test_what_needs_or_has_a_key_is_not_passed_on(runtime, monkeypatch, words):
    monkeypatch.setenv("MY_API_KEY", KEY)
    assert forwarding.forwarded(words) is None
    assert not list(runtime.iterdir())


def test_it_is_not_started_if_turned_off_or_if_others_could_reach_it(runtime, config):
    (config / "config.toml").write_text("background_seconds = 0\n")
    assert forwarding.forwarded(["status"]) is None
    (config / "config.toml").unlink()
    (runtime / f"formalize-{os.getuid()}").chmod(0o755)
    assert forwarding.forwarded(["status"]) is None
    assert not running(runtime)
