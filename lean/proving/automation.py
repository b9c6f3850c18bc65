"""The rung that needs no model: Lean's own tactics, searched inside the checker."""

import re
from dataclasses import dataclass, replace
from typing import Protocol

from ..checker.requests import Searched, SearchProof
from ..runtime.program import Failure, Unavailable, Undecided
from .candidates import CandidateChecker, CheckResult
from .polish import polish
from .splice import Candidate, splice

# `exact?` reads the whole library first, which only a search of this length can afford.
LIBRARY_SECONDS = 10
# A name that is not the first in its list of lemmas.
_ARGUMENT = re.compile(r", [\w.']+(?=[],])")


class Tracer(Protocol):
    def __call__(self, kind: str, text: str) -> None: ...


@dataclass(frozen=True)
class Lemmas:
    """The project's earlier theorems on the same subject."""

    proved: tuple[str, ...] = ()
    # Not proved yet, but worth a conditional proof.
    pending: tuple[str, ...] = ()
    # Every earlier theorem that is not proved, whatever its subject.
    unproved: tuple[str, ...] = ()


async def search(
    checker: CandidateChecker,
    candidate: Candidate,
    hole: int,
    lemmas: Lemmas,
    seconds: float,
    refused: list[str],
) -> Searched:
    """A script for the `hole`-th `sorry` that `candidate` leaves. Unproved lemmas are the second choice."""
    spliced = splice(checker.skeleton, candidate)
    banned = tuple(checker.constraints.banned)
    passes = [(lemmas.proved, (*lemmas.unproved, *banned), seconds / 2 if lemmas.pending else seconds)]
    if lemmas.pending:
        passes.append(((*lemmas.pending, *lemmas.proved), banned, seconds / 2))
    spent = 0.0
    for offered, avoided, share in passes:
        request = SearchProof(
            hole=hole,
            offered=offered,
            avoided=avoided,
            refused=tuple(refused),
            library=seconds >= LIBRARY_SECONDS,
        )
        reply = await checker.ask_of(spliced, request, share)
        spent += reply.spent
        if reply.proof:
            return Searched(reply.proof, spent=spent)
    return Searched(None, spent=spent)


async def finish(
    checker: CandidateChecker, found: Candidate, checked: CheckResult | None = None
) -> tuple[Candidate, CheckResult]:
    """Polishes what a search found. It has shortened its closing tactics if it had the time, but not its moves."""
    long = any(
        len(_ARGUMENT.findall(script)) > 2 or script.count("have ") > 4 for script in found.proofs.values()
    )
    return await polish(checker, found, 15 if long else 0, checked)


async def _checked(checker: CandidateChecker, found: Candidate) -> tuple[Candidate, CheckResult]:
    """The best layout nearly always works, and trying it first saves a check."""
    best = found.in_layout(0)
    if (outcome := await checker.check(best)).acceptable or outcome.undecided:
        return best, outcome
    return (safe := replace(found, layouts={})), await checker.check(safe)


async def automate(checker: CandidateChecker, lemmas: Lemmas, seconds: float, note: Tracer) -> Candidate:
    """Proofs for as many holes as it can find in `seconds` each. They are polished and ready to write.

    Raises `Undecided` if it found none and Lean failed to answer.
    """
    found, checked, undecided = Candidate({}), None, ""
    if any(site.data for site in checker.skeleton.holes):
        note("note", "A witness has to be chosen first, which automation does not do.")
        return found
    for hole in range(len(checker.skeleton.holes)):
        left = seconds
        refused: list[str] = []
        try:
            while len(refused) < 4 and left > 0:
                reply = await search(
                    checker, Candidate({}), hole, lemmas, max(left, 1) if refused else seconds, refused
                )
                left -= reply.spent
                if (script := reply.proof) is None:
                    note("note", f"No proof found for hole {hole + 1}.")
                    break
                trial, outcome = await _checked(checker, found.with_proof(hole, script))
                if outcome.closes:
                    note("proof", script)
                    found, checked = trial, outcome
                    break
                note("error", f"{script}\n{outcome.errors[0] if outcome.errors else ''}")
                refused.append(script)
                undecided = outcome.undecided or undecided
        except Unavailable:
            raise
        except (Failure, Undecided) as error:
            note("error", f"Undecided: {error}")
            undecided = str(error)
    while found.proofs:
        polished, outcome = await finish(checker, found, checked)
        if outcome.acceptable:
            return polished
        note("error", "\n".join([*outcome.errors, *outcome.warnings]))
        found, checked = replace(found, proofs=dict(list(found.proofs.items())[:-1])), None
        undecided = outcome.undecided or undecided
    if undecided:
        raise Undecided(undecided)
    return found
