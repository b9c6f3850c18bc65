"""What to try next on a node with holes, given what has been tried."""

from collections.abc import Sequence

from .attempt import Attempt, Outcome, Rung
from .node import Node, Status
from .standings import Standing

# The outcomes after which only `retry` brings a node back, each with what the person is told.
_OVER = {
    Outcome.WRITTEN: "a proof or plan here was undone or deleted; `formalize retry` brings it back",
    Outcome.WITHDRAWN: "a proof or plan here was undone or deleted; `formalize retry` brings it back",
    Outcome.REJECTED: "you rejected a proof or plan here; `formalize retry` brings it back",
    Outcome.CANCELLED: "you cancelled its prover; `formalize retry` starts it again",
}


def stops_when_undecided(rung: Rung) -> bool:
    """Whether the later rungs wait too, since they would pay for what may be there already."""
    return rung.paid or rung == Rung.STORED


def _current(node: Node, history: Sequence[Attempt]) -> list[Attempt]:
    return [attempt for attempt in history if attempt.rung != Rung.REFINER and attempt.bears_on(node)]


def mark(node: Node, history: Sequence[Attempt]) -> Standing | None:
    """How past attempts left the node, if they settled it."""
    current = _current(node, history)
    for attempt in reversed(current):
        if attempt.outcome == Outcome.REFUTED:
            return Standing(Status.REFUTED, attempt.diagnosis)
    for attempt in reversed(current):
        if attempt.outcome in _OVER:
            return Standing(Status.STUCK, _OVER[attempt.outcome])
    for attempt in reversed(current):
        if attempt.outcome == Outcome.UNDECIDED and (attempt.last or stops_when_undecided(attempt.rung)):
            told = (
                f"undecided, and tried again in the next run or after `formalize retry`: {attempt.diagnosis}"
            )
            return Standing(Status.STUCK, told)
    failed = [attempt for attempt in current if attempt.outcome == Outcome.FAILED]
    if any(attempt.last for attempt in failed) and not stored(node, history):
        told = [
            attempt for attempt in failed if attempt.rung in (Rung.PROVER, Rung.DIRECT, Rung.AGENT)
        ] or failed
        return Standing(Status.STUCK, told[-1].diagnosis)
    return None


def stored(node: Node, history: Sequence[Attempt]) -> list[Attempt]:
    """The results that may answer the node for free, the likeliest first. None once they have been tried.

    Lean judges a proof for any goal. Every plan compiles, so a plan is only good for its own.
    """
    if any((each.rung, each.outcome) == (Rung.STORED, Outcome.FAILED) for each in _current(node, history)):
        return []
    found = [
        attempt
        for attempt in reversed(history)
        if attempt.outcome == Outcome.FOUND and (attempt.goal_hash == node.goal_hash or not attempt.plans)
    ]
    return sorted(found, key=lambda attempt: attempt.goal_hash != node.goal_hash)


def rungs_left(
    node: Node,
    history: Sequence[Attempt],
    has_model: bool,
    planned: bool,
    has_agent: bool = False,
    searches: bool = True,
) -> list[Rung]:
    """`planned` says that the node is part of a plan, and so goes to the refiner if it fails.

    The long search comes last, but it may run beside the paid rungs before it.
    """
    current = _current(node, history)
    if any(attempt.outcome == Outcome.REFUTED or attempt.outcome in _OVER for attempt in current):
        return []
    ladder = [Rung.STORED, Rung.AUTOMATION] if stored(node, history) else [Rung.AUTOMATION]
    if has_model and any((each.rung, each.outcome) == (Rung.PLANNER, Outcome.ANSWERED) for each in current):
        # The planner found that it needs no lemmas, or declined.
        ladder.append(Rung.PROVER)
    elif has_agent:
        ladder += [Rung.AGENT, Rung.PLANNER] if has_model and not planned else [Rung.AGENT]
    elif has_model:
        ladder += [Rung.PROVER] if planned else [Rung.DIRECT, Rung.PLANNER]
    ladder += [Rung.SEARCH] if searches else []
    failed = {attempt.rung for attempt in current if attempt.outcome == Outcome.FAILED}
    return [rung for rung in ladder if rung not in failed]
