"""An attempt at a node, and the only ways in which it can change."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from .node import Node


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
    # Its proof or plan is in the file.
    WRITTEN = "written"
    # It has a proof or a plan that is not in the file, and that may be written.
    FOUND = "found"
    # A person undid or deleted what it wrote, or turned down what it found. Only `retry` brings that back.
    WITHDRAWN = "withdrawn"
    REJECTED = "rejected"
    REFUTED = "refuted"
    FAILED = "failed"
    # It ended with advice, or had nothing to write.
    ANSWERED = "answered"
    # It was stopped from outside, or Lean gave no answer. Either way it goes on where it was.
    INTERRUPTED = "interrupted"
    UNDECIDED = "undecided"
    CANCELLED = "cancelled"


RESUMABLE = (Outcome.INTERRUPTED, Outcome.UNDECIDED)
# The author of what a person does through formalize's own commands.
OPERATOR = "operator"


@dataclass(frozen=True)
class Attempt:
    node: str
    rung: Rung
    goal_hash: str
    context_hash: str = ""
    outcome: Outcome = Outcome.RUNNING
    model: str = ""
    # Who found a proof that the operator handed in, if it was not the operator.
    adviser: str = ""
    diagnosis: str = ""
    # The proof, plan or disproof that it found, and the values that a disproof uses.
    found: str = ""
    counterexample: str = ""
    # The command before and after its result was written, and the revision that wrote it.
    before: str = ""
    after: str = ""
    revision: int | None = None
    # Lemmas that would finish it, as theorem statements.
    leads: tuple[str, ...] = ()
    # The words that its conversation began with, which an unfinished attempt needs to go on.
    opening: str = ""
    # Whether no further rung was to be had.
    last: bool = False
    # Whether `retry` or a hint has set it aside.
    void: bool = False
    started: float = 0
    # When its outcome last changed.
    changed: float = 0
    ended: float | None = None
    id: int = 0

    @property
    def author(self) -> str:
        return self.model or "automation"

    @property
    def plans(self) -> bool:
        return self.rung in (Rung.PLANNER, Rung.REFINER)

    def bears_on(self, node: Node) -> bool:
        """What costs money is not tried again just because something near it changed."""
        lasting = self.rung.paid or self.outcome != Outcome.FAILED
        return self.goal_hash == node.goal_hash and (lasting or self.context_hash == node.context_hash)

    def _becomes(self, outcome: Outcome, *allowed: Outcome, **changes: Any) -> Attempt:
        if self.outcome not in allowed:
            raise ValueError(f"attempt {self.id} is {self.outcome}, and cannot become {outcome}")
        opening = self.opening if outcome in (Outcome.RUNNING, *RESUMABLE) else ""
        return replace(self, outcome=outcome, **{"opening": opening, **changes})

    def resumed(self, context_hash: str, last: bool) -> Attempt:
        return self._becomes(Outcome.RUNNING, *RESUMABLE, context_hash=context_hash, last=last, ended=None)

    def opened(self, opening: str) -> Attempt:
        return self._becomes(Outcome.RUNNING, Outcome.RUNNING, opening=opening)

    def interrupted(self, diagnosis: str = "") -> Attempt:
        return self._becomes(Outcome.INTERRUPTED, Outcome.RUNNING, Outcome.UNDECIDED, diagnosis=diagnosis)

    def undecided(self, diagnosis: str) -> Attempt:
        return self._becomes(Outcome.UNDECIDED, Outcome.RUNNING, diagnosis=diagnosis)

    def cancelled(self) -> Attempt:
        return self._becomes(Outcome.CANCELLED, Outcome.RUNNING)

    def failed(self, diagnosis: str, leads: tuple[str, ...] = ()) -> Attempt:
        return self._becomes(Outcome.FAILED, Outcome.RUNNING, diagnosis=diagnosis, leads=leads)

    def answered(self, diagnosis: str, leads: tuple[str, ...] = ()) -> Attempt:
        allowed = Outcome.RUNNING, Outcome.ANSWERED, Outcome.FOUND, Outcome.WRITTEN
        return self._becomes(Outcome.ANSWERED, *allowed, diagnosis=diagnosis, leads=leads)

    def refuted(self, disproof: str, counterexample: str, hypothesis: str = "") -> Attempt:
        told = f"false for {counterexample}" if counterexample else "Lean has checked its negation"
        told += f"; tests find no counterexample with `(h : {hypothesis})`" if hypothesis else ""
        changes = {"found": disproof, "counterexample": counterexample, "diagnosis": told}
        return self._becomes(Outcome.REFUTED, Outcome.RUNNING, Outcome.ANSWERED, **changes)

    def holding(self, found: str) -> Attempt:
        """It has a result, which is kept before anything is written."""
        return self._becomes(Outcome.FOUND, Outcome.RUNNING, Outcome.ANSWERED, Outcome.FOUND, found=found)

    def written(self, revision: int, write: Write) -> Attempt:
        changes = {"goal_hash": write.goal_hash, "before": write.before, "after": write.after}
        return self._becomes(Outcome.WRITTEN, Outcome.FOUND, revision=revision, void=False, **changes)

    def rejected(self, goal_hash: str) -> Attempt:
        return self._becomes(Outcome.REJECTED, Outcome.FOUND, goal_hash=goal_hash)

    def withdrawn(self) -> Attempt:
        return self._becomes(Outcome.WITHDRAWN, Outcome.WRITTEN, Outcome.FOUND)

    def stored(self) -> Attempt:
        """Its result is not in the file, and may be written again."""
        if not self.found:
            return self.set_aside()
        return self._becomes(
            Outcome.FOUND, Outcome.WRITTEN, Outcome.WITHDRAWN, Outcome.REJECTED, Outcome.FAILED
        )

    def restored(self) -> Attempt:
        """What it wrote is back in the file, as after `redo` or a checkout."""
        return self._becomes(Outcome.WRITTEN, Outcome.WITHDRAWN, Outcome.FOUND)

    def reverted(self, error: str) -> Attempt:
        """The real build refused its proof, which is kept for `retry`."""
        diagnosis = f"the real build refused its proof: {error}"
        return self._becomes(
            Outcome.FAILED, Outcome.WRITTEN, Outcome.WITHDRAWN, after="", diagnosis=diagnosis
        )

    def set_aside(self) -> Attempt:
        return replace(self, void=True)

    def refiled(self, goal_hash: str, context_hash: str) -> Attempt:
        """It was filed under the hashes of an earlier store format."""
        return replace(self, goal_hash=goal_hash, context_hash=context_hash)


def foremost(attempts: Sequence[Attempt]) -> Attempt:
    """The newest, unless that is a search which ran beside a model's attempt and has not beaten it."""
    newest = attempts[-1]
    if newest.rung != Rung.SEARCH or newest.found:
        return newest
    beside = (e for e in reversed(attempts) if e.rung.paid and (e.ended is None or e.ended > newest.started))
    return next(beside, newest)


@dataclass(frozen=True)
class Write:
    """What a revision does for an attempt."""

    attempt: int
    # The goal that it answers, and the node's text before and after.
    goal_hash: str = ""
    before: str = ""
    after: str = ""


@dataclass(frozen=True)
class Trace:
    """A line of what happened in an attempt."""

    attempt: int
    kind: str
    text: str
    at: float = 0
    id: int = 0

    @property
    def streamed(self) -> bool:
        """Whether it is a piece of a reply or of its thinking, which the next of its kind continues."""
        return self.kind.endswith((" says", " thinks"))
