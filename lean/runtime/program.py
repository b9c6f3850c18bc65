"""A running Lean-side program, which answers one request at a time."""

import asyncio
import json
import secrets
import shutil
import time
from pathlib import Path
from typing import Any

from ...core.text import clip
from .process import Child

Reply = dict[str, Any]


class Undecided(Exception):
    """Lean gave no answer. This never counts for or against anything."""


class Failure(Exception):
    """Lean answered that it cannot do what was asked."""


class LeanProgram:
    def __init__(self, child: Child, scratch: Path, memory_limit: int) -> None:
        self.child, self.scratch, self._memory_limit = child, scratch, memory_limit

    async def _reply(self, tag: bytes) -> Reply:
        noise = b""
        while line := await self.child.stdout.readline():
            if line.startswith(tag):
                return json.loads(line[len(tag) :])
            noise = (noise + line)[-2000:]
        raise Undecided(
            f"Lean ended unexpectedly. {clip(noise.decode(errors='replace').strip(), 400)}".strip()
        )

    async def ask(self, op: str, seconds: float, /, **arguments: object) -> Reply:
        """Unless the request is answered, the process is ended: its state is then unknown."""
        tag = secrets.token_hex(8)
        deadline = time.monotonic() + seconds
        reading = asyncio.ensure_future(self._reply(tag.encode()))
        try:
            request = json.dumps({"op": op, "tag": tag, **arguments}, ensure_ascii=False)
            self.child.stdin.write(request.encode() + b"\n")
            while not (await asyncio.wait([reading], timeout=0.5))[0]:
                if time.monotonic() > deadline:
                    raise Undecided(f"Lean gave no answer within {seconds:.0f} s.")
                if self.child.memory() > self._memory_limit:
                    raise Undecided(f"Lean used more than {self._memory_limit / 2**30:.1f} GiB of memory.")
            reply = reading.result()
        except BaseException as error:
            reading.cancel()
            self.child.kill()
            if isinstance(error, ValueError):
                raise Undecided("Lean's answer is too long or not readable.") from None
            raise
        if "failure" in reply:
            raise Failure(reply["failure"])
        return reply

    async def close(self) -> None:
        await self.child.close()
        shutil.rmtree(self.scratch, ignore_errors=True)
