"""Mechanical signs that a new statement or definition is not what was meant."""

from ..core.errors import Refused
from . import automation, counterexample
from .bench import Bench, Desk, Terms
from .module import Declaration
from .resident import Failure, Undecided
from .splice import Candidate

SECONDS = 3


async def _holds(desk: Desk, statement: str, terms: Terms) -> bool:
    try:
        bench = await Bench.for_text(desk, f"{statement} := by\n  sorry", terms, after=True)
        return bool(
            await automation.search(
                bench, Candidate({}), 0, automation.Lemmas(unproved=tuple(terms.banned)), SECONDS, []
            )
        )
    except (Refused, Failure, Undecided):
        return False


async def probe(desk: Desk, declaration: Declaration, terms: Terms) -> list[str]:
    """`terms` has to ban every unproved theorem."""
    found = await desk("probe", 60, {"text": "", "after": True, "name": declaration.name})
    signs = [f"It ignores its argument `{name}`." for name in found["ignored"]]
    if declaration.kind == "theorem" and await counterexample.contradictory(
        desk, declaration, terms, SECONDS
    ):
        signs.append("Its hypotheses contradict each other, so it is vacuous.")
    elif found["bare"] and await _holds(desk, found["bare"], terms):
        signs.append("Its conclusion holds without its hypotheses.")
    return signs + [f"It has {line}." for line in found["total"][:8]]
