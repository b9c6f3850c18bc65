"""The long search: when no direct proof is found, lemmas are conjectured, tested and proved first."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

from ..checker.requests import DiscoverLemmas, Searched
from ..runtime.program import Failure, Unavailable, Undecided
from .automation import LIBRARY_SECONDS, Lemmas, Tracer, finish, search
from .candidates import CandidateChecker, within
from .leads import stem
from .splice import Candidate, splice

# The share of the time that is kept for checking and laying out what was found.
FINISHING = 0.12
# How often the search goes on after Lean has rejected a proof that it found.
RETRIES = 3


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


async def _search(
    checker: CandidateChecker, request: DiscoverLemmas, helpers: str, lemmas: Lemmas, seconds: float
) -> Searched:
    """Unproved lemmas are the second choice, and get the last part of the time."""
    spare = seconds / 5 if lemmas.pending else 0
    spliced = splice(checker.skeleton, Candidate({}, helpers))
    reply = await checker.ask_of(spliced, request, max(seconds - spare, 0.5))
    if reply.proof or not spare:
        return reply
    hopeful = Lemmas((*lemmas.pending, *lemmas.proved), (), tuple(checker.constraints.banned))
    second = await search(
        checker, Candidate({}), request.hole, hopeful, max(spare, 0.5), list(request.refused)
    )
    return replace(reply, proof=second.proof, spent=reply.spent + second.spent)


async def discover(
    checker: CandidateChecker, lemmas: Lemmas, taken: Collection[str], seconds: float, note: Tracer
) -> Discovery:
    """Takes `seconds` for all of the command's holes. A new lemma gets none of the full names in `taken`."""
    holes = checker.skeleton.holes
    if any(site.data for site in holes):
        return Discovery()
    left: float = seconds * (1 - FINISHING)
    result: Discovery = Discovery()
    for hole, site in enumerate(holes):
        request = DiscoverLemmas(
            hole=hole,
            offered=lemmas.proved,
            avoided=(*lemmas.unproved, *checker.constraints.banned),
            taken=tuple(name.partition("@")[0].rpartition(".")[2] for name in taken),
            library=seconds >= LIBRARY_SECONDS,
            name=stem(site.owner),
        )
        while True:
            found, share = result.candidate, left / (len(holes) - hole)
            try:
                reply = await _search(checker, request, found.helpers, lemmas, share)
            except Unavailable:
                raise
            except (Failure, Undecided) as error:
                result, left = replace(result, undecided=str(error)), left - share
                break
            note("note", "\n".join(reply.log))
            left -= reply.spent
            if not reply.proof:
                result = replace(
                    result,
                    proved=result.proved + reply.proved,
                    conjectured=result.conjectured + reply.conjectured,
                    stuck=result.stuck + reply.stuck,
                )
                break
            helpers = "\n\n".join(filter(None, [found.helpers, *reply.lemmas]))
            candidate, outcome = await finish(checker, Candidate(found.proofs | {hole: reply.proof}, helpers))
            if outcome.acceptable:
                note("proof", f"{helpers}\n\n{reply.proof}".strip())
                result = replace(result, candidate=candidate)
                break
            complaints = (*outcome.errors, *outcome.warnings)
            note("error", "\n".join([helpers, reply.proof, *complaints]).strip())
            # Another proof will not mend an error in the person's own text.
            elsewhere = any(
                not within(error.span, outcome.spliced.foreign) for error in outcome.report.errors
            )
            if elsewhere or outcome.undecided or len(request.refused) == RETRIES or left < 1:
                undecided = outcome.undecided or result.undecided
                result = replace(result, rejections=result.rejections + complaints[:1], undecided=undecided)
                break
            request = replace(request, refused=(*request.refused, reply.proof))
    return result
