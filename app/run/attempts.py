"""One attempt at a node, from its task to its outcome in the store."""

from __future__ import annotations

import json
import math
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ...agents.job import JOB, Model, Result
from ...core.agenda import Situation, Task
from ...core.budget import Allowance
from ...core.errors import Problem, Refused
from ...core.ladder import Outcome, Rung
from ...core.paper import Paper, Statement
from ...core.text import digest
from ...lean.runtime.program import Failure, Undecided
from ...store.tables import Attempt, Reply, Spend
from ..papers import drafting
from ..papers.drafting import PaperService, scaffolded
from ..revisions.fills import CANDIDATE
from . import briefs
from .budget import Budget, require_limit
from .local import Runner
from .results import Scribe
from .service import ProverService

if TYPE_CHECKING:
    from .outside import OutsideAgent

ROLE = {Rung.DIRECT: "prover"}


class Attempts:
    def __init__(
        self, scribe: Scribe, budget: Budget, provers: Runner, seconds_left: Callable[[], float]
    ) -> None:
        self.project, self._scribe, self._budget = scribe.project, scribe, budget
        self._provers, self._seconds_left = provers, seconds_left
        # Outside agents, by node and question.
        self._visits: dict[tuple[str, str], OutsideAgent] = {}

    def models(self, name: str) -> dict[str, Model]:
        """The roles' models for a node. `retry --model` overrides the settings'."""
        settings = self.project.settings
        for note in self.project.history.notes(name, "model")[-1:]:
            settings = settings.model_copy(update={"model": note.text, "models": {}})
        models = settings.roles()
        require_limit(settings, {model.name for model in models.values()})
        return models

    def begin(self, task: Task) -> Attempt:
        """An interrupted attempt at the same question is taken up again."""
        history, node = self.project.history, self.project.blueprint[task.node]
        if task.rung == Rung.AGENT:
            model = Path(self.project.settings.prover_command[0]).name
        else:
            model = self.models(task.node)[ROLE.get(task.rung, task.rung)].name if task.rung.paid else ""
        same = (task.rung, task.question, Outcome.INTERRUPTED, model, False)
        found = [a for a in history.of(task.node) if (a.rung, a.question, a.outcome, a.model, a.void) == same]
        attempt = found[-1] if found and task.rung != Rung.PARTNER else None
        attempt = attempt or Attempt(
            node=task.node, rung=task.rung, question=task.question, surroundings="", outcome="", model=model
        )
        history.save(attempt, outcome=Outcome.RUNNING, surroundings=node.surroundings, ended=None)
        return attempt

    async def _stored(self, situation: Situation, task: Task) -> Result:
        """Lean rechecks what was found before, newest first."""
        project = self.project
        skeleton, constraints = (
            project.snapshot.origin(task.node).skeleton,
            briefs.constraints(project, situation, task),
        )
        for earlier in [a for a in project.history.of(task.node) if a.outcome == Outcome.FOUND][::-1][:4]:
            project.history.save(earlier, question=task.question)
            try:
                await self._scribe.proof(
                    earlier, skeleton, CANDIDATE.validate_json(earlier.found), constraints
                )
            except Refused:
                continue
            return Result(Outcome.ANSWERED, "a stored proof still checks")
        return Result(Outcome.FAILED, "no stored proof checks any more")

    async def visit(self, situation: Situation, task: Task, attempt: Attempt | None = None) -> OutsideAgent:
        """The outside agent's work on the node so far. `attempt` begins it anew."""
        from .outside import OutsideAgent

        key = task.node, task.question
        if (
            attempt
            or key not in self._visits
            or self._visits[key].client.attempt.outcome not in (Outcome.RUNNING, Outcome.ANSWERED)
        ):
            job = await briefs.job(
                self.project, situation, task, self.models(task.node), self._seconds_left()
            )
            attempt = attempt or Attempt(
                node=task.node,
                rung=task.rung,
                question=task.question,
                surroundings="",
                outcome=Outcome.ANSWERED,
                model="mcp",
            )
            self.project.history.save(attempt)
            allowance = Allowance(self.project.settings.node_budget)
            self._visits[key] = OutsideAgent(
                ProverService(self._scribe, self._budget, attempt, job, allowance)
            )
        return self._visits[key]

    async def _by_command(self, situation: Situation, task: Task, attempt: Attempt) -> Result:
        try:
            return await (await self.visit(situation, task, attempt)).by_command()
        except Problem as problem:
            return Result(Outcome.INTERRUPTED, fatal=str(problem))
        finally:
            self._visits.pop((task.node, task.question), None)

    async def write_blueprint(
        self, module: str, paper: Paper, wanted: list[Statement]
    ) -> tuple[PaperService, Result]:
        """The attempt belongs to no node. It is filed under the paper's name."""
        project, history = self.project, self.project.history
        async with project.lock:
            at = (await scaffolded(project, module)).after
        job = drafting.job(project, at, paper, wanted, project.settings.roles())
        question, model = digest(job.brief), job.models["blueprinter"].name
        same = [
            a
            for a in history.of(paper.name)
            if (a.question, a.outcome, a.model) == (question, Outcome.INTERRUPTED, model)
        ]
        attempt = (
            same[-1]
            if same
            else Attempt(
                node=paper.name,
                rung=job.rung,
                question=question,
                surroundings="",
                outcome="",
                model=model,
                job="{}",
            )
        )
        history.save(attempt, outcome=Outcome.RUNNING)
        client, result = (
            PaperService(self._scribe, self._budget, attempt, job, at, paper),
            Result(Outcome.INTERRUPTED),
        )
        try:
            result = await self._provers.perform(job, self._journal(attempt), client)
        finally:
            self._budget.abandon(attempt)
            if attempt.outcome == Outcome.RUNNING:
                history.save(attempt, outcome=result.outcome, diagnosis=result.diagnosis)
        if result.fatal:
            raise Problem(result.fatal)
        return client, result

    def _journal(self, attempt: Attempt) -> dict[str, object]:
        return {
            row.turn: json.loads(row.value)
            for row in self.project.store.rows(Reply, Reply.attempt == attempt.id)
        }

    async def _proved(self, situation: Situation, task: Task, attempt: Attempt, question: str) -> Result:
        project, store = self.project, self.project.store
        models = self.models(task.node) if task.rung.paid else {}
        job = await briefs.job(project, situation, task, models, self._seconds_left())
        job = replace(job, brief=replace(job.brief, question=question))
        if attempt.job:
            # The same words as before, so that the replies that were paid for still fit.
            job = replace(job, brief=JOB.validate_json(attempt.job).brief)
        elif task.rung.paid:
            project.history.save(attempt, job=JOB.dump_json(replace(job, unproved={})).decode())
        raised = [float(note.text) for note in project.history.notes(task.node, "budget")[-1:]]
        dollars = (raised or [project.settings.node_budget])[0] * (
            2 if task.rung in (Rung.PLANNER, Rung.REFINER) else 1
        )
        spent = store.spending("attempt", Spend.attempt == attempt.id, Spend.settled).get(attempt.id, (0.0,))[
            0
        ]
        allowance = Allowance(dollars if task.rung.paid else math.inf, spent)
        try:
            return await self._provers.perform(
                job,
                self._journal(attempt),
                ProverService(self._scribe, self._budget, attempt, job, allowance),
            )
        finally:
            self._budget.abandon(attempt)

    async def perform(self, situation: Situation, task: Task, attempt: Attempt, question: str = "") -> Result:
        history = self.project.history
        try:
            if task.rung == Rung.STORED:
                result = await self._stored(situation, task)
            elif task.rung == Rung.AGENT:
                result = await self._by_command(situation, task, attempt)
            else:
                result = await self._proved(situation, task, attempt, question)
        except (Failure, Undecided, Refused) as error:
            result = Result(Outcome.UNDECIDED, str(error))
        except BaseException:
            if attempt.outcome == Outcome.RUNNING:
                history.save(attempt, outcome=Outcome.INTERRUPTED)
            raise
        diagnosis = result.diagnosis.encode(errors="replace").decode()
        ending = {
            "diagnosis": diagnosis,
            "leads": json.dumps(result.leads),
            "last": task.last and result.outcome == Outcome.FAILED,
        }
        node = self.project.blueprint.nodes.get(task.node)
        if attempt.outcome == Outcome.RUNNING:
            # A prover's word is not enough for these. The desk records them once it has checked.
            claimed = result.outcome in (Outcome.WRITTEN, Outcome.FOUND, Outcome.REFUTED)
            outcome = Outcome.UNDECIDED if claimed else result.outcome
            # What was paid for before a prover or a checker died is taken up again.
            history.save(
                attempt,
                outcome=Outcome.INTERRUPTED if outcome == Outcome.UNDECIDED and attempt.job else outcome,
                **ending,
            )
        elif result.outcome == Outcome.FAILED and attempt.outcome == Outcome.WRITTEN and node and node.holes:
            # It closed some holes and gave up on the others, which are a new question.
            rest = Attempt(
                node=node.name,
                rung=task.rung,
                question=node.question,
                surroundings=node.surroundings,
                outcome=Outcome.FAILED,
                model=attempt.model,
            )
            history.save(rest, **ending)
        return result
