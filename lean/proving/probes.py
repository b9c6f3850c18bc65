"""Mechanical signs that a new statement or definition is not what was meant."""

from ...core.errors import Refused
from ..checker.reports import Declaration
from ..checker.requests import CheckerClient, ProbeDeclaration
from ..runtime.program import Failure, Unavailable, Undecided
from . import automation, counterexample
from .candidates import CandidateChecker, Constraints
from .splice import Candidate

SECONDS = 3


async def _holds(client: CheckerClient, statement: str, constraints: Constraints) -> bool:
    try:
        checker = await CandidateChecker.for_text(
            client, f"{statement} := by\n  sorry", constraints, after=True
        )
        lemmas = automation.Lemmas(unproved=tuple(constraints.banned))
        return bool((await automation.search(checker, Candidate({}), 0, lemmas, SECONDS, [])).proof)
    except (Refused, Failure, Undecided):
        return False


async def probe(client: CheckerClient, declaration: Declaration, constraints: Constraints) -> list[str]:
    """`constraints` have to ban every unproved theorem."""
    try:
        found = await client(ProbeDeclaration(name=declaration.name))
    except Unavailable as error:
        return [str(error)]
    signs = [f"It ignores its argument `{name}`." for name in found.ignored]
    if declaration.kind == "theorem" and await counterexample.contradictory(
        client, declaration, constraints, SECONDS
    ):
        signs.append("Its hypotheses contradict each other, so it is vacuous.")
    elif found.bare and await _holds(client, found.bare, constraints):
        signs.append("Its conclusion holds without its hypotheses.")
    return signs + [f"It has {line}." for line in found.total[:8]]
