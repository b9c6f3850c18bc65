"""The model prover: one node, the Lean tools, and advisers to ask."""

from dataclasses import replace
from typing import Literal

from pydantic import Field

from ...core.attempt import Outcome, Rung
from ...core.budget import Payer
from ...core.errors import Refused
from ...core.text import clip
from ...lean.proving.candidates import CandidateChecker
from ...lean.proving.leads import leads
from ...lean.proving.polish import polish
from ...lean.proving.splice import Candidate, splice
from ..job import Result
from ..loop import Agent, Arguments, Done, Tool
from ..models.client import OutOfMoney, Rejected
from ..protocol import OfferProof
from ..tools.lean_tools import LeanTools
from . import advisers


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

    async def give_up(self, arguments: GiveUp) -> Done:
        return Done(
            Result(Outcome.FAILED, f"{arguments.verdict}: {arguments.obstacle}", tuple(arguments.helpers))
        )

    async def ask_partner(self, arguments: AskPartner) -> str:
        text, question = self.lean.checker.skeleton.text, arguments.question
        advice = await advisers.partner(self.agent, text, question, self.lean.failures, self.advice)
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

        inner = LeanTools(outer.link, replace(outer.job, negation=""), checker, deliver)
        result = await Prover(self.agent, inner, nested=True).converse(arguments.hint)
        if not isinstance(result, str):
            return f"It was not proved. {result.diagnosis if result else 'The prover ran out of turns.'}"
        outer.kept = replace(outer.kept, helpers=f"{outer.kept.helpers}\n\n{result}".strip())
        return "It is proved. Use it by its name, and do not repeat it in `helpers`."

    def tools(self, advisers: bool) -> list[Tool]:
        own = [
            Tool(name, each, getattr(self, name))
            for name, each in ARGUMENTS.items()
            if advisers or each is GiveUp
        ]
        return [*self.lean.tools(), *own]

    async def converse(self, hint: str = "") -> Result | str | None:
        direct = self.agent.job.rung == Rung.DIRECT
        tools = self.tools(advisers=not direct)
        if not (direct or self.nested):
            tools.append(Tool("delegate", Delegate, self.delegate))
        skeleton, turns = self.lean.checker.skeleton, self.agent.job.turns
        return await self.agent.converse(
            "prover", "prover", tools, turns, skeleton=skeleton, hint=hint, direct=direct, allowed=turns
        )


async def prove(agent: Agent) -> Result:
    link, job = agent.link, agent.job
    checker = CandidateChecker(link.call, job.skeleton, job.constraints)

    async def deliver(candidate: Candidate) -> Outcome:
        return await link.call(OfferProof(candidate))

    lean = LeanTools(link, job, checker, deliver)
    opinions = job.rung == Rung.PROVER
    try:
        result = await Prover(agent, lean).converse()
        ended = f"no proof after {job.turns} turns"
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
    if lean.sketch and not result.leads:
        result = replace(result, leads=await leads(checker, lean.sketch, job.brief.name))
    if lean.kept.proofs and (partial := await polish(checker, lean.kept))[1].acceptable:
        await link.call(OfferProof(partial[0]))
    try:
        found = await advisers.second_opinions(agent, job.skeleton.text, result.diagnosis) if opinions else []
    except (OutOfMoney, Rejected) as error:
        if isinstance(error, OutOfMoney) and error.payer != Payer.NODE:
            raise
        found = []
    return replace(result, diagnosis="\n".join([result.diagnosis, *found]))
