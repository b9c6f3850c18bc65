"""The endpoints that are busy or down, and how long every prover leaves each alone."""

import asyncio
import random
import time
from dataclasses import dataclass, field

from ...core.text import date

FIRST_WAIT, LONGEST_WAIT, JITTER = 0.5, 60.0, 0.25
# The longest that an endpoint's own `Retry-After` is obeyed before it is asked again.
LONGEST_TOLD_WAIT = 600


@dataclass
class _Outage:
    cause: str = ""
    since: float = field(default_factory=time.time)
    backoff: float = 0
    resume_at: float = 0
    # Whether it is more than a hiccup.
    lasting: bool = False


class Outages:
    def __init__(self) -> None:
        self._of: dict[str, _Outage] = {}

    def failed(self, model: str, seconds: float, cause: str) -> None:
        """The wait is twice as long each time in a row, unless the endpoint says how many `seconds`."""
        outage, now = self._of.setdefault(model, _Outage()), time.monotonic()
        if now >= outage.resume_at:
            outage.backoff = min(LONGEST_WAIT, outage.backoff * 2 or FIRST_WAIT)
        outage.resume_at = max(outage.resume_at, now + (min(seconds, LONGEST_TOLD_WAIT) or outage.backoff))
        outage.lasting |= outage.backoff > FIRST_WAIT or seconds > 5
        outage.cause = cause

    def answered(self, model: str) -> None:
        """A reply that was under way does not cut short a wait that began meanwhile."""
        if (outage := self._of.pop(model, None)) and outage.resume_at > time.monotonic():
            self._of[model] = _Outage(resume_at=outage.resume_at)

    async def wait(self, model: str) -> None:
        while model in self._of and (left := self._of[model].resume_at - time.monotonic()) > 0:
            await asyncio.sleep(left + random.random() * JITTER)

    def describe(self) -> str:
        """Empty if all is well."""
        return " ".join(
            f"Waiting for {model} since {date(outage.since)}. {outage.cause}"
            for model, outage in self._of.items()
            if outage.lasting
        )
