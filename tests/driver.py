"""Runs the real command in a folder, as a user would."""

import json
import os
import signal
import subprocess
import sys
import textwrap
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

LAKEFILE = 'name = "p"\ndefaultTargets = ["P"]\n{extra}\n[[lean_lib]]\nname = "P"\n'


@dataclass
class Finished:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def nodes(self):
        return {node["name"]: node for node in self.json["nodes"]}

    @property
    def statuses(self):
        return {name: node["status"] for name, node in self.nodes.items()}


def until(condition, seconds=240):
    """Waits for something that has to happen. The limit only keeps a failing test from hanging."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found


def _heed_signals():
    """A suite that runs in the background would pass on that it ignores these."""
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)


class Project:
    def __init__(self, root: Path):
        self.root = root
        # Failing searches are cut short, so that the suite stays quick.
        self.env = {
            "FORMALIZE_AUTOMATION_SECONDS": "2",
            "FORMALIZE_SEARCH_SECONDS": "2",
            "FORMALIZE_QUIET_SECONDS": "0",
        }
        self.started = []

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).lstrip("\n").encode())
        return path

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def edit(self, name, old, new):
        assert old in (text := self.read(name))
        (self.root / name).write_bytes(text.replace(old, new, 1).encode())

    def lake(self, extra="", **modules):
        """A library `P` whose root imports each of the modules."""
        self.write("lakefile.toml", LAKEFILE.format(extra=extra))
        self.write("P.lean", "".join(f"import P.{name}\n" for name in modules))
        for name, text in modules.items():
            self.write(f"P/{name}.lean", text)

    def tree(self):
        """Every file outside the state folder."""
        files = [path for path in self.root.rglob("*") if path.is_file() and ".formalize" not in path.parts]
        return {str(path.relative_to(self.root)): path.read_bytes() for path in files}

    def start(self, *words, **env):
        process = subprocess.Popen(
            [sys.executable, "-m", "formalize.app", *map(str, words)],
            cwd=self.root,
            env=os.environ | self.env | env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            preexec_fn=_heed_signals,
        )
        self.started.append(process)
        return process

    def finish(self, process, code=None):
        out, err = process.communicate(timeout=600)
        assert "Traceback" not in err, err
        log = self.root / ".formalize" / "formalize.log"
        assert not log.exists() or "Traceback" not in log.read_text(), log.read_text()
        assert code in (None, process.returncode), f"exit {process.returncode}\n{out}\n{err}"
        return Finished(process.returncode, out, err)

    def run(self, *words, code=0, **env):
        return self.finish(self.start(*words, **env), code)

    def status(self):
        return self.run("status", "--json")

    def close(self):
        for process in self.started:
            if process.poll() is None:
                process.kill()
                process.communicate()


def descendants(process):
    return psutil.Process(process.pid).children(recursive=True)


def gone(processes):
    def ended(process):
        try:
            return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(map(ended, processes))


def git(folder, *words, code=0):
    identity = ["-c", "user.name=T", "-c", "user.email=t@example.invalid", "-c", "commit.gpgsign=false"]
    done = subprocess.run(["git", *identity, *words], cwd=folder, capture_output=True)
    assert done.returncode == code, done.stderr
