"""What the supervisor does for one prover when it asks, wherever that prover runs. Nothing that it says is trusted."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from ...agents import protocol
from ...agents.job import Job
from ...core.attempt import Attempt, Outcome, Rung, Trace
from ...core.budget import Payer
from ...core.calls import Answer, Call, Handlers
from ...core.errors import Refused
from ...core.hit import Findings
from ...core.node import Node
from ...core.note import Note, NoteKind
from ...core.proposal import ProposalKind
from ...core.revision import RevisionKind
from ...core.text import clip
from ...lean.checker.requests import CheckerClient, CommandRequest
from ...lean.proving.candidates import CandidateChecker
from ...lean.proving.counterexample import missing_hypothesis
from ...lean.runtime.program import Undecided
from ..revisions import disproofs, plans, statements
from ..revisions.editor import Editor, Unreadable
from ..revisions.rewrite import Rewrite
from .attempts import Attempts
from .budget import Budget, Funds
from .writer import ResultWriter

MAX_TRACE_CHARACTERS = 20_000


@dataclass(frozen=True)
class Owners:
    """The owners of what a prover's calls can change."""

    editor: Editor
    attempts: Attempts
    writer: ResultWriter
    budget: Budget


class AttemptService:
    """Answers the calls that every kind of attempt makes: for Lean, for money, and for the library."""

    def __init__(
        self, owners: Owners, attempt: Attempt, funds: Funds, client: CheckerClient, more: Handlers
    ) -> None:
        self.project, self.attempt = owners.editor.project, attempt
        self._owners, self._funds, self._client = owners, funds, client
        self._handlers: Handlers = {
            protocol.Reserve: self._reserve,
            protocol.TopUp: self._top_up,
            protocol.Settle: self._settle,
            protocol.SlowDown: self._slow_down,
            protocol.FindInLibrary: self._search,
            protocol.FindNearest: self._nearest,
            **more,
        }

    async def call(self, call: Call[Answer], /) -> Answer:
        if isinstance(call, CommandRequest):
            return await self._client(call)
        return await self._handlers[type(call)](call)

    def tell(self, kind: str, text: str, /) -> None:
        text = clip(self.project.settings.without_secrets(text), MAX_TRACE_CHARACTERS)
        self.project.store.traces.add(Trace(self.attempt.id, kind, text.encode(errors="replace").decode()))

    async def _reserve(self, call: protocol.Reserve) -> protocol.Grant | Payer:
        return await self._owners.budget.reserve(self.attempt, self._funds, call)

    async def _top_up(self, call: protocol.TopUp) -> bool:
        return self._owners.budget.top_up(call.spend)

    async def _settle(self, call: protocol.Settle) -> None:
        with self.project.store.transaction():
            if call.reply:
                self.project.store.attempts.keep_reply(self.attempt.id, call.turn, call.reply)
            self._owners.budget.settle(call.spend, call.usage, answered=bool(call.reply))

    async def _slow_down(self, call: protocol.SlowDown) -> None:
        cause = self.project.settings.without_secrets(call.cause)
        self._owners.budget.outages.failed(call.model, call.seconds, cause)

    async def _search(self, call: protocol.FindInLibrary) -> Findings:
        return await self.project.search(call.query, call.limit)

    async def _nearest(self, call: protocol.FindNearest) -> list[tuple[str, str]]:
        from ...lean.search import nearest_names

        return await nearest_names(self.project.workspace, self.project.snapshot, call.name)


