"""What each rung is told about its node."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice, takewhile

from ...agents.job import Brief, Item, Job, Model
from ...core.agenda import Situation, Task
from ...core.attempt import Rung
from ...core.node import Node, Status
from ...core.note import REVISION_REASONS, NoteKind
from ...core.text import clip
from ...lean.checker.requests import CheckerClient, DescribeScope, PrintSignatures, SelectPremises
from ...lean.project.module import Source
from ...lean.project.names import unread_words
from ...lean.project.snapshot import LISTED
from ...lean.proving.automation import Lemmas
from ...lean.proving.candidates import Constraints
from ...lean.runtime.program import Failure, Undecided
from ..project.project import Project
from ..revisions import disproofs, fills
from . import notebook

# Characters of definitions, and how many of the project's other theorems, a model is shown.
DEFINITIONS, KNOWN = 40_000, 25
RELEVANT = 300
# How many of the library's theorems a prover is shown, and how many neighbouring proofs of at most what length.
PREMISES, EXAMPLES, EXAMPLE_CHARACTERS = 8, 2, 700
# What a model is apt to write, as short uses that parse only where the tactic is imported.
USUAL_TACTICS = (
    "ring", "ring_nf", "norm_num", "linarith", "nlinarith", "positivity", "field_simp", "gcongr",
    "linear_combination h", "interval_cases n", "fin_cases h", "push Not", "by_contra!", "use 0", "aesop", "tauto",
    "abel", "group", "bound", "zify", "qify", "fun_prop", "continuity", "order",
)  # fmt: skip
_NOTATION = re.compile(
    r'^(?:scoped\S* )?(?:notation|infix|prefix|postfix)[^"\n]*"([^"\n]+)".*(?:\n  .*)*', re.MULTILINE
)
_BINDER = re.compile(r"[({⦃]([^():{}]+) :")


def unproved_in_sight(project: Project, situation: Situation, name: str) -> list[Node]:
    """Of the nodes that its proof or its disproof can see."""
    return project.blueprint.ordered(
        situation.standings.unproved.intersection(project.snapshot.within_sight(name))
    )


def constraints(project: Project, situation: Situation, task: Task) -> Constraints:
    blueprint, node = project.blueprint, project.blueprint[task.node]
    banned = dict.fromkeys(situation.standings.unsound(), "is broken or false, or rests on something that is")
    banned |= dict.fromkeys(blueprint.affected(task.without), "has no proof in sight")
    if situation.by_agent(node.name) or any(map(situation.by_agent, node.listed)):
        others = blueprint.unfinished.intersection(project.snapshot.within_sight(node.name))
        banned = (
            dict.fromkeys(others - blueprint.under(node.parents), "is neither proved nor a parent") | banned
        )
    theorems = {
        other.lean_name: banned[other.name]
        for other in blueprint.ordered(banned)
        if other.kind == "theorem" and other is not node
    }
    return Constraints(project.settings.policy, theorems, project.settings.check_seconds)


def _relevant(project: Project, node: Node) -> list[Node]:
    """Earlier theorems about what the node is about, its parents and the nearest first."""
    blueprint, earlier = project.blueprint, project.snapshot.earlier(node.name)[::-1]
    subjects = blueprint.definitions(node.name) | set(node.about)
    parents = set(node.parents)

    def nearest_first() -> Iterator[Node]:
        return map(blueprint.nodes.__getitem__, earlier)

    found = chain(
        (blueprint[name] for name in filter(parents.__contains__, earlier)),
        (other for other in nearest_first() if subjects.intersection(other.about)) if subjects else (),
        (
            other
            for other in takewhile(lambda other: other.module == node.module, nearest_first())
            if not other.about
        ),
    )
    theorems: dict[str, Node] = {}
    for other in takewhile(lambda _: len(theorems) < RELEVANT, found):
        if other.kind == "theorem":
            theorems[other.name] = other
    return list(theorems.values())


def lemmas(project: Project, node: Node, banned: dict[str, str], unproved: list[Node]) -> Lemmas:
    usable = [other for other in _relevant(project, node) if other.lean_name not in banned]
    pending = {other.name for other in unproved}
    own = {node.lean_name, *node.uses}
    return Lemmas(
        tuple(other.lean_name for other in usable if other.name not in pending),
        tuple(other.lean_name for other in usable if other.name in pending),
        tuple(
            other.lean_name for other in unproved if other.kind == "theorem" and other.lean_name not in own
        ),
    )


def _notation(source: Source, shown: list[Node]) -> list[str]:
    """The notation of the project's other modules that the nodes use. It only goes into a prompt."""
    used = " ".join(node.text for node in shown)
    found = (line for module in source.visible.values() for line in _NOTATION.finditer(module.source.text))
    return [line[0] for line in found if line[1].strip() in used][:40]


