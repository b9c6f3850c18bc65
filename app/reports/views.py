"""The blueprint and its nodes as plain text and as JSON."""

import textwrap
import time
from collections import Counter
from typing import Any

from ...core.attempt import Outcome, Trace
from ...core.board import Card
from ...core.budget import Cost
from ...core.columns import side_by_side
from ...core.node import Status
from ...core.note import REVISION_REASONS, NoteKind
from ...core.text import clip, counted, dollars
from ...store.store import Store
from ..project.board import Board

GLYPHS = {
    Status.OPEN: "○",
    Status.PROVING: "◐",
    Status.CONDITIONAL: "◑",
    Status.PROVED: "✓",
    Status.STUCK: "!",
    Status.REFUTED: "✗",
    Status.BROKEN: "⊘",
}


def relevant(board: Board) -> list[Card]:
    """The targets, all that they use, and whatever else is not proved."""
    blueprint = board.blueprint()
    tops = [name for name, card in board.cards.items() if card.target or card.status != Status.PROVED]
    return [board.cards[node.name] for node in blueprint.ordered(blueprint.under(tops))]


def tally(cards: list[Card]) -> str:
    counts = Counter(card.status for card in cards)
    return ", ".join(f"{counts[status]} {status}" for status in Status if counts[status])


def line(card: Card, width: int = 0) -> str:
    reason = (
        "changed since it was anchored: `formalize approve` it, or restore it"
        if card.differences
        else card.reason
    )
    mark = " (target)" if card.target else ""
    head = f"{GLYPHS[card.status]} {card.status:<11} {card.node.name + mark:<{width}}  {card.node.place}"
    return head + (f"\n{textwrap.indent(clip(reason, 900), ' ' * 14)}" if reason else "")


def waiting(store: Store) -> list[str]:
    return [
        f"The {each.kind} for {each.node} waits for `formalize approve` or `reject`: {each.reason}"
        for each in store.proposals.waiting()
    ]


def status_text(store: Store, board: Board, everything: bool = False) -> str:
    cards = [board.cards[name] for name in board.blueprint().nodes] if everything else relevant(board)
    width = min(50, max((len(card.node.name) + 9 * card.target for card in cards), default=0))
    lines = [line(card, width) for card in cards] + [f"⊘ {fault}" for fault in board.faults] + waiting(store)
    lines += [f"On another git branch: the target {name}" for name in board.elsewhere]
    lines += [f"! {board.run.outage}"] if board.run.outage else []
    if not any(card.target or card.node.holes for card in cards):
        lines.append(f"There are no holes among the {counted(len(board.cards), 'declaration')}.")
    else:
        targets = [card for card in cards if card.target]
        proved = sum(card.status == Status.PROVED and not card.differences for card in targets)
        lines.append(f"{proved} of {counted(len(targets), 'target')} proved. Nodes: {tally(cards)}.")
    if roles := store.spending.by_role():
        parts = ", ".join(f"{role} {dollars(usd)}" for role, (usd, _, _) in roles.items())
        lines.append(f"Spent {dollars(store.spending.total())}: {parts}.")
    return "\n".join(lines)


def status_json(store: Store, board: Board, spent: float | None = None) -> dict[str, Any]:
    """`spent` is this command's, and defaults to the project's."""
    by_node, blueprint = store.spending.by_node(), board.blueprint()
    return {
        "nodes": [
            {
                "name": name,
                "status": (card := board.cards[name]).status,
                "target": card.target,
                "uses": blueprint.parents(name),
                "kind": node.kind,
                "file": node.file,
                "line": node.line,
                "holes": len(node.holes),
                "reason": card.reason,
                "changed": bool(card.differences),
                "author": card.author or "person",
                "spent_usd": by_node.get(name, Cost()).usd,
            }
            for name, node in blueprint.nodes.items()
        ],
        "errors": list(board.faults),
        "proposals": [
            {"node": p.node, "kind": p.kind, "reason": p.reason} for p in store.proposals.waiting()
        ],
        "outage": board.run.outage,
        "spent_usd": store.spending.total() if spent is None else spent,
        "project_spent_usd": store.spending.total(),
        "spending": {
            role: {"usd": usd, "tokens": tokens, "requests": count}
            for role, (usd, tokens, count) in store.spending.by_role().items()
        },
    }


def transcript(traces: list[Trace]) -> list[tuple[str, str]]:
    """Kind and text, with the pieces of a streamed reply joined."""
    found: list[tuple[str, str]] = []
    for trace in traces:
        if found and trace.kind == found[-1][0] and trace.streamed:
            found[-1] = trace.kind, found[-1][1] + trace.text
        else:
            found.append((trace.kind, trace.text))
    return found


def node_text(store: Store, board: Board, name: str, traces: bool) -> str:
    card, blueprint = board.cards[name], board.blueprint()
    parts = [line(card), card.node.text]
    parts += [
        f"Hole at line {hole.line}:\n" + textwrap.indent("\n\n".join(hole.goals), "  ")
        for hole in card.node.holes
    ]
    parts += [*card.node.errors[1:], *map(side_by_side, card.differences)]
    links = [
        ("Uses", blueprint.parents(name)),
        ("Used by", blueprint.users(name)),
        ("Stated by", [card.author] if card.author else []),
    ]
    parts.append("\n".join(f"{title}: {', '.join(names)}" for title, names in links if names))
    for proposal in (each for each in store.proposals.waiting() if each.node == name):
        parts.append(f"Proposed {proposal.kind}: {proposal.reason}\n{proposal.diff}")
    kinds = NoteKind.HINT, NoteKind.QUESTION, NoteKind.ADVICE, *REVISION_REASONS, NoteKind.MISSING
    parts += [f"{note.kind.capitalize()}: {note.text}" for note in store.notes.of(name, *kinds)]
    costs = store.spending.by_attempt(name)
    for attempt in store.attempts.of(name):
        seconds = (attempt.ended or time.time()) - attempt.started
        cost = (
            f", {dollars(costs[attempt.id].usd)} for {counted(costs[attempt.id].requests, 'request')}"
            if attempt.id in costs
            else ""
        )
        who = f"{attempt.rung} {attempt.model}".strip()
        lines = [f"Attempt {attempt.id}: {who}, {attempt.outcome} in {seconds:.1f} s{cost}"]
        entries = transcript(store.traces.of(attempt.id)) if traces else []
        details = [
            *(f"[{kind}] {text}" for kind, text in entries),
            attempt.diagnosis,
            attempt.found if attempt.outcome == Outcome.REFUTED else "",
        ]
        parts.append("\n".join([*lines, *(textwrap.indent(detail, "  ") for detail in details if detail)]))
    if roles := store.spending.by_role(name):
        parts.append(
            "Spent: "
            + ", ".join(
                f"{role} {dollars(usd)} ({tokens:,} tokens)" for role, (usd, tokens, _) in roles.items()
            )
        )
    return "\n\n".join(filter(None, parts))
