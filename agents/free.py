"""The rungs that cost nothing."""

from dataclasses import asdict, replace

from ..core.ladder import Outcome
from ..lean.automation import automate
from ..lean.bench import Bench
from ..lean.counterexample import refute
from .job import Job, Result
from .link import Link


async def without_model(link: Link, job: Job) -> Result:
    bench = Bench(link.desk, job.setting, job.terms)
    found = await automate(bench, job.lemmas, job.seconds, link.note)
    outcome = Outcome(await link.call("offer", candidate=asdict(found))) if found.proofs else Outcome.FAILED
    if len(found.proofs) == len(job.setting.holes):
        return Result(outcome)
    if job.negation and (
        disproof := await refute(link.desk, job.negation, replace(job.terms, banned=job.unproved), 2)
    ):
        await link.call("refute", candidate=asdict(disproof[0]), counterexample=disproof[1])
        return Result(Outcome.REFUTED)
    return Result(Outcome.FAILED, f"automation found no proof in {job.seconds:.0f} s")
