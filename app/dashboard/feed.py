"""What the dashboard knows of the project. It is caught up with the store several times a second."""

import time
from collections import Counter
from collections.abc import Callable

from ...core.blueprint import Blueprint
from ...core.board import Card, Phase, Run
from ...core.budget import Cost
from ...core.node import Status
from ...core.proposal import Proposal
from ...store.store import Store
from ..project.board import Board, audit_key
from .inbox import Inbox


def _shape(card: Card) -> object:
    """All that the tree's layout depends on."""
    return card.node.parents, card.node.file, card.node.kind, card.target, card.status == Status.PROVED


class Feed:
    def __init__(
        self, store: Store, alive: Callable[[], bool], clock: Callable[[], float] = time.time
    ) -> None:
        self.store, self._alive, self.clock = store, alive, clock
        self.board = Board()
        # Its edges and its order are up to date. Its nodes' texts may not be: those are read from `cards`.
        self.blueprint = Blueprint(())
        self._shapes: dict[str, object] = {}
        # The targets, the theorems that they use, and whatever else is not proved.
        self.relevant: set[str] = set()
        self.counts = Counter[Status]()
        self.targets: list[str] = []
        self.proposals: list[Proposal] = []
        self.inbox = Inbox()
        # The cost so far of each attempt that is running.
        self.costs: dict[int, Cost] = {}
        self.revision = 0
        # That of the last audit, unless the project has changed since.
        self.verdict = ""
        self._audited: tuple[object, str] = (None, "")
        # These count up, so that a view can tell whether it is behind.
        self.layouts = self.changes = 0

    @property
    def cards(self) -> dict[str, Card]:
        return self.board.cards

    @property
    def run(self) -> Run:
        return self.board.run

    @property
    def has_model(self) -> bool:
        return self.run.model not in ("", "none")

    def is_shown(self, name: str) -> bool:
        """A finished definition is no step of the plan."""
        card = self.cards[name]
        return card.target or card.status != Status.PROVED or card.node.kind in ("theorem", "example")

    def _lay_out(self) -> None:
        self.blueprint = self.blueprint.revised(self.board.nodes())
        self.targets = [name for name in self.blueprint.nodes if self.cards[name].target]
        tops = [name for name, card in self.cards.items() if card.target or card.status != Status.PROVED]
        self.relevant = set(filter(self.is_shown, self.blueprint.under(tops)))
        self.layouts += 1

    def _follow_cards(self) -> bool:
        changed, moved = self.board.follow(self.store), False
        for name in changed:
            shape = _shape(self.cards[name]) if name in self.cards else None
            moved |= self._shapes.get(name) != shape
            self._shapes[name] = shape
        if moved:
            self._lay_out()
        if changed:
            self.counts = Counter(self.cards[name].status for name in self.relevant)
        return bool(changed)

    def _follow_audit(self) -> None:
        state = self.board.version, self.revision
        if self._audited[0] != state and self.run.phase != Phase.RUNNING:
            self._audited = state, audit_key(self.store, self.board)
        self.verdict = self.store.view.verdict(self._audited[1]) if self._audited[0] == state else ""

    def catch_up(self) -> None:
        store, faults = self.store, self.board.faults
        changed = self._follow_cards()
        if not self._alive():
            # One that was killed could not say so.
            self.board.run = Run(
                Phase.STOPPED, "", self.run.scope, self.run.model, self.run.workers, self.run.budget
            )
        proposals = store.proposals.waiting()
        changed |= [p.id for p in proposals] != [p.id for p in self.proposals] or faults != self.board.faults
        self.proposals = proposals
        if changed:
            self.inbox.update(self.board, self.blueprint, proposals)
            self.changes += 1
        paid = [each.attempt for each in self.run.provers if each.model]
        self.costs = store.spending.settled(paid)
        self.revision = store.revisions.latest()
        self._follow_audit()
