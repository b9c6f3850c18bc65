"""Disproofs. A statement counts as false only once Lean has checked a proof of its negation."""

from ...core.errors import Refused
from ..project.module import Declaration
from ..runtime.program import Failure, Reply, Undecided
from .candidates import CandidateChecker, CheckerClient, Constraints
from .splice import Candidate


def negation(declaration: Declaration) -> str:
    """A command, to stand after the theorem's own, that states its negation in the lowest universes."""
    levels = f".{{{', '.join('0' * declaration.levels)}}}" if declaration.levels else ""
    return f"theorem formalize_negation : ¬ type_of% @_root_.{declaration.name}{levels} := by\n  sorry"


async def _ask(client: CheckerClient, op: str, negated: str, seconds: float, **arguments: object) -> Reply:
    return await client(
        op, seconds, {"text": negated, "after": True, "hole": 0, "library": False, **arguments}
    )


async def refute(
    client: CheckerClient, negated: str, constraints: Constraints, seconds: float, quick: bool = False
) -> tuple[Candidate, str] | None:
    """A checked proof of `negated`, and the counterexample in the statement's own variable names.

    `quick` tries only the few smallest values, which a true statement hardly notices.
    """
    try:
        reply = await _ask(client, "refute", negated, seconds, avoided=list(constraints.banned), quick=quick)
        if not reply["proof"]:
            return None
        checker = await CandidateChecker.for_text(client, negated, constraints, after=True)
    except (Refused, Failure, Undecided):
        return None
    candidate = Candidate({0: reply["proof"]})
    return (candidate, reply["counterexample"]) if (await checker.check(candidate)).closes else None


async def contradictory(
    client: CheckerClient, declaration: Declaration, constraints: Constraints, seconds: float
) -> bool:
    """Whether automation derives `False` from the theorem's hypotheses. A no proves nothing."""
    try:
        avoided = [*constraints.banned, declaration.name]
        reply = await _ask(client, "contradictory", negation(declaration), seconds, avoided=avoided)
    except (Failure, Undecided):
        return False
    return reply["contradictory"]
