"""Follows a reply's stream, so that its text is in the trace and one that breaks is still paid for."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from ...core.budget import Usage

# Thinking is billed, though a stream shows at most a summary of it. No model is taken to think faster than this.
THINKING_TOKENS_A_SECOND = 300


@dataclass
class Meter:
    note: Callable[[str, str], None]
    role: str
    # Is told how much of the prompt was read from the cache, if the stream begins by saying so.
    began: Callable[[int], Awaitable[None]] | None = None
    usage: Usage = field(default_factory=Usage)
    # Whether `usage` is final.
    reported: bool = False
    _bytes: int = 0
    _thought: float = 0
    _thinking_since: float | None = None
    _verb: str = ""
    _pending: str = ""
    _flushed: float = field(default_factory=time.monotonic)

    def thinking(self, on: bool) -> None:
        now = time.monotonic()
        self._thought += now - (self._thinking_since or now)
        self._thinking_since = now if on else None

    def streamed(self, text: str, verb: str = "") -> None:
        """With a `verb`, which is `says` or `thinks`, the text also goes into the trace."""
        self._bytes += len(text.encode(errors="replace"))
        if not verb:
            return
        if verb != self._verb:
            self.flush()
        self._verb, self._pending = verb, self._pending + text
        # Only whole words leave, so that a key in the text is seen whole and can be struck out.
        if time.monotonic() - self._flushed > 0.3 and (space := max(map(self._pending.rfind, " \n"))) > 0:
            self.flush(space + 1)

    def flush(self, length: int | None = None) -> None:
        self.note(f"{self.role} {self._verb}", self._pending[:length])
        self._pending, self._flushed = self._pending[length or len(self._pending) :], time.monotonic()

    def estimate(self) -> int:
        """The reply's tokens so far, on the high side."""
        self.thinking(False)
        return self.usage.output_tokens + self._bytes // 2 + int(self._thought * THINKING_TOKENS_A_SECOND)
