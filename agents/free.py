"""The rungs that cost nothing."""

from dataclasses import asdict, replace

from ..core.ladder import Outcome
from ..lean.automation import automate
from ..lean.bench import Bench
from ..lean.counterexample import refute
from .job import Job, Result
from .link import Link


async def _refuted(link: Link, job: Job, seconds: float, quick: bool = False) -> bool:
    terms = replace(job.terms, banned=job.unproved)
    if not (job.negation and (disproof := await refute(link.desk, job.negation, terms, seconds, quick))):
        return False
    await link.call("refute", candidate=asdict(disproof[0]), counterexample=disproof[1])
    return True


async def without_model(link: Link, job: Job) -> Result:
    if await _refuted(link, job, 2, quick=True):
        return Result(Outcome.REFUTED)
    bench = Bench(link.desk, job.setting, job.terms)
    found = await automate(bench, job.lemmas, job.seconds, link.note)
    outcome = Outcome(await link.call("offer", candidate=asdict(found))) if found.proofs else Outcome.FAILED
    if len(found.proofs) == len(job.setting.holes):
        return Result(outcome)
    if await _refuted(link, job, 2):
        return Result(Outcome.REFUTED)
    return Result(Outcome.FAILED, f"automation found no proof in {job.seconds:.0f} s")
