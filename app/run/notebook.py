"""What earlier attempts and other conversations have left for a node, and what its paper says of it."""

from ...agents.job import Unfinished
from ...core.agenda import Situation
from ...core.attempt import Outcome, Rung
from ...core.calls import adapter
from ...core.node import Node
from ...core.note import NoteKind
from ...core.text import clip
from ..project.project import Project

# How many entries of each kind a conversation is shown, and how much of a paper's proof.
ENTRIES, PASSAGE = 6, 5000


def history(project: Project, node: Node) -> tuple[str, ...]:
    told: list[str] = []
    for attempt in project.history.of(node.name):
        leads = "\n\n".join(attempt.leads)
        if attempt.outcome == Outcome.REFUTED and attempt.goal_hash == node.goal_hash:
            told.append(f"The statement is refuted, by a disproof that Lean has checked: {attempt.diagnosis}")
        elif attempt.outcome == Outcome.FAILED and (attempt.rung.paid or leads):
            who = "first attempt" if attempt.rung == Rung.DIRECT else attempt.rung
            suggested = f"\nIt suggests these lemmas:\n```lean\n{clip(leads, 2500)}\n```" if leads else ""
            told.append(f"The {who} ended with: {clip(attempt.diagnosis, 2500)}{suggested}")
    return tuple(told[-3:])


def notebook(project: Project, situation: Situation, node: Node) -> tuple[str, ...]:
    """The names that the project's conversations got wrong, and what tests have found in the node's own plan."""
    notes = project.store.notes
    near = {name for root in situation.above([node.name]) for name in situation.plan(root)}
    names = [note.text for note in notes.everywhere(NoteKind.UNKNOWN_NAME)]
    findings = [
        note.text if note.node == node.name else f"In `{note.node}`: {note.text}"
        for note in notes.everywhere(NoteKind.FINDING)
        if note.node in near
    ]
    return tuple(entry for kind in (names, findings) for entry in list(dict.fromkeys(kind))[-ENTRIES:])


def unfinished(project: Project, node: Node) -> Unfinished | None:
    notes = project.store.notes.of(node.name, NoteKind.UNFINISHED, last=1)
    found: Unfinished | None = adapter(Unfinished).validate_json(notes[0].text) if notes else None
    return found if found and max(found.candidate.proofs) < len(node.holes) else None


def passage(project: Project, node: Node) -> str:
    """The paper's statement that the node stands for, and what follows it up to the end of a proof."""
    if not (citation := project.store.papers.citation(node.name)):
        return ""
    stated, paper = citation.origin.partition("\n")[2], project.store.papers.text(citation.paper)
    following = paper.partition(stated)[2][:PASSAGE] if stated else ""
    return stated + "".join(following.partition("\\end{proof}")[:2])
