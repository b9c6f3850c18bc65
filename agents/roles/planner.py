"""The planner and the refiner: they edit the graph, and prove nothing."""

from typing import Literal

from pydantic import Field

from ...core.attempt import Outcome, Rung
from ...core.budget import Payer
from ...core.errors import Refused
from ...core.note import Note, NoteKind
from ...core.plan import MAX_LEMMAS, Draft, Lemma, Plan
from ...lean.proving.candidates import CandidateChecker
from ..job import Result
from ..loop import Agent, Arguments, Done, Tool, together
from ..models.client import OutOfMoney, Rejected
from ..protocol import KeepNote, OfferPlan, ProposeStatement, ReviewPlan
from ..tools.lean_tools import LeanTools
from . import advisers

TURNS = 16
# The Lean tools that help to state lemmas.
READING_TOOLS = ("lookup", "search")


class LemmaDraft(Arguments):
    lean: str
    """`theorem name (binders) : statement` with no `:=` and no docstring, or a whole `def`."""
    prose: str
    """What it says, in one or two self-contained sentences."""
    sketch: str = ""
    """How it follows from its parents. A theorem needs this."""
    uses: list[str] = []
    """Its parents: theorems of this plan or of the project. Not library lemmas, and not definitions."""

    def lemma(self) -> Lemma:
        return Lemma(self.lean.strip(), self.prose, self.sketch, tuple(self.uses))


class SubmitPlan(Arguments):
    """Hands in the whole plan. It is checked, and comes back with complaints if there are any."""

    lemmas: list[LemmaDraft] = Field(max_length=MAX_LEMMAS)
    target_uses: list[str]
    """The parents of the target itself."""
    target_sketch: str
    """How the target follows from them."""


class Reopen(Arguments):
    node: str
    uses: list[str]
    """All of its new parents."""
    sketch: str
    """How it follows from them."""


class Revise(Arguments):
    """Changes the plan. Lemmas that nothing needs any more are removed for you, and proofs that still check
    are kept."""

    defect: Literal["drift", "source gap", "too hard"]
    """`drift`: the plan said something other than the source, or than what was meant. `source gap`: the source
    itself skips a step or errs. `too hard`: the statements are right, and one needs smaller steps."""
    explanation: str
    """What was wrong and what changes, for the author to read."""
    lemmas: list[LemmaDraft] = Field([], max_length=MAX_LEMMAS)
    """New lemmas, and new versions of the plan's lemmas under their old names."""
    reopen: list[Reopen] = []
    """Nodes whose statements stay but whose parents change."""


class Propose(Arguments):
    """Proposes a change to a statement that a person wrote. It waits for their approval, and ends your task."""

    node: str
    signature: str
    """The new binders and type: all that stands between the name and `:=`."""
    reason: str


class Stop(Arguments):
    """Ends your task without a plan. The operator reads the reason."""

    reason: str = Field(min_length=40)
    missing_prerequisite: bool = False
    """Whether it takes a theory that the library lacks."""


class Planner:
    def __init__(self, agent: Agent) -> None:
        self.agent, self.link = agent, agent.link
        self._judged: set[tuple[str, str]] = set()

    async def unfaithful(self, lemmas: tuple[Lemma, ...], reviewed: str = "") -> list[str]:
        """The check steers and does not decide, so a lemma that is sent again as it was passes.

        Those that stand in `reviewed` have had a closer reading.
        """
        fresh = [
            lemma
            for lemma in lemmas
            if (lemma.lean, lemma.prose) not in self._judged and lemma.lean not in reviewed
        ]
        self._judged |= {(lemma.lean, lemma.prose) for lemma in fresh}
        definitions = [lemma.lean for lemma in lemmas if not lemma.sketch]
        answers = await together(
            *(
                advisers.ask(self.agent, "check", "faithfulness", lemma=lemma, drafted=definitions)
                for lemma in fresh
            )
        )
        return [
            f"A reader doubts that this says what its prose says:\n{lemma.lean}\n{answer.reason}"
            for lemma, answer in zip(fresh, answers, strict=True)
            if answer and not answer.yes
        ]

    async def hand_in(self, draft: Draft, notes: list[Note]) -> Done:
        await self.link.call(ReviewPlan(draft))
        if doubts := await self.unfaithful(draft.lemmas):
            raise Refused(
                "\n\n".join(
                    [*doubts, "Mend these and hand in everything again, or resend it if they are right."]
                )
            )
        return Done(Result(await self.link.call(OfferPlan(Plan(draft, tuple(notes))))))

    async def submit_plan(self, plan: SubmitPlan) -> Done:
        name = self.agent.job.brief.name
        lemmas = tuple(lemma.lemma() for lemma in plan.lemmas)
        draft = Draft(lemmas, ((name, tuple(plan.target_uses)),), plan.target_sketch)
        return await self.hand_in(draft, [Note(name, NoteKind.SKETCH, plan.target_sketch)])

    async def revise(self, change: Revise) -> Done:
        uses = tuple((each.node, tuple(each.uses)) for each in change.reopen)
        draft = Draft(
            tuple(lemma.lemma() for lemma in change.lemmas), uses, f"{change.defect}: {change.explanation}"
        )
        notes = [Note(each.node, NoteKind.SKETCH, each.sketch) for each in change.reopen]
        return await self.hand_in(
            draft, [*notes, Note(self.agent.job.brief.name, NoteKind(change.defect), change.explanation)]
        )

    async def propose(self, proposal: Propose) -> Done:
        await self.link.call(ProposeStatement(proposal.node, proposal.signature, proposal.reason))
        return Done(
            Result(
                Outcome.FAILED,
                f"statement wrong: {proposal.reason} This waits for `approve`:\n{proposal.signature}",
            )
        )

    async def stop(self, arguments: Stop) -> Done:
        if arguments.missing_prerequisite:
            await self.link.call(KeepNote(NoteKind.MISSING, arguments.reason))
        kind = "missing prerequisite" if arguments.missing_prerequisite else "no plan"
        return Done(Result(Outcome.FAILED, f"{kind}: {arguments.reason}"))


async def plan(agent: Agent) -> Result:
    job, planner = agent.job, Planner(agent)
    role = "refiner" if job.rung == Rung.REFINER else "planner"

    lean = LeanTools(agent.link, job, CandidateChecker(agent.link.call, job.skeleton, job.constraints), None)
    tools = [
        *(tool for tool in lean.tools() if tool.name in READING_TOOLS),
        Tool("revise", Revise, planner.revise)
        if role == "refiner"
        else Tool("submit_plan", SubmitPlan, planner.submit_plan),
        Tool("propose", Propose, planner.propose),
        Tool("stop", Stop, planner.stop),
    ]
    try:
        result = await agent.converse(role, role, tools, TURNS, skeleton=job.skeleton)
    except (OutOfMoney, Rejected) as error:
        if isinstance(error, OutOfMoney) and error.payer != Payer.NODE:
            raise
        return Result(Outcome.FAILED, f"no plan: {error}")
    return result or Result(Outcome.FAILED, f"no plan: the {role}'s drafts were all sent back")
