"""All that is known of one node, as a page."""

from dataclasses import dataclass

from rich.text import Text

from ...core.attempt import Attempt, Outcome, Rung
from ...core.board import Card
from ...core.budget import Cost
from ...core.node import Status
from ...core.note import REVISION_REASONS, Note, NoteKind
from ...core.proposal import Proposal, ProposalKind
from ...core.text import counted, dollars
from . import painting
from .colours import Colours
from .feed import Feed
from .painting import Lines, amount, duration, heading, line, prose

NOTES = (NoteKind.HINT, *REVISION_REASONS, NoteKind.MISSING)
TROUBLE = {Status.STUCK: "Diagnosis", Status.REFUTED: "Counterexample", Status.BROKEN: "Error"}
OUTCOMES: dict[str, str] = {
    Outcome.RUNNING: "proving",
    Outcome.WRITTEN: "proved",
    Outcome.FOUND: "conditional",
    Outcome.REFUTED: "refuted",
    Outcome.FAILED: "stuck",
}
MOST_ATTEMPTS = 100


@dataclass(frozen=True)
class NodeRecord:
    """Two equal records give the same page."""

    card: Card
    attempts: list[Attempt]
    notes: list[Note]
    proposals: list[Proposal]
    # By attempt.
    costs: dict[int, Cost]

    @classmethod
    def read(cls, feed: Feed, name: str) -> "NodeRecord":
        store = feed.store
        attempts = store.attempts.of(name, last=MOST_ATTEMPTS)
        notes = store.notes.of(name, *NOTES)
        costs = store.spending.by_attempt(name) if any(each.model for each in attempts) else {}
        return cls(feed.cards[name], attempts, notes, [p for p in feed.proposals if p.node == name], costs)

    def is_outdated(self, attempt: Attempt) -> bool:
        """Whether it was at a hole that has since become another goal. A refiner's is a whole plan."""
        node = self.card.node
        return bool(node.holes) and attempt.goal_hash != node.goal_hash and attempt.rung != Rung.REFINER

    @property
    def state(self) -> object:
        attempts = [(each.id, each.outcome, each.void) for each in self.attempts]
        return self.card, attempts, [n.id for n in self.notes], [p.id for p in self.proposals], self.costs


def _decisions(record: NodeRecord, colours: Colours) -> Lines:
    lines: Lines = []
    if record.card.differences:
        lines += heading("Changed since it was anchored", colours, "stuck")
        lines += prose("The audit fails until you approve this, or restore the text.")
        lines += [each for found in record.card.differences for each in painting.difference(found, colours)]
    for each in record.proposals:
        lines += heading(
            f"{'An' if each.kind == ProposalKind.IMPORT else 'A'} {each.kind} from the {each.author} waits",
            colours,
            "stuck",
        )
        lines += [*prose(each.reason), *painting.diff(each.diff, colours)]
    return lines


def _attempts(record: NodeRecord, colours: Colours) -> Lines:
    lines = heading("Attempts", colours) if record.attempts else []
    for number, each in enumerate(record.attempts, 1):
        facts = [duration(each.ended - each.started)] if each.ended else []
        facts += [dollars(record.costs[each.id].usd)] if each.id in record.costs else []
        remark = "(for another text)" if record.is_outdated(each) else "(set aside)" if each.void else ""
        facts += [each.model, remark]
        outcome = (each.outcome, colours[OUTCOMES.get(each.outcome, "muted")])
        lines.append(
            line(
                f"{number:>2} {each.rung:<11}",
                outcome,
                (f" {' '.join(filter(None, facts))}", colours["muted"]),
            )
        )
    if record.costs:
        usd, tokens, requests = (sum(each[index] for each in record.costs.values()) for index in range(3))
        cost = f"{dollars(usd)}, {amount(int(tokens))} tokens, {counted(int(requests), 'request')}"
        lines += [*heading("Cost", colours), line(cost)]
    return lines


def page(record: NodeRecord, colours: Colours) -> Lines:
    card, node, muted = record.card, record.card.node, colours["muted"]
    facts = ["target" if card.target else "", f"stated by the {card.author}" if card.author else ""]
    facts += [card.reason if card.status not in TROUBLE and not record.proposals else ""]
    told = "".join(f" · {fact}" for fact in facts if fact)
    lines = [line(painting.mark(card, colours), (card.status, colours.bold(card.status)), (told, muted))]
    lines += _decisions(record, colours)
    if card.status in TROUBLE and card.reason:
        lines += heading(TROUBLE[card.status], colours, card.status)
        lines += prose("\n".join(node.errors) or card.reason, limit=4000)
    code, told = node.text, "\n\n".join(filter(None, [node.prose, node.sketch and f"Proof: {node.sketch}"]))
    # The prose is its docstring.
    if node.prose and code.startswith("/--") and "/-" not in node.prose:
        code = code.partition("-/")[2].lstrip("\n ")
    paragraphs = "\n".join(" ".join(each.split()) for each in told.split("\n\n"))
    lines += [Text(), *prose(paragraphs, colours["comment"]), *painting.lean(code, colours)]
    for hole in node.holes:
        lines += heading(f"{'Goals' if len(hole.goals) > 1 else 'Goal'} at line {hole.line}", colours)
        lines += [each for goal in hole.goals for each in (Text(), *painting.goal(goal, colours))][1:]
    for note in record.notes:
        lines += [*heading(note.kind.capitalize(), colours), *prose(note.text, limit=4000)]
    return lines + _attempts(record, colours)