def _names_alike(statement: str, printed: str) -> bool:
    """Whether a theorem goes by the name that its text has, and not by a longer one."""
    return not printed or re.split(r"\s|\.\{", printed)[0] in statement.split()


async def _premises(ask: CheckerClient, text: str) -> tuple[str, ...]:
    with suppress(Failure, Undecided):
        reply = await ask(SelectPremises(text=text, count=PREMISES, seconds=30))
        return tuple(clip(each, 400) for each in reply.signatures if each)
    return ()


def _examples(situation: Situation, relevant: list[Node]) -> tuple[str, ...]:
    """A person's short proofs on the same subject show the project's habits."""
    found = (
        other.text
        for other in relevant
        if other.name not in situation.standings.unproved and len(other.text) <= EXAMPLE_CHARACTERS
        if not (situation.by_agent(other.name) or situation.filled(other))
    )
    return tuple(islice(found, EXAMPLES))


async def brief(project: Project, situation: Situation, task: Task, banned: dict[str, str]) -> Brief:
    blueprint, notes, node = project.blueprint, project.store.notes, project.blueprint[task.node]
    source = project.snapshot.origin(node.name).module.source
    plan = blueprint.ordered(situation.plan(node.name)) if task.rung == Rung.REFINER else []
    parents = [blueprint[name] for name in blueprint.parents(node.name) if blueprint[name].kind == "theorem"]
    parents = [parent for parent in parents if parent.name not in task.without]
    alone = task.rung in (Rung.PROVER, Rung.AGENT, Rung.PARTNER) and situation.by_agent(node.name)
    relevant = _relevant(project, node)
    known = [] if alone else [n for n in relevant if n.lean_name not in banned and n not in (*parents, *plan)]
    shown = [*parents, *known[:KNOWN]]
    proves = task.rung in (Rung.DIRECT, Rung.PROVER, Rung.AGENT)
    # These two read the situation, which may lack a node that is written while Lean is asked.
    examples = _examples(situation, relevant) if proves else ()
    noted = notebook.notebook(project, situation, node)
    ask, text = project.client(node.name), project.snapshot.origin(node.name).command.text
    scope = await ask(DescribeScope(tactics=USUAL_TACTICS))
    premises = await _premises(ask, text) if proves else ()
    reply = await ask(PrintSignatures(names=[n.lean_name for n in shown]))
    signatures = dict(zip((n.name for n in shown), reply.signatures, strict=True))

    def stated(other: Node) -> Item:
        # Lean's own rendering drops types, but it has the section variables that the text lacks.
        text, printed = other.statement, signatures[other.name] or ""
        visible = set(re.findall(r"[^\s(){}⦃⦄:,]+", " ".join([text, *scope.commands])))
        if not visible.issuperset(" ".join(_BINDER.findall(printed)).split()) or not _names_alike(
            text, printed
        ):
            text += f"\n-- Here it reads: {' '.join(printed.split())}"
        status = "not proved yet, and you may use it" * (other.name in situation.standings.unproved)
        return Item(other.name, clip(text, 2000), other.prose.partition("\n\nProof sketch:")[0], status)

    def planned(other: Node) -> Item:
        standing = situation.standings[other.name]
        status = {Status.OPEN: "not tried yet", Status.CONDITIONAL: "proved from its parents"}.get(
            standing.status
        )
        diagnosis = (
            "\n".join(notebook.history(project, other)[-1:])
            if standing.status == Status.STUCK
            else standing.reason
        )
        return Item(
            other.name,
            other.statement
            if other.kind == "theorem" and situation.by_agent(other.name)
            else LISTED.sub("", other.text),
            other.prose if situation.by_agent(other.name) and other.kind == "theorem" else "",
            status or standing.status,
            situation.by_agent(other.name),
            tuple(p for p in blueprint.parents(other.name) if blueprint[p].kind == "theorem"),
            diagnosis if standing.status in (Status.STUCK, Status.REFUTED) else "",
        )

    reached = blueprint.ordered(
        {d for other in (node, *parents, *plan) for d in blueprint.definitions(other.name)}
    )
    room = DEFINITIONS // max(1, min(len(reached), 60))
    definitions = {other.text: Item(other.name, clip(other.text, max(room, 600))) for other in reached[-60:]}
    imports = {
        name
        for each in (source, *(m.source for m in source.visible.values()))
        for name in each.header.imports
    }
    sketches = [f"The plan's sketch: {note.text}" for note in notes.of(node.name, NoteKind.SKETCH)[-1:]]
    sketches += (
        [f"The blueprint says: {clip(node.prose, 4000)}"]
        if node.prose and node.prose[:20] not in node.text and not alone
        else []
    )
    sketches += [f"The blueprint's proof: {clip(node.sketch, 12_000)}"] if node.sketch else []
    sketches += [f"The paper says: {said}"] if proves and (said := notebook.passage(project, node)) else []
    hints = [note.text for other in plan or [node] for note in notes.of(other.name, NoteKind.HINT)]
    return Brief(
        node.name,
        lean=project.workspace.launcher.toolchain.version,
        imports=tuple(dict.fromkeys(source.header.imports)),
        mathlib=any(name.startswith("Mathlib") for name in imports),
        scope=(*_notation(source, [node, *parents, *reached]), *scope.commands),
        lacking=tuple(
            each.removesuffix(" h").removesuffix(" n").removesuffix(" 0")
            for each in USUAL_TACTICS
            if each not in scope.tactics
        ),
        prose=node.prose,
        premises=premises,
        examples=examples,
        notebook=noted,
        unfinished=notebook.unfinished(project, node),
        definitions=tuple(definitions.values()),
        parents=tuple(map(stated, parents)),
        known=tuple(map(stated, known[:KNOWN])),
        hints=(*sketches, *(f"From the operator: {hint}" for hint in hints)),
        history=notebook.history(project, node),
        advice=tuple(
            f"{'Question' if note.kind == NoteKind.QUESTION else 'You'}: {note.text}"
            for note in notes.of(node.name, NoteKind.QUESTION, NoteKind.ADVICE, last=12)
        ),
        source=next(
            (note.text for note in notes.of(node.name, NoteKind.SOURCE, last=1)),
            project.store.papers.source(node.name),
        ),
        plan=tuple(map(planned, plan)),
        rounds=tuple(f"{note.kind}: {note.text}" for note in notes.of(node.name, *REVISION_REASONS)),
    )


