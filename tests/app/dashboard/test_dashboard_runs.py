"""`tui` as a process on a terminal, and the runs that it starts, joins and leaves."""

import contextlib
import os
import pty
import subprocess
import sys
import threading

import psutil
from driver import descendants, gone, until
from keyboard import at_dashboard

from formalize.app.project.lock import is_supervised
from formalize.lean.project.location import Location

EASY = "theorem easy (n : Nat) : n < n + 1 := by\n  sorry\n"
HARD = "theorem big : ∃ n : Nat, n * n = 1522756 := by\n  sorry\n"


class Terminal:
    def __init__(self, project, *words):
        self._near, far = pty.openpty()
        self.process = subprocess.Popen(
            [sys.executable, "-m", "formalize.app", *words],
            cwd=project.root,
            env=os.environ | project.env | {"COLUMNS": "100", "LINES": "30", "TERM": "xterm-256color"},
            stdin=far,
            stdout=far,
            stderr=far,
            start_new_session=True,
        )
        os.close(far)
        project.started.append(self.process)
        self._output = b""
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self):
        with contextlib.suppress(OSError):
            while chunk := os.read(self._near, 65536):
                self._output += chunk

    def shows(self, text):
        until(lambda: text.encode() in self._output)

    def type(self, keys):
        os.write(self._near, keys.encode())

    def finish(self, code):
        assert self.process.wait(240) == code, self._output
        self._reader.join(240)
        os.close(self._near)
        assert b"Traceback" not in self._output, self._output
        return self._output.decode()


def test_what_is_wrong_is_said_before_anything_is_drawn(project, config):
    assert "formalize demo" in project.run("tui", code=2).err
    project.write("A.lean", EASY)
    assert "needs a terminal" in project.run("tui", "A.lean", code=2).err
    said = Terminal(project, "tui", "A.lean", "--only", "nosuch").finish(2)
    assert said.count("There is no declaration `nosuch`") == 1
    (config / "config.toml").write_text('theme = "pink"\n')
    assert "There is no theme `pink`" in Terminal(project, "tui", "A.lean").finish(2)


def test_killing_the_dashboard_leaves_no_process_and_a_detached_run_finishes(project):
    project.write("A.lean", EASY)
    project.env["FORMALIZE_AUTOMATION_SECONDS"] = "30"
    terminal = Terminal(project, "tui", "A.lean")
    terminal.shows("Paused")
    assert "easy" in project.run("hint", "easy", "From a second shell.").out
    terminal.shows("From a second shell.")
    children = descendants(terminal.process)
    terminal.process.kill()
    until(lambda: gone(children))
    assert children
    assert project.read("A.lean") == EASY

    terminal = Terminal(project, "tui", "A.lean", "--review")
    terminal.shows("held for your review")
    terminal.shows("\x1b]9;formalize: easy (held) needs you.")
    terminal.type("q")
    assert "1 open" in terminal.finish(0)
    assert not is_supervised(Location(project.root))

    terminal = Terminal(project, "tui", "A.lean")
    terminal.shows("Blueprint")
    supervisor = psutil.Process(terminal.process.pid).children()
    terminal.type("d")
    assert "The run goes on" in terminal.finish(0)
    until(lambda: gone(supervisor))
    assert "sorry" not in project.read("A.lean")


async def test_it_joins_a_running_prove_and_leaves_it_going(project, monkeypatch):
    project.write("A.lean", HARD)
    proving = project.start("prove", "A.lean", FORMALIZE_AUTOMATION_SECONDS="600")
    until(lambda: is_supervised(Location(project.root)))
    async with at_dashboard(project, monkeypatch, workers=3) as at:
        await at.sees("1 of 3")
        await at.press("p")
        await at.sees("Paused: press")
        await at.press("q")
        assert "The run goes on" in at.app.return_value
    assert proving.poll() is None
    async with at_dashboard(project, monkeypatch) as at:
        proving.kill()
        await at.sees("The run has ended")
        await at.type("wexact ⟨1234, rfl⟩")
        await at.check()
        await at.apply()
        await at.becomes(big="proved")
        assert at.app.link.owns


def test_the_demo_on_a_terminal_suggests_what_its_false_lemma_lacks(project, tmp_path):
    project.env |= {"TMPDIR": str(tmp_path), "FORMALIZE_WORKERS": "1"}
    terminal = Terminal(project, "demo")
    terminal.shows("length_pop (refuted) needs you")
    terminal.type("pna")
    terminal.shows("(h : n ≤ stack.length)")
    terminal.shows("no counterexample found")
    terminal.process.terminate()
    terminal.finish(130)
