"""The dashboard's tie to a supervisor: one that it joined, or one that it started and can stop."""

import asyncio
import contextlib
import os
import subprocess
import sys
import tempfile
from dataclasses import replace

from ...core.board import Phase
from ...core.calls import Answer, adapter
from ...core.errors import Problem
from ...lean.runtime.install import Say
from ...store.store import Store
from ..actions import queue
from ..actions.requests import Action
from ..project.board import Board
from ..project.lock import is_supervised
from .options import DETACH, READY, RunOptions

STOP_SECONDS = 20


class SupervisorLink:
    def __init__(self, options: RunOptions) -> None:
        self.options, self.location = options, options.location
        self._process: subprocess.Popen[bytes] | None = None
        # What the supervisor says goes to a file, since a pipe would break when the dashboard detaches.
        self._log = tempfile.TemporaryFile("a+b")  # noqa: SIM115
        self._read = 0
        # What it has written to its standard output.
        self._told = b""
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
        return whole.decode(errors="replace").splitlines()

    def _listen(self) -> bytes:
        if self._process and self._process.stdout and not self._process.stdout.closed:
            self._told += self._process.stdout.read() or b""
        return self._told

    def last_words(self) -> str:
        """Why its own supervisor ended, if it has."""
        if self._process is None or self.owns:
            return ""
        if (code := self._process.returncode) < 0:
            return f"The supervisor was killed by signal {-code}."
        return self._listen().removeprefix(READY).decode(errors="replace")

    async def _start(self, options: RunOptions, say: Say) -> None:
        self._hang_up()
        process = self._process = subprocess.Popen(
            [
                sys.executable,
                "-P",
                "-m",
                "formalize.app",
                "supervise",
                adapter(RunOptions).dump_json(options),
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            start_new_session=True,
        )
        assert process.stdout
        os.set_blocking(process.stdout.fileno(), False)
        self._told = b""
        while True:
            ended, lines = process.poll() is not None, self.heard()
            # What it says after a failure is for its log.
            for line in lines if self._listen() in (b"", READY) else ():
                say(line)
            if self._told.startswith(READY):
                return
            if ended:
                raise Problem(self.last_words() or "The supervisor did not start.")
            await asyncio.sleep(0.05)

    def _is_published(self) -> bool:
        if not Store.exists(self.location.state):
            return False
        with contextlib.closing(Store(self.location.state)) as store:
            (board := Board()).follow(store)
        return board.run.phase not in (Phase.READING, Phase.STOPPED)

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

    async def send(self, store: Store, action: Action[Answer]) -> Answer:
        """If the run has ended, a paused one is started to take the action."""
        if not self.alive() or self._starting.locked():
            await self.attach(lambda _: None, paused=True)
        return await queue.send(store, self.alive, action)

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
