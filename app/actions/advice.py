"""Actions that inform a prover, or the operator, and change no file."""

import re

from ...core.agenda import Task
from ...core.attempt import OPERATOR, Outcome, Rung
from ...core.errors import Refused
from ...core.hit import Findings
from ...core.node import Status
from ...core.note import Note, NoteKind
from ...core.revision import Records, RevisionKind
from ...lean.checker.reports import covered
from ..revisions import disproofs, statements
from ..revisions.rewrite import Rewrite
from ..run.budget import CommandBudget
from ..run.jobs import Assignment
from ..run.supervisor import Supervisor
from .answers import QUESTION
from .requests import (
    Consult,
    FindDeclarations,
    FindForGoal,
    GiveHint,
    Response,
    Suggest,
    Suggestions,
    Weigh,
    Weighed,
)

MAX_HINT_CHARACTERS = 50_000
MOST_GUESSES = 6


async def hint(supervisor: Supervisor, asked: GiveHint) -> Response:
    project, text = supervisor.project, asked.text.strip()
    name = project.resolve(asked.node)
    if not 0 < len(text) <= MAX_HINT_CHARACTERS:
        raise Refused(f"A hint has between 1 and {MAX_HINT_CHARACTERS:,} characters.")

    async def make() -> Rewrite:
        records = Records(notes=[Note(name, NoteKind.HINT, text)])
        return Rewrite(
            project, OPERATOR, RevisionKind.HINT, name, f"hint for {name}: {text[:80]}", records=records
        )

    await supervisor.editor.apply(make)
    supervisor.attempts.heed_hint(name)
    return Response(
        f"Kept for {name}."
        + ("" if supervisor.has_model else " Only a model reads hints, and none is set up.")
    )


async def consult(supervisor: Supervisor, asked: Consult) -> Response:
    project = supervisor.project
    name = project.resolve(asked.node)
    supervisor.require_model(asked.limits)
    task = Task(Rung.PARTNER, name, project.blueprint[name].goal_hash)
    assignment = Assignment(task, CommandBudget(asked.limits), asked.question.strip() or QUESTION)
    result = await supervisor.result(supervisor.start(supervisor.situation(), assignment))
    if result.outcome != Outcome.ANSWERED:
        raise Refused(f"The partner gave no answer: {result.diagnosis}")
    return Response(result.diagnosis)


def _excluding(counterexample: str) -> list[str]:
    """Hypotheses that the counterexample does not meet."""
    values = dict(re.findall(r"([^\s,=]+) = (.+?)(?=, [^\s,=]+ = |$)", counterexample))
    numbers = {name: int(value) for name, value in values.items() if value.isdecimal()}
    lists = {name: value[1:-1] for name, value in values.items() if re.fullmatch(r"\[[^][()]*\]", value)}
    numbers |= {f"{name}.length": len(items.split(",")) if items else 0 for name, items in lists.items()}
    found = [
        f"{b} ≤ {a}" if numbers[a] < numbers[b] else f"{a} ≠ {b}"
        for a in numbers
        for b in numbers
        if numbers[a] < numbers[b] or (numbers[a] == numbers[b] and a < b)
    ]
    found += [f"{value} < {name}" for name, value in numbers.items() if name in values]
    return found + [
        f"{name} ≠ {value}"
        for name, value in values.items()
        if name not in numbers and value != "Nat" and "fun " not in value
    ]


async def suggest(supervisor: Supervisor, asked: Suggest) -> Suggestions:
    project = supervisor.project
    name = project.resolve(asked.node)
    attempts = [
        each for each in project.history.of(name) if each.goal_hash == project.blueprint[name].goal_hash
    ]
    origin = project.snapshot.origin(name)
    span = origin.command.outline.signature
    guesses = re.findall(r"`\((\w+ : [^`]+)\)`", " ".join(each.diagnosis for each in attempts))
    guesses += [guess for each in reversed(attempts) for guess in _excluding(each.counterexample)]
    return Suggestions(
        covered(origin.command.text, span) if span else "",
        tuple(dict.fromkeys(lead for each in reversed(attempts) for lead in each.leads)),
        tuple(dict.fromkeys(guesses))[:MOST_GUESSES],
    )


async def weigh(supervisor: Supervisor, asked: Weigh) -> Weighed:
    project = supervisor.project
    name = project.resolve(asked.node)
    binder = statements.as_binder(project, name, asked.guess)
    rewrite = await supervisor.editor.apply(
        lambda: statements.assume(project, project.resolve(name), binder, OPERATOR, trusted=False), dry=True
    )
    return Weighed(binder, bool(await disproofs.counterexamples(project, rewrite.after, [name], urgent=True)))


async def search(supervisor: Supervisor, asked: FindDeclarations) -> Findings:
    return await supervisor.project.search(asked.query, asked.limit)


async def search_from_goal(supervisor: Supervisor, asked: FindForGoal) -> Findings:
    from ...lean.search import search_goal

    project, standings = supervisor.project, supervisor.situation().standings
    name = project.resolve(asked.node)
    refuted = {each for each in project.snapshot.earlier(name) if standings[each].status == Status.REFUTED}
    return await search_goal(project.workspace, project.snapshot, name, asked.hole, asked.limit, refuted)
