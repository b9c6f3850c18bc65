"""Child processes that cannot outlive their parent, however it ends."""

import asyncio
import contextlib
import io
import os
import signal
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Mapping, Sequence
from pathlib import Path

import psutil

from .memory import private_bytes

MAX_MESSAGE_BYTES = 256 * 2**20

# Only the parent holds the pipe's writing end. When that closes, the watcher ends the process group.
_WATCHED = '(read _ <"/dev/fd/$0"; kill -9 0) </dev/null >/dev/null 2>&1 & exec "$@"'


class PipedProcess(ABC):
    """A process that ends when its lifeline is closed."""

    def __init__(self, pid: int, stdout: asyncio.StreamReader, lifeline: int) -> None:
        self.pid, self.stdout = pid, stdout
        self._lifeline: int | None = lifeline

    @abstractmethod
    def write(self, data: bytes) -> None: ...

    @abstractmethod
    async def close(self) -> None: ...

    @property
    def alive(self) -> bool:
        return self._lifeline is not None and not self.stdout.at_eof()

    def _total(self, measure: Callable[[psutil.Process], float]) -> float:
        total = 0.0
        with contextlib.suppress(psutil.Error):
            top = psutil.Process(self.pid)
            for process in (top, *top.children(recursive=True)):
                total += measure(process)
        return total

    def memory(self) -> float:
        """Bytes held by the process and its children, less the files that they map."""
        return self._total(private_bytes)

    def processor_seconds(self) -> float:
        return self._total(lambda process: process.cpu_times().user + process.cpu_times().system)

    def kill(self) -> None:
        self._let_go()

    def _let_go(self) -> None:
        if self._lifeline is not None:
            os.close(self._lifeline)
            self._lifeline = None


class Child(PipedProcess):
    def __init__(self, process: asyncio.subprocess.Process, lifeline: int) -> None:
        assert process.stdout
        super().__init__(process.pid, process.stdout, lifeline)
        self.process = process
        # asyncio has no public way to a process's pipes.
        self._transport: asyncio.SubprocessTransport = vars(process)["_transport"]

    @classmethod
    async def start(
        cls,
        command: Sequence[str],
        env: Mapping[str, str],
        cwd: Path,
        stderr: int = asyncio.subprocess.STDOUT,
        stdin: int = asyncio.subprocess.PIPE,
        restrict: Callable[[], None] | None = None,
    ) -> "Child":
        """`restrict` runs in the child, before the command does."""
        watched, lifeline = os.pipe()
        try:
            process = await asyncio.create_subprocess_exec(
                *("/bin/sh", "-c", _WATCHED, str(watched), *command),
                stdin=stdin,
                stdout=asyncio.subprocess.PIPE,
                stderr=stderr,
                env=env,
                cwd=cwd,
                pass_fds=[watched],
                start_new_session=True,
                preexec_fn=restrict,
                limit=MAX_MESSAGE_BYTES,
            )
        except BaseException:
            os.close(lifeline)
            raise
        finally:
            os.close(watched)
        return cls(process, lifeline)

    @property
    def stdin(self) -> asyncio.StreamWriter:
        assert self.process.stdin
        return self.process.stdin

    @property
    def alive(self) -> bool:
        return self._lifeline is not None and self.process.returncode is None

    def write(self, data: bytes) -> None:
        self.stdin.write(data)

    def kill(self) -> None:
        if self._lifeline is not None:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self.pid, signal.SIGKILL)
            self._let_go()
            if self.process.stdin:
                self.stdin.close()

    async def close(self) -> None:
        self.kill()
        try:
            await self.process.wait()
        finally:
            # Its pipes can outlive it by a moment, and have to be closed before the loop ends.
            self._transport.close()

    @contextlib.contextmanager
    def released(self) -> Generator[list[int]]:
        """Its input, output and lifeline, to send to another process. Afterwards it lives only as long as that does."""
        assert self._lifeline is not None
        pipes = [pipe for number in (0, 1) if (pipe := self._transport.get_pipe_transport(number))]
        try:
            yield [*(pipe.get_extra_info("pipe").fileno() for pipe in pipes), self._lifeline]
        finally:
            for pipe in pipes:
                pipe.close()
            self._let_go()


class AdoptedProcess(PipedProcess):
    """A `Child` that another process has released."""

    def __init__(
        self, pid: int, stdout: asyncio.StreamReader, lifeline: int, stdin: asyncio.WriteTransport
    ) -> None:
        super().__init__(pid, stdout, lifeline)
        self._stdin = stdin

    @classmethod
    async def receive(cls, pid: int, descriptors: Sequence[int]) -> "AdoptedProcess":
        (writing, reading, lifeline), loop = descriptors, asyncio.get_running_loop()
        stdout = asyncio.StreamReader(MAX_MESSAGE_BYTES)
        await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(stdout), io.FileIO(reading))
        stdin, _ = await loop.connect_write_pipe(asyncio.Protocol, io.FileIO(writing, "w"))
        return cls(pid, stdout, lifeline, stdin)

    def write(self, data: bytes) -> None:
        self._stdin.write(data)

    async def close(self) -> None:
        self.kill()
        self._stdin.close()
        await self.stdout.read()
