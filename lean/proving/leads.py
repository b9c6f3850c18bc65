"""A failed attempt's open goals, as statements of lemmas."""

import re

from ..checker.requests import StateLeads
from ..runtime.program import Failure, Undecided
from .candidates import CandidateChecker
from .splice import Candidate

MAX_LEADS = 8


def stem(name: str) -> str:
    """What a lemma's name can start with, given the full name of the node that it serves."""
    last = name.partition("@")[0].rpartition(".")[2]
    word = re.sub(r"\W+", "_", last).strip("_")
    return word if word[:1].isalpha() else "goal"


async def leads(checker: CandidateChecker, sketch: Candidate, name: str) -> tuple[str, ...]:
    """`theorem … : …` for each `sorry` of the sketch, named after `name`."""
    outcome = await checker.check(sketch)
    if outcome.errors:
        return ()
    found: list[str] = []
    for number, (hole, _) in enumerate(outcome.own_holes()[:MAX_LEADS], 1):
        try:
            reply = await checker.ask_of(
                outcome.spliced, StateLeads(hole=hole, name=f"{stem(name)}_step{number}")
            )
        except (Failure, Undecided):
            break
        found += reply.leads
    return tuple(found)
