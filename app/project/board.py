"""What the supervisor publishes in the store for other processes to show."""

from dataclasses import dataclass, field

from ...core.blueprint import Blueprint
from ...core.board import Card, Run
from ...core.derived import differing
from ...core.node import Node
from ...core.text import digest
from ...store.store import Store


@dataclass
class Board:
    cards: dict[str, Card] = field(default_factory=dict[str, Card])
    faults: tuple[str, ...] = ()
    run: Run = field(default_factory=Run)
    version: int = 0
    # The targets that belong to other git branches.
    elsewhere: tuple[str, ...] = ()

    def nodes(self) -> dict[str, Node]:
        nodes = sorted((card.node for card in self.cards.values()), key=lambda node: (node.file, node.line))
        return {node.name: node for node in nodes}

    def blueprint(self) -> Blueprint:
        return Blueprint(self.nodes().values(), self.faults)

    def follow(self, store: Store) -> set[str]:
        """Catches up with the store. Returns the names whose cards changed."""
        view = store.view
        self.run, self.faults, self.elsewhere = view.run.get(), view.faults.get(), view.elsewhere.get()
        self.version, changed = view.cards_since(self.version)
        for name, card in changed.items():
            if card:
                self.cards[name] = card
            else:
                self.cards.pop(name, None)
        return set(changed)


def audit_key(store: Store, board: Board) -> str:
    """A hash that changes with whatever could change the audit's verdict."""
    nodes = sorted(
        (name, card.node.text, card.node.goal_hash, card.node.upstream_hash, card.target)
        for name, card in board.cards.items()
    )
    return digest(store.revisions.latest(), nodes, board.faults, board.run.scope)


class Publisher:
    """Writes only the cards that changed."""

    def __init__(self, store: Store) -> None:
        self._view = store.view
        self._shown = Board()
        self._shown.follow(store)

    def publish(self, board: Board) -> None:
        shown = self._shown
        changed = {
            name: card
            for name in differing(board.cards, shown.cards)
            if (card := board.cards.get(name)) != shown.cards.get(name)
        }
        version = shown.version + bool(changed)
        self._view.show(version, changed)
        if board.faults != shown.faults:
            self._view.faults.set(board.faults)
        if board.elsewhere != shown.elsewhere:
            self._view.elsewhere.set(board.elsewhere)
        self._shown = Board(dict(board.cards), board.faults, version=version, elsewhere=board.elsewhere)
