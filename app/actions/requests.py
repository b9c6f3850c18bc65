"""What the command line, the dashboard and MCP can ask of a supervisor, and what they get back."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self, TypeVar

from ...core.budget import CommandLimits
from ...core.calls import Answer, Call
from ...core.hit import Findings
from ...core.paper import Paper


@dataclass(frozen=True)
class Response:
    """What to tell the person."""

    text: str = ""
    diff: str = ""


Told = TypeVar("Told", bound=Response)


@dataclass(frozen=True)
class Change(Response):
    """A change that was made, or with `dry` would be."""

    # Whether it breaks something, or leaves something false.
    doubtful: bool = False
    needs_approval: bool = False
    broken: tuple[str, ...] = ()
    # The command that takes it back.
    way_back: str = "undo"
    # What a dry run showed: a hash of what is approved, or the revision that is undone.
    seen: str = ""
    revision: int | None = None


@dataclass(frozen=True)
class Action(Call[Answer]):
    """An operator's request."""


@dataclass(frozen=True, kw_only=True)
class ChangeAction(Action[Answer]):
    """An action that can change files. With `dry` it only shows the change."""

    dry: bool = False

    def confirmed(self, shown: Change) -> Self:
        """The action that does just what a dry run showed."""
        return self


@dataclass(frozen=True, kw_only=True)
class PaidAction(Action[Answer]):
    """An action that asks a model."""

    limits: CommandLimits = field(default_factory=CommandLimits)


@dataclass(frozen=True)
class Split(ChangeAction[Change]):
    """Adds theorems as the node's parents."""

    node: str
    lemmas: tuple[str, ...]
    # Whether the parts have been tested already.
    tested: bool = False

    def confirmed(self, shown: Change) -> Self:
        return replace(self, tested=True)


@dataclass(frozen=True)
class Assume(ChangeAction[Change]):
    """Adds a hypothesis. `repair` passes it as a new hole at each call that would break."""

    node: str
    binder: str
    approve: bool = False
    repair: bool = False
    # Why a target changes, for the report.
    reason: str = ""

    def confirmed(self, shown: Change) -> Self:
        return replace(self, approve=shown.needs_approval)


@dataclass(frozen=True)
class Restate(ChangeAction[Change]):
    """Replaces a theorem's binders and type."""

    node: str
    signature: str
    approve: bool = False
    reason: str = ""

    def confirmed(self, shown: Change) -> Self:
        return replace(self, approve=shown.needs_approval)


@dataclass(frozen=True)
class TryProof(ChangeAction[Change]):
    """Tries tactics at a hole, and writes them if they close it. They are gated like a model's."""

    node: str
    proof: str
    hole: int = 1


@dataclass(frozen=True)
class Discard(ChangeAction[Change]):
    """Removes the lemmas of the node's unfinished plan."""

    node: str


@dataclass(frozen=True)
class Approve(ChangeAction[Change]):
    """Takes a node's proposal or changed statement. `every` takes all changed targets and held writes."""

    node: str = ""
    every: bool = False
    reason: str = ""
    # From a dry run. It makes sure that no statement is approved which that did not show.
    seen: str = ""

    def confirmed(self, shown: Change) -> Self:
        return replace(self, seen=shown.seen)


@dataclass(frozen=True)
class Undo(ChangeAction[Change]):
    """Takes back the operator's last action, or any revision by its number."""

    revision: int | None = None

    def confirmed(self, shown: Change) -> Self:
        return replace(self, revision=shown.revision)


@dataclass(frozen=True)
class Redo(ChangeAction[Change]):
    """Takes back the last undo."""


@dataclass(frozen=True)
class Reject(Action[Response]):
    """Turns down a node's proposal. A held proof or plan then does not come back until `retry`."""

    node: str


@dataclass(frozen=True)
class Drop(Action[Response]):
    """Stops treating a declaration as a target. `init --target` makes it one again."""

    node: str


@dataclass(frozen=True)
class Waive(Action[Response]):
    """Anchors the targets that wait for review, without one. The audit report says so."""


@dataclass(frozen=True)
class AskPlanner(PaidAction[Response]):
    """Has the planner write lemmas for the node, or for each target without a plan."""

    node: str = ""
    # An informal proof to follow.
    proof: str = ""
    # Whether the plan waits for `approve`.
    hold: bool = False


@dataclass(frozen=True)
class StatePaper(PaidAction[Response]):
    """Has the blueprinter state the paper's targets, and what they need, at the end of `file`."""

    paper: Paper
    targets: tuple[str, ...]
    file: str


@dataclass(frozen=True)
class Consult(PaidAction[Response]):
    """Asks the discussion partner about the node. The answer streams into the attempt's trace."""

    node: str
    question: str = ""


@dataclass(frozen=True)
class GiveHint(Action[Response]):
    """Tells the node's provers something. One that is at work gets it at its next turn, and a stuck node is retried."""

    node: str
    text: str


@dataclass(frozen=True)
class Suggestions:
    """What a dialog can start from."""

    signature: str
    # Lemmas that failed attempts asked for, and hypotheses that have not been tested.
    lemmas: tuple[str, ...]
    hypotheses: tuple[str, ...]


@dataclass(frozen=True)
class Suggest(Action[Suggestions]):
    """Asks what might unstick the node."""

    node: str


@dataclass(frozen=True)
class Weighed:
    binder: str
    still_false: bool


@dataclass(frozen=True)
class Weigh(Action[Weighed]):
    """Tests a suggested hypothesis. It may be a model's text, so it has to pass the gate."""

    node: str
    guess: str


@dataclass(frozen=True)
class Retry(Action[Response]):
    """Forgets the failures at a node and under it, at a file's stuck nodes or, with `every`, at all stuck nodes."""

    # A node's name, or a file.
    where: str = ""
    every: bool = False
    # Each node's own from now on.
    budget: float | None = None
    model: str = ""


@dataclass(frozen=True)
class Cancel(Action[Response]):
    """Stops the node's prover. The node is then stuck until `retry`."""

    node: str


@dataclass(frozen=True)
class Pause(Action[Response]):
    """Stops the provers. Their conversations are kept."""


@dataclass(frozen=True)
class Resume(Action[Response]):
    """Starts the provers again."""


@dataclass(frozen=True)
class Configure(Action[Response]):
    """Changes the number of provers, or the run's budget."""

    workers: int | None = None
    budget: float | None = None


@dataclass(frozen=True)
class RunAudit(Action[bool]):
    """Audits the targets in scope, publishes the report, and says whether they pass."""


@dataclass(frozen=True)
class FindDeclarations(Action[Findings]):
    """Finds declarations by a part of their name, in Loogle's syntax or by meaning."""

    query: str
    limit: int = 10


@dataclass(frozen=True)
class FindForGoal(Action[Findings]):
    """Finds theorems that Lean can use at a node's hole, which is counted from 1."""

    node: str
    hole: int = 1
    limit: int = 10


@dataclass(frozen=True)
class UseTool(Action[Response]):
    """Runs one of the prover's tools at a node or, for `task`, gives what a prover is told of it."""

    name: str
    node: str
    given: dict[str, Any]


@dataclass(frozen=True)
class AskServer(Action[Response]):
    """Asks the language server about a saved file."""

    question: Literal["outline", "hover", "definition", "goal"]
    file: str
    line: int = 1
    column: int = 1


@dataclass(frozen=True)
class ShowBoard(Action[None]):
    """Has the board published as it stands, for the sender to read."""


@dataclass(frozen=True)
class WriteLock(Action[Response]):
    """Writes `formalize.lock`, which is kept current from then on."""
