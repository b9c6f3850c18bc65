"""Which work to start next, over the whole blueprint."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain

from .attempt import OPERATOR, RESUMABLE, Attempt, Outcome, Rung
from .blueprint import Blueprint
from .derived import Derived
from .ladder import rungs_left
from .node import Node, Status
from .standings import Standings
from .text import digest

RUNGS = list(Rung)


@dataclass(frozen=True)
class Task:
    rung: Rung
    node: str
    goal_hash: str
    # Whether the node is stuck if this fails.
    last: bool = False
    # For a conditional proof that is being redone: the parents to do without.
    without: tuple[str, ...] = ()
    # Whether it is a search beside the node's paid rungs.
    races: bool = False


@dataclass(frozen=True)
class Memory:
    """Lets the situations of one run share what they have worked out."""

    ladders: Derived[list[Rung]] = field(default_factory=Derived[list[Rung]])
    ranks: Derived[int] = field(default_factory=Derived[int])


@dataclass(frozen=True)
class Situation:
    standings: Standings
    history: Mapping[str, Sequence[Attempt]]
    # Who wrote each declaration that the person did not.
    authors: Mapping[str, str]
    # The nodes to work on, and those of them that a prover has or whose result waits to be written.
    scope: Set[str]
    busy: Collection[str] = ()
    # Whether a node's proof, as it stands, was written by a prover.
    filled: Callable[[Node], object] = lambda _: False
    has_model: bool = False
    rounds: int = 8
    has_agent: bool = False
    memory: Memory = field(default_factory=Memory)
    # The rungs that each node does not try again in this run.
    skipped: Mapping[str, frozenset[Rung]] = field(default_factory=dict[str, frozenset[Rung]])
    # Whether there is a long search, and the nodes at which it runs beside their paid rungs.
    searches: bool = True
    raced: Collection[str] = ()

    @property
    def blueprint(self) -> Blueprint:
        return self.standings.blueprint

    def by_agent(self, name: str) -> bool:
        return self.authors.get(name, OPERATOR) != OPERATOR

    def plan(self, root: str) -> list[str]:
        """A person's node and the agents' lemmas under it."""
        found = [root]
        for name in found:
            found += [p for p in self.blueprint.parents(name) if self.by_agent(p) and p not in found]
        return found

    def above(self, names: Iterable[str]) -> set[str]:
        """The nodes, and their users as far up as the first that a person wrote."""
        users = self.blueprint.users
        return self.blueprint.reached(names, lambda name: users(name) if self.by_agent(name) else ())

    @cached_property
    def ladders(self) -> Mapping[str, list[Rung]]:
        """The rungs left for each node that has any, in scope or not."""

        def rungs(name: str) -> list[Rung] | None:
            node = self.blueprint[name]
            if not node.holes or node.errors or node.needs_data:
                return None
            planned = bool(node.listed) or self.by_agent(name)
            left = rungs_left(
                node, self.history.get(name, ()), self.has_model, planned, self.has_agent, self.searches
            )
            return [rung for rung in left if rung not in self.skipped.get(name, ())] or None

        return self.memory.ladders.of(rungs, self.blueprint.nodes, self.history, self.authors, self.skipped)

    @cached_property
    def ranks(self) -> Mapping[str, int]:
        """The rank of the rung that each node tries next."""

        def rank(name: str) -> int:
            return self.rank(Task(self.ladders[name][0], name, self.blueprint[name].goal_hash))

        return self.memory.ranks.of(rank, self.ladders, self.blueprint.nodes, self.history)

    def rank(self, task: Task) -> int:
        """Cheap work comes first, along with work that has been started."""
        history = self.history.get(task.node, ())
        resumes = any(t.outcome in RESUMABLE and t.goal_hash == task.goal_hash for t in history)
        return len(RUNGS) * (task.rung.paid and not resumes) + RUNGS.index(task.rung)

    def left(self, name: str) -> list[Rung]:
        return self.ladders.get(name, []) if name in self.scope else []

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


def failures(situation: Situation, root: str) -> list[Node]:
    """The nodes of a plan that a prover gave up on, or that are false."""

    def failed(node: Node) -> bool:
        current = [each for each in situation.history.get(node.name, ()) if each.bears_on(node)]
        over = (Outcome.WRITTEN, Outcome.WITHDRAWN, Outcome.REJECTED, Outcome.CANCELLED)
        gave_up = any(
            each.rung in (Rung.PROVER, Rung.AGENT) and each.outcome == Outcome.FAILED for each in current
        )
        settled = gave_up or situation.status(node.name) == Status.REFUTED
        return bool(node.holes) and settled and not any(each.outcome in over for each in current)

    return list(filter(failed, map(situation.blueprint.nodes.__getitem__, situation.plan(root))))


def refinement_hash(failed: list[Node]) -> str:
    return digest(sorted(node.goal_hash for node in failed))


def _refinement(situation: Situation, root: str, moving: Callable[[str], bool]) -> Task | None:
    """The refiner's turn comes once all that can be tried in a plan has been, and some of it failed."""
    plan = situation.plan(root)
    if any(map(moving, plan)) or any(situation.blueprint[name].errors for name in plan):
        return None
    if Rung.REFINER in situation.skipped.get(root, ()) or not (failed := failures(situation, root)):
        return None
    goal_hash = refinement_hash(failed)
    rounds = [each for each in situation.history.get(root, ()) if each.rung == Rung.REFINER]
    over = (Outcome.FAILED, Outcome.CANCELLED, Outcome.WITHDRAWN, Outcome.REJECTED)
    if any(each.goal_hash == goal_hash and each.outcome in over for each in rounds):
        return None
    if sum(each.outcome == Outcome.WRITTEN for each in rounds) >= situation.rounds:
        return None
    return Task(Rung.REFINER, root, goal_hash)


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
    again = replace(node, goal_hash=digest(node.text, bad))
    rungs = (
        rungs_left(
            again,
            situation.history.get(node.name, ()),
            situation.has_model,
            planned=True,
            searches=situation.searches,
        )
        if bad
        else []
    )
    rungs = [rung for rung in rungs if rung not in (Rung.STORED, *situation.skipped.get(node.name, ()))]
    return Task(rungs[0], node.name, again.goal_hash, without=bad) if rungs else None


