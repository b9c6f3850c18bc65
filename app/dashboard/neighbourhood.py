"""A diagram of one node, with its users above it and its parents below."""

from collections.abc import Callable

from rich.cells import cell_len

from ...core.text import visible
from .colours import Colours
from .feed import Feed
from .painting import Lines, line, mark

MOST = 8


def diagram(feed: Feed, name: str, colours: Colours, levels: int = 1) -> Lines:
    """Arrows run the way in which proofs are built: from what is used up to its user."""
    edge, blueprint = colours["muted"], feed.blueprint

    def fan(
        root: str, step: Callable[[str], list[str]], corner: str, tip: str, stem: str, depth: int
    ) -> Lines:
        names = sorted(step(root), key=lambda other: not feed.is_shown(other))
        names = names if depth == 1 else list(filter(feed.is_shown, names))
        shown, lines = names[: MOST if depth == 1 else MOST // 2], Lines()
        for other in shown:
            last, card = other == names[-1], feed.cards[other]
            note = " target" if card.target else "" if card.node.kind == "theorem" else f" {card.node.kind}"
            lines.append(
                line(
                    (f"{stem}{corner if last else '├'}{tip}", edge), mark(card, colours), other, (note, edge)
                )
            )
            if depth < levels and feed.is_shown(other):
                lines += fan(other, step, corner, tip, stem + ("    " if last else "│   "), depth + 1)
        if more := len(names) - len(shown):
            lines.append(line((f"{stem}{corner}── and {more} more", edge)))
        return lines

    above = fan(name, blueprint.users, "╭", "─▶ ", "  ", 1)[::-1]
    below = fan(name, blueprint.parents, "╰", "── ", "  ", 1)
    card, rule = feed.cards[name], "─" * (cell_len(visible(name)) + 2)
    frame = colours[card.status]
    box = [
        line((f"╭─{'┴' if above else '─'}{rule}╮", frame)),
        line(("│ ", frame), mark(card, colours), (name, colours.bold()), (" │", frame)),
        line((f"╰─{'▲' if below else '─'}{rule}╯", frame)),
    ]
    return [*above, *box, *below]
