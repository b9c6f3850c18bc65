"""The dashboard's tie to a supervisor: one that it joined, or one that it started and can stop."""

import asyncio
import contextlib
import os
import subprocess
import sys
import tempfile
from dataclasses import replace
from typing import Any

from ...core.errors import Problem
from ...lean.runtime.install import Say
from ...store.store import Store
from ..actions import Answer, queue
from ..project.board import Board
from ..project.lock import is_supervised
from .host import DETACH, READY, RUN_OPTIONS, RunOptions

STOP_SECONDS = 20


class SupervisorLink:
    def __init__(self, options: RunOptions) -> None:
        self.options, self.location = options, options.location
        self._process: subprocess.Popen[bytes] | None = None
        # What the supervisor says goes to a file, since a pipe would break when the dashboard detaches.
        self._log = tempfile.TemporaryFile("a+b")  # noqa: SIM115
        self._read = 0
        self._last = ""
        self._starting = asyncio.Lock()

    @property
    def owns(self) -> bool:
        return self._process is not None and self._process.poll() is None

    @property
    def pid(self) -> int | None:
        return self._process.pid if self._process else None

    def alive(self) -> bool:
        return self.owns or is_supervised(self.location)

    def heard(self) -> list[str]:
        """The whole lines that its own supervisor has said since the last call."""
        data = os.pread(self._log.fileno(), 2**20, self._read)
        whole = data[: data.rfind(b"\n") + 1]
        self._read += len(whole)
        lines = whole.decode(errors="replace").splitlines()
        self._last = lines[-1] if lines else self._last
        return lines

    def last_words(self) -> str:
        """Why its own supervisor ended, if it has."""
        self.heard()
        if self._process is None or self.owns:
            return ""
        if (code := self._process.returncode) < 0:
            return f"The supervisor was killed by signal {-code}."
        return self._last.removeprefix("formalize: ") if code or "time limit" in self._last else ""

    async def _start(self, options: RunOptions, say: Say) -> None:
        self._hang_up()
        process = self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "formalize.app", "supervise", RUN_OPTIONS.dump_json(options)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            start_new_session=True,
        )
        assert process.stdout
        os.set_blocking(process.stdout.fileno(), False)
        complaint: list[str] = []
        while True:
            ended = process.poll() is not None
            for line in self.heard():
                if complaint or line.startswith("formalize: "):
                    complaint.append(line)
                else:
                    say(line)
            if process.stdout.read() == READY:
                return
            if ended:
                raise Problem(
                    "\n".join(complaint).removeprefix("formalize: ") or "The supervisor did not start."
                )
            await asyncio.sleep(0.05)

    def _is_published(self) -> bool:
        if not Store.exists(self.location.state):
            return False
        with contextlib.closing(Store(self.location.state)) as store:
            (board := Board()).follow(store)
        return board.run.phase not in ("reading", "stopped")

    async def attach(self, say: Say, paused: bool | None = None) -> None:
        """Joins the project's supervisor, or starts one. Returns once it has published the blueprint."""
        async with self._starting:
            started = False
            while not (self.alive() and self._is_published()):
                if not self.alive():
                    if started:
                        return
                    await self._start(
                        self.options if paused is None else replace(self.options, paused=paused), say
                    )
                    started = True
                await asyncio.sleep(0.05)

    async def send(self, store: Store, action: str, /, **arguments: Any) -> Answer:
        """If the run has ended, a paused one is started to take the action."""
        if not self.alive() or self._starting.locked():
            await self.attach(lambda _: None, paused=True)
        return await queue.send(store, self.alive, action, **arguments)

    def detach(self) -> None:
        """Leaves its own supervisor to finish the work."""
        if self.owns and self._process and self._process.stdin:
            with contextlib.suppress(OSError):
                os.write(self._process.stdin.fileno(), DETACH)
            self._hang_up()
            self._process = None

    def _hang_up(self) -> None:
        for pipe in (self._process.stdin, self._process.stdout) if self._process else ():
            if pipe:
                pipe.close()

    async def close(self) -> None:
        """Stops its own supervisor, and waits until that has let go of the project."""
        self._hang_up()
        if process := self._process:
            try:
                await asyncio.to_thread(process.wait, STOP_SECONDS)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()
        self._log.close()
