"""The requests to a checker that concern one command."""

from dataclasses import dataclass
from typing import Protocol

from ...core.calls import Answer
from ..runtime.program import LeanRequest
from .reports import CommandReport, Span


@dataclass(frozen=True, kw_only=True)
class CommandRequest(LeanRequest[Answer]):
    """A request at the place of a command, with `text` standing in for it."""

    stops_itself = True
    # The command's number in its module, which the client fills in.
    index: int = 0
    text: str = ""
    # The parts of the text that nobody trusted wrote, and where the helper theorems at its start end.
    foreign: tuple[Span, ...] = ()
    own: int = 0
    # Whether `native_decide` is permitted.
    native: bool = False
    # Whether the command itself is as untrusted as a helper, and may then be a definition.
    invented: bool = False
    definitions: bool = False
    # Whether the text stands after the command, and not in its place.
    after: bool = False


class CheckerClient(Protocol):
    """Passes requests about one command to a checker."""

    async def __call__(self, request: CommandRequest[Answer], /) -> Answer: ...


@dataclass(frozen=True, kw_only=True)
class CheckText(CommandRequest[CommandReport]):
    """Elaborates the text."""

    op = "check"
    # Whether to give the hash of each declaration's canonical form.
    shape: bool = False


@dataclass(frozen=True)
class Gated:
    refusal: str | None


@dataclass(frozen=True, kw_only=True)
class GateScript(CommandRequest[Gated]):
    """Asks whether tactics may be elaborated at all."""

    op = "gate"


@dataclass(frozen=True)
class VettedText:
    refusal: str | None
    parses: bool
    name: str | None = None
    theorem: bool = False
    documented: bool = False
    body: Span | None = None


@dataclass(frozen=True, kw_only=True)
class VetText(CommandRequest[VettedText]):
    """Gates an invented declaration without elaborating it."""

    op = "vet"
    invented: bool = True
    definitions: bool = True


@dataclass(frozen=True)
class Shortening:
    span: Span
    # The part of the span that takes its place.
    keep: Span
    # Whether the text may not be written without it.
    needed: bool


@dataclass(frozen=True)
class Shortenings:
    edits: list[Shortening]
    # Where `exact?` and the like stand.
    searches: list[Span]


@dataclass(frozen=True, kw_only=True)
class ListShortenings(CommandRequest[Shortenings]):
    """Asks how tactics, or helper theorems, might be made shorter."""

    op = "tidy"


@dataclass(frozen=True)
class Steps:
    # Each block of tactics, as the spans of its steps.
    blocks: list[list[Span]]
    # The terms that prove stated claims, as in `have` and `calc`.
    terms: list[Span]
    helpers: list[tuple[str, Span]]


@dataclass(frozen=True, kw_only=True)
class ListSteps(CommandRequest[Steps]):
    """Asks how tactics, or helper theorems, are built."""

    op = "steps"


@dataclass(frozen=True)
class InForce:
    # The `namespace`, `open`, `variable` and notation commands in force.
    commands: tuple[str, ...]
    tactics: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class DescribeScope(CommandRequest[InForce]):
    """Asks how text is read at the command, and which of some tactics exist there."""

    op = "scope"
    tactics: tuple[str, ...]


@dataclass(frozen=True)
class Signatures:
    # None for a name that is unknown there.
    signatures: list[str | None]


@dataclass(frozen=True, kw_only=True)
class PrintSignatures(CommandRequest[Signatures]):
    """Asks for statements as they read at the command."""

    op = "signatures"
    names: list[str]
    # Whether to add equations, fields, constructors and instances.
    whole: bool = False


@dataclass(frozen=True)
class Probed:
    # The arguments that a definition ignores.
    ignored: list[str]
    # The operations that have a value in Lean where they have none on paper.
    total: list[str]
    # The theorem without its hypotheses.
    bare: str | None


@dataclass(frozen=True, kw_only=True)
class ProbeDeclaration(CommandRequest[Probed]):
    """Asks for signs that a declaration is not what was meant."""

    op = "probe"
    name: str
    after: bool = True


@dataclass(frozen=True, kw_only=True)
class HoleRequest(CommandRequest[Answer]):
    """A search at one of the text's holes."""

    searches = True
    hole: int = 0
    # Theorems to try, theorems not to use, and scripts that turned out not to check.
    offered: tuple[str, ...] = ()
    avoided: tuple[str, ...] = ()
    refused: tuple[str, ...] = ()
    # Whether there is time for `exact?`.
    library: bool = False


@dataclass(frozen=True)
class Searched:
    proof: str | None
    counterexample: str | None = None
    # The lemmas that the proof needs, written out.
    lemmas: tuple[str, ...] = ()
    # Without a proof: the statements that were proved, those that passed every test, and the goals that were left.
    proved: tuple[str, ...] = ()
    conjectured: tuple[str, ...] = ()
    stuck: tuple[str, ...] = ()
    log: tuple[str, ...] = ()
    # Seconds of processor time.
    spent: float = 0


@dataclass(frozen=True, kw_only=True)
class SearchProof(HoleRequest[Searched]):
    """Searches for a proof."""

    op = "auto"


@dataclass(frozen=True, kw_only=True)
class DiscoverLemmas(HoleRequest[Searched]):
    """Searches for a proof by way of new lemmas."""

    op = "discover"
    # The start of their names, and the names that they may not have.
    name: str
    taken: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class SearchDisproof(HoleRequest[Searched]):
    """Searches for a counterexample. The text states the negation."""

    op = "refute"
    after: bool = True
    quick: bool = False


@dataclass(frozen=True, kw_only=True)
class SampleGoal(HoleRequest[Searched]):
    """Tests the hole's own goal. Lean does not check the counterexample."""

    op = "test"


@dataclass(frozen=True, kw_only=True)
class SelectPremises(HoleRequest[Signatures]):
    """Asks for the library's theorems that are likeliest to help."""

    op = "premises"
    count: int


@dataclass(frozen=True)
class Repair:
    hypothesis: str | None


@dataclass(frozen=True, kw_only=True)
class SearchRepair(HoleRequest[Repair]):
    """Searches for a hypothesis with which a false statement passes its tests. The text states the negation."""

    op = "repair"
    after: bool = True


@dataclass(frozen=True)
class Contradiction:
    contradictory: bool


@dataclass(frozen=True, kw_only=True)
class SearchContradiction(HoleRequest[Contradiction]):
    """Tries to derive `False` from the hypotheses. The text states the negation."""

    op = "contradictory"
    after: bool = True


@dataclass(frozen=True)
class Leads:
    leads: list[str]


@dataclass(frozen=True, kw_only=True)
class StateLeads(HoleRequest[Leads]):
    """Asks for the hole's goals as theorem statements."""

    op = "leads"
    name: str


@dataclass(frozen=True)
class GoalDescription:
    # The constants and numerals that a reader sees in its target, and in its context.
    target: list[str]
    given: list[str]
    # The goal as one term, printed in full, and its universes.
    statement: str
    levels: list[str]


@dataclass(frozen=True, kw_only=True)
class DescribeGoal(HoleRequest[GoalDescription]):
    """Asks what the hole's goal is about."""

    op = "goal"
    searches = False


@dataclass(frozen=True)
class Tactics:
    # For each theorem, the tactic that takes it at the goal: "" if none does, and None if it is unknown there.
    tactics: list[str | None]


@dataclass(frozen=True, kw_only=True)
class FitToGoal(HoleRequest[Tactics]):
    """Asks how theorems bear on the hole's goal."""

    op = "tactics"
    searches = False
    names: list[str]
