"""Money is set aside before each request, so that parallel provers cannot overshoot together."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

# A reply shorter than this is of no use, so a request that cannot afford it does not start.
SHORTEST_REPLY = 2048


@dataclass(frozen=True)
class Quote:
    """The most that a request can cost, in the budget's unit."""

    prompt: float
    per_reply_token: float
    reply_tokens: int
    least_reply_tokens: int = SHORTEST_REPLY
    # What it costs if its prompt turns out not to be cached, and it is broken off there.
    broken_off: float = 0

    def cost(self, reply_tokens: int) -> float:
        return max(self.prompt + self.per_reply_token * reply_tokens, self.broken_off)

    def affordable(self, room: float) -> int:
        """The longest reply that fits, or 0."""
        if self.cost(self.reply_tokens) <= room:
            return self.reply_tokens
        tokens = int((room - self.prompt) / self.per_reply_token) - 1 if self.per_reply_token else 0
        return tokens if tokens >= self.least_reply_tokens and self.broken_off <= room else 0


@dataclass
class Allowance:
    limit: float
    spent: float = 0.0
    held: float = 0.0

    @property
    def room(self) -> float:
        return self.limit - self.spent - self.held

    def settle(self, held: float, cost: float) -> None:
        self.held = max(0.0, self.held - held)
        self.spent += cost


class Payer(StrEnum):
    """Whose budget a request did not fit."""

    NODE = "node"
    COMMAND = "command"
    RUN = "run"


@dataclass
class Usage:
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens + self.cache_read_tokens + self.cache_write_tokens


@dataclass(frozen=True)
class Spend:
    """One request. Until it has ended it counts at the most that it could cost. Only a whole reply is `settled`."""

    attempt: int
    node: str
    role: str
    model: str
    usd: float
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    settled: bool = False
    at: float = 0
    id: int = 0


class Cost(NamedTuple):
    usd: float = 0.0
    tokens: int = 0
    requests: int = 0


@dataclass(frozen=True)
class NodeSettings:
    """What `retry` has set for one node."""

    node: str
    budget: float | None = None
    model: str = ""
    retried: float = 0


@dataclass(frozen=True)
class CommandLimits:
    """The model and the caps of one command. They hold whichever process does its work."""

    model: str | None = None
    budget: float | None = None
    token_limit: int | None = None
