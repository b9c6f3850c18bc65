"""Disproofs. A statement counts as false only once Lean has checked a proof of its negation."""

from ...core.errors import Refused
from ..checker.reports import Declaration
from ..checker.requests import CheckerClient, SearchContradiction, SearchDisproof, SearchRepair
from ..runtime.program import Failure, Undecided
from .candidates import CandidateChecker, Constraints
from .splice import Candidate


def negation(declaration: Declaration) -> str:
    """A command, to stand after the theorem's own, that states its negation in the lowest universes."""
    levels = f".{{{', '.join('0' * declaration.levels)}}}" if declaration.levels else ""
    return f"theorem formalize_negation : ¬ type_of% @_root_.{declaration.name}{levels} := by\n  sorry"


async def refute(
    client: CheckerClient, negated: str, constraints: Constraints, seconds: float, quick: bool = False
) -> tuple[Candidate, str] | None:
    """A checked proof of `negated`, and the counterexample in the statement's own variable names.

    `quick` tries only the few smallest values, which a true statement hardly notices.
    """
    try:
        reply = await client(
            SearchDisproof(text=negated, avoided=tuple(constraints.banned), quick=quick, seconds=seconds)
        )
        if not reply.proof:
            return None
        checker = await CandidateChecker.for_text(client, negated, constraints, after=True)
    except (Refused, Failure, Undecided):
        return None
    candidate = Candidate({0: reply.proof})
    return (candidate, reply.counterexample or "") if (await checker.check(candidate)).closes else None


async def missing_hypothesis(client: CheckerClient, negated: str, seconds: float = 2) -> str:
    """A hypothesis with which the false statement passes its tests, or nothing. That proves nothing."""
    try:
        return (await client(SearchRepair(text=negated, seconds=seconds))).hypothesis or ""
    except (Failure, Undecided):
        return ""


async def contradictory(
    client: CheckerClient, declaration: Declaration, constraints: Constraints, seconds: float
) -> bool:
    """Whether automation derives `False` from the theorem's hypotheses. A no proves nothing."""
    try:
        avoided = (*constraints.banned, declaration.name)
        reply = await client(
            SearchContradiction(text=negation(declaration), avoided=avoided, seconds=seconds)
        )
    except (Failure, Undecided):
        return False
    return reply.contradictory
