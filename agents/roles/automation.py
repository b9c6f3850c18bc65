"""The rungs that cost nothing."""

from dataclasses import replace

from ...core.attempt import Outcome, Rung
from ...lean.proving.automation import automate
from ...lean.proving.candidates import CandidateChecker
from ...lean.proving.counterexample import refute
from ...lean.proving.discovery import Discovery, discover
from ...lean.proving.splice import Candidate
from ...lean.runtime.program import Unavailable, Undecided
from ..job import Job, Result
from ..link import Link
from ..protocol import OfferDisproof, OfferProof

TESTING_SECONDS = 2


async def _refuted(link: Link, job: Job, seconds: float, quick: bool = False) -> bool:
    constraints = replace(job.constraints, banned=job.unproved)
    if not (
        job.negation and (disproof := await refute(link.call, job.negation, constraints, seconds, quick))
    ):
        return False
    await link.call(OfferDisproof(*disproof))
    return True


async def _closes_all(link: Link, job: Job, found: Candidate) -> Result | None:
    """Hands in what was found, even if that is only some of the holes."""
    if not found.proofs:
        return None
    outcome = await link.call(OfferProof(found))
    return Result(outcome) if len(found.proofs) == len(job.skeleton.holes) else None


async def _automation(link: Link, job: Job, checker: CandidateChecker) -> Result:
    if await _refuted(link, job, TESTING_SECONDS, quick=True):
        return Result(Outcome.REFUTED)
    failure = Result(Outcome.FAILED, f"automation found no proof within {job.seconds:.0f} s")
    try:
        if result := await _closes_all(
            link, job, await automate(checker, job.lemmas, job.seconds, link.note)
        ):
            return result
    except Undecided as error:
        failure = Result(Outcome.UNDECIDED, str(error))
    return Result(Outcome.REFUTED) if await _refuted(link, job, TESTING_SECONDS) else failure


def _diagnosis(found: Discovery, seconds: float) -> str:
    if found.rejections:
        return f"automation found a proof, but Lean rejects the command with it, {found.rejections[0]}"
    sections = {
        "Proved on the way, and not written:": found.proved[:8],
        "Passed every test, but not proved:": found.conjectured[:4],
        "The nearest goals that were left:": found.stuck[:2],
    }
    told = ["\n".join([title, *items]) for title, items in sections.items() if items]
    return "\n\n".join([f"automation and lemma discovery found no proof within {seconds:.0f} s", *told])


async def _search(link: Link, job: Job, checker: CandidateChecker) -> Result:
    found = await discover(checker, job.lemmas, job.brief.taken, job.seconds, link.note)
    if result := await _closes_all(link, job, found.candidate):
        return result
    if found.undecided:
        return Result(Outcome.UNDECIDED, found.undecided)
    leads = (*found.conjectured[:4], *found.stuck[:2], *found.proved[:4])
    return Result(Outcome.FAILED, _diagnosis(found, job.seconds), leads)


async def without_model(link: Link, job: Job) -> Result:
    checker = CandidateChecker(link.call, job.skeleton, job.constraints)
    try:
        return await (_search if job.rung == Rung.SEARCH else _automation)(link, job, checker)
    except Unavailable as error:
        return Result(Outcome.FAILED, str(error))
