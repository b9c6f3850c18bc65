"""Money is set aside before each request, so that parallel provers cannot overshoot together."""

from dataclasses import dataclass

# A reply shorter than this is of no use, so a request that cannot afford it does not start.
SHORTEST_REPLY = 2048


@dataclass(frozen=True)
class Quote:
    """The most that a request can cost, in the budget's unit."""

    prompt: float
    per_reply_token: float
    reply_tokens: int

    def cost(self, reply_tokens: int) -> float:
        return self.prompt + self.per_reply_token * reply_tokens

    def affordable(self, room: float) -> int:
        """The longest reply that fits, or 0."""
        if self.cost(self.reply_tokens) <= room:
            return self.reply_tokens
        tokens = int((room - self.prompt) / self.per_reply_token) - 1 if self.per_reply_token else 0
        return tokens if tokens >= SHORTEST_REPLY else 0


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
