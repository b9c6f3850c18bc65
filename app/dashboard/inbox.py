"""What needs a person, with what blocks most at the top."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...core.blueprint import Blueprint
from ...core.node import Status
from ...core.proposal import Proposal
from ..project.board import Board

TROUBLES = (Status.REFUTED, Status.BROKEN, Status.STUCK)
CHANGED, PROPOSAL, HELD = "changed", "proposal", "held"
ORDER = (CHANGED, PROPOSAL, *TROUBLES, HELD)


@dataclass(frozen=True)
class InboxItem:
    # Empty for an error that belongs to no declaration.
    node: str
    # One of `ORDER`.
    kind: str
    reason: str
    # How many nodes wait for it.
    blocks: int = 0

    @property
    def key(self) -> str:
        return self.node or self.reason


class Inbox:
    def __init__(self) -> None:
        self.items: list[InboxItem] = []
        self._blueprint: Blueprint | None = None
        self._blocks: dict[str, int] = {}

    def update(self, board: Board, blueprint: Blueprint, proposals: Sequence[Proposal]) -> None:
        """A node has one item: a decision that waits comes before the trouble that it would settle."""
        if blueprint is not self._blueprint:
            self._blueprint, self._blocks = blueprint, {}
        found = {name: (str(c.status), c.reason) for name, c in board.cards.items() if c.status in TROUBLES}
        for each in reversed(proposals):
            if each.node in board.cards and not board.cards[each.node].node.errors:
                found[each.node] = HELD if each.is_write else PROPOSAL, each.reason
        changed = (name for name, card in board.cards.items() if card.differences)
        found |= dict.fromkeys(changed, (CHANGED, "it no longer says what was anchored"))
        for name in found.keys() - self._blocks.keys():
            self._blocks[name] = len(blueprint.affected([name])) - 1
        items = [InboxItem(name, kind, reason, self._blocks[name]) for name, (kind, reason) in found.items()]
        items.sort(key=lambda item: (-item.blocks, ORDER.index(item.kind), item.node))
        self.items = [*(InboxItem("", Status.BROKEN, fault) for fault in board.faults), *items]

    def after(self, key: str) -> InboxItem | None:
        """The first one, if `key` is not in the inbox."""
        keys = [item.key for item in self.items]
        return self.items[(keys.index(key) + 1) % len(keys) if key in keys else 0] if keys else None
