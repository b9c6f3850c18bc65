"""Keeps provers at work on the blueprint. It has no user interface."""

import asyncio
import contextlib
import math
import time
from collections import Counter
from collections.abc import Coroutine
from dataclasses import dataclass, replace
from typing import Any

from ...agents.job import Result
from ...core.agenda import Memory, Situation, Task, agenda
from ...core.board import Activity, Run
from ...core.errors import Problem, Refused
from ...core.ladder import Outcome, Rung
from ...core.node import Status
from ...core.standings import Standing
from ...lean.runtime.program import Failure, Undecided
from ...store.tables import Attempt
from ..project.board import Board, Publisher, announce
from ..project.project import Project
from ..revisions.rewrite import Rewrite
from .attempts import Attempts
from .budget import Budget, require_limit
from .local import LocalRunner, Runner
from .results import Scribe
from .scope import Scope

# How often a node may be left undecided in one run before it is left alone.
UNDECIDED_LIMIT = 3


@dataclass(frozen=True)
class Running:
    task: Task
    attempt: Attempt
    # The node as it was asked about, and the nodes that nothing else may work on meanwhile.
    state: str
    claims: frozenset[str]
    work: asyncio.Task[Result]


class Supervisor:
    def __init__(self, project: Project, scope: Scope, paused: bool = False) -> None:
        self.project, self.scope, self.paused = project, scope, paused
        settings = project.settings
        self.budget = Budget(project.store, settings)
        self.scribe = Scribe(project, self._written, self.files_changed)
        self._provers: Runner = LocalRunner(project.location.state / "provers.log", settings.secrets())
        if settings.cluster:
            from .cluster import ClusterRunner

            self._provers = ClusterRunner(project, settings.cluster)
        self._deadline = time.monotonic() + settings.time_limit if settings.time_limit else math.inf
        self.attempts = Attempts(
            self.scribe, self.budget, self._provers, lambda: self._deadline - time.monotonic()
        )
        self._publisher = Publisher(project.store)
        self.running: dict[int, Running] = {}
        self._chores: set[asyncio.Task[None]] = set()
        self._undecided: Counter[str] = Counter()
        self._wake = asyncio.Event()
        self._files_changed = self._reading = False
        self._failure: BaseException | None = None
        self.has_model = bool(settings.roles())
        # Why the model, or the files, cannot be used for now.
        self.fatal = self.unreadable = ""
        self.phase = ""
        # Every node in scope that has had a hole during this run.
        self.worked: set[str] = set()
        self.board, self._memory = Board(), Memory()
        # Whether anything is being done, or could be.
        self._has_work = False

    def require_model(self) -> None:
        project, settings = self.project, self.project.settings
        if not self.has_model:
            cause = "this run has `--model none`" if settings.model == "none" else "set ANTHROPIC_API_KEY"
            raise Problem(f"That needs a model: {cause}.")
        project.workspace.launcher.sandbox.require("Lean text from a model", settings.unsandboxed)
        require_limit(settings, {model.name for model in settings.roles().values()})

    def require_provers(self) -> None:
        """Before a run starts."""
        settings = self.project.settings
        if self.has_model:
            self.require_model()
        elif settings.prover_command:
            self.project.workspace.launcher.sandbox.require("Lean text from an agent", settings.unsandboxed)

    def wake(self) -> None:
        self._wake.set()

    def files_changed(self) -> None:
        self._files_changed = True
        self.wake()

    def chore(self, work: Coroutine[Any, Any, None]) -> None:
        """Runs beside the provers. An unexpected failure ends the run."""
        self._chores.add(task := asyncio.create_task(work))
        task.add_done_callback(self._chores.discard)
        task.add_done_callback(self.ended)

    def ended(self, task: asyncio.Task[Any]) -> None:
        if failure := not task.cancelled() and task.exception():
            self._failure = self._failure or failure
        self.wake()

    def _written(self, rewrite: Rewrite) -> None:
        self.project.say(f"✓ {rewrite.summary} ({rewrite.author})")
        self.wake()

    def situation(self) -> Situation:
        project, blueprint = self.project, self.project.blueprint
        working = [each for each in self.running.values() if each.task.rung != Rung.PARTNER]
        live = {each.task.node: Standing(Status.PROVING, each.task.rung) for each in working}
        held = {
            p.node: Standing(Status.OPEN, f"its {p.kind} is {p.reason}")
            for p in self.scribe.waiting
            if p.kind in ("proof", "plan")
        }
        scope = self.scope.work(project)
        self.worked |= scope & blueprint.holed
        # The declarations of a mutual block share their holes, so one of them stands for all.
        aside = {name for group in project.snapshot.groups for name in [n for n in group if n in scope][1:]}
        aside |= {name for name, count in self._undecided.items() if count >= UNDECIDED_LIMIT}
        return Situation(
            project.standings(held | live),
            project.history.tried,
            project.history.authors(blueprint),
            scope - aside if aside else scope,
            {*held, *(name for each in working for name in each.claims)},
            project.history.fill,
            self.has_model,
            project.settings.rounds,
            bool(project.settings.prover_command) and project.settings.model != "none",
            self._memory,
        )

    def start(self, situation: Situation, task: Task, question: str = "") -> Running:
        attempt = self.attempts.begin(task)
        claims = frozenset(situation.plan(task.node) if task.rung == Rung.REFINER else [task.node])
        work = asyncio.create_task(self._attempt(situation, task, attempt, question))
        work.add_done_callback(lambda _: self.running.pop(attempt.id))
        work.add_done_callback(self.ended)
        running = self.running[attempt.id] = Running(
            task, attempt, self.project.blueprint[task.node].question, claims, work
        )
        self.wake()
        return running

    async def _attempt(self, situation: Situation, task: Task, attempt: Attempt, question: str) -> Result:
        result = await self.attempts.perform(situation, task, attempt, question)
        self.fatal = self.fatal or result.fatal
        first = result.diagnosis.partition("\n")[0][:200]
        if Outcome.UNDECIDED in (attempt.outcome, result.outcome) or (
            attempt.outcome == Outcome.INTERRUPTED and not result.diagnosis
        ):
            self._undecided[task.node] += not result.fatal
            self.project.say(f"? {task.node}: undecided, {first}") if first else None
        elif attempt.outcome == Outcome.REFUTED:
            self.project.say(f"✗ {task.node} is refuted: {attempt.diagnosis}")
        elif result.outcome == Outcome.FAILED and (task.last or task.rung.paid):
            self.project.say(f"· {task.node} ({task.rung}): {first}")
        return result

    async def result(self, running: Running) -> Result:
        """Waits for an attempt that an action started."""
        await asyncio.wait([running.work])
        if self.fatal:
            raise Problem(self.fatal)
        return (
            Result(Outcome.INTERRUPTED, "it was stopped")
            if running.work.cancelled()
            else running.work.result()
        )

    async def stop(self, which: list[Running]) -> None:
        for each in which:
            each.work.cancel()
        await asyncio.gather(*(each.work for each in which), return_exceptions=True)
        for each in which:
            if each.attempt.outcome == Outcome.RUNNING:
                self.project.history.save(each.attempt, outcome=Outcome.INTERRUPTED)

    async def halt(self) -> None:
        """Stops every prover. One whose request is under way first gets the reply that is being paid for."""
        paying = [each for each in self.running.values() if self.budget.is_paying(each.attempt)]
        self.budget.halted.update(each.attempt.id for each in paying)
        await self.stop([each for each in self.running.values() if each.attempt.id not in self.budget.halted])

    def forgive(self, name: str) -> None:
        self._undecided.pop(name, None)

    async def _read(self) -> None:
        project = self.project
        try:
            async with project.lock:
                await project.refresh()
            self.unreadable = ""
        except Problem as problem:
            if str(problem) != self.unreadable:
                project.say(str(problem))
            self.unreadable = str(problem)
        finally:
            self._reading = False

    async def _release(self) -> None:
        for proposal in self.scribe.releasable():
            if proposal in self.scribe.waiting:
                with contextlib.suppress(Refused, Failure, Undecided):
                    await self.scribe.release(proposal)

    def _outdated(self, each: Running) -> bool:
        node = self.project.blueprint.nodes.get(each.task.node)
        ours = each.attempt.outcome != Outcome.RUNNING or each.task.rung == Rung.PARTNER
        return not ours and (node is None or node.question != each.state or bool(node.errors))

    def _affords(self, rung: Rung) -> bool:
        return not (rung.paid and (self.budget.exhausted or self.fatal))

    def _has_room(self, rung: Rung) -> bool:
        """A free rung is all Lean's work. More of those than checkers would only take the checkers from each other."""
        settings = self.project.settings
        searching = sum(not each.task.rung.paid for each in self.running.values())
        seated = rung.paid or bool(settings.cluster) or searching < self.project.workspace.limits.checkers
        return seated and self._affords(rung) and len(self.running) < settings.workers

    async def _step(self) -> None:
        if self._files_changed and not self._reading:
            self._files_changed, self._reading = False, True
            self.chore(self._read())
        if self.fatal:
            await self.halt()
        await self.stop([each for each in self.running.values() if self._outdated(each)])
        self.scribe.expire()
        situation = self.situation()
        if not (self.paused or self.unreadable or self.fatal or self._reading):
            for task in agenda(situation, self._has_room):
                self.start(situation, task)
        self._has_work = bool(self.running or next(agenda(situation, self._affords), None))
        nodes = self.project.blueprint.nodes
        self.project.workspace.pool.wanted = {
            nodes[each.task.node].module for each in self.running.values() if each.task.node in nodes
        }
        self.board = self.project.board(situation.standings)
        self._publisher.publish(self.board)
        self.announce()

    def announce(self) -> None:
        settings, resting = (
            self.project.settings,
            self.paused or self.budget.exhausted or self.fatal or self.unreadable,
        )
        spent = "The budget is spent. Raise it to go on." if self.budget.exhausted else ""
        self.board.run = Run(
            self.phase or ("paused" if resting else "running" if self.running or self._has_work else "idle"),
            self.fatal or self.unreadable or spent,
            self.scope.describe(self.project),
            settings.roles()["prover"].name if self.has_model else "none",
            settings.workers,
            self.budget.run.limit,
            self.budget.run.spent,
            tuple(
                Activity(r.task.node, r.task.rung, r.attempt.id, r.attempt.started, r.attempt.model)
                for r in self.running.values()
            ),
        )
        announce(self.project.store, self.board.run)

    @property
    def out_of_time(self) -> bool:
        return time.monotonic() >= self._deadline

    @property
    def at_rest(self) -> bool:
        """Whether nothing more will happen unless a person acts."""
        waits = self.scribe.pending()
        blocked = self.fatal or self.unreadable
        busy = self.running or self._chores or self._files_changed or self._wake.is_set()
        return not busy and bool(blocked or not (self._has_work or waits or self.paused))

    async def run(self, until_rest: bool = True) -> None:
        """Returns at the time limit, or with `until_rest` once there is nothing more to do alone."""
        self.wake()
        while not self.out_of_time:
            if self._failure:
                raise self._failure
            if self._wake.is_set():
                self._wake.clear()
                await self._step()
                # A burst of events is handled in one step.
                await asyncio.sleep(0.01)
                continue
            if not self._chores and not self.paused and self.scribe.releasable():
                self.chore(self._release())
            if until_rest and self.at_rest:
                return
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._wake.wait(), 0.5)
            if self.board.run.spent != self.budget.run.spent:
                self.announce()
        await self.stop(list(self.running.values()))

    async def close(self) -> None:
        for chore in self._chores:
            chore.cancel()
        await asyncio.gather(*self._chores, return_exceptions=True)
        await self.stop(list(self.running.values()))
        await self._provers.close()
        self.board = replace(self.project.board(), run=self.board.run)
        self._publisher.publish(self.board)
        self.phase = "stopped"
        self.announce()
