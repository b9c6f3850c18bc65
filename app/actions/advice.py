"""Actions that inform a prover, or the operator, and change no file."""

import json
import re
import textwrap

from ...core.agenda import OPERATOR, Task
from ...core.errors import Refused
from ...core.ladder import Outcome, Rung
from ...core.node import Status
from ..revisions import plans, statements
from ..revisions.rewrite import Rewrite
from ..run.supervisor import Supervisor
from .registry import Answer, action, commit

MAX_HINT_CHARACTERS = 50_000
MOST_GUESSES = 6
QUESTION = "How would you prove this? If it is false, say why."


@action
async def hint(supervisor: Supervisor, node: str, text: str) -> Answer:
    """Tells the node's provers something. One that is running gets it at its next turn, and a stuck node is retried."""
    project = supervisor.project
    name = project.resolve(node)
    if not text.strip() or len(text) > MAX_HINT_CHARACTERS:
        raise Refused(f"A hint has between 1 and {MAX_HINT_CHARACTERS:,} characters.")
    note = project.history.note(name, "hint", text.strip())
    for attempt in project.history.of(name):
        if attempt.outcome == Outcome.FAILED and Rung(attempt.rung).paid:
            project.history.save(attempt, void=True)
    async with project.lock:
        await commit(
            supervisor,
            Rewrite(project, OPERATOR, "hint", name, f"hint for {name}: {text.strip()[:80]}"),
            [("note", note.id)],
        )
    return Answer(
        f"Kept for {name}."
        + ("" if supervisor.has_model else " Only a model reads hints, and none is set up.")
    )


def _blocks(answer: str) -> list[str]:
    return [textwrap.dedent(block).strip() for block in re.findall(r"```lean4?\n(.*?)```", answer, re.DOTALL)]


def lemmas_in(answer: str) -> list[str]:
    return [block for block in _blocks(answer) if block.startswith(("theorem ", "lemma ", "/--"))]


def proof_in(answer: str) -> str:
    lemmas = lemmas_in(answer)
    return next((block for block in reversed(_blocks(answer)) if block not in lemmas), "")


@action
async def consult(supervisor: Supervisor, node: str, question: str = "") -> Answer:
    """Asks the discussion partner about the node. The answer streams into the attempt's trace."""
    project = supervisor.project
    name = project.resolve(node)
    supervisor.require_model()
    task = Task(Rung.PARTNER, name, project.blueprint[name].question)
    result = await supervisor.result(
        supervisor.start(supervisor.situation(), task, question.strip() or QUESTION)
    )
    if result.outcome != Outcome.ANSWERED:
        raise Refused(f"The partner gave no answer: {result.diagnosis}")
    return Answer(
        result.diagnosis, data={"lemmas": lemmas_in(result.diagnosis), "proof": proof_in(result.diagnosis)}
    )


def _excluding(counterexample: str) -> list[str]:
    """Hypotheses that the counterexample does not meet."""
    values = dict(
        re.findall(r"([^\s,=]+) = (.+?)(?=, [^\s,=]+ = |$)", counterexample.removeprefix("false for "))
    )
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


@action
async def suggest(supervisor: Supervisor, node: str) -> Answer:
    """What a dialog can start from: `signature`, `lemmas` from failed attempts, and untested `hypotheses`."""
    project = supervisor.project
    name = project.resolve(node)
    attempts = [
        each for each in project.history.of(name) if each.question == project.blueprint[name].question
    ]
    data: dict[str, object] = {
        "lemmas": list(dict.fromkeys(lead for each in reversed(attempts) for lead in json.loads(each.leads)))
    }
    origin = project.snapshot.origin(name)
    span = origin.command.outline.signature
    data["signature"] = origin.module.source.text[origin.at(span[0]) : origin.at(span[1])] if span else ""
    standing = project.standings()[name]
    written = re.findall(r"`\((\w+ : [^`]+)\)`", " ".join(each.diagnosis for each in attempts))
    guesses = [*written, *(_excluding(standing.reason) if standing.status == Status.REFUTED else ())]
    data["hypotheses"] = list(dict.fromkeys(guesses))[:MOST_GUESSES]
    return Answer(data=data)


@action
async def weigh(supervisor: Supervisor, node: str, guess: str) -> Answer:
    """Tests one of `suggest`'s hypotheses. It may be a model's text, so it has to pass the gate."""
    project = supervisor.project
    name = project.resolve(node)
    async with project.lock:
        binder = statements.as_binder(project, name, guess)
        rewrite = await statements.assume(project, name, binder, OPERATOR, trusted=False)
    false = await plans.counterexamples(project, rewrite.after, [name], urgent=True)
    return Answer(data={"binder": binder, "still_false": bool(false)})
