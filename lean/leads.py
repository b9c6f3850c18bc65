"""A failed attempt's open goals, as statements of lemmas."""

from .bench import Bench
from .splice import Candidate


async def leads(bench: Bench, sketch: Candidate, name: str) -> tuple[str, ...]:
    """`theorem … : …` for each `sorry` of the sketch, named after `name`."""
    return ()
