"""The prover subprocesses, and the supervisor's end of their line."""

import asyncio
import json
import os
import sys
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any, Protocol

from ..agents.job import JOB, RESULT, Job, Result
from ..agents.link import ERRORS
from ..core.ladder import Outcome
from ..lean.process import Child


class Counterpart(Protocol):
    def note(self, kind: str, text: str) -> None: ...
    def method(self, name: str) -> Callable[..., Awaitable[Any]]: ...


class Crew(Protocol):
    """Runs jobs, here or elsewhere. Cancelling `perform` ends the job."""

    async def perform(self, job: Job, journal: dict[str, Any], counterpart: Counterpart) -> Result: ...
    async def close(self) -> None: ...


async def answered(counterpart: Counterpart, call: dict[str, Any]) -> dict[str, Any]:
    try:
        return {"id": call["id"], "value": await counterpart.method(call["call"])(**call["arguments"])}
    except tuple(ERRORS.values()) as error:
        return {"id": call["id"], "error": type(error).__name__, "text": str(error)}


class Provers:
    """Starts subprocesses as they are needed, and keeps idle ones."""

    def __init__(self, log: Path, secrets: list[str]) -> None:
        self._log = log
        self._secrets = [json.dumps(secret)[1:-1].encode() for secret in secrets]
        self._idle: list[Child] = []

    async def close(self) -> None:
        while self._idle:
            await self._idle.pop().close()

    async def _child(self) -> Child:
        while self._idle:
            if (child := self._idle.pop()).alive:
                return child
            await child.close()
        # -P keeps the project's folder, which may be a stranger's, off the module path.
        command = [sys.executable, "-P", "-m", "formalize.agents.worker"]
        return await Child.start(command, os.environ, self._log.parent)

    def _struck(self, line: bytes) -> bytes:
        for secret in self._secrets:
            line = line.replace(secret, b"[key]")
        return line

    async def perform(self, job: Job, journal: dict[str, Any], counterpart: Counterpart) -> Result:
        child = await self._child()

        def send(**message: object) -> None:
            if child.alive:
                child.stdin.write(json.dumps(message).encode() + b"\n")

        async def answer(message: dict[str, Any]) -> None:
            send(**await answered(counterpart, message))

        result = None
        send(job=JOB.dump_python(job, mode="json"), journal=journal)
        try:
            async with asyncio.TaskGroup() as group:
                calls: list[asyncio.Task[None]] = []
                while result is None and (line := self._struck(await child.stdout.readline())):
                    if not (line.startswith(b'{"') and line.endswith(b"}\n")):
                        with self._log.open("ab") as log:
                            log.write(line)
                    elif "note" in (message := json.loads(line)):
                        counterpart.note(message["note"], message["text"])
                    elif "call" in message:
                        calls = [
                            *(call for call in calls if not call.done()),
                            group.create_task(answer(message)),
                        ]
                    else:
                        result = RESULT.validate_python(message["result"])
                for call in calls:
                    call.cancel()
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None
        finally:
            if result:
                self._idle.append(child)
            else:
                await child.close()
        return result or Result(Outcome.UNDECIDED, f"its prover ended unexpectedly (see {self._log})")
