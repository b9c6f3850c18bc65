"""Grants each request its share of the budgets before it starts."""

import asyncio
import math
import random
import time
from dataclasses import dataclass
from typing import Any

from ...core.budget import Allowance, Quote
from ...core.errors import Problem
from ...store.store import Store
from ...store.tables import Attempt, Spend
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


@dataclass(frozen=True)
class _Hold:
    spend: Spend
    node: Allowance
    dollars: float
    tokens: int


class Budget:
    def __init__(self, store: Store, settings: Settings) -> None:
        self._store = store
        self._lifetime = (
            math.inf if settings.lifetime_budget is None else settings.lifetime_budget - store.spent()
        )
        self.run = Allowance(min(settings.budget, self._lifetime))
        self.tokens = Allowance(settings.token_limit or math.inf)
        self._holds: dict[int, _Hold] = {}
        self._settled = asyncio.Event()
        self._resume_at = self._backoff = 0.0
        self.exhausted = False
        # Attempts that get no further request.
        self.halted: set[int] = set()

    def is_paying(self, attempt: Attempt) -> bool:
        return any(hold.spend.attempt == attempt.id for hold in self._holds.values())

    def set_budget(self, dollars: float) -> None:
        self.run.limit, self.exhausted = min(dollars, self._lifetime), False
        self._settled.set()

    def slow_down(self, seconds: float) -> None:
        """Makes every prover wait, for twice as long each time in a row unless the endpoint says how long."""
        if time.monotonic() >= self._resume_at:
            self._backoff = min(60.0, self._backoff * 2 or 0.5)
        self._resume_at = max(self._resume_at, time.monotonic() + (min(seconds, 600) or self._backoff))

    async def reserve(
        self, attempt: Attempt, node: Allowance, role: str, model: str, prompt_tokens: int, reply_tokens: int
    ) -> dict[str, Any]:
        # Written to the cache is the dearest that a prompt can be, and a long one can be in a dearer tier.
        prompt = price(model, cache_write_tokens=prompt_tokens) or 0
        whole = price(model, 0, reply_tokens, 0, prompt_tokens) or 0
        dollars, tokens = (
            Quote(prompt, (whole - prompt) / reply_tokens, reply_tokens),
            Quote(prompt_tokens, 1, reply_tokens),
        )
        while True:
            while (wait := self._resume_at - time.monotonic()) > 0:
                await asyncio.sleep(wait + random.random() / 4)
            if attempt.id in self.halted:
                return {"denied": "run"}
            own = dollars.affordable(node.room)
            shared = min(dollars.affordable(self.run.room), tokens.affordable(self.tokens.room))
            granted = min(own, shared)
            others = (
                self._holds if shared < own else [hold for hold in self._holds.values() if hold.node is node]
            )
            if granted >= min(COMFORTABLE_REPLY, reply_tokens) or not others:
                break
            self._settled.clear()
            await self._settled.wait()
        if not granted:
            self.exhausted |= not shared
            return {"denied": "node" if shared else "run"}
        spend = Spend(
            attempt=attempt.id, node=attempt.node, role=role, model=model, usd=dollars.cost(granted)
        )
        self._store.save(spend)
        hold = self._holds[spend.id] = _Hold(spend, node, spend.usd, prompt_tokens + granted)
        self.run.held, node.held = self.run.held + hold.dollars, node.held + hold.dollars
        self.tokens.held += hold.tokens
        return {"id": spend.id, "tokens": granted}

    def settle(self, spend: int, usage: dict[str, int] | None, answered: bool = False) -> None:
        """With no `usage`, what the request cost is unknown, and it counts in full."""
        hold = self._holds.pop(spend)
        if usage is not None:
            hold.spend.sqlmodel_update(
                {**usage, "usd": price(hold.spend.model, **usage) or 0, "settled": True}
            )
            self._store.save(hold.spend)
        self.run.settle(hold.dollars, hold.spend.usd)
        hold.node.settle(hold.dollars, hold.spend.usd)
        self.tokens.settle(hold.tokens, hold.tokens if usage is None else sum(usage.values()))
        self._backoff = 0 if answered else self._backoff
        self._settled.set()

    def abandon(self, attempt: Attempt) -> None:
        self.halted.discard(attempt.id)
        for spend in [key for key, hold in self._holds.items() if hold.spend.attempt == attempt.id]:
            self.settle(spend, None)
