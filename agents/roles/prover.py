"""The model prover: one node, the Lean tools, and advisers to ask."""

import asyncio
from dataclasses import replace
from typing import Any, Literal

from pydantic import Field

from ...core.attempt import Outcome, Rung
from ...core.budget import Payer
from ...core.errors import Refused
from ...core.text import clip
from ...lean.proving.candidates import CandidateChecker
from ...lean.proving.leads import leads
from ...lean.proving.splice import Candidate, splice
from ..job import Model, Result
from ..loop import Agent, Arguments, Done, Tool, raise_gravest
from ..models.client import OutOfMoney, Rejected
from ..protocol import OfferProof
from ..tools.lean_tools import LeanTools
from . import advisers
from .planner import Planner, SubmitPlan

# `submit` does the work of the tools that only check, and each tool's schema is paid for with every request.
TOOLS = "submit", "amend", "lookup", "search", "disprove", "propose_import"
# A conversation has stalled after so many turns in a row whose proofs leave no fewer steps than its best.
PATIENCE = 4


class GiveUp(Arguments):
    """Ends your work without a proof, and says why."""

    verdict: Literal["statement wrong", "proof too hard"]
    obstacle: str = Field(min_length=40)
    """The concrete obstacle: the failing case, or the goal that you cannot close and why."""
    helpers: list[str] = []
    """Lemmas that would get past it, each as `theorem name … : …` without a proof."""


class AskPartner(Arguments):
    """Asks another model for a different route. It sees the statement and your failed attempts."""

    question: str


class InformalProof(Arguments):
    """Gets a proof in prose that has been verified independently. It is costly: use it when you lack the
    mathematical idea, not for trouble with Lean."""

    claim: str
    """A self-contained statement."""


class Delegate(Arguments):
    """Hands a subgoal that keeps blocking you to a fresh prover. Once proved, it is there for all your calls."""

    statement: str
    """`theorem name … : …`, self-contained and without a proof."""
    hint: str


ARGUMENTS: dict[str, type[Arguments]] = {
    "give_up": GiveUp,
    "ask_partner": AskPartner,
    "informal_proof": InformalProof,
}


