"""What a model's tokens cost."""

from collections.abc import Iterable

from ...agents.job import Model
from ...core.budget import Usage
from ...core.errors import Problem
from ..project.settings import Settings

SELLERS = {"bedrock": "aws", "vertex": "google"}
# From Claude 4.5 on, Vertex asks this much more outside its global region. `genai-prices` has only the global price.
REGIONAL_PREMIUM = 1.1


def price(model: Model, used: Usage) -> float | None:
    """In dollars. None for a model with no known price."""
    import genai_prices

    usage = genai_prices.Usage(
        input_tokens=used.tokens - used.output_tokens,
        output_tokens=used.output_tokens,
        cache_read_tokens=used.cache_read_tokens,
        cache_write_tokens=used.cache_write_tokens,
    )
    seller = SELLERS.get(model.api, "anthropic" if model.name.startswith("claude") else None)
    regional = model.api == "vertex" and model.region != "global" and model.claude_version >= (4, 5)
    try:
        found = genai_prices.calc_price(usage, model.name, provider_id=seller)
    except LookupError:
        return None
    return float(found.total_price) * (REGIONAL_PREMIUM if regional else 1)


def require_limit(settings: Settings, models: Iterable[Model]) -> None:
    if settings.token_limit is None and (
        unknown := sorted(model.name for model in set(models) if price(model, Usage(1)) is None)
    ):
        raise Problem(
            f"The price of the model {unknown[0]} is not known, so a budget cannot cap it. "
            "Check its name, or cap it with `--token-limit N`."
        )
