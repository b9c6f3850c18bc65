"""Carries out one attempt: with a stored result, a prover, or an outside agent."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from ...agents.job import Job, Model, Opening, Result
from ...agents.protocol import PerformJob
from ...core.agenda import Situation, Task, blocks_most
from ...core.attempt import Attempt, Outcome, Rung
from ...core.budget import Allowance, Cost
from ...core.calls import Handlers, adapter
from ...core.errors import Problem, Refused
from ...core.ladder import stored
from ...core.node import Node
from ...core.text import digest
from ...lean.checker.requests import CheckerClient
from ...lean.proving.splice import Candidate
from ...lean.runtime.program import Failure, Undecided
from . import briefs
from .budget import CommandBudget, Funds
from .local import LocalRunner, Runner
from .mending import mended
from .prices import require_limit
from .service import AttemptService, Owners, ProverService
from .writer import Overtaken

if TYPE_CHECKING:
    from .outside import OutsideAgent

# How many of a node's stored results Lean checks again.
MOST_STORED = 4


@dataclass(frozen=True)
class Assignment:
    """A task, and what an operator's action adds to it."""

    task: Task
    command: CommandBudget = field(default_factory=CommandBudget)
    question: str = ""


class Jobs:
    def __init__(self, owners: Owners, seconds_left: Callable[[], float]) -> None:
        self._owners, self._seconds_left = owners, seconds_left
        self._project, self._attempts = owners.editor.project, owners.attempts
        settings = self._project.settings
        self._local = LocalRunner(self._project.location.state, settings.secrets())
        self._runner: Runner = self._local
        if settings.cluster:
            from .cluster import ClusterRunner

            self._runner = ClusterRunner(self._project, settings.cluster)
        # Outside agents, by node and goal.
        self._outside: dict[tuple[str, str], OutsideAgent] = {}

    async def close(self) -> None:
        for runner in {self._runner, self._local}:
            await runner.close()

    def models(self, name: str, command: CommandBudget) -> dict[str, Model]:
        """The roles' models for a node. The command's choice comes first, then that of `retry --model`."""
        settings = self._project.settings.within(command.limits)
        if not command.limits.model and (own := self._project.store.settings.of(name).model):
            settings = settings.model_copy(update={"model": own, "models": {}})
        models = settings.roles()
        require_limit(settings, models.values())
        return models

    def begin(self, assignment: Assignment) -> Attempt:
        task, model = assignment.task, ""
        if task.rung == Rung.AGENT:
            model = Path(self._project.settings.prover_command[0]).name
        elif task.rung.paid:
            model = self.models(task.node, assignment.command)[task.rung].name
        context_hash = self._project.blueprint[task.node].context_hash
        return self._attempts.begin(
            Attempt(task.node, task.rung, task.goal_hash, context_hash, model=model, last=task.last)
        )

    async def perform(self, situation: Situation, assignment: Assignment, attempt: Attempt) -> Result:
        task = assignment.task
        try:
            if task.rung == Rung.STORED:
                found = stored(situation.blueprint[task.node], situation.history[task.node])[:MOST_STORED]
                result = await self._stored(situation, task, found) or Result(
                    Outcome.FAILED, "no stored proof checks any more"
                )
            elif task.rung == Rung.AGENT:
                result = await self._by_command(situation, task, attempt)
            else:
                result = await self._refined_before(situation, task) or await self._proved(
                    situation, assignment, attempt
                )
        except Overtaken:
            result = Result(Outcome.INTERRUPTED, "its node changed")
        except (Failure, Undecided, Refused) as error:
            result = Result(Outcome.UNDECIDED, str(error))
        except BaseException:
            self._attempts.interrupt(attempt.id)
            raise
        self._attempts.conclude(attempt.id, result, () if task.without else situation.left(task.node))
        return result

    def _require_current(self, situation: Situation, task: Task) -> Node:
        node, was = self._project.blueprint.nodes.get(task.node), situation.blueprint[task.node]
        if node is None or node.state_hash != was.state_hash:
            raise Overtaken
        return node

    async def _stored(self, situation: Situation, task: Task, found: list[Attempt]) -> Result | None:
        """A proof that has never been laid out came with a plan, and has not been checked yet."""
        constraints = briefs.constraints(self._project, situation, task)
        proofs = {each: adapter(Candidate).validate_json(each.found) for each in found if not each.plans}
        for earlier in (each for each in found if each.plans or proofs[each].layouts):
            self._require_current(situation, task)
            with suppress(Refused):
                await self._owners.writer.stored(earlier, constraints)
                return Result(
                    Outcome.ANSWERED, f"a stored {'plan' if earlier.plans else 'proof'} still checks"
                )
        # Mending takes time, so of those that were just refused only the likeliest gets it.
        mendable = [each for place, each in enumerate(proofs) if place == 0 or not proofs[each].layouts]
        for earlier in reversed(mendable):
            goal = self._require_current(situation, task)
            if candidate := await mended(self._project, situation, goal, proofs[earlier], constraints):
                with suppress(Refused):
                    await self._owners.writer.proof(earlier, goal, candidate, constraints)
                    return Result(Outcome.ANSWERED, "a stored proof checks, once Lean has mended it")
        return None

    async def _refined_before(self, situation: Situation, task: Task) -> Result | None:
        """The refiner may have answered these very failures already."""
        same = Rung.REFINER, Outcome.FOUND, task.goal_hash
        found = [
            each
            for each in situation.history.get(task.node, ())
            if (each.rung, each.outcome, each.goal_hash) == same
        ]
        return await self._stored(situation, task, found[-1:])

    async def outside_agent(
        self, situation: Situation, task: Task, attempt: Attempt | None = None
    ) -> OutsideAgent:
        """The outside agent's work on the node so far. `attempt` begins it anew."""
        from .outside import OutsideAgent

        project, key, goal = (
            self._project,
            (task.node, task.goal_hash),
            self._require_current(situation, task),
        )
        if (
            attempt
            or key not in self._outside
            or self._outside[key].service.outcome not in (Outcome.RUNNING, Outcome.ANSWERED)
        ):
            funds = Funds(Allowance(project.settings.node_budget))
            job = await briefs.job(
                project, situation, task, self.models(task.node, funds.command), self._seconds_left()
            )
            attempt = attempt or self._attempts.begin(
                Attempt(task.node, task.rung, task.goal_hash, outcome=Outcome.ANSWERED, model="mcp")
            )
            self._outside[key] = OutsideAgent(ProverService(self._owners, attempt, funds, goal, job))
        return self._outside[key]

    async def _by_command(self, situation: Situation, task: Task, attempt: Attempt) -> Result:
        try:
            return await (await self.outside_agent(situation, task, attempt)).by_command()
        except Problem as problem:
            return Result(Outcome.INTERRUPTED, fatal=str(problem))
        finally:
            self._outside.pop((task.node, task.goal_hash), None)

    async def _run(self, runner: Runner, job: Job, service: AttemptService) -> Result:
        try:
            return await runner.perform(
                PerformJob(job, self._project.store.attempts.replies(service.attempt.id)), service
            )
        finally:
            self._owners.budget.abandon(service.attempt.id)

    def _may_race(self, situation: Situation, task: Task) -> bool:
        settings, run = self._project.settings, self._owners.budget.run
        spare = len(situation.busy) + 2 <= settings.workers and run.limit - run.spent >= settings.node_budget
        return task.rung == Rung.PROVER and spare and blocks_most(situation, task.node)

    async def _proved(self, situation: Situation, assignment: Assignment, attempt: Attempt) -> Result:
        project, task, settings = self._project, assignment.task, self._project.settings
        goal, left = self._require_current(situation, task), self._seconds_left()
        models = self.models(task.node, assignment.command) if task.rung.paid else {}
        job = await briefs.job(project, situation, task, models, left)
        opening = Opening(replace(job.brief, question=assignment.question), job.skeleton)
        allowance = Allowance(math.inf)
        if task.rung.paid:
            if attempt.opening:
                opening = adapter(Opening).validate_json(attempt.opening)
            self._attempts.keep_opening(attempt.id, adapter(Opening).dump_json(opening).decode())
            dollars = project.store.settings.of(task.node).budget or settings.node_budget
            spent = project.store.spending.settled([attempt.id]).get(attempt.id, Cost()).usd
            allowance = Allowance(dollars * (2 if attempt.plans else 1), spent)
        job = replace(
            job, brief=opening.brief, skeleton=opening.skeleton, races=self._may_race(situation, task)
        )
        service = ProverService(self._owners, attempt, Funds(allowance, assignment.command), goal, job)
        result = await self._run(self._runner, job, service)
        if (
            task.rung == Rung.SEARCH
            and result.outcome == Outcome.FAILED
            and job.seconds < settings.search_seconds
        ):
            return Result(Outcome.INTERRUPTED, "the time limit cut its search short", cut_short=True)
        return result

    async def perform_for_paper(
        self, paper: str, job: Job, command: CommandBudget, client: CheckerClient, handlers: Handlers
    ) -> Result:
        """The attempt belongs to no node, and is filed under the paper's name. It runs here, where the preview is."""
        attempt = self._attempts.begin(
            Attempt(paper, job.rung, digest(job.brief), model=job.models[job.rung].name)
        )
        self._attempts.keep_opening(attempt.id, "{}")
        service = AttemptService(self._owners, attempt, Funds(Allowance(math.inf), command), client, handlers)
        try:
            result = await self._run(self._local, job, service)
        except BaseException:
            self._attempts.interrupt(attempt.id)
            raise
        self._attempts.conclude(attempt.id, result)
        if result.fatal:
            raise Problem(result.fatal)
        return result
