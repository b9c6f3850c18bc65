"""Tries each role's model with one tiny request, for `doctor --model`."""

import asyncio

from ...agents.job import Model
from ...agents.models import trial
from ...agents.models.meter import Meter
from ...core.budget import Usage
from ...core.text import counted, dollars
from ..project.settings import Settings
from .prices import price

# The roles that can do without tools.
WITHOUT_TOOLS = ("prover", "partner")


async def _tried(settings: Settings, model: Model, roles: list[str]) -> tuple[bool | None, str]:
    meter = Meter(lambda _kind, _text: None, roles[0])
    title = model.name + (f" at {model.effort} effort" if model.effort else "")
    if fault := await trial.fault_of(model, meter):
        return False, f"{title}. {settings.without_secrets(fault)}"
    cost = price(model, meter.usage)
    paid = counted(meter.usage.tokens, "token") if cost is None else dollars(cost)
    told = f"{title} answered, for {paid}."
    if not model.tools and (needy := [role for role in roles if role not in WITHOUT_TOOLS]):
        return None, f"{told} It has no tools, so these roles are left out: {', '.join(needy)}."
    return True, told


async def try_models(settings: Settings) -> dict[str, tuple[bool | None, str]]:
    """By role: whether all is well (None for a remark), and what to say. Roles that are set alike share a request."""
    roles: dict[Model, list[str]] = {}
    for role, model in settings.configured().items():
        roles.setdefault(model, []).append(role)
    most = Usage(output_tokens=trial.REPLY_TOKENS, cache_write_tokens=trial.PROMPT_TOKENS)
    cost, tokens = sum(price(model, most) or 0 for model in roles), most.tokens * len(roles)
    if cost > settings.budget or tokens > (settings.token_limit or tokens):
        told = f"They were not tried, since {dollars(cost)} and {tokens:,} tokens could pass the limits."
        return {"Models": (False, told)}
    found = await asyncio.gather(*(_tried(settings, model, names) for model, names in roles.items()))
    return {", ".join(names).capitalize(): each for names, each in zip(roles.values(), found, strict=True)}
