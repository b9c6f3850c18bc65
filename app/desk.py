"""What the supervisor does for one prover when it asks. Nothing that a prover says is taken on trust."""

import json
from collections.abc import Awaitable, Callable
from dataclasses import asdict, replace
from typing import Any

from ..agents.job import Job
from ..core.budget import Purse
from ..core.errors import Refused
from ..core.ladder import Outcome
from ..core.text import clip
from ..lean import search as library
from ..lean.bench import Bench
from ..lean.resident import Reply as LeanReply
from ..store.tables import Attempt, Reply, Trace
from . import plans, statements
from .fills import CANDIDATE
from .scribe import Notes, Scribe
from .treasury import Treasury

MAX_TRACE_CHARACTERS = 20_000


class Desk:
    """Its coroutines are the methods that a prover can call."""

    def __init__(self, scribe: Scribe, treasury: Treasury, attempt: Attempt, job: Job, purse: Purse) -> None:
        self.session, self._scribe, self._treasury = scribe.session, scribe, treasury
        self.attempt, self.job, self._purse = attempt, job, purse
        self._lean = self.session.desk(attempt.node)
        self._hinted = {
            note.id for note in self.session.history.notes(attempt.node, "hint") if note.at < attempt.started
        }

    def method(self, name: str) -> Callable[..., Awaitable[Any]]:
        return getattr(self, name)

    def note(self, kind: str, text: str) -> None:
        text = clip(text, MAX_TRACE_CHARACTERS).encode(errors="replace").decode()
        self.session.store.save(Trace(attempt=self.attempt.id, kind=kind, text=text))

    async def lean(self, op: str, seconds: float, arguments: dict[str, object]) -> LeanReply:
        return await self._lean(op, seconds, arguments)

    async def reserve(self, role: str, model: str, prompt_tokens: int, reply_tokens: int) -> dict[str, Any]:
        return await self._treasury.reserve(
            self.attempt, self._purse, role, model, prompt_tokens, reply_tokens
        )

    async def settle(self, spend: int, usage: dict[str, int], turn: str, reply: object) -> None:
        if reply:
            self.session.store.put(
                Reply, [{"attempt": self.attempt.id, "turn": turn, "value": json.dumps(reply)}]
            )
        self._treasury.settle(spend, usage, answered=bool(reply))

    async def slow_down(self, seconds: float) -> None:
        self._treasury.slow_down(seconds)

    async def hints(self) -> list[str]:
        fresh = [
            note
            for note in self.session.history.notes(self.attempt.node, "hint")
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
            for note in self.session.history.notes(self.attempt.node, kind)
        ):
            self.session.history.note(self.attempt.node, kind, text.encode(errors="replace").decode())

    async def offer(self, candidate: object) -> str:
        return await self._scribe.proof(
            self.attempt, self.job.setting, CANDIDATE.validate_python(candidate), self.job.terms
        )

    async def refute(self, candidate: object, counterexample: str) -> str:
        session, name = self.session, self.attempt.node
        banned = plans.unproved(session, session.snapshot)
        if not (negation := plans.negation(session.snapshot, name, banned)):
            raise Refused("This statement cannot be disproved.")
        bench = await Bench.for_text(self._lean, negation, replace(self.job.terms, banned=banned), after=True)
        outcome = await bench.check(CANDIDATE.validate_python(candidate))
        if not outcome.closes or outcome.report.holes:
            raise Refused("\n".join(outcome.errors) or "The disproof has a `sorry`.")
        told = (
            f"false for {counterexample.strip()}"
            if counterexample.strip()
            else "Lean has checked its negation"
        )
        session.history.save(
            self.attempt, outcome=Outcome.REFUTED, found=outcome.spliced.text, diagnosis=clip(told, 600)
        )
        return Outcome.REFUTED

    async def review(self, draft: object) -> None:
        """The mechanical checks, and a search for counterexamples to each new lemma."""
        session, root, parsed = self.session, self.attempt.node, plans.DRAFT.validate_python(draft)
        if any(
            note.text == parsed.fingerprint and note.at > self._retried()
            for note in session.history.notes(root, "plan")
        ):
            raise Refused("This plan has been tried, and it failed. Change a statement, or add a step.")
        async with session.lock:
            rewrite = await plans.rewrite_for(session, root, parsed, self.attempt.rung, "plan")
        old, new = rewrite.before.blueprint, rewrite.after.blueprint
        if not rewrite.files and not rewrite.reopened:
            raise Refused("This changes nothing.")
        fresh = [
            n
            for n, node in new.nodes.items()
            if node.holes and (n not in old or old[n].type_hash != node.type_hash)
        ]
        if false := await plans.counterexamples(session, rewrite.after, fresh):
            raise Refused(
                "\n".join(
                    f"`{n}` is false{f' for {why}' if why else ''}. Lean has checked that."
                    for n, why in false.items()
                )
            )

    def _retried(self) -> float:
        return max((note.at for note in self.session.history.notes(self.attempt.node, "retry")), default=0)

    async def adopt(self, draft: object, notes: Notes) -> str:
        return await self._scribe.plan(self.attempt, plans.DRAFT.validate_python(draft), notes)

    async def propose(self, node: str, signature: str, reason: str) -> None:
        async with self.session.lock:
            name = statements.within_reach(self.session, self.attempt.node, node)
            rewrite = await statements.restate(
                self.session, name, signature, self.attempt.rung, trusted=False
            )
            self._scribe.propose(rewrite, "statement", reason, signature, self.attempt)

    async def search(self, query: str, limit: int) -> list[dict[str, object]]:
        hits = await library.search(self.session.workspace, self.session.snapshot, query, limit)
        return [asdict(hit) for hit in hits]

    async def nearest(self, name: str) -> list[tuple[str, str]]:
        return await library.nearest_names(self.session.workspace, self.session.snapshot, name)

    async def propose_import(self, module: str, reason: str) -> None:
        async with self.session.lock:
            rewrite = await statements.with_import(self.session, self.attempt.node, module, self.attempt.rung)
            self._scribe.propose(rewrite, "import", reason, module, self.attempt)
