"""The background process. It runs commands one at a time, and keeps their projects' Lean processes between them.

Its standard input is the socket that it listens on. Between commands it holds no lock and no database.
"""

import asyncio
import os
import select
import socket
import sys
import sysconfig
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...core.errors import Problem
from ...lean.runtime.stamps import stamps
from ..actions import rendezvous
from ..actions.warm import WarmProjects
from ..project.settings import background_seconds
from . import shell
from .commands import execute

# Between looks at what it keeps.
LOOK_SECONDS = 0.5


def _installed() -> object:
    """Changes when formalize, or one of its libraries, is upgraded."""
    package = Path(__file__).parents[2]
    own = [stamps(package / part) for part in ("core", "lean", "store", "agents", "app")]
    return own, sorted(each.name for each in Path(sysconfig.get_path("purelib")).glob("*.dist-info"))


def _point_streams_at(descriptors: list[int]) -> None:
    for number, descriptor in enumerate(descriptors, start=1):
        os.dup2(descriptor, number)
        os.close(descriptor)
    # A stream remembers what kind of file it was opened on.
    sys.stdout, sys.stderr = (os.fdopen(number, "w", buffering=1, closefd=False) for number in (1, 2))


class CommandServer:
    def __init__(self, runner: asyncio.Runner) -> None:
        self._runner, self._warm, self._code = runner, WarmProjects(), _installed()
        self._seconds = background_seconds()

    def _run(self, line: socket.socket, request: dict[str, Any], streams: list[int]) -> int:
        _point_streams_at(streams)
        try:
            os.environ.clear()
            os.environ.update(request["env"])
            time.tzset()
            os.umask(request["umask"])
            os.chdir(request["folder"])
            sys.argv[1:] = request["words"]
            with suppress(Problem):
                self._seconds = background_seconds()
            shell.serving = shell.Serving(self._runner, self._warm, line.fileno())
            return execute(request["words"])
        finally:
            # Whoever reads the command's output waits until nothing has it open.
            _point_streams_at([os.open(os.devnull, os.O_WRONLY) for _ in streams])
            os.chdir("/")

    def _answer(self, line: socket.socket) -> None:
        line.sendall(rendezvous.READY)
        request, streams = rendezvous.receive(line)
        if "words" in request:
            rendezvous.send(line, self._run(line, request, streams))
        else:
            self._runner.run(self._warm.hand_over(Path(request["root"]), line))

    def serve(self, listener: socket.socket) -> None:
        """Until it keeps nothing, or its code is out of date."""
        while True:
            if select.select([listener], [], [], LOOK_SECONDS)[0]:
                with listener.accept()[0] as line, suppress(OSError):
                    if _installed() != self._code:
                        return listener.close()
                    self._answer(line)
            self._runner.run(self._warm.expire(self._seconds))
            if not self._warm.roots():
                return listener.close()

    async def close(self) -> None:
        await self._warm.expire(0)
        while self._warm.is_lending():
            await asyncio.sleep(0.05)
            await self._warm.expire(0)


def main() -> None:
    with asyncio.Runner() as runner:
        server = CommandServer(runner)
        listener = socket.socket(fileno=os.dup(0))
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        try:
            server.serve(listener)
        finally:
            listener.close()
            runner.run(server.close())


if __name__ == "__main__":
    main()