class ProverService(AttemptService):
    """Adds the calls about a node. `goal` is that node as the job describes it."""

    def __init__(self, owners: Owners, attempt: Attempt, funds: Funds, goal: Node, job: Job) -> None:
        handlers: Handlers = {
            protocol.TakeHints: self._hints,
            protocol.KeepNote: self._keep,
            protocol.OfferProof: self._offer_proof,
            protocol.OfferDisproof: self._offer_disproof,
            protocol.ReviewPlan: self._review_plan,
            protocol.OfferPlan: self._offer_plan,
            protocol.ProposeStatement: self._propose_statement,
            protocol.RequestImport: self._propose_import,
        }
        super().__init__(owners, attempt, funds, owners.editor.project.client(goal.name), handlers)
        self.job, self._goal = job, goal
        self._hinted = {note.id for note in self._notes(NoteKind.HINT) if note.at < attempt.started}

    @property
    def outcome(self) -> Outcome:
        return self.project.history[self.attempt.id].outcome

    def _notes(self, kind: NoteKind) -> list[Note]:
        return self.project.store.notes.of(self._goal.name, kind)

    def _require_open(self) -> None:
        if self.outcome not in (Outcome.RUNNING, Outcome.ANSWERED):
            raise Refused(f"This attempt has ended: it is {self.outcome}.")

    async def _hints(self, call: protocol.TakeHints) -> list[str]:
        fresh = [note for note in self._notes(NoteKind.HINT) if note.id not in self._hinted]
        self._hinted |= {note.id for note in fresh}
        fresh = [note for note in fresh if note.text not in call.heard]
        for note in fresh:
            self.tell("hint", note.text)
        return [note.text for note in fresh]

    async def _keep(self, call: protocol.KeepNote) -> None:
        # A resumed attempt says again what it said before.
        if all(note.text != call.text or note.at < self.attempt.started for note in self._notes(call.kind)):
            self.project.store.notes.add(Note(self._goal.name, call.kind, call.text))

    async def _offer_proof(self, call: protocol.OfferProof) -> Outcome:
        self._require_open()
        writer, attempt, candidate = self._owners.writer, self.attempt, call.candidate
        return await writer.offer(
            attempt, candidate, writer.proof(attempt, self._goal, candidate, self.job.constraints)
        )

    async def _offer_plan(self, call: protocol.OfferPlan) -> Outcome:
        self._require_open()
        attempts, writer, attempt = self._owners.attempts, self._owners.writer, self.attempt
        if attempt.plans:
            return await writer.offer(attempt, call.plan, writer.plan(attempt, self._goal, call.plan))
        # A first attempt's plan is filed as the planner's.
        planning = attempts.begin(
            Attempt(
                attempt.node, Rung.PLANNER, attempt.goal_hash, outcome=Outcome.ANSWERED, model=attempt.model
            )
        )
        try:
            outcome = await writer.offer(planning, call.plan, writer.plan(planning, self._goal, call.plan))
        except Refused:
            attempts.set_aside(planning.id)
            raise
        attempts.answer(attempt.id, "it handed in a plan")
        return outcome

    async def _offer_disproof(self, call: protocol.OfferDisproof) -> Outcome:
        project, snapshot = self.project, self.project.snapshot
        node, banned = snapshot.blueprint.nodes.get(self._goal.name), disproofs.unproved(project, snapshot)
        if not node or node.goal_hash != self._goal.goal_hash:
            raise Refused("The statement has changed meanwhile.")
        if not (negation := disproofs.negation(snapshot, node.name, banned)):
            raise Refused("This statement cannot be disproved.")
        constraints = replace(self.job.constraints, banned=banned)
        checker = await CandidateChecker.for_text(
            project.client(node.name, snapshot), negation, constraints, after=True
        )
        result = await checker.check(call.candidate)
        if result.undecided:
            raise Undecided(result.undecided)
        if not result.closes or result.report.holes:
            raise Refused("\n".join(result.errors) or "The disproof has a `sorry`.")
        hypothesis = await missing_hypothesis(checker.client, negation)
        self._require_open()
        self._owners.attempts.refute(
            self.attempt.id, result.spliced.text, clip(call.counterexample.strip(), 600), hypothesis
        )
        return Outcome.REFUTED

    def _root(self) -> str:
        if self._goal.name not in self.project.blueprint:
            raise Refused(f"{self._goal.name} is no longer in the file.")
        return self._goal.name

    async def _review_plan(self, call: protocol.ReviewPlan) -> None:
        project, draft = self.project, call.draft
        retried = project.store.settings.of(self._goal.name).retried
        if any(note.text == draft.fingerprint and note.at > retried for note in self._notes(NoteKind.PLAN)):
            raise Refused("This plan has been tried, and it failed. Change a statement, or add a step.")
        rewrite = await self._preview(
            lambda: plans.rewrite_for(project, self._root(), draft, Rung.PLANNER, RevisionKind.PLAN)
        )
        old, new = rewrite.before.blueprint, rewrite.after.blueprint
        if not rewrite.files and not rewrite.records.reopened:
            raise Refused("This changes nothing.")
        fresh = [
            n
            for n, node in new.nodes.items()
            if node.holes and (n not in old or old[n].type_hash != node.type_hash)
        ]
        if false := await disproofs.counterexamples(project, rewrite.after, fresh):
            raise Refused(disproofs.falsehoods(false))

    async def _preview(self, make: Callable[[], Awaitable[Rewrite]]) -> Rewrite:
        try:
            return await self._owners.editor.apply(make, dry=True)
        except Unreadable as problem:
            raise Undecided(str(problem)) from None

    async def _propose_statement(self, call: protocol.ProposeStatement) -> None:
        async def make() -> Rewrite:
            name = statements.within_reach(self.project, self._goal.name, call.node)
            return await statements.restate(
                self.project, name, call.signature, self.attempt.rung, trusted=False
            )

        rewrite = await self._preview(make)
        self._owners.editor.proposals.propose(
            rewrite, ProposalKind.STATEMENT, call.reason, self.attempt.id, call.signature
        )

    async def _propose_import(self, call: protocol.RequestImport) -> None:
        rewrite = await self._preview(
            lambda: statements.with_import(self.project, self._root(), call.module, self.attempt.rung)
        )
        self._owners.editor.proposals.propose(
            rewrite, ProposalKind.IMPORT, call.reason, self.attempt.id, call.module
        )
