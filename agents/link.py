"""A prover's line to its supervisor: JSON messages, one to a line."""

import asyncio
import itertools
import json
from collections.abc import Callable
from typing import Any

from ..core.errors import Refused
from ..lean.runtime.program import Failure, Reply, Undecided

# The exceptions that cross the line, by name.
ERRORS: dict[str, type[Exception]] = {error.__name__: error for error in (Failure, Undecided, Refused)}


async def next_message(reader: asyncio.StreamReader) -> bytes:
    """Empty once the other end is gone, even if that was in mid-message."""
    try:
        return await reader.readuntil()
    except (asyncio.IncompleteReadError, ConnectionError):
        return b""


class Link:
    def __init__(self, send: Callable[[bytes], object]) -> None:
        self._send = send
        self._ids = itertools.count()
        self._waiting: dict[int, asyncio.Future[Any]] = {}
        # Replies that an interrupted attempt has already paid for, by turn.
        self.journal: dict[str, Any] = {}
        # Whether the last reply came from the journal, so that its trace is stored already.
        self.replaying = False

    def send(self, **message: object) -> None:
        self._send(json.dumps(message).encode() + b"\n")

    def note(self, kind: str, text: str) -> None:
        if text and not self.replaying:
            self.send(note=kind, text=text)

    async def call(self, method: str, /, **arguments: object) -> Any:
        number = next(self._ids)
        answer = self._waiting[number] = asyncio.get_running_loop().create_future()
        self.send(call=method, id=number, arguments=arguments)
        return await answer

    def receive(self, message: dict[str, Any]) -> None:
        if (answer := self._waiting.pop(message["id"])).done():
            return
        if "error" in message:
            answer.set_exception(ERRORS[message["error"]](message["text"]))
        else:
            answer.set_result(message["value"])

    async def client(self, op: str, seconds: float, arguments: dict[str, object]) -> Reply:
        return await self.call("lean", op=op, seconds=seconds, arguments=arguments)
