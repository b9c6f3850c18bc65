"""Which work to start next, over the whole blueprint."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from .blueprint import Blueprint, Standing
from .ladder import Outcome, Rung, Tried, rungs_left
from .node import Node, Status
from .text import digest

OPERATOR = "operator"


@dataclass(frozen=True)
class Task:
    rung: Rung
    node: str
    question: str
    # Whether the node is stuck if this fails.
    last: bool = False
    # For a conditional proof that is being redone: the parents to do without.
    without: tuple[str, ...] = ()


@dataclass(frozen=True)
class Situation:
    blueprint: Blueprint
    standings: Mapping[str, Standing]
    history: Mapping[str, Sequence[Tried]]
    # Who wrote each declaration that the person did not.
    authors: Mapping[str, str]
    # The nodes to work on, and those of them that a prover has or whose result waits to be written.
    scope: Collection[str]
    busy: Collection[str] = ()
    # Nodes whose proof, as it stands, was written by a prover.
    filled: Collection[str] = ()
    has_model: bool = False
    rounds: int = 8
    has_agent: bool = False
    _left: dict[str, list[Rung]] = field(default_factory=dict[str, list[Rung]])

    def by_agent(self, name: str) -> bool:
        return self.authors.get(name, OPERATOR) != OPERATOR

    def plan(self, root: str) -> list[str]:
        """A person's node and the agents' lemmas under it."""
        found = [root]
        for name in found:
            found += [p for p in self.blueprint.parents(name) if self.by_agent(p) and p not in found]
        return found

    def left(self, name: str) -> list[Rung]:
        node = self.blueprint[name]
        if name not in self._left:
            workable = node.holes and not node.errors and not node.needs_data and name in self.scope
            planned = bool(node.listed) or self.by_agent(name)
            history = self.history.get(name, ())
            self._left[name] = (
                rungs_left(node, history, self.has_model, planned, self.has_agent) if workable else []
            )
        return self._left[name]

    def status(self, name: str) -> Status:
        return self.standings[name].status

    def worth_paying(self, node: Node) -> bool:
        """A lemma gets no money until a proof rests on it, and a statement none while it speaks of a placeholder."""
        blueprint = self.blueprint
        if any(blueprint[other].needs_data for other in blueprint.definitions(node.name)):
            return False
        if any(self.status(parent) == Status.REFUTED for parent in node.listed if parent in blueprint):
            return False
        users = [blueprint[user] for user in blueprint.users(node.name)]
        if not users or any(node.name in user.uses for user in users):
            return True
        return not self.by_agent(node.name) and not any(self.left(user.name) for user in users)


def _refinement(situation: Situation, root: str, moving: set[str]) -> Task | None:
    """Once all that can be tried in a plan has been, and some of it failed."""
    blueprint, plan = situation.blueprint, situation.plan(root)
    if not moving.isdisjoint(plan) or any(blueprint[name].errors for name in plan):
        return None

    def failed(name: str) -> bool:
        current = [tried for tried in situation.history.get(name, ()) if tried.bears_on(blueprint[name])]
        withdrawn = any(
            t.outcome in (Outcome.WRITTEN, Outcome.CANCELLED) and t.rung != Rung.REFINER for t in current
        )
        gave_up = any(
            tried.rung in (Rung.PROVER, Rung.AGENT) and tried.outcome == Outcome.FAILED for tried in current
        )
        return (
            bool(blueprint[name].holes)
            and not withdrawn
            and (gave_up or situation.status(name) == Status.REFUTED)
        )

    if not (failures := sorted(blueprint[name].question for name in plan if failed(name))):
        return None
    question = digest(failures)
    rounds = [tried for tried in situation.history.get(root, ()) if tried.rung == Rung.REFINER]
    if any(
        tried.question == question and tried.outcome in (Outcome.FAILED, Outcome.CANCELLED)
        for tried in rounds
    ):
        return None
    if sum(tried.outcome == Outcome.WRITTEN for tried in rounds) >= situation.rounds:
        return None
    return Task(Rung.REFINER, root, question)


def _redo(situation: Situation, node: Node) -> Task | None:
    """A prover's proof that leant on a person's lemma, which has turned out stuck or false."""
    lost = (Status.STUCK, Status.REFUTED)
    bad = tuple(
        parent
        for parent in situation.blueprint.parents(node.name)
        if situation.blueprint[parent].kind == "theorem"
        and situation.status(parent) in lost
        and not situation.by_agent(parent)
        and not situation.left(parent)
    )
    again = replace(node, question=digest(node.text, bad))
    rungs = (
        rungs_left(again, situation.history.get(node.name, ()), situation.has_model, planned=True)
        if bad
        else []
    )
    rungs = [rung for rung in rungs if rung != Rung.STORED]
    return Task(rungs[0], node.name, again.question, without=bad) if rungs else None


def _listed_above(blueprint: Blueprint, name: str) -> list[str]:
    """A person can list parents in a circle, so only those that come earlier are waited for."""
    node = blueprint[name]
    return [p for p in node.listed if blueprint[p].module != node.module or blueprint[p].line < node.line]


def agenda(situation: Situation) -> list[Task]:
    """Cheap work first, then work on what has been started, each in the order of the files."""
    blueprint = situation.blueprint
    tasks: list[Task] = []
    nodes = blueprint.ordered(name for name in blueprint.unfinished if name in situation.scope)
    for node in nodes:
        if node.name in situation.busy:
            continue
        if rungs := situation.left(node.name):
            if not rungs[0].paid or situation.worth_paying(node):
                tasks.append(Task(rungs[0], node.name, node.question, last=len(rungs) == 1))
        elif node.name in situation.filled and situation.status(node.name) == Status.CONDITIONAL:
            tasks += filter(None, [_redo(situation, node)])
    # A search is quicker with proved parents, and those that automation can prove take it only a moment.
    quick = {task.node for task in tasks if task.rung == Rung.AUTOMATION}
    quick |= {
        name for name in situation.busy if name in blueprint and situation.left(name)[:1] == [Rung.AUTOMATION]
    }
    moving = {*situation.busy, *(task.node for task in tasks)}
    tasks = [
        task for task in tasks if task.rung.paid or quick.isdisjoint(_listed_above(blueprint, task.node))
    ]
    if situation.has_model:
        roots = [node.name for node in nodes if not situation.by_agent(node.name)]
        for root in roots:
            if task := _refinement(situation, root, moving):
                tasks.append(task)
                moving.update(situation.plan(root))

    def resumes(task: Task) -> bool:
        history = situation.history.get(task.node, ())
        return any(t.outcome == Outcome.INTERRUPTED and t.question == task.question for t in history)

    order = list(Rung)
    return sorted(tasks, key=lambda task: (task.rung.paid and not resumes(task), order.index(task.rung)))
