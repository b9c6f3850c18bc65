"""What a prover is given, and what it gives back."""

import re
from dataclasses import dataclass, field, replace
from typing import Literal

from ..core.attempt import Outcome, Rung
from ..lean.checker.reports import Skeleton
from ..lean.proving.automation import Lemmas
from ..lean.proving.candidates import Constraints
from ..lean.proving.splice import Candidate

Role = Literal[
    "direct", "prover", "planner", "refiner", "check", "informal", "partner", "blueprinter", "reviewer"
]
Effort = Literal["low", "medium", "high", "xhigh", "max"]


@dataclass(frozen=True)
class Model:
    name: str
    # `anthropic`, `bedrock` or `vertex` for the Messages API, or `openai` for any other.
    api: str = "anthropic"
    base_url: str | None = None
    # The variable that holds this endpoint's key. None means the provider's usual one.
    key_variable: str | None = None
    context_tokens: int = 200_000
    # How hard it thinks. None leaves that to the provider, and a model that has no such setting ignores it.
    effort: Effort | None = None
    # Where it runs, on Bedrock or Vertex.
    region: str | None = None
    project: str | None = None
    # A prover that cannot call tools is asked for whole proofs, so many times for each hole.
    tools: bool = True
    samples: int = 8

    @property
    def reply_tokens(self) -> int:
        """The room for a reply, its thinking included."""
        return 16_000 if self.effort == "low" else 64_000 if self.effort in ("xhigh", "max") else 32_000

    def escalated(self) -> "Model":
        """With the next effort, short of the greatest."""
        higher: dict[Effort | None, Effort] = {"low": "medium", "medium": "high", "high": "xhigh"}
        return replace(self, effort=higher.get(self.effort, self.effort))

    @property
    def claude_version(self) -> tuple[int, ...]:
        """Such as `(5, 6)`. Empty for another maker's model."""
        found = re.search(r"claude-(?:[a-z]+-)?(\d)(?:[-.](\d)(?!\d))?", self.name)
        return (int(found[1]), int(found[2] or 0)) if found else ()


@dataclass(frozen=True)
class Item:
    """Another node, as a role is shown it."""

    name: str
    text: str
    prose: str = ""
    status: str = ""
    # Whether a refiner may change it.
    planned: bool = False
    parents: tuple[str, ...] = ()
    diagnosis: str = ""


@dataclass(frozen=True)
class Unfinished:
    """A proof that Lean did not accept, with the steps that could be mended in place."""

    candidate: Candidate
    hole: int
    # What is left of it, for a model to read.
    told: str
    # The helpers as they last checked, with their gaps.
    sound: str = ""

    @property
    def text(self) -> str:
        return "\n\n".join(filter(None, [self.candidate.helpers, self.candidate.proofs.get(self.hole)]))


@dataclass(frozen=True)
class Brief:
    """What a role is told of its node."""

    name: str
    lean: str = ""
    imports: tuple[str, ...] = ()
    mathlib: bool = False
    # The `namespace`, `open`, `variable` and notation commands in force, and the usual tactics that are not imported.
    scope: tuple[str, ...] = ()
    lacking: tuple[str, ...] = ()
    prose: str = ""
    definitions: tuple[Item, ...] = ()
    parents: tuple[Item, ...] = ()
    # Proved theorems of the project on the same subject.
    known: tuple[Item, ...] = ()
    # The library's theorems that may help, and a few of the project's with their proofs.
    premises: tuple[str, ...] = ()
    examples: tuple[str, ...] = ()
    hints: tuple[str, ...] = ()
    # What other conversations have found out, and the last proof that one left.
    notebook: tuple[str, ...] = ()
    unfinished: Unfinished | None = None
    # What earlier attempts found.
    history: tuple[str, ...] = ()
    advice: tuple[str, ...] = ()
    # An informal proof or a paper.
    source: str = ""
    # For the refiner: the plan as it stands, and why it was revised before.
    plan: tuple[Item, ...] = ()
    rounds: tuple[str, ...] = ()
    # The names that the project has already.
    taken: tuple[str, ...] = ()
    # A paper that is a PDF, in base 64.
    pdf: str = ""
    pages: int = 0
    # From the operator.
    question: str = ""


@dataclass(frozen=True)
class Job:
    rung: Rung
    brief: Brief
    skeleton: Skeleton
    constraints: Constraints
    lemmas: Lemmas
    # A theorem that states the node's negation, if it has one, and what its proof may not use.
    negation: str = ""
    unproved: dict[str, str] = field(default_factory=dict[str, str])
    seconds: float = 5
    turns: int = 40
    informal_rounds: int = 20
    informal_agreement: int = 3
    models: dict[str, Model] = field(default_factory=dict[str, Model])
    # Whether two routes are tried side by side once the first conversation has stalled.
    races: bool = False

    @property
    def prover(self) -> Model:
        return self.models["direct" if self.rung == Rung.DIRECT else "prover"]


@dataclass(frozen=True)
class Opening:
    """The parts of a job that its conversations start from. With the same ones, paid replies still fit."""

    brief: Brief
    skeleton: Skeleton


@dataclass(frozen=True)
class Result:
    outcome: Outcome
    diagnosis: str = ""
    # Theorem statements that would finish the proof.
    leads: tuple[str, ...] = ()
    # Why the whole run cannot go on, such as a bad key.
    fatal: str = ""
    # Whether it had less time than its rung should, since the run is about to end.
    cut_short: bool = False
