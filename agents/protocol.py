"""All that a supervisor and its provers can ask of each other."""

from dataclasses import dataclass
from typing import Any

from ..core.attempt import Outcome
from ..core.budget import Payer, Usage
from ..core.calls import Answer, Call
from ..core.hit import Findings
from ..core.note import NoteKind
from ..core.plan import Draft, PaperDraft, Plan, StatedTarget
from ..lean.checker.requests import CommandRequest
from ..lean.proving.splice import Candidate
from .job import Job, Model, Result


@dataclass(frozen=True)
class PerformJob(Call[Result]):
    """The one call that goes to a prover."""

    job: Job
    # The replies that were paid for before the attempt was interrupted, by turn.
    replies: dict[str, dict[str, Any]]


@dataclass(frozen=True)
class ProverCall(Call[Answer]):
    """A call from a prover. Its requests to a checker are the only others."""


PROVERS_CALLS = (ProverCall, CommandRequest)


@dataclass(frozen=True)
class Grant:
    spend: int
    reply_tokens: int


@dataclass(frozen=True)
class Reserve(ProverCall[Grant | Payer]):
    """Asks for the money for one request. A refusal says whose budget is spent."""

    role: str
    model: Model
    prompt_tokens: int
    # The room that the reply should have, and the least that is of any use.
    reply_tokens: int
    least_reply_tokens: int
    # How much of the prompt should be in the cache. If it is not, the prover asks for a `TopUp` or hangs up.
    cached_tokens: int = 0


@dataclass(frozen=True)
class TopUp(ProverCall[bool]):
    """Says that a prompt was not in the cache after all, and asks whether its reply can still be paid for."""

    spend: int


@dataclass(frozen=True)
class Settle(ProverCall[None]):
    """Says what a request used, and has its reply kept."""

    spend: int
    usage: Usage
    turn: str
    reply: dict[str, Any] | None


@dataclass(frozen=True)
class SlowDown(ProverCall[None]):
    """Says that the endpoint is busy or down, and for how long if it told."""

    model: str
    seconds: float
    cause: str


@dataclass(frozen=True)
class TakeHints(ProverCall[list[str]]):
    """Asks for the operator's hints that are new."""

    # Those that a resumed attempt's conversations have already.
    heard: tuple[str, ...] = ()


@dataclass(frozen=True)
class KeepNote(ProverCall[None]):
    """Has a note kept with the node."""

    kind: NoteKind
    text: str


@dataclass(frozen=True)
class OfferProof(ProverCall[Outcome]):
    """Hands in proofs for some or all of the holes."""

    candidate: Candidate


@dataclass(frozen=True)
class OfferDisproof(ProverCall[Outcome]):
    """Hands in a proof of the job's `negation`."""

    candidate: Candidate
    counterexample: str


@dataclass(frozen=True)
class ReviewPlan(ProverCall[None]):
    """Has a draft checked, and each of its lemmas tested. Complaints come as `Refused`."""

    draft: Draft


@dataclass(frozen=True)
class OfferPlan(ProverCall[Outcome]):
    """Hands in a plan."""

    plan: Plan


@dataclass(frozen=True)
class ProposeStatement(ProverCall[None]):
    """Asks the operator to change a person's statement."""

    node: str
    signature: str
    reason: str


@dataclass(frozen=True)
class RequestImport(ProverCall[None]):
    """Asks the operator to add an import."""

    module: str
    reason: str


@dataclass(frozen=True)
class FindInLibrary(ProverCall[Findings]):
    """Searches the project and its libraries."""

    query: str
    limit: int


@dataclass(frozen=True)
class FindNearest(ProverCall[list[tuple[str, str]]]):
    """Asks for real names like an unknown one, each with its module."""

    name: str


@dataclass(frozen=True)
class ReviewPaper(ProverCall[list[StatedTarget]]):
    """Has a paper's blueprint checked. It answers with what the reviewer is shown."""

    draft: PaperDraft


@dataclass(frozen=True)
class OfferPaper(ProverCall[Outcome]):
    """Hands in a paper's blueprint."""

    draft: PaperDraft
    # How a model read each target without its source.
    readings: dict[str, str]
