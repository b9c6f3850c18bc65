"""One attempt at a node, from its task to its outcome in the store."""

from __future__ import annotations

import json
import math
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..agents.job import JOB, Model, Result
from ..core.agenda import Situation, Task
from ..core.budget import Purse
from ..core.errors import Problem, Refused
from ..core.ladder import Outcome, Rung
from ..core.paper import Paper, Statement
from ..core.text import digest
from ..lean.resident import Failure, Undecided
from ..store.tables import Attempt, Reply, Spend
from . import briefs, papers
from .desk import Desk
from .fills import CANDIDATE
from .papers import PaperDesk, scaffolded
from .provers import Crew
from .scribe import Scribe
from .treasury import Treasury, require_limit

if TYPE_CHECKING:
    from .visits import Visit

ROLE = {Rung.DIRECT: "prover"}


class Attempts:
    def __init__(
        self, scribe: Scribe, treasury: Treasury, provers: Crew, seconds_left: Callable[[], float]
    ) -> None:
        self.session, self._scribe, self._treasury = scribe.session, scribe, treasury
        self._provers, self._seconds_left = provers, seconds_left
        # Outside agents, by node and question.
        self._visits: dict[tuple[str, str], Visit] = {}

    def models(self, name: str) -> dict[str, Model]:
        """The roles' models for a node. `retry --model` overrides the settings'."""
        settings = self.session.settings
        for note in self.session.history.notes(name, "model")[-1:]:
            settings = settings.model_copy(update={"model": note.text, "models": {}})
        models = settings.roles()
        require_limit(settings, {model.name for model in models.values()})
        return models

    def begin(self, task: Task) -> Attempt:
        """An interrupted attempt at the same question is taken up again."""
        history, node = self.session.history, self.session.blueprint[task.node]
        if task.rung == Rung.AGENT:
            model = Path(self.session.settings.prover_command[0]).name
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
        session = self.session
        setting, terms = session.snapshot.origin(task.node).setting, briefs.terms(session, situation, task)
        for earlier in [a for a in session.history.of(task.node) if a.outcome == Outcome.FOUND][::-1][:4]:
            session.history.save(earlier, question=task.question)
            try:
                await self._scribe.proof(earlier, setting, CANDIDATE.validate_json(earlier.found), terms)
            except Refused:
                continue
            return Result(Outcome.ANSWERED, "a stored proof still checks")
        return Result(Outcome.FAILED, "no stored proof checks any more")

    async def visit(self, situation: Situation, task: Task, attempt: Attempt | None = None) -> Visit:
        """The outside agent's work on the node so far. `attempt` begins it anew."""
        from .visits import Visit

        key = task.node, task.question
        if (
            attempt
            or key not in self._visits
            or self._visits[key].desk.attempt.outcome not in (Outcome.RUNNING, Outcome.ANSWERED)
        ):
            job = await briefs.job(
                self.session, situation, task, self.models(task.node), self._seconds_left()
            )
            attempt = attempt or Attempt(
                node=task.node,
                rung=task.rung,
                question=task.question,
                surroundings="",
                outcome=Outcome.ANSWERED,
                model="mcp",
            )
            self.session.history.save(attempt)
            purse = Purse(self.session.settings.node_budget)
            self._visits[key] = Visit(Desk(self._scribe, self._treasury, attempt, job, purse))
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
    ) -> tuple[PaperDesk, Result]:
        """The attempt belongs to no node. It is filed under the paper's name."""
        session, history = self.session, self.session.history
        async with session.lock:
            at = (await scaffolded(session, module)).after
        job = papers.job(session, at, paper, wanted, session.settings.roles())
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
        desk, result = (
            PaperDesk(self._scribe, self._treasury, attempt, job, at, paper),
            Result(Outcome.INTERRUPTED),
        )
        try:
            result = await self._provers.perform(job, self._journal(attempt), desk)
        finally:
            self._treasury.abandon(attempt)
            if attempt.outcome == Outcome.RUNNING:
                history.save(attempt, outcome=result.outcome, diagnosis=result.diagnosis)
        if result.fatal:
            raise Problem(result.fatal)
        return desk, result

    def _journal(self, attempt: Attempt) -> dict[str, object]:
        return {
            row.turn: json.loads(row.value)
            for row in self.session.store.rows(Reply, Reply.attempt == attempt.id)
        }

    async def _proved(self, situation: Situation, task: Task, attempt: Attempt, question: str) -> Result:
        session, store = self.session, self.session.store
        models = self.models(task.node) if task.rung.paid else {}
        job = await briefs.job(session, situation, task, models, self._seconds_left())
        job = replace(job, brief=replace(job.brief, question=question))
        if attempt.job:
            # The same words as before, so that the replies that were paid for still fit.
            job = replace(job, brief=JOB.validate_json(attempt.job).brief)
        elif task.rung.paid:
            session.history.save(attempt, job=JOB.dump_json(replace(job, unproved={})).decode())
        raised = [float(note.text) for note in session.history.notes(task.node, "budget")[-1:]]
        allowance = (raised or [session.settings.node_budget])[0] * (
            2 if task.rung in (Rung.PLANNER, Rung.REFINER) else 1
        )
        spent = store.spending("attempt", Spend.attempt == attempt.id, Spend.settled).get(attempt.id, (0.0,))[
            0
        ]
        purse = Purse(allowance if task.rung.paid else math.inf, spent)
        try:
            return await self._provers.perform(
                job, self._journal(attempt), Desk(self._scribe, self._treasury, attempt, job, purse)
            )
        finally:
            self._treasury.abandon(attempt)

    async def perform(self, situation: Situation, task: Task, attempt: Attempt, question: str = "") -> Result:
        history = self.session.history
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
        node = self.session.blueprint.nodes.get(task.node)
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
