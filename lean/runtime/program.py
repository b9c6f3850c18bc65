"""A running Lean-side program, which answers one request at a time."""

import asyncio
import json
import logging
import math
import secrets
import shutil
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from ...core.calls import Answer, Call
from ...core.text import clip
from .process import PipedProcess

log = logging.getLogger(__name__)
# With no project open there is no log, and Python would print warnings in its place.
log.addHandler(logging.NullHandler())
# A search is given up when it takes this many times as long as it would on an idle machine.
MOST_SLOWDOWN = 20


class Undecided(Exception):
    """Lean gave no answer. This never counts for or against anything."""


class Failure(Exception):
    """Lean answered that it cannot do what was asked."""


class Unavailable(Failure):
    """What was asked needs a feature that does not compile on this toolchain."""


@dataclass(frozen=True, kw_only=True)
class LeanRequest(Call[Answer]):
    """A request to a Lean-side program, which reads its fields by name."""

    op: ClassVar[str]
    # Whether Lean is asked to stop after `seconds`. It is then made to a little later.
    stops_itself: ClassVar[bool] = False
    # Whether it may well use all of its `seconds`, which are then processor time.
    searches: ClassVar[bool] = False
    seconds: float = 60


@dataclass(frozen=True)
class Acknowledgement:
    """The answer to a request that asks nothing."""


class LeanProgram:
    def __init__(self, child: PipedProcess, scratch: Path, memory_limit: int) -> None:
        self.child, self.scratch, self._memory_limit = child, scratch, memory_limit

    async def _reply(self, tag: bytes) -> dict[str, Any]:
        noise = b""
        while line := await self.child.stdout.readline():
            if line.startswith(tag):
                return json.loads(line[len(tag) :])
            noise = (noise + line)[-2000:]
        raise Undecided(
            f"Lean ended unexpectedly. {clip(noise.decode(errors='replace').strip(), 400)}".strip()
        )

    async def ask(self, request: LeanRequest[Answer]) -> Answer:
        try:
            reply = await self._exchange(request)
            if "unavailable" in reply:
                raise Unavailable(reply["unavailable"])
            if "failure" in reply:
                raise (
                    Undecided("Lean did not finish in time.")
                    if reply["timed_out"]
                    else Failure(reply["failure"])
                )
        except (Failure, Undecided) as error:
            log.warning(
                "Lean's `%s` ended with %s: %s", request.op, type(error).__name__, clip(str(error), 2000)
            )
            raise
        return request.decode_answer(reply)

    async def _exchange(self, request: LeanRequest[Any]) -> dict[str, Any]:
        """Unless the request is answered, the process is ended: its state is then unknown."""
        seconds = (
            request.seconds * 1.1 + (10 if request.searches else 5)
            if request.stops_itself
            else request.seconds
        )
        tag = secrets.token_hex(8)
        deadline = time.monotonic() + seconds * (MOST_SLOWDOWN if request.searches else 1)
        allowed = math.inf
        reading = asyncio.ensure_future(self._reply(tag.encode()))
        try:
            message = {"op": request.op, "tag": tag, "ms": int(request.seconds * 1000), **request.arguments()}
            self.child.write(json.dumps(message, ensure_ascii=False).encode() + b"\n")
            while not (await asyncio.wait([reading], timeout=0.5))[0]:
                used = self.child.processor_seconds() if request.searches else 0
                # The count starts at the first look, which spares a quick request the cost of one.
                allowed = min(allowed, used + seconds)
                if time.monotonic() > deadline or used > allowed:
                    raise Undecided(f"Lean gave no answer within {seconds:.0f} s.")
                if self.child.memory() > self._memory_limit:
                    raise Undecided(f"Lean used more than {self._memory_limit / 2**30:.1f} GiB of memory.")
            return reading.result()
        except BaseException as error:
            reading.cancel()
            self.child.kill()
            if isinstance(error, ValueError):
                raise Undecided("Lean's answer is too long or not readable.") from None
            raise

    async def close(self) -> None:
        await self.child.close()
        shutil.rmtree(self.scratch, ignore_errors=True)
