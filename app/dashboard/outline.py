"""The blueprint as the rows of a tree, with a target at each root."""

from collections.abc import Collection
from typing import NamedTuple

from ...core.board import Card
from ...core.node import Status
from .feed import Feed

VIEWS = PLAN, UNFINISHED, EVERYTHING = "by target", "unfinished", "all declarations"
EMPTY = {
    PLAN: "There is no target and no hole.",
    UNFINISHED: "Everything is proved.",
    EVERYTHING: "There are no declarations.",
}
# Deeper rows lose their leftmost guides, so that their names stay in sight.
DEEPEST = 8


class Branch(NamedTuple):
    name: str
    # The node in whose subtree it stands.
    under: str = ""
    guide: str = ""
    # How many parents a fold hides, and whether it has a row further up.
    folded: int = 0
    again: bool = False


def matches(card: Card, words: list[str]) -> bool:
    """Each word is a status, `target`, or a part of the name, the file, the statement or the prose."""
    node = card.node
    text = f"{node.name} {node.file} {node.statement} {node.prose}".lower()
    return all(
        card.status == word
        if word in Status.__members__.values()
        else card.target
        if word == "target"
        else word in text
        for word in words
    )


def outline(feed: Feed, view: str, query: str, folded: Collection[str]) -> list[Branch]:
    """A query gives a flat list, out of all declarations."""
    cards, blueprint = feed.cards, feed.blueprint
    if words := query.lower().split():
        found = [name for name in blueprint.nodes if matches(cards[name], words)]
        return [Branch(name) for name in sorted(found, key=lambda name: words[0] not in name.lower())]
    shown = set(cards) if view == EVERYTHING else feed.relevant
    if view == UNFINISHED:
        shown = {name for name in shown if cards[name].status != Status.PROVED or cards[name].differences}
    parents = {
        name: [p for p in blueprint.parents(name) if p in shown] for name in blueprint.nodes if name in shown
    }
    used = {parent for each in parents.values() for parent in each}
    rows: list[Branch] = []
    seen: set[str] = set()
    hidden: set[str] = set()
    # The last group is for what only a cycle, or a hidden definition, leads to.
    for root in (*(n for n in feed.targets if n in shown), *(n for n in parents if n not in used), *parents):
        if root in seen or root in hidden:
            continue
        todo = [(root, "", "", "")]
        while todo:
            name, under, stem, twig = todo.pop()
            guide = stem + twig if len(stem) < 2 * DEEPEST else "… " + stem[4 - 2 * DEEPEST :] + twig
            again, below = name in seen, parents[name]
            seen.add(name)
            rows.append(Branch(name, under, guide, len(below) if name in folded and not again else 0, again))
            if name in folded and not again:
                hidden |= blueprint.under(below)
            elif not again:
                stem = (stem + {"": "", "├ ": "│ ", "└ ": "  "}[twig])[-2 * DEEPEST :]
                todo += [(p, name, stem, "├ " if index else "└ ") for index, p in enumerate(reversed(below))]
    return rows
