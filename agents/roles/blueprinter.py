"""From a paper to definitions and statements: the blueprinter, and the reviewer of its targets."""

from dataclasses import replace

from pydantic import Field

from ...core.attempt import Outcome
from ...core.errors import Refused
from ...core.plan import MAX_LEMMAS, Draft, PaperDraft, StatedTarget
from ..job import Result
from ..loop import Agent, Arguments, Done, Tool, together
from ..models.client import Rejected
from ..protocol import OfferPaper, ReviewPaper
from . import advisers
from .planner import LemmaDraft, Planner

TURNS = 24


class Entry(LemmaDraft):
    source: str = ""
    """The label of the paper's statement that this is (for a PDF, its name and page). Empty for a step of your own."""


class SourceGap(Arguments):
    node: str
    """The Lean name of the entry that it concerns."""
    explanation: str
    """What the paper skips or gets wrong, and what you did about it, for its author to read."""


class Missing(Arguments):
    source: str
    """The label of the target that cannot be stated or proved."""
    prerequisite: str


class SubmitBlueprint(Arguments):
    """Hands in the whole blueprint. It is checked and reviewed, and comes back if there are defects."""

    entries: list[Entry] = Field(max_length=MAX_LEMMAS)
    """Definitions first, each after those that it uses. Then lemmas and targets."""
    targets: list[str]
    """The Lean names of the targets."""
    gaps: list[SourceGap] = []
    missing: list[Missing] = []
    """Targets that are left out because the library lacks a theory."""


class Blueprinter:
    def __init__(self, agent: Agent) -> None:
        self.agent, self.planner = agent, Planner(agent)
        # What the reviewer has passed, with the back-translation that it saw.
        self._clean: dict[StatedTarget, str] = {}

    async def reviewed(self, target: StatedTarget) -> str:
        """The defects of one target. The translator sees no prose, and no name of the statement."""
        if target in self._clean:
            return ""
        reading = await self.agent.converse(
            "reviewer", "translator", definitions=target.definitions, statement=target.blind
        )
        answer = await advisers.ask(self.agent, "reviewer", "reviewer", target=target, reading=reading or "")
        if answer and answer.yes:
            self._clean[target] = reading or ""
            return ""
        return f"The reviewer finds defects in `{target.name}`:\n{answer.reason if answer else 'No verdict.'}"

    async def submit(self, given: SubmitBlueprint) -> Done:
        link = self.agent.link
        lemmas = tuple(replace(entry.lemma(), source=entry.source.strip()) for entry in given.entries)
        draft = PaperDraft(
            Draft(lemmas, ((self.agent.job.brief.name, tuple(given.targets)),)),
            tuple((gap.node, gap.explanation) for gap in given.gaps),
            tuple((each.source, each.prerequisite) for each in given.missing),
        )
        targets = await link.call(ReviewPaper(draft))
        defects = [*filter(None, await together(*map(self.reviewed, targets)))]
        reviewed = "\n".join(target.lean + target.definitions for target in targets)
        defects += await self.planner.unfaithful(lemmas, reviewed)
        if defects:
            raise Refused("\n\n".join([*defects, "Mend these, and hand in the whole blueprint again."]))
        readings = {target.name: self._clean[target] for target in targets}
        return Done(Result(await link.call(OfferPaper(draft, readings))))


async def write_blueprint(agent: Agent) -> Result:
    blueprinter = Blueprinter(agent)
    tools = [
        *blueprinter.planner.library.tools(),
        Tool("submit_blueprint", SubmitBlueprint, blueprinter.submit),
    ]
    try:
        result = await agent.converse("blueprinter", "blueprinter", tools, TURNS)
    except Rejected as error:
        return Result(Outcome.FAILED, str(error))
    return result or Result(Outcome.FAILED, "its drafts were all sent back")
