"""Grants each request its share of the budgets before it starts."""

import asyncio
import math
import random
import time
from dataclasses import dataclass, field

from ...agents.protocol import Grant, Reserve
from ...core.attempt import Attempt
from ...core.budget import Allowance, CommandLimits, Payer, Quote, Spend, Usage
from ...core.errors import Problem
from ...store.store import Store
from ..project.settings import Settings

# Rather than start with less room than this for its reply, a request waits for others to settle.
COMFORTABLE_REPLY = 8000


def price(
    model: str,
    input_tokens: int = 0,
    output_tokens: int = 0,
    cache_read_tokens: int = 0,
    cache_write_tokens: int = 0,
) -> float | None:
    """In dollars. None for a model with no known price."""
    import genai_prices

    usage = genai_prices.Usage(
        input_tokens=input_tokens + cache_read_tokens + cache_write_tokens,
        output_tokens=output_tokens,
        cache_read_tokens=cache_read_tokens,
        cache_write_tokens=cache_write_tokens,
    )
    try:
        return float(
            genai_prices.calc_price(
                usage, model, provider_id="anthropic" if model.startswith("claude") else None
            ).total_price
        )
    except LookupError:
        return None


def require_limit(settings: Settings, models: set[str]) -> None:
    if settings.token_limit is None and (
        unknown := sorted(model for model in models if price(model, 1) is None)
    ):
        raise Problem(
            f"The price of the model {unknown[0]} is not known, so a budget cannot cap it. "
            "Check its name, or cap it with `--token-limit N`."
        )


class CommandBudget:
    """What one command may spend on the attempts that it starts. The run's budget holds for those too."""

    def __init__(self, limits: CommandLimits | None = None) -> None:
        self.limits = limits = limits or CommandLimits()
        self.dollars = Allowance(math.inf if limits.budget is None else limits.budget)
        self.tokens = Allowance(limits.token_limit or math.inf)


@dataclass(frozen=True)
class Funds:
    """What one attempt's requests are paid from, besides the run's budget."""

    node: Allowance
    command: CommandBudget = field(default_factory=CommandBudget)


@dataclass(frozen=True)
class _Hold:
    spend: Spend
    funds: Funds
    tokens: int


class Budget:
    def __init__(self, store: Store, settings: Settings) -> None:
        self._store = store
        self._lifetime = (
            math.inf
            if settings.lifetime_budget is None
            else settings.lifetime_budget - store.spending.total()
        )
        self.run = Allowance(min(settings.budget, self._lifetime))
        self.tokens = Allowance(settings.token_limit or math.inf)
        self._holds: dict[int, _Hold] = {}
        self._settled = asyncio.Event()
        self._resume_at = self._backoff = 0.0
        self.exhausted = False
        # Attempts that get no further request.
        self.halted: set[int] = set()

    def set_budget(self, dollars: float) -> None:
        self.run.limit, self.exhausted = min(dollars, self._lifetime), False
        self._settled.set()

    def slow_down(self, seconds: float) -> None:
        """Makes every prover wait, for twice as long each time in a row unless the endpoint says how long."""
        if time.monotonic() >= self._resume_at:
            self._backoff = min(60.0, self._backoff * 2 or 0.5)
        self._resume_at = max(self._resume_at, time.monotonic() + (min(seconds, 600) or self._backoff))

    def is_paying(self, attempt: int) -> bool:
        return any(hold.spend.attempt == attempt for hold in self._holds.values())

    async def reserve(self, attempt: Attempt, funds: Funds, asked: Reserve) -> Grant | Payer:
        model, prompt_tokens, reply_tokens = asked.model, asked.prompt_tokens, asked.reply_tokens
        # Written to the cache is the dearest that a prompt can be, and a long one can be in a dearer tier.
        prompt = price(model, cache_write_tokens=prompt_tokens) or 0
        whole = price(model, 0, reply_tokens, 0, prompt_tokens) or 0
        dollars, tokens = (
            Quote(prompt, (whole - prompt) / reply_tokens, reply_tokens),
            Quote(prompt_tokens, 1, reply_tokens),
        )
        command = funds.command
        while True:
            while (wait := self._resume_at - time.monotonic()) > 0:
                await asyncio.sleep(wait + random.random() / 4)
            if attempt.id in self.halted:
                return Payer.RUN
            rooms = {
                Payer.COMMAND: min(
                    dollars.affordable(command.dollars.room), tokens.affordable(command.tokens.room)
                ),
                Payer.RUN: min(dollars.affordable(self.run.room), tokens.affordable(self.tokens.room)),
                Payer.NODE: dollars.affordable(funds.node.room),
            }
            payer, granted = min(rooms.items(), key=lambda room: room[1])
            others = [
                hold
                for hold in self._holds.values()
                if payer == Payer.RUN
                or hold.funds is funds
                or (payer == Payer.COMMAND and hold.funds.command is command)
            ]
            if granted >= min(COMFORTABLE_REPLY, reply_tokens) or not others:
                break
            self._settled.clear()
            await self._settled.wait()
        if not granted:
            self.exhausted |= payer == Payer.RUN
            return payer
        spend = self._store.spending.reserve(
            Spend(attempt.id, attempt.node, asked.role, model, dollars.cost(granted))
        )
        hold = self._holds[spend.id] = _Hold(spend, funds, prompt_tokens + granted)
        for allowance in (self.run, funds.node, command.dollars):
            allowance.held += spend.usd
        for allowance in (self.tokens, command.tokens):
            allowance.held += hold.tokens
        return Grant(spend.id, granted)

    def settle(self, spend: int, usage: Usage | None, answered: bool = False) -> None:
        """With no `usage`, what the request cost is unknown, and it counts in full."""
        hold = self._holds.pop(spend)
        usd = hold.spend.usd if usage is None else price(hold.spend.model, **vars(usage)) or 0
        if usage is not None:
            self._store.spending.settle(spend, usage, usd)
        for allowance in (self.run, hold.funds.node, hold.funds.command.dollars):
            allowance.settle(hold.spend.usd, usd)
        for allowance in (self.tokens, hold.funds.command.tokens):
            allowance.settle(hold.tokens, hold.tokens if usage is None else usage.tokens)
        self._backoff = 0 if answered else self._backoff
        self._settled.set()

    def abandon(self, attempt: int) -> None:
        self.halted.discard(attempt)
        for spend in [key for key, hold in self._holds.items() if hold.spend.attempt == attempt]:
            self.settle(spend, None)
