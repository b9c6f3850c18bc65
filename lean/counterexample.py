"""Disproofs. A statement counts as false only once Lean has checked a proof of its negation."""

from ..core.errors import Refused
from .automation import Lemmas, search
from .bench import Bench, Desk, Terms
from .module import Declaration
from .resident import Failure, Undecided
from .splice import Candidate


def negation(declaration: Declaration) -> str:
    """A command, to stand after the theorem's own, that states its negation in the lowest universes."""
    levels = f".{{{', '.join('0' * declaration.levels)}}}" if declaration.levels else ""
    return f"theorem formalize_negation : ¬ type_of% @_root_.{declaration.name}{levels} := by\n  sorry"


async def refute(desk: Desk, negated: str, terms: Terms, seconds: float) -> tuple[Candidate, str] | None:
    """A checked proof of `negated`, and the counterexample in the statement's own variable names."""
    try:
        bench = await Bench.for_text(desk, negated, terms, after=True)
        script = await search(bench, Candidate({}), 0, Lemmas(unproved=tuple(terms.banned)), seconds, [])
    except (Refused, Failure, Undecided):
        return None
    return (
        (Candidate({0: script}), "")
        if script and (await bench.check(Candidate({0: script}))).closes
        else None
    )
