"""A line between two processes, and the one pump that serves each end of it: JSON messages, one to a line."""

import asyncio
import itertools
import json
from collections.abc import Awaitable, Callable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Protocol

from ..core.calls import Answer, Call, decoded
from ..core.errors import Refused
from ..lean.runtime.program import Failure, Unavailable, Undecided

# The exceptions that cross the line, by name.
ERRORS: dict[str, type[Exception]] = {
    error.__name__: error for error in (Failure, Unavailable, Undecided, Refused)
}

# Whether this task's last reply was a stored one, so that its trace is stored already.
replaying = ContextVar("replaying", default=False)


class HungUp(Exception):
    """The other end is gone."""


class Service(Protocol):
    """Answers calls, and takes the lines of a trace. It may be in this process or at the other end of a line."""

    async def call(self, call: Call[Answer], /) -> Answer: ...
    def tell(self, kind: str, text: str, /) -> None: ...


@dataclass(frozen=True)
class Performer:
    """The service of an end that only performs jobs."""

    perform: Callable[[Any], Awaitable[Any]]

    async def call(self, call: Call[Answer], /) -> Answer:
        return await self.perform(call)

    def tell(self, kind: str, text: str, /) -> None:
        raise ValueError("only a supervisor keeps traces")


async def next_message(reader: asyncio.StreamReader) -> bytes:
    """Empty once the other end is gone, even if that was in mid-message."""
    try:
        return await reader.readuntil()
    except (asyncio.IncompleteReadError, ConnectionError):
        return b""


class Peer:
    """One end of a line. It is the `Service` of the other end."""

    def __init__(self, send: Callable[[bytes], object], receive: Callable[[], Awaitable[bytes]]) -> None:
        self._send, self._receive = send, receive
        self._ids = itertools.count()
        self._waiting: dict[int, asyncio.Future[Any]] = {}

    def _post(self, **message: object) -> None:
        self._send(json.dumps(message).encode() + b"\n")

    def _ask(self, call: Call[Any]) -> asyncio.Future[Any]:
        answer = self._waiting[number := next(self._ids)] = asyncio.get_running_loop().create_future()
        self._post(id=number, **call.encoded())
        return answer

    def tell(self, kind: str, text: str) -> None:
        self._post(trace=kind, text=text)

    async def call(self, call: Call[Answer]) -> Answer:
        """The pump has to be running."""
        return call.decode_answer(await self._ask(call))

    async def call_serving(self, call: Call[Answer], service: Service, families: tuple[type, ...]) -> Answer:
        """Runs the pump until the call is answered. Raises `HungUp` if it never will be."""
        await self.pump(service, families, until=(answer := self._ask(call)))
        if not answer.done():
            raise HungUp
        return call.decode_answer(answer.result())

    async def pump(
        self, service: Service, families: tuple[type, ...], until: asyncio.Future[Any] | None = None
    ) -> None:
        """Passes the other end's calls, if they are of the `families`, to `service`. It ends with the line."""

        async def answer(number: int, call: Call[Any]) -> None:
            try:
                self._post(id=number, value=call.encode_answer(await service.call(call)))
            except tuple(ERRORS.values()) as error:
                self._post(id=number, error=type(error).__name__, text=str(error))

        answering: set[asyncio.Task[None]] = set()
        try:
            async with asyncio.TaskGroup() as group:
                while not (until and until.done()) and (line := await self._receive()):
                    if "trace" in (message := json.loads(line)):
                        service.tell(message["trace"], message["text"])
                    elif "call" in message:
                        answering.add(
                            task := group.create_task(answer(message["id"], decoded(message, families)))
                        )
                        task.add_done_callback(answering.discard)
                    elif (waiting := self._waiting.pop(message["id"])).done():
                        continue
                    elif "error" in message:
                        waiting.set_exception(ERRORS[message["error"]](message["text"]))
                    else:
                        waiting.set_result(message["value"])
                for task in answering:
                    task.cancel()
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None


class Link:
    """A prover's way to its supervisor during one job."""

    def __init__(self, supervisor: Service, replies: Mapping[str, dict[str, Any]] | None = None) -> None:
        self._supervisor = supervisor
        # The replies that an interrupted attempt has already paid for, by turn.
        self.replies = dict(replies or {})

    def note(self, kind: str, text: str) -> None:
        if text and not replaying.get():
            self._supervisor.tell(kind, text)

    async def call(self, call: Call[Answer], /) -> Answer:
        return await self._supervisor.call(call)
