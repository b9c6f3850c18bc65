"""The planner and the refiner: they edit the graph, and prove nothing."""

import re
from dataclasses import replace
from typing import Literal

from pydantic import Field

from ...core.attempt import Outcome, Rung
from ...core.budget import Payer
from ...core.errors import Refused
from ...core.note import Note, NoteKind
from ...core.plan import MAX_LEMMAS, Draft, Lemma, Plan
from ...lean.proving.candidates import CandidateChecker
from ...lean.proving.helpers import mentions
from ..job import Result
from ..loop import Agent, Arguments, Done, Tool, together
from ..models.client import OutOfMoney, Rejected
from ..protocol import KeepNote, OfferPlan, ProposeStatement, ReviewPlan
from ..tools.library import LibraryTools, is_library_name, missing_name
from . import advisers

TURNS = 16
# So many lemmas are read in one request.
READ_TOGETHER = 40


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


class PlannedLemma(LemmaDraft):
    proof: str = ""
    """Your tactics for it, if you see them. Lean mends small faults, and a prover the rest."""

    def lemma(self) -> Lemma:
        return replace(super().lemma(), proof=self.proof)


class SubmitPlan(Arguments):
    """Hands in a plan: lemmas, each of which gets a prover of its own. It comes back if it has faults."""

    lemmas: list[PlannedLemma] = Field(max_length=MAX_LEMMAS)
    target_uses: list[str]
    """The parents of the target itself."""
    target_sketch: str
    """How the target follows from them."""
    target_proof: str = ""
    """The same as tactics."""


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
    lemmas: list[PlannedLemma] = Field([], max_length=MAX_LEMMAS)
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
        self.library = LibraryTools(
            agent.link, CandidateChecker(agent.link.call, agent.job.skeleton, agent.job.constraints)
        )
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
        batches = [fresh[start : start + READ_TOGETHER] for start in range(0, len(fresh), READ_TOGETHER)]
        answers = await together(
            *(
                advisers.ask(self.agent, "check", "faithfulness", lemmas=batch, drafted=definitions)
                for batch in batches
            )
        )
        return [
            f"A reader doubts that each says what its prose says:\n{answer.reason}"
            for answer in answers
            if answer and not answer.yes
        ]

    async def _with_real_names(self, draft: Draft, notes: list[Note]) -> Plan:
        """A name that the library lacks is taken out of the sketches, and its provers are told of the nearest."""
        sketches = [*(lemma.sketch for lemma in draft.lemmas), *(note.text for note in notes)]
        own = " ".join([self.agent.job.skeleton.text, *(lemma.lean for lemma in draft.lemmas)])
        words = dict.fromkeys(word for sketch in sketches for word in re.findall(r"`([^`\s]+)`", sketch))
        names = [word for word in words if is_library_name(word) and not mentions(own, word)]
        unknown = [
            name for name, known in zip(names, await self.library.known(names), strict=True) if not known
        ]
        for name in unknown:
            await self.link.call(
                KeepNote(NoteKind.UNKNOWN_NAME, missing_name(name, await self.library.nearest(name)))
            )

        def real(sketch: str) -> str:
            return re.sub(
                r"`([^`\s]+)`", lambda word: "a library lemma" if word[1] in unknown else word[0], sketch
            )

        return Plan(
            replace(draft, lemmas=tuple(replace(lemma, sketch=real(lemma.sketch)) for lemma in draft.lemmas)),
            tuple(
                replace(note, text=real(note.text)) if note.kind == NoteKind.SKETCH else note
                for note in notes
            ),
        )

    async def hand_in(self, draft: Draft, notes: list[Note]) -> Done:
        await self.link.call(ReviewPlan(draft))
        if doubts := await self.unfaithful(draft.lemmas):
            raise Refused(
                "\n\n".join(
                    [*doubts, "Mend these and hand in everything again, or resend it if they are right."]
                )
            )
        return Done(Result(await self.link.call(OfferPlan(await self._with_real_names(draft, notes)))))

    async def submit_plan(self, plan: SubmitPlan) -> Done:
        name = self.agent.job.brief.name
        lemmas = tuple(lemma.lemma() for lemma in plan.lemmas)
        draft = Draft(lemmas, ((name, tuple(plan.target_uses)),), plan.target_sketch, plan.target_proof)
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
            return Done(Result(Outcome.FAILED, f"missing prerequisite: {arguments.reason}"))
        return Done(self.declined(arguments.reason))

    def declined(self, reason: str) -> Result:
        """Where the planner has no plan, the node goes to the prover."""
        return Result(
            Outcome.FAILED if self.agent.job.rung == Rung.REFINER else Outcome.ANSWERED, f"no plan: {reason}"
        )


async def plan(agent: Agent) -> Result:
    job, planner = agent.job, Planner(agent)
    role = "refiner" if job.rung == Rung.REFINER else "planner"

    tools = [
        *planner.library.tools(),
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
    return result or planner.declined(f"the {role}'s drafts were all sent back")