class Prover:
    def __init__(self, agent: Agent, lean: LeanTools, nested: bool = False) -> None:
        self.agent, self.lean, self.nested = agent, lean, nested
        self.advice = list(agent.job.brief.advice)
        # Of its last conversation: the turns, and the fewest open steps in each turn that handed in a proof.
        self._turns, self._bests, self.stalled = 0, list[tuple[int, float]](), False
        # The provers that race with it share this. It is set once one of them has settled the node.
        self.over = asyncio.Event()

    async def give_up(self, arguments: GiveUp) -> Done:
        return Done(
            Result(Outcome.FAILED, f"{arguments.verdict}: {arguments.obstacle}", tuple(arguments.helpers))
        )

    async def ask_partner(self, arguments: AskPartner) -> str:
        skeleton, question = self.lean.checker.skeleton, arguments.question
        advice = await advisers.partner(self.agent, skeleton, question, self.lean.failures, self.advice)
        self.advice += [f"Question: {question}", f"You: {advice}"]
        return advice

    async def informal_proof(self, arguments: InformalProof) -> str:
        return await advisers.informal_proof(self.agent, arguments.claim)

    async def delegate(self, arguments: Delegate) -> str:
        outer = self.lean
        text = f"{arguments.statement.strip()} := by\n  sorry"
        checker = await CandidateChecker.for_text(
            outer.link.call, text, outer.checker.constraints, invented=True
        )
        if len(checker.skeleton.holes) != 1:
            raise Refused("Give a statement without `:=` or `sorry`.")

        async def deliver(candidate: Candidate) -> str:
            return splice(checker.skeleton, candidate).text

        job = replace(outer.job, negation="", brief=replace(outer.job.brief, unfinished=None))
        inner = Prover(self.agent, LeanTools(outer.link, job, checker, deliver), nested=True)
        if not isinstance(result := await inner.converse(job.prover, job.turns, arguments.hint), str):
            return f"It was not proved. {result.diagnosis if result else 'The prover ran out of turns.'}"
        outer.kept = replace(outer.kept, helpers=f"{outer.kept.helpers}\n\n{result}".strip())
        return "It is proved. Use it by its name, and do not repeat it in `helpers`."

    def own_tools(self, advisers: bool) -> list[Tool]:
        return [
            Tool(name, each, getattr(self, name))
            for name, each in ARGUMENTS.items()
            if advisers or each is GiveUp
        ]

    def _should_end(self) -> bool:
        """Asked after each turn: whether a rival has won, or the conversation has stalled."""
        self._turns += 1
        if steps := self.lean.open_steps:
            self._bests.append(min(steps))
            steps.clear()
        bests = self._bests
        self.stalled = len(bests) > PATIENCE and min(bests[-PATIENCE:]) >= min(bests[:-PATIENCE])
        return self.stalled or self.over.is_set()

    async def converse(
        self, model: Model, turns: int, hint: str = "", route: str = ""
    ) -> Result | str | None:
        """An outcome, or a nested prover's lemma. A `Result` if it gave up or planned, and None if it just ended."""
        lean, direct = self.lean, self.agent.job.rung == Rung.DIRECT
        tools = [*lean.tools(TOOLS), *self.own_tools(advisers=not direct)]
        if direct:
            tools.append(Tool("submit_plan", SubmitPlan, Planner(self.agent).submit_plan))
        elif not self.nested:
            tools.append(Tool("delegate", Delegate, self.delegate))
        self._turns, self._bests, self.stalled = 0, [], False
        result = await self.agent.converse(
            "prover",
            "prover",
            tools,
            turns,
            model=model,
            until=self._should_end,
            skeleton=lean.checker.skeleton,
            hint=hint,
            route=route,
            closed=sorted(hole + 1 for hole in lean.kept.proofs),
            unfinished=lean.unfinished,
            findings=lean.findings,
            direct=direct,
            allowed=turns,
        )
        if isinstance(result, str):
            self.over.set()
        return result

    def rival(self) -> "Prover":
        """One that races with it. It has the closed holes and the findings, and not the last proof."""
        lean = self.lean
        other = Prover(self.agent, LeanTools(lean.link, lean.job, lean.checker, lean.deliver))
        other.lean.kept, other.lean.unfinished, other.over = lean.kept, None, self.over
        other.lean.findings = lean.findings
        return other

    async def work(self) -> Result | str | None:
        """When the first conversation stalls, the other turns go to a fresh one that thinks harder."""
        job = self.agent.job
        result = await self.converse(job.prover, job.turns)
        turns, model = job.turns - self._turns, job.prover.escalated()
        if not self.stalled or job.rung == Rung.DIRECT or turns < 2:
            return result
        self.agent.link.note(
            "note",
            f"The conversation has stalled. {'Two fresh ones race' if job.races else 'A fresh one takes over'}.",
        )
        routes = [self.converse(model, turns)]
        if job.races:
            routes.append(self.rival().converse(model, turns, route=self.lean.failures[-1]))
        # The loser's request is paid for either way, so it is left to end.
        results: list[Any] = await asyncio.gather(*routes, return_exceptions=True)
        if not self.over.is_set():
            raise_gravest(results)
        return next((each for each in results if isinstance(each, str)), results[0])


def tools_for(agent: Agent) -> LeanTools:
    link, job = agent.link, agent.job

    async def deliver(candidate: Candidate) -> Outcome:
        return await link.call(OfferProof(candidate))

    return LeanTools(link, job, CandidateChecker(link.call, job.skeleton, job.constraints), deliver)


async def prove(agent: Agent) -> Result:
    job, lean = agent.job, tools_for(agent)
    prover, opinions = Prover(agent, lean), job.rung == Rung.PROVER
    try:
        result = await prover.work()
        ended = "its proofs made no more progress" if prover.stalled else f"no proof after {job.turns} turns"
    except OutOfMoney as error:
        if error.payer != Payer.NODE:
            raise
        result, ended, opinions = None, str(error), False
    except Rejected as error:
        result, ended, opinions = None, str(error).rstrip("."), False
    if isinstance(result, str):
        return Result(Outcome(result))
    if result is None:
        last = f" The last failure:\n{clip(lean.failures[-1], 1200)}" if lean.failures else ""
        result = Result(Outcome.FAILED, f"proof too hard: {ended}.{last}")
    if result.outcome != Outcome.FAILED:
        return result
    if lean.sketch and not result.leads:
        result = replace(result, leads=await leads(lean.checker, lean.sketch, job.brief.name))
    await lean.leave()
    try:
        found = await advisers.second_opinions(agent, job.skeleton.text, result.diagnosis) if opinions else []
    except (OutOfMoney, Rejected) as error:
        if isinstance(error, OutOfMoney) and error.payer != Payer.NODE:
            raise
        found = []
    return replace(result, diagnosis="\n".join([result.diagnosis, *found]))
