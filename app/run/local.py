"""The prover subprocesses, and the supervisor's end of their line."""

import asyncio
import contextlib
import json
import logging
import os
import socket
import sys
from pathlib import Path
from typing import Protocol

from ...agents import forkserver
from ...agents.job import Result
from ...agents.link import HungUp, Peer, Service, next_message
from ...agents.protocol import PROVERS_CALLS, PerformJob
from ...core.attempt import Outcome
from ...lean.runtime.process import MAX_MESSAGE_BYTES, Child

log = logging.getLogger(__name__)


class Runner(Protocol):
    """Runs jobs, here or elsewhere. Cancelling `perform` ends the job."""

    async def perform(self, job: PerformJob, service: Service) -> Result: ...
    async def close(self) -> None: ...


Line = tuple[asyncio.StreamReader, asyncio.StreamWriter]


class LocalRunner:
    """Has provers forked as they are needed, and keeps idle ones. A prover ends when its line is closed."""

    def __init__(self, folder: Path, secrets: list[str]) -> None:
        self._folder = folder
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
            child, orders, reading = self._forkservers.pop()
            orders.close()
            await child.close()
            await reading

    async def _orders(self) -> socket.socket:
        async with self._starting:
            if not (self._forkservers and self._forkservers[-1][0].alive):
                # -P keeps the project's folder, which may be a stranger's, off the module path.
                command = [sys.executable, "-P", "-m", forkserver.__name__]
                ours, theirs = socket.socketpair()
                with theirs:
                    child = await Child.start(command, os.environ, self._folder, stdin=theirs.fileno())
                self._forkservers.append((child, ours, asyncio.create_task(self._keep_log(child))))
        return self._forkservers[-1][1]

    async def _keep_log(self, child: Child) -> None:
        async for line in child.stdout:
            log.error("A prover says: %s", self._struck(line).decode(errors="replace").rstrip())

    async def _line(self, kind: bytes) -> Line:
        idle = self._idle.setdefault(kind, [])
        while idle:
            reader, writer = idle.pop()
            if not reader.at_eof():
                return reader, writer
            writer.close()
        orders = await self._orders()
        ours, theirs = socket.socketpair()
        # If the fork server has just died, the line is simply dead too.
        with theirs, contextlib.suppress(ConnectionError):
            socket.send_fds(orders, [kind], [theirs.fileno()])
        return await asyncio.open_connection(sock=ours, limit=MAX_MESSAGE_BYTES)

    def _struck(self, line: bytes) -> bytes:
        for secret in self._secrets:
            line = line.replace(secret, b"[key]")
        return line

    async def perform(self, job: PerformJob, service: Service) -> Result:
        reader, writer = await self._line(kind := forkserver.kind(job.job))

        def send(line: bytes) -> None:
            if not writer.is_closing():
                writer.write(line)

        async def receive() -> bytes:
            return self._struck(await next_message(reader))

        try:
            result = await Peer(send, receive).call_serving(job, service, PROVERS_CALLS)
        except BaseException as error:
            writer.transport.abort()
            if not isinstance(error, HungUp):
                raise
            return Result(Outcome.UNDECIDED, "its prover ended unexpectedly (see .formalize/formalize.log)")
        self._idle[kind].append((reader, writer))
        return result
