"""The long search: when no direct proof is found, lemmas are conjectured, tested and proved first."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from ..checker.requests import DiscoverLemmas, Searched
from ..runtime.program import Failure, Undecided
from .automation import LIBRARY_SECONDS, Lemmas, Tracer, finish, search
from .candidates import CandidateChecker
from .leads import stem
from .splice import Candidate, splice

# The share of the time that is kept for checking and laying out what was found.
FINISHING = 0.12


@dataclass(frozen=True)
class Discovery:
    """Proofs that are ready to write. For the holes that are left, theorem statements without their `:=`."""

    candidate: Candidate = field(default_factory=lambda: Candidate({}))
    # Lemmas that were proved, but that no finished proof uses.
    proved: tuple[str, ...] = ()
    # Those that passed every test and were not proved.
    conjectured: tuple[str, ...] = ()
    # The nearest goals that the searches left.
    stuck: tuple[str, ...] = ()
    # Lean's errors, where a proof of the goal was found and the command does not check with it.
    rejections: tuple[str, ...] = ()
    undecided: str = ""


async def _ask(
    checker: CandidateChecker, found: Candidate, hole: int, lemmas: Lemmas, taken: list[str], seconds: float
) -> Searched:
    request = DiscoverLemmas(
        hole=hole,
        offered=lemmas.proved,
        avoided=lemmas.unproved,
        taken=tuple(taken),
        library=seconds >= LIBRARY_SECONDS,
        name=stem(checker.skeleton.holes[hole].owner),
    )
    return await checker.ask_of(splice(checker.skeleton, Candidate({}, found.helpers)), request, seconds)


async def discover(
    checker: CandidateChecker, lemmas: Lemmas, taken: Iterable[str], seconds: float, note: Tracer
) -> Discovery:
    """Takes `seconds` for all of the command's holes. A new lemma gets none of the full names in `taken`."""
    holes = checker.skeleton.holes
    if any(site.data for site in holes):
        return Discovery()
    left = seconds * (1 - FINISHING)
    names = [name.partition("@")[0].rpartition(".")[2] for name in taken]
    result = Discovery()
    for hole in range(len(holes)):
        found, share = result.candidate, left / (len(holes) - hole)
        # Unproved lemmas are the second choice, and get the last part of the time.
        spare = share / 5 if lemmas.pending else 0
        try:
            reply = await _ask(checker, found, hole, lemmas, names, max(share - spare, 0.5))
            note("note", "\n".join(reply.log))
            script, left = reply.proof, left - reply.spent
            if not script and spare:
                hopeful = Lemmas((*lemmas.pending, *lemmas.proved), (), tuple(checker.constraints.banned))
                second = await search(checker, Candidate({}), hole, hopeful, max(spare, 0.5), [])
                script, left = second.proof, left - second.spent
        except (Failure, Undecided) as error:
            result, left = replace(result, undecided=str(error)), left - share
            continue
        if not script:
            result = replace(
                result,
                proved=result.proved + reply.proved,
                conjectured=result.conjectured + reply.conjectured,
                stuck=result.stuck + reply.stuck,
            )
            continue
        helpers = "\n\n".join(filter(None, [found.helpers, *reply.lemmas]))
        candidate, outcome = await finish(checker, Candidate(found.proofs | {hole: script}, helpers))
        if outcome.acceptable:
            note("proof", f"{helpers}\n\n{script}".strip())
            result = replace(result, candidate=candidate)
        else:
            note("error", "\n".join([helpers, script, *outcome.errors, *outcome.warnings]).strip())
            result = replace(
                result,
                rejections=result.rejections + (*outcome.errors, *outcome.warnings)[:1],
                undecided=outcome.undecided or result.undecided,
            )
    return result
