"""Child processes that cannot outlive their parent, however it ends."""

import asyncio
import contextlib
import os
import signal
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import psutil

from .memory import private_bytes

MAX_MESSAGE_BYTES = 256 * 2**20

# Only the parent holds the pipe's writing end. When that closes, the watcher ends the process group.
_WATCHED = '(read _ <"/dev/fd/$0"; kill -9 0) </dev/null >/dev/null 2>&1 & exec "$@"'


class Child:
    def __init__(self, process: asyncio.subprocess.Process, lifeline: int) -> None:
        assert process.stdout
        self.process, self.stdout = process, process.stdout
        self._lifeline: int | None = lifeline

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

    def _total(self, measure: Callable[[psutil.Process], float]) -> float:
        total = 0.0
        with contextlib.suppress(psutil.Error):
            top = psutil.Process(self.process.pid)
            for process in (top, *top.children(recursive=True)):
                total += measure(process)
        return total

    def memory(self) -> float:
        """Bytes held by the process and its children, less the files that they map."""
        return self._total(private_bytes)

    def processor_seconds(self) -> float:
        return self._total(lambda process: process.cpu_times().user + process.cpu_times().system)

    def kill(self) -> None:
        if self._lifeline is not None:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)
            os.close(self._lifeline)
            self._lifeline = None
            if self.process.stdin:
                self.stdin.close()

    async def close(self) -> None:
        self.kill()
        await self.process.wait()
        # Its pipes can outlive it by a moment, and asyncio has no public way to close them before the loop ends.
        vars(self.process)["_transport"].close()
