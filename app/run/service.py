"""What the supervisor does for one prover when it asks. Nothing that a prover says is taken on trust."""

import json
from collections.abc import Awaitable, Callable
from dataclasses import asdict, replace
from typing import Any

from ...agents.job import Job
from ...core.budget import Allowance
from ...core.errors import Refused
from ...core.ladder import Outcome
from ...core.text import clip
from ...lean import search as library
from ...lean.proving.candidates import CandidateChecker
from ...lean.runtime.program import Reply as LeanReply
from ...store.tables import Attempt, Reply, Trace
from ..revisions import plans, statements
from ..revisions.fills import CANDIDATE
from .budget import Budget
from .results import Notes, Scribe

MAX_TRACE_CHARACTERS = 20_000


class ProverService:
    """Its coroutines are the methods that a prover can call."""

    def __init__(
        self, scribe: Scribe, budget: Budget, attempt: Attempt, job: Job, allowance: Allowance
    ) -> None:
        self.project, self._scribe, self._budget = scribe.project, scribe, budget
        self.attempt, self.job, self._allowance = attempt, job, allowance
        self._lean = self.project.client(attempt.node)
        self._hinted = {
            note.id for note in self.project.history.notes(attempt.node, "hint") if note.at < attempt.started
        }

    def method(self, name: str) -> Callable[..., Awaitable[Any]]:
        return getattr(self, name)

    def note(self, kind: str, text: str) -> None:
        text = clip(text, MAX_TRACE_CHARACTERS).encode(errors="replace").decode()
        self.project.store.save(Trace(attempt=self.attempt.id, kind=kind, text=text))

    async def lean(self, op: str, seconds: float, arguments: dict[str, object]) -> LeanReply:
        return await self._lean(op, seconds, arguments)

    async def reserve(self, role: str, model: str, prompt_tokens: int, reply_tokens: int) -> dict[str, Any]:
        return await self._budget.reserve(
            self.attempt, self._allowance, role, model, prompt_tokens, reply_tokens
        )

    async def settle(self, spend: int, usage: dict[str, int], turn: str, reply: object) -> None:
        if reply:
            self.project.store.put(
                Reply, [{"attempt": self.attempt.id, "turn": turn, "value": json.dumps(reply)}]
            )
        self._budget.settle(spend, usage, answered=bool(reply))

    async def slow_down(self, seconds: float) -> None:
        self._budget.slow_down(seconds)

    async def hints(self) -> list[str]:
        fresh = [
            note
            for note in self.project.history.notes(self.attempt.node, "hint")
            if note.id not in self._hinted
        ]
        self._hinted |= {note.id for note in fresh}
        for note in fresh:
            self.note("hint", note.text)
        return [note.text for note in fresh]

    async def keep(self, kind: str, text: str) -> None:
        # A resumed attempt says again what it said before.
        if all(
            note.text != text or note.at < self.attempt.started
            for note in self.project.history.notes(self.attempt.node, kind)
        ):
            self.project.history.note(self.attempt.node, kind, text.encode(errors="replace").decode())

    async def offer(self, candidate: object) -> str:
        return await self._scribe.proof(
            self.attempt, self.job.skeleton, CANDIDATE.validate_python(candidate), self.job.constraints
        )

    async def refute(self, candidate: object, counterexample: str) -> str:
        project, name = self.project, self.attempt.node
        banned = plans.unproved(project, project.snapshot)
        if not (negation := plans.negation(project.snapshot, name, banned)):
            raise Refused("This statement cannot be disproved.")
        checker = await CandidateChecker.for_text(
            self._lean, negation, replace(self.job.constraints, banned=banned), after=True
        )
        outcome = await checker.check(CANDIDATE.validate_python(candidate))
        if not outcome.closes or outcome.report.holes:
            raise Refused("\n".join(outcome.errors) or "The disproof has a `sorry`.")
        told = (
            f"false for {counterexample.strip()}"
            if counterexample.strip()
            else "Lean has checked its negation"
        )
        project.history.save(
            self.attempt, outcome=Outcome.REFUTED, found=outcome.spliced.text, diagnosis=clip(told, 600)
        )
        return Outcome.REFUTED

    async def review(self, draft: object) -> None:
        """The mechanical checks, and a search for counterexamples to each new lemma."""
        project, root, parsed = self.project, self.attempt.node, plans.DRAFT.validate_python(draft)
        if any(
            note.text == parsed.fingerprint and note.at > self._retried()
            for note in project.history.notes(root, "plan")
        ):
            raise Refused("This plan has been tried, and it failed. Change a statement, or add a step.")
        async with project.lock:
            rewrite = await plans.rewrite_for(project, root, parsed, self.attempt.rung, "plan")
        old, new = rewrite.before.blueprint, rewrite.after.blueprint
        if not rewrite.files and not rewrite.reopened:
            raise Refused("This changes nothing.")
        fresh = [
            n
            for n, node in new.nodes.items()
            if node.holes and (n not in old or old[n].type_hash != node.type_hash)
        ]
        if false := await plans.counterexamples(project, rewrite.after, fresh):
            raise Refused(
                "\n".join(
                    f"`{n}` is false{f' for {why}' if why else ''}. Lean has checked that."
                    for n, why in false.items()
                )
            )

    def _retried(self) -> float:
        return max((note.at for note in self.project.history.notes(self.attempt.node, "retry")), default=0)

    async def adopt(self, draft: object, notes: Notes) -> str:
        return await self._scribe.plan(self.attempt, plans.DRAFT.validate_python(draft), notes)

    async def propose(self, node: str, signature: str, reason: str) -> None:
        async with self.project.lock:
            name = statements.within_reach(self.project, self.attempt.node, node)
            rewrite = await statements.restate(
                self.project, name, signature, self.attempt.rung, trusted=False
            )
            self._scribe.propose(rewrite, "statement", reason, signature, self.attempt)

    async def search(self, query: str, limit: int) -> list[dict[str, object]]:
        hits = await library.search(self.project.workspace, self.project.snapshot, query, limit)
        return [asdict(hit) for hit in hits]

    async def nearest(self, name: str) -> list[tuple[str, str]]:
        return await library.nearest_names(self.project.workspace, self.project.snapshot, name)

    async def propose_import(self, module: str, reason: str) -> None:
        async with self.project.lock:
            rewrite = await statements.with_import(self.project, self.attempt.node, module, self.attempt.rung)
            self._scribe.propose(rewrite, "import", reason, module, self.attempt)
