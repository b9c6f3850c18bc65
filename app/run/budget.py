"""Grants each request its share of the budgets before it starts."""

import asyncio
import math
from dataclasses import dataclass, field, replace

from ...agents.job import Model
from ...agents.protocol import Grant, Reserve
from ...core.attempt import Attempt
from ...core.budget import SHORTEST_REPLY, Allowance, CommandLimits, Payer, Quote, Spend, Usage
from ...store.store import Store
from ..project.settings import Settings
from .outages import Outages
from .prices import price

# Rather than start with less room than this for its reply, a request waits for others to settle.
COMFORTABLE_REPLY = 16_000


def _quote(asked: Reserve, cached: int) -> Quote:
    """In dollars, if so much of the prompt is read from the cache."""
    # Written to the cache is the dearest that a prompt can be, and a long one can be in a dearer tier.
    used = Usage(cache_read_tokens=cached, cache_write_tokens=asked.prompt_tokens - cached)
    prompt = price(asked.model, used) or 0
    whole = price(asked.model, replace(used, output_tokens=asked.reply_tokens)) or 0
    # A model writes a little more before it notices that it has been hung up on.
    broken_off = _quote(asked, 0).cost(SHORTEST_REPLY) if cached else 0
    rate = (whole - prompt) / asked.reply_tokens
    return Quote(prompt, rate, asked.reply_tokens, asked.least_reply_tokens, broken_off)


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
    model: Model
    # The most that it can cost with nothing cached.
    uncached: float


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
        self.outages = Outages()
        self.exhausted = False
        # Attempts that get no further request.
        self.halted: set[int] = set()

    def set_budget(self, dollars: float) -> None:
        self.run.limit, self.exhausted = min(dollars, self._lifetime), False
        self._settled.set()

    def is_paying(self, attempt: int) -> bool:
        return any(hold.spend.attempt == attempt for hold in self._holds.values())

    async def reserve(self, attempt: Attempt, funds: Funds, asked: Reserve) -> Grant | Payer:
        model, prompt_tokens, reply_tokens = asked.model, asked.prompt_tokens, asked.reply_tokens
        dollars = _quote(asked, min(asked.cached_tokens, prompt_tokens))
        tokens, command = Quote(prompt_tokens, 1, reply_tokens, asked.least_reply_tokens), funds.command
        while True:
            if attempt.id not in self.halted:
                await self.outages.wait(model.name)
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
            Spend(attempt.id, attempt.node, asked.role, model.name, dollars.cost(granted))
        )
        uncached = _quote(asked, 0).cost(granted)
        hold = self._holds[spend.id] = _Hold(spend, funds, prompt_tokens + granted, model, uncached)
        for allowance in (self.run, funds.node, command.dollars):
            allowance.held += spend.usd
        for allowance in (self.tokens, command.tokens):
            allowance.held += hold.tokens
        return Grant(spend.id, granted)

    def top_up(self, spend: int) -> bool:
        """Whether the request may go on, now that its prompt has turned out not to be cached."""
        hold = self._holds[spend]
        more = max(0, hold.uncached - hold.spend.usd)
        allowances = self.run, hold.funds.node, hold.funds.command.dollars
        if any(allowance.room < more for allowance in allowances):
            return False
        for allowance in allowances:
            allowance.held += more
        self._holds[spend] = replace(hold, spend=replace(hold.spend, usd=hold.spend.usd + more))
        self._store.spending.raise_to(spend, hold.spend.usd + more)
        return True

    def settle(self, spend: int, usage: Usage | None, answered: bool = False) -> None:
        """With no `usage`, what the request cost is unknown, and it counts in full."""
        hold = self._holds.pop(spend)
        usd = hold.spend.usd if usage is None else price(hold.model, usage) or 0
        if usage is not None:
            self._store.spending.settle(spend, usage, usd, answered)
        for allowance in (self.run, hold.funds.command.dollars):
            allowance.settle(hold.spend.usd, usd)
        # A node is not given up on because its replies broke off.
        hold.funds.node.settle(hold.spend.usd, usd if answered else 0)
        for allowance in (self.tokens, hold.funds.command.tokens):
            allowance.settle(hold.tokens, hold.tokens if usage is None else usage.tokens)
        if answered:
            self.outages.answered(hold.model.name)
        self._settled.set()

    def abandon(self, attempt: int) -> None:
        self.halted.discard(attempt)
        for spend in [key for key, hold in self._holds.items() if hold.spend.attempt == attempt]:
            self.settle(spend, None)
