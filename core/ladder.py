"""What to try next on a node with holes, given what has been tried."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from .node import Node, Status
from .standings import Standing


class Rung(StrEnum):
    """In the order in which waiting work is started."""

    STORED = "stored"
    AUTOMATION = "automation"
    PROVER = "prover"
    # The user's coding agent.
    AGENT = "agent"
    REFINER = "refiner"
    PLANNER = "planner"
    # The model prover, with a few turns, before anything is planned.
    DIRECT = "direct"
    # The long automation search and lemma discovery.
    SEARCH = "search"
    PARTNER = "partner"
    BLUEPRINTER = "blueprinter"

    @property
    def paid(self) -> bool:
        return self not in (Rung.STORED, Rung.AUTOMATION, Rung.SEARCH)


class Outcome(StrEnum):
    RUNNING = "running"
    # Its result is in the file.
    WRITTEN = "written"
    # It has a proof that is not in the file.
    FOUND = "found"
    REFUTED = "refuted"
    FAILED = "failed"
    ANSWERED = "answered"
    # Stopped from outside. It goes on where it was.
    INTERRUPTED = "interrupted"
    UNDECIDED = "undecided"
    CANCELLED = "cancelled"


@dataclass(frozen=True)
class Tried:
    rung: Rung
    outcome: Outcome
    question: str
    surroundings: str
    diagnosis: str = ""
    last: bool = False

    def bears_on(self, node: Node) -> bool:
        """What costs money is not tried again just because something near it changed."""
        lasting = self.rung.paid or self.outcome != Outcome.FAILED
        return self.question == node.question and (lasting or self.surroundings == node.surroundings)


WITHDRAWN = "a proof or plan here was undone, deleted or rejected; `formalize retry` brings it back"


def mark(node: Node, history: Sequence[Tried]) -> Standing | None:
    """How past attempts left the node, if they settled it."""
    current = [tried for tried in history if tried.bears_on(node)]
    for tried in reversed(current):
        if tried.outcome == Outcome.REFUTED:
            return Standing(Status.REFUTED, tried.diagnosis)
    for tried in reversed(current):
        if tried.outcome == Outcome.WRITTEN and tried.rung != Rung.REFINER:
            return Standing(Status.STUCK, WITHDRAWN)
        if tried.outcome == Outcome.CANCELLED:
            return Standing(Status.STUCK, "you cancelled its prover; `formalize retry` starts it again")
    if any(tried.last for tried in current):
        failed = [tried for tried in current if tried.outcome == Outcome.FAILED]
        told = [tried for tried in failed if tried.rung in (Rung.PROVER, Rung.DIRECT, Rung.AGENT)] or failed
        return Standing(Status.STUCK, told[-1].diagnosis if told else "")
    return None


def rungs_left(
    node: Node, history: Sequence[Tried], has_model: bool, planned: bool, has_agent: bool = False
) -> list[Rung]:
    """`planned` says that the node is part of a plan, and so goes to the refiner if it fails."""
    current = [tried for tried in history if tried.bears_on(node)]
    over = (Outcome.REFUTED, Outcome.WRITTEN, Outcome.CANCELLED)
    if any(tried.outcome in over and tried.rung != Rung.REFINER for tried in current):
        return []
    ladder = [Rung.STORED] if any(tried.outcome == Outcome.FOUND for tried in history) else []
    ladder.append(Rung.AUTOMATION)
    if has_agent:
        ladder += [Rung.AGENT, Rung.PLANNER] if has_model and not planned else [Rung.AGENT]
    elif has_model:
        ladder += [Rung.PROVER] if planned else [Rung.DIRECT, Rung.PLANNER]
    else:
        ladder.append(Rung.SEARCH)
    failed = {tried.rung for tried in current if tried.outcome == Outcome.FAILED}
    return [rung for rung in ladder if rung not in failed]
