"""Writes what agents found into the files, or holds it back while that would get in a person's way."""

import json
import time
from collections.abc import Awaitable, Callable

from sqlmodel import col

from ..core.errors import Problem, Refused
from ..core.ladder import Outcome
from ..core.plan import Draft
from ..core.text import digest
from ..lean.bench import Bench, Terms
from ..lean.splice import Candidate, Setting
from ..store.tables import Attempt, Proposal
from . import fills, placeholders, plans
from .git import git_is_busy
from .journal import Stale
from .revisions import Rewrite
from .session import Session

Notes = list[tuple[str, str, str]]
PREVIEWED = "held until you have seen it"


class Scribe:
    def __init__(
        self, session: Session, report: Callable[[Rewrite], None], unreadable: Callable[[], None]
    ) -> None:
        self.session, self._report, self._unreadable = session, report, unreadable
        self.waiting = session.store.rows(Proposal, Proposal.state == "waiting")
        # Attempts whose result the operator has asked to see before it is written.
        self.previewed: set[int] = set()

    def is_being_edited(self, file: str) -> bool:
        saved = self.session.saved.get(file)
        return saved is not None and time.monotonic() - saved < self.session.settings.quiet_seconds

    def hold(self, file: str) -> str:
        """Why nothing is written to the file now, if so."""
        session = self.session
        if session.settings.review:
            return "held for your review"
        if git_is_busy(session.location.root):
            return "held during a git merge or rebase"
        if self.is_being_edited(file):
            return f"held while you edit {file}"
        return ""

    def state(self, name: str, kind: str) -> str:
        """What a proposal for the node was made against."""
        node = self.session.blueprint[name]
        if kind == "target":
            return ""
        return digest(node.statement) if kind in ("statement", "import") else digest(node.text, node.question)

    def propose(
        self, rewrite: Rewrite, kind: str, reason: str, payload: str, attempt: Attempt | None
    ) -> None:
        for old in [each for each in self.waiting if (each.node, each.kind) == (rewrite.node, kind)]:
            self.close(old, "outdated")
        proposal = Proposal(
            node=rewrite.node,
            kind=kind,
            author=rewrite.author,
            reason=reason,
            payload=payload,
            diff=rewrite.diff,
            question=self.state(rewrite.node, kind),
            attempt=attempt and attempt.id,
        )
        self.session.store.save(proposal)
        self.waiting.append(proposal)
        self.session.say(f"{rewrite.node}: its {kind} waits for `formalize approve` ({reason})")

    def ask_review(self, name: str, comparison: str) -> None:
        reason = "compare its Lean with the source"
        proposal = Proposal(
            node=name,
            kind="target",
            author="blueprinter",
            reason=reason,
            payload="",
            diff=comparison,
            question="",
        )
        self.session.store.save(proposal)
        self.waiting.append(proposal)

    def close(self, proposal: Proposal, state: str) -> None:
        self.waiting.remove(proposal)
        self.session.store.change(Proposal, col(Proposal.id) == proposal.id, state=state)

    def expire(self) -> None:
        for proposal in list(self.waiting):
            node = self.session.blueprint.nodes.get(proposal.node)
            if node and not node.errors and self.state(proposal.node, proposal.kind) != proposal.question:
                self.close(proposal, "outdated")

    def pending(self) -> list[Proposal]:
        """The held writes that need no approval."""
        nodes = self.session.blueprint.nodes
        held = [p for p in self.waiting if p.kind in ("proof", "plan") and p.reason != PREVIEWED]
        return (
            []
            if self.session.settings.review
            else [p for p in held if p.node in nodes and not nodes[p.node].errors]
        )

    def releasable(self) -> list[Proposal]:
        return [each for each in self.pending() if not self.hold(self.session.blueprint[each.node].file)]

    async def _write(
        self, attempt: Attempt, kind: str, payload: str, make: Callable[[], Awaitable[Rewrite]], forced: bool
    ) -> Outcome:
        """A save wins: the change is then made again on the new text, if the node is still the same."""
        session, name = self.session, attempt.node
        expected = self.state(name, kind)
        async with session.lock:
            stale = session.dependencies_changed()
            for _ in range(5):
                try:
                    if stale:
                        await session.refresh()
                except Problem:
                    # The result is stored, and waits with everything else until the project can be read.
                    self._unreadable()
                    break
                if name not in session.blueprint or self.state(name, kind) != expected:
                    break
                rewrite = await make()
                reason = (
                    PREVIEWED if attempt.id in self.previewed else self.hold(session.blueprint[name].file)
                )
                if reason and not forced:
                    self.propose(rewrite, kind, reason, payload, attempt)
                    break
                origin = session.snapshot.origin(name)
                earlier = (
                    session.history.fill(session.blueprint[name])
                    if not session.blueprint[name].holes
                    else None
                )
                try:
                    revision = rewrite.apply()
                except Stale:
                    stale = True
                    continue
                session.history.save(attempt, outcome=Outcome.WRITTEN, revision=revision.id)
                if kind == "proof":
                    before = (
                        earlier.before
                        if earlier
                        else origin.module.source.text[slice(*placeholders.extent(origin))]
                    )
                    session.history.save(attempt, before=before, after=session.blueprint[name].text)
                self._report(rewrite)
                await session.settle()
                return Outcome.WRITTEN
        return Outcome.FOUND if kind == "proof" else Outcome.INTERRUPTED

    async def proof(
        self, attempt: Attempt, setting: Setting, candidate: Candidate, terms: Terms, forced: bool = False
    ) -> Outcome:
        """Checks the candidate afresh, whoever has checked it before."""
        session, name = self.session, attempt.node
        outcome = await Bench(session.desk(name, urgent=True), setting, terms).check(candidate)
        if not outcome.acceptable or not candidate.proofs:
            raise Refused("\n".join([*outcome.errors, *outcome.warnings]) or "The proof has a `sorry`.")
        if name not in session.blueprint:
            raise Refused(f"{name} is no longer in the file.")
        payload, was = fills.CANDIDATE.dump_json(candidate).decode(), (attempt.found, attempt.outcome)
        session.history.save(attempt, found=payload, outcome=Outcome.FOUND)
        author = attempt.model or "automation"
        try:
            return await self._write(
                attempt,
                "proof",
                payload,
                lambda: fills.fill(session, name, setting, candidate, author),
                forced,
            )
        except Refused:
            session.history.save(attempt, found=was[0], outcome=was[1])
            raise

    async def plan(self, attempt: Attempt, draft: Draft, notes: Notes, forced: bool = False) -> Outcome:
        async def make() -> Rewrite:
            kind = "refinement" if attempt.rung == "refiner" else "plan"
            rewrite = await plans.rewrite_for(self.session, attempt.node, draft, attempt.rung, kind)
            rewrite.notes += [*notes, (attempt.node, "plan", draft.fingerprint)]
            return rewrite

        payload = json.dumps([plans.DRAFT.dump_python(draft, mode="json"), notes])
        return await self._write(attempt, "plan", payload, make, forced)

    async def release(self, proposal: Proposal, forced: bool = False) -> Outcome:
        """Writes a held proof or plan. Unless it is `forced`, a save meanwhile holds it again."""
        session = self.session
        attempt = next(each for each in session.history.of(proposal.node) if each.id == proposal.attempt)
        self.close(proposal, "approved")
        if proposal.kind == "proof":
            terms = Terms(session.settings.policy, {}, session.settings.check_seconds)
            setting = await fills.setting_of(session, proposal.node)
            return await self.proof(
                attempt, setting, fills.CANDIDATE.validate_json(proposal.payload), terms, forced
            )
        draft, notes = json.loads(proposal.payload)
        return await self.plan(attempt, plans.DRAFT.validate_python(draft), notes, forced)
