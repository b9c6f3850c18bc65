"""What the supervisor publishes in the store for other processes to show."""

from dataclasses import dataclass, field

from pydantic import TypeAdapter

from ...core.blueprint import Blueprint
from ...core.board import Card, Run
from ...core.derived import differing
from ...core.node import Node
from ...store.store import Store
from ...store.tables import Shown

_CARD, _RUN, _FAULTS = TypeAdapter(Card), TypeAdapter(Run), TypeAdapter(tuple[str, ...])


@dataclass
class Board:
    cards: dict[str, Card] = field(default_factory=dict[str, Card])
    faults: tuple[str, ...] = ()
    run: Run = field(default_factory=Run)
    version: int = 0

    def nodes(self) -> dict[str, Node]:
        nodes = sorted((card.node for card in self.cards.values()), key=lambda node: (node.file, node.line))
        return {node.name: node for node in nodes}

    def blueprint(self) -> Blueprint:
        return Blueprint(self.nodes().values(), self.faults)

    def follow(self, store: Store) -> set[str]:
        """Catches up with the store. Returns the names whose cards changed."""
        self.run = _RUN.validate_json(store.recall("run") or "{}")
        self.faults = _FAULTS.validate_json(store.recall("faults") or "[]")
        rows = store.rows(Shown, Shown.version > self.version)
        for row in rows:
            self.version = max(self.version, row.version)
            if row.value:
                self.cards[row.name] = _CARD.validate_json(row.value)
            else:
                self.cards.pop(row.name, None)
        return {row.name for row in rows}


def announce(store: Store, run: Run) -> None:
    store.remember("run", "", _RUN.dump_json(run).decode())


class Publisher:
    """Writes only the cards that changed."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._shown = Board()
        self._shown.follow(store)

    def publish(self, board: Board) -> None:
        shown = self._shown
        values = {
            name: _CARD.dump_json(card, exclude_defaults=True).decode() if card else ""
            for name in differing(board.cards, shown.cards)
            if (card := board.cards.get(name)) != shown.cards.get(name)
        }
        version = shown.version + bool(values)
        self._store.put(
            Shown, ({"name": name, "version": version, "value": value} for name, value in values.items())
        )
        if board.faults != shown.faults:
            self._store.remember("faults", "", _FAULTS.dump_json(board.faults).decode())
        self._shown = Board(dict(board.cards), board.faults, version=version)