def _next_rung(situation: Situation, name: str) -> Task | None:
    node, rungs = situation.blueprint[name], situation.left(name)
    if not rungs or name in situation.busy or (rungs[0].paid and not situation.worth_paying(node)):
        return None
    if rungs[0] == Rung.SEARCH and name in situation.raced:
        return None
    return Task(rungs[0], name, node.goal_hash, last=len(rungs) == 1)


def _waits(situation: Situation, name: str) -> bool:
    """A search is quicker with proved parents, and those that automation can prove take it only a moment."""
    nodes = situation.blueprint.nodes
    for parent in nodes[name].listed:
        if situation.left(parent)[:1] == [Rung.AUTOMATION]:
            # A person can list parents in a circle, so only those that come earlier are waited for.
            if nodes[parent].module != nodes[name].module or nodes[parent].line < nodes[name].line:
                return True
    return False


def _aftermath(situation: Situation) -> list[Task]:
    """What follows from the nodes that have no rung left in this run."""
    blueprint, scope = situation.blueprint, situation.scope
    spent = blueprint.holed.difference(situation.ladders) | (blueprint.holed - scope)
    tasks = [
        task
        for node in blueprint.ordered(user for name in spent for user in blueprint.users(name))
        if node.name in scope and node.name not in situation.busy and situation.filled(node)
        if situation.status(node.name) == Status.CONDITIONAL and (task := _redo(situation, node))
    ]
    taken = {*situation.busy, *(task.node for task in tasks)}

    def moving(name: str) -> bool:
        return name in taken or name in situation.raced or bool(_next_rung(situation, name))

    for root in blueprint.ordered(situation.above(spent)) if situation.has_model else ():
        if root.name in scope and not situation.by_agent(root.name):
            if task := _refinement(situation, root.name, moving):
                tasks.append(task)
                taken.update(situation.plan(root.name))
    return tasks


def agenda(situation: Situation, has_room: Callable[[Rung], bool] = lambda _: True) -> Iterator[Task]:
    """By rank, then in the order of the files. `has_room` is asked anew after each task, so only those are sought."""
    if not any(map(has_room, RUNGS)):
        return
    ranks, others = situation.ranks, dict[int, list[Task]]()
    for task in _aftermath(situation):
        others.setdefault(situation.rank(task), []).append(task)
    for rank in sorted({*ranks.values(), *others}):
        rung = RUNGS[rank % len(RUNGS)]
        names = (
            name for name in filter(ranks.__contains__, situation.blueprint.nodes) if ranks[name] == rank
        )
        ready = names if rung.paid else (name for name in names if not _waits(situation, name))
        tasks = chain(others.get(rank, ()), filter(None, (_next_rung(situation, name) for name in ready)))
        while has_room(rung) and (task := next(tasks, None)):
            yield task


def races(situation: Situation) -> Iterator[Task]:
    """Long searches for idle cores, at the nodes whose next rung costs money."""
    for name, rungs in situation.ladders.items():
        if rungs[0].paid and Rung.SEARCH in rungs and name in situation.scope and name not in situation.raced:
            yield Task(Rung.SEARCH, name, situation.blueprint[name].goal_hash, races=True)


def blocks_most(situation: Situation, name: str) -> bool:
    """Whether no other node that waits for a model holds up more."""
    blueprint = situation.blueprint
    waiting = [
        other for other, rungs in situation.ladders.items() if rungs[0].paid and other in situation.scope
    ]
    most = len(blueprint.affected([name]))
    return all(len(blueprint.affected([other])) <= most for other in waiting)
