"""Joins each node with its standing, its author and its target."""

from collections.abc import Mapping

from ...core.board import Card
from ...core.derived import differing
from ...core.node import Node, Status
from ...core.standings import Standings
from .board import Board
from .targets import Targets

GONE = "this target is gone from the files: restore it, or `formalize drop` it"


class BoardBuilder:
    """Makes a card again only if something on it may have changed."""

    def __init__(self, targets: Targets) -> None:
        self._targets = targets
        self._cards: dict[str, Card] = {}
        self._last: tuple[Standings, tuple[Mapping[str, object], ...]] | None = None

    def board(self, standings: Standings, authors: Mapping[str, str]) -> Board:
        targets, nodes = self._targets, standings.blueprint.nodes
        inputs = authors, targets.present, targets.differences
        stale = (
            standings.since(self._last[0]).union(*map(differing, inputs, self._last[1]))
            if self._last
            else nodes
        )
        self._last, cards = (standings, inputs), self._cards
        for name in filter(nodes.__contains__, stale):
            standing, target = standings[name], name in targets.present
            differences = targets.differences.get(name, ()) if target else ()
            cards[name] = Card(
                nodes[name], standing.status, standing.reason, target, authors.get(name, ""), differences
            )
        if list(cards) != list(nodes):
            self._cards = {name: cards[name] for name in nodes}
        gone = {
            row.name: Card(
                Node(row.name, "theorem", row.module, row.file, 1, "", ""), Status.BROKEN, GONE, True
            )
            for row in targets.missing
        }
        return Board(self._cards | gone, standings.blueprint.faults, elsewhere=targets.elsewhere)
