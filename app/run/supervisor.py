"""Keeps provers at work on the blueprint. It has no user interface."""

import asyncio
import math
import time
from collections.abc import Collection, Coroutine
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from ...agents.job import Result
from ...core.agenda import Memory, Situation, Task, agenda, races
from ...core.attempt import Attempt, Outcome, Rung
from ...core.board import Activity, Phase, Run
from ...core.budget import CommandLimits
from ...core.errors import Problem, Refused
from ...core.node import Node, Status
from ...core.standings import Standing
from ...core.text import digest
from ...lean.runtime.program import Failure, Undecided
from ..project.board import Board, Publisher
from ..revisions.editor import Editor, Unreadable
from .attempts import Attempts
from .budget import Budget
from .jobs import Assignment, Jobs
from .prices import require_limit
from .scope import Scope
from .service import Owners
from .setbacks import Setbacks
from .writer import ResultWriter


@dataclass(frozen=True)
class Running:
    task: Task
    attempt: Attempt
    # The node as it was when the attempt began, and the nodes that nothing else may work on meanwhile.
    goal: Node
    claims: frozenset[str]
    work: asyncio.Task[Result]


class Supervisor:
    def __init__(self, editor: Editor, attempts: Attempts, scope: Scope, paused: bool = False) -> None:
        self.project, self.editor, self.attempts = editor.project, editor, attempts
        self.scope, self.paused = scope, paused
        project, settings = self.project, self.project.settings
        self.budget, self.writer = Budget(project.store, settings), ResultWriter(editor, attempts)
        self._deadline = time.monotonic() + settings.time_limit if settings.time_limit else math.inf
        self.jobs = Jobs(
            Owners(editor, attempts, self.writer, self.budget), lambda: self._deadline - time.monotonic()
        )
        self.setbacks, self._publisher = Setbacks(project), Publisher(project.store)
        policy = settings.policy
        rules = (
            sorted(policy.extra),
            policy.native,
            sorted(policy.refused),
            project.workspace.graph.environment,
        )
        project.store.view.work_under(digest(rules))
        self.running: dict[int, Running] = {}
        self._chores: set[asyncio.Task[None]] = set()
        self._wake = asyncio.Event()
        # It is set, and cleared again, each time that the supervisor has caught up with all that happened.
        self.caught_up = asyncio.Event()
        editor.on_change = self.wake
        self._files_changed = self._reading = False
        self._failure: BaseException | None = None
        self.has_model = bool(settings.roles())
        # Why the model cannot be used for now.
        self.fatal = self._told_outage = ""
        self.auditing = self.cut_short = self._stopped = False
        # Every node in scope that has had a hole during this run.
        self.worked: set[str] = set()
        self.board, self._memory = Board(), Memory()
        # Whether anything is being done, or could be.
        self._has_work = False

    def require_model(self, limits: CommandLimits | None = None) -> None:
        settings = self.project.settings.within(limits or CommandLimits())
        if not (roles := settings.roles()):
            whose = "command" if limits and limits.model else "run"
            cause = (
                f"this {whose} has `--model none`" if settings.model == "none" else "set ANTHROPIC_API_KEY"
            )
            raise Problem(f"That needs a model: {cause}.")
        self.project.workspace.launcher.sandbox.require("Lean text from a model", settings.unsandboxed)
        require_limit(settings, roles.values())

    def require_provers(self) -> None:
        """Raises `Problem` if the run could not use the provers that it has been given."""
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

    def situation(self) -> Situation:
        project, blueprint = self.project, self.project.blueprint
        working = [
            each
            for each in self.running.values()
            if each.task.rung != Rung.PARTNER and not self._outdated(each)
        ]
        working.sort(key=lambda each: each.task.rung.paid)
        live = {each.task.node: Standing(Status.PROVING, each.task.rung) for each in working}
        waiting = self.editor.proposals.waiting
        held = {p.node: Standing(Status.OPEN, f"its {p.kind} is {p.reason}") for p in waiting if p.is_write}
        scope = self.scope.work(project)
        self.worked |= scope & blueprint.holed
        self.setbacks.look_at_files()
        # The declarations of a mutual block share their holes, so one of them stands for all.
        aside = {name for group in project.snapshot.groups for name in [n for n in group if n in scope][1:]}
        aside |= {node.name for node in self.setbacks.unwritable()}
        return Situation(
            project.standings(self.setbacks.marks() | held | live),
            project.history.tried,
            project.history.authors(blueprint),
            scope - aside if aside else scope,
            {*held, *(name for each in working if not each.task.races for name in each.claims)},
            project.history.fill,
            self.has_model,
            project.settings.rounds,
            bool(project.settings.prover_command) and project.settings.model != "none",
            self._memory,
            self.setbacks.skipped,
            bool(project.settings.search_seconds),
            {*held, *(each.task.node for each in working if each.task.races)},
        )

    def start(self, situation: Situation, assignment: Assignment) -> Running:
        task, attempt = assignment.task, self.jobs.begin(assignment)
        claims = frozenset(situation.plan(task.node) if task.rung == Rung.REFINER else [task.node])
        work = asyncio.create_task(self._attempt(situation, assignment, attempt))
        running = self.running[attempt.id] = Running(
            task, attempt, situation.blueprint[task.node], claims, work
        )
        work.add_done_callback(
            lambda _: self.running.pop(attempt.id) if self.running.get(attempt.id) is running else None
        )
        work.add_done_callback(self.ended)
        self.wake()
        return running

    async def _attempt(self, situation: Situation, assignment: Assignment, attempt: Attempt) -> Result:
        result = await self.jobs.perform(situation, assignment, attempt)
        task, attempt, say = assignment.task, self.project.history[attempt.id], self.project.say
        # What is wrong with the model that a command chose concerns that command alone.
        self.fatal = self.fatal or ("" if assignment.command.limits.model else result.fatal)
        first = result.diagnosis.partition("\n")[0][:200]
        if attempt.outcome == Outcome.UNDECIDED and task.rung != Rung.PARTNER:
            self.setbacks.undecided(situation.blueprint[task.node], task.rung)
            say(f"? {task.node}: undecided, {first}")
        elif result.cut_short:
            self.setbacks.skip(situation.blueprint[task.node], task.rung)
            self.cut_short = True
        elif attempt.outcome == Outcome.REFUTED:
            say(f"✗ {task.node} is refuted: {attempt.diagnosis}")
        elif result.outcome == Outcome.FAILED and (task.last or task.rung.paid):
            say(f"· {task.node} ({task.rung}): {first}")
        return result

    async def result(self, running: Running) -> Result:
        """Waits for an attempt that an action started."""
        await asyncio.wait([running.work])
        result = (
            Result(Outcome.INTERRUPTED, "it was stopped")
            if running.work.cancelled()
            else running.work.result()
        )
        if fatal := result.fatal or self.fatal:
            raise Problem(fatal)
        return result

    async def kill(self, which: Collection[Running]) -> None:
        """Stops provers at once. A request that is under way is lost, and counts in full."""
        for each in which:
            each.work.cancel()
        await asyncio.gather(*(each.work for each in which), return_exceptions=True)
        for each in which:
            if self.running.get(each.attempt.id, each) is each:
                self.attempts.interrupt(each.attempt.id)

    async def halt(self, which: Collection[Running]) -> None:
        """Stops provers. One whose request is under way first gets the reply that is being paid for, and uses it."""
        self.budget.halted.update(each.attempt.id for each in which if self.budget.is_paying(each.attempt.id))
        await self.kill([each for each in which if each.attempt.id not in self.budget.halted])

    async def _read(self) -> None:
        try:
            with suppress(Unreadable):
                await self.editor.refresh()
        finally:
            self._reading = False

    async def _release(self) -> None:
        for proposal in self.writer.releasable():
            try:
                if proposal in self.editor.proposals.waiting:
                    await self.writer.release(proposal)
            except (Refused, Failure, Undecided) as error:
                self.project.say(f"The {proposal.kind} held for {proposal.node} was not written: {error}")

    def _outdated(self, each: Running) -> bool:
        if self.project.history[each.attempt.id].outcome != Outcome.RUNNING or each.task.rung == Rung.PARTNER:
            return False
        # A search and a model race, and the first result ends the race even if its write is held.
        for held in self.editor.proposals.waiting:
            if held.is_write and held.node == each.task.node and held.attempt:
                if each.task.races or self.project.history[held.attempt].rung == Rung.SEARCH:
                    return True
        node = self.project.blueprint.nodes.get(each.task.node)
        return node is None or node.goal_hash != each.goal.goal_hash or bool(node.errors)

    def _affords(self, rung: Rung) -> bool:
        return not (rung.paid and (self.budget.exhausted or self.fatal))

    def _has_room(self, rung: Rung) -> bool:
        """A free rung is all Lean's work. More of those than checkers would only take the checkers from each other."""
        settings = self.project.settings
        seats = [each.task.rung for each in self.running.values() if not each.task.races]
        searching = sum(not each.paid for each in seats)
        seated = rung.paid or bool(settings.cluster) or searching < self.project.workspace.limits.checkers
        return seated and self._affords(rung) and len(seats) < settings.workers

    def _has_idle_core(self) -> bool:
        """One checker is left to the models, so that their checks never wait behind a search."""
        paid = [each.task.rung.paid for each in self.running.values()]
        return not self.fatal and paid.count(False) + any(paid) < self.project.workspace.limits.checkers

    async def _step(self) -> None:
        if self._files_changed and not self._reading:
            self._files_changed, self._reading = False, True
            self.chore(self._read())
        await self.halt([each for each in self.running.values() if self.fatal or self._outdated(each)])
        situation = self.situation()
        if not (self.paused or self.obstacle or self._reading or self.out_of_time):
            for task in agenda(situation, self._has_room):
                self.start(situation, Assignment(task))
            for task in takewhile(lambda _: self._has_idle_core(), races(situation)):
                self.start(situation, Assignment(task))
        self._has_work = bool(self.running or next(agenda(situation, self._affords), None))
        nodes = self.project.blueprint.nodes
        self.project.workspace.pool.wanted = {
            nodes[each.task.node].module for each in self.running.values() if each.task.node in nodes
        }
        self.board = self.project.board(situation.standings)
        self._publish()

    def publish_now(self) -> None:
        self.board = self.project.board(self.situation().standings)
        self._publish()

    def _phase(self) -> Phase:
        if self._stopped or self.auditing:
            return Phase.STOPPED if self._stopped else Phase.AUDITING
        if self.paused or self.budget.exhausted or self.obstacle:
            return Phase.PAUSED
        return Phase.RUNNING if self.running or self._has_work else Phase.IDLE

    def _outage(self) -> str:
        return self.budget.outages.describe() if self.running else ""

    def _publish(self) -> None:
        project, settings, exhausted = self.project, self.project.settings, self.budget.exhausted
        if bool(outage := self._outage()) != bool(self._told_outage) and (outage or self.running):
            project.say(f"! {outage}" if outage else "The model answers again.")
        self._told_outage = outage
        self.board.run = Run(
            self._phase(),
            self.obstacle or ("The budget is spent. Raise it to go on." if exhausted else ""),
            self.scope.describe(project),
            settings.roles()["prover"].name if self.has_model else "none",
            settings.workers,
            self.budget.run.limit,
            self.budget.run.spent,
            tuple(
                Activity(r.task.node, r.task.rung, r.attempt.id, r.attempt.started, r.attempt.model)
                for r in self.running.values()
            ),
            exhausted and not self.obstacle,
            project.alerted,
            outage,
        )
        with project.store.transaction():
            self._publisher.publish(self.board)
            project.store.view.run.set(self.board.run)

    @property
    def obstacle(self) -> str:
        """Why the model, or the files, cannot be used for now."""
        return self.fatal or self.editor.unreadable

    @property
    def out_of_time(self) -> bool:
        return time.monotonic() >= self._deadline

    @property
    def at_rest(self) -> bool:
        """Whether nothing more will happen unless a person acts. A paused run rests only once it has done all."""
        if self.out_of_time:
            return not self.running
        if self.running or self._chores or self._files_changed or self._wake.is_set():
            return False
        undone = self._has_work or self.writer.pending() or (self.paused and not self.writer.has_written)
        return bool(self.obstacle or not undone)

    async def run(self) -> None:
        """Runs until it is cancelled. After the time limit it only follows the files."""
        self.wake()
        while True:
            if self._failure:
                raise self._failure
            if self.out_of_time:
                await self.kill(list(self.running.values()))
            if self._wake.is_set():
                self._wake.clear()
                await self._step()
                # A burst of events is handled in one step.
                await asyncio.sleep(0.01)
                continue
            if not (self._chores or self.paused or self.out_of_time) and self.writer.releasable():
                self.chore(self._release())
            self.caught_up.set()
            self.caught_up.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout(0.5):
                    await self._wake.wait()
            if self.setbacks.look_at_files():
                self.wake()
            elif self.board.run.spent != self.budget.run.spent or self._told_outage != self._outage():
                self._publish()

    async def close(self) -> None:
        for chore in self._chores:
            chore.cancel()
        await asyncio.gather(*self._chores, return_exceptions=True)
        await self.kill(list(self.running.values()))
        await self.jobs.close()
        self.board, self._stopped = self.project.board(self.project.standings(self.setbacks.marks())), True
        self._publish()
