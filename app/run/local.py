"""The prover subprocesses, and the supervisor's end of their line."""

import asyncio
import contextlib
import json
import os
import socket
import sys
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any, Protocol

from ...agents import forkserver
from ...agents.job import JOB, RESULT, Job, Result
from ...agents.link import ERRORS, next_message
from ...core.ladder import Outcome
from ...lean.runtime.process import MAX_MESSAGE_BYTES, Child


class Counterpart(Protocol):
    def note(self, kind: str, text: str) -> None: ...
    def method(self, name: str) -> Callable[..., Awaitable[Any]]: ...


class Runner(Protocol):
    """Runs jobs, here or elsewhere. Cancelling `perform` ends the job."""

    async def perform(self, job: Job, journal: dict[str, Any], counterpart: Counterpart) -> Result: ...
    async def close(self) -> None: ...


async def answered(counterpart: Counterpart, call: dict[str, Any]) -> dict[str, Any]:
    try:
        return {"id": call["id"], "value": await counterpart.method(call["call"])(**call["arguments"])}
    except tuple(ERRORS.values()) as error:
        return {"id": call["id"], "error": type(error).__name__, "text": str(error)}


Line = tuple[asyncio.StreamReader, asyncio.StreamWriter]


class LocalRunner:
    """Has provers forked as they are needed, and keeps idle ones. A prover ends when its line is closed."""

    def __init__(self, log: Path, secrets: list[str]) -> None:
        self._log = log
        self._secrets = [json.dumps(secret)[1:-1].encode() for secret in secrets]
        self._idle: dict[bytes, list[Line]] = {}
        # One that was killed stays until the end, since its provers are in its process group and work on.
        self._forkservers: list[tuple[Child, socket.socket, asyncio.Task[None]]] = []
        self._starting = asyncio.Lock()

    async def close(self) -> None:
        for lines in self._idle.values():
            while lines:
                lines.pop()[1].close()
        while self._forkservers:
            child, orders, logging = self._forkservers.pop()
            orders.close()
            await child.close()
            await logging

    async def _orders(self) -> socket.socket:
        async with self._starting:
            if not (self._forkservers and self._forkservers[-1][0].alive):
                # -P keeps the project's folder, which may be a stranger's, off the module path.
                command = [sys.executable, "-P", "-m", forkserver.__name__]
                ours, theirs = socket.socketpair()
                with theirs:
                    child = await Child.start(command, os.environ, self._log.parent, stdin=theirs.fileno())
                self._forkservers.append((child, ours, asyncio.create_task(self._keep_log(child))))
        return self._forkservers[-1][1]

    async def _keep_log(self, child: Child) -> None:
        async for line in child.stdout:
            with contextlib.suppress(OSError), self._log.open("ab") as log:
                log.write(self._struck(line))

    async def _line(self, kind: bytes) -> Line:
        idle = self._idle.setdefault(kind, [])
        while idle:
            reader, writer = idle.pop()
            if not reader.at_eof():
                return reader, writer
            writer.close()
        orders = await self._orders()
        ours, theirs = socket.socketpair()
        # If the nursery has just died, the line is simply dead too.
        with theirs, contextlib.suppress(ConnectionError):
            socket.send_fds(orders, [kind], [theirs.fileno()])
        return await asyncio.open_connection(sock=ours, limit=MAX_MESSAGE_BYTES)

    def _struck(self, line: bytes) -> bytes:
        for secret in self._secrets:
            line = line.replace(secret, b"[key]")
        return line

    async def perform(self, job: Job, journal: dict[str, Any], counterpart: Counterpart) -> Result:
        reader, writer = await self._line(kind := forkserver.kind(job))

        def send(**message: object) -> None:
            if not writer.is_closing():
                writer.write(json.dumps(message).encode() + b"\n")

        async def answer(message: dict[str, Any]) -> None:
            send(**await answered(counterpart, message))

        result = None
        send(job=JOB.dump_python(job, mode="json"), journal=journal)
        try:
            async with asyncio.TaskGroup() as group:
                calls: list[asyncio.Task[None]] = []
                while result is None and (line := await next_message(reader)):
                    if "note" in (message := json.loads(self._struck(line))):
                        counterpart.note(message["note"], message["text"])
                    elif "call" in message:
                        calls = [call for call in calls if not call.done()]
                        calls.append(group.create_task(answer(message)))
                    else:
                        result = RESULT.validate_python(message["result"])
                for call in calls:
                    call.cancel()
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None
        finally:
            if result:
                self._idle[kind].append((reader, writer))
            else:
                writer.transport.abort()
        return result or Result(Outcome.UNDECIDED, f"its prover ended unexpectedly (see {self._log})")
