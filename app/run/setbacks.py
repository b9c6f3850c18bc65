"""What a run leaves alone for now: rungs that Lean leaves undecided, and files that cannot be written."""

import math
import time
from collections import Counter

from ...core.attempt import Outcome, Rung
from ...core.ladder import stops_when_undecided
from ...core.node import Node, Status
from ...core.standings import Standing
from ...lean.project import source
from ..project.board import Board
from ..project.project import Project

# How often a rung may be left undecided at one goal before the run gives it up.
UNDECIDED_LIMIT = 3
# How long a look at the files' permissions holds.
PERMISSION_SECONDS = 1


def board_at_rest(project: Project) -> Board:
    """The board as it is with no run going on."""
    (setbacks := Setbacks(project)).look_at_files()
    return project.board(project.standings(setbacks.marks()))


class Setbacks:
    def __init__(self, project: Project) -> None:
        self._project = project
        # The rungs that each node does not try again in this run. It is replaced, and never changed in place.
        self.skipped: dict[str, frozenset[Rung]] = {}
        # For each node that has had a setback: its state then, and how often each rung was undecided.
        self._counts: dict[str, tuple[str, Counter[Rung]]] = {}
        self.read_only: frozenset[str] = frozenset()
        self._looked = -math.inf

    def undecided(self, node: Node, rung: Rung) -> None:
        counts = self._counts.setdefault(node.name, (node.state_hash, Counter()))[1]
        counts[rung] += 1
        if counts[rung] >= UNDECIDED_LIMIT:
            self.skip(node, *(Rung if stops_when_undecided(rung) else [rung]))

    def skip(self, node: Node, *rungs: Rung) -> None:
        self._counts.setdefault(node.name, (node.state_hash, Counter()))
        self.skipped = self.skipped | {node.name: self.skipped.get(node.name, frozenset()).union(rungs)}

    def forgive(self, name: str) -> None:
        if self._counts.pop(name, None):
            self.skipped = {other: rungs for other, rungs in self.skipped.items() if other != name}

    def look_at_files(self) -> bool:
        """Whether a file has become read-only, or writable again."""
        project, was = self._project, self.read_only
        if time.monotonic() > self._looked + PERMISSION_SECONDS:
            files = {project.blueprint[name].file for name in project.blueprint.holed}
            self.read_only = frozenset(
                file for file in files if not source.is_writable(project.location.root / file)
            )
            self._looked = time.monotonic()
        return self.read_only != was

    def unwritable(self) -> list[Node]:
        blueprint = self._project.blueprint
        return (
            [blueprint[name] for name in blueprint.holed if blueprint[name].file in self.read_only]
            if self.read_only
            else []
        )

    def marks(self) -> dict[str, Standing]:
        """A node that is about to be tried again is still open. One that has changed starts afresh."""
        nodes, marks = self._project.blueprint.nodes, dict[str, Standing]()
        for name, (state, counts) in list(self._counts.items()):
            if name not in nodes or nodes[name].state_hash != state:
                self.forgive(name)
            elif (last := self._project.history.tried[name][-1:]) and last[0].outcome == Outcome.UNDECIDED:
                marks |= {name: Standing(Status.OPEN)} if counts[last[0].rung] < UNDECIDED_LIMIT else {}
        told = "{} is read-only, so nothing can be written into it"
        return marks | {
            node.name: Standing(Status.STUCK, told.format(node.file)) for node in self.unwritable()
        }