def _taken(project: Project) -> tuple[str, ...]:
    """The names that a discovered lemma may not have. Such a name is always of several words."""
    return *project.blueprint.nodes, *(word for word in unread_words(project.workspace.graph) if "_" in word)


async def job(
    project: Project, situation: Situation, task: Task, models: dict[str, Model], seconds_left: float
) -> Job:
    settings, node = project.settings, project.blueprint[task.node]
    agreed, pending = constraints(project, situation, task), unproved_in_sight(project, situation, node.name)
    unproved = {other.lean_name: disproofs.UNPROVED for other in pending}
    seconds = (
        min(settings.search_seconds, seconds_left - 3)
        if task.rung == Rung.SEARCH
        else settings.automation_seconds
    )
    negation = "" if task.without else disproofs.negation(project.snapshot, node.name, unproved)
    offered = lemmas(project, node, agreed.banned, pending)
    if task.rung.paid:
        told = await brief(project, situation, task, agreed.banned)
    else:
        told = Brief(node.name, taken=_taken(project) if task.rung == Rung.SEARCH else ())
    return Job(
        task.rung,
        told,
        await fills.skeleton_of(project, node.name)
        if task.rung != Rung.REFINER
        else project.snapshot.origin(node.name).skeleton,
        agreed,
        offered,
        negation,
        unproved,
        max(seconds, 1),
        settings.direct_turns if task.rung == Rung.DIRECT else settings.turns,
        settings.informal_rounds,
        settings.informal_agreement,
        models,
    )
