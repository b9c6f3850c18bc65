"""Writes what agents found into the files, or holds it back while that would get in a person's way."""

import json
import time
from collections.abc import Awaitable, Callable

from sqlmodel import col

from ...core.errors import Problem, Refused
from ...core.ladder import Outcome
from ...core.plan import Draft
from ...core.text import digest
from ...lean.project.git import git_is_busy
from ...lean.proving.candidates import CandidateChecker, Constraints
from ...lean.proving.splice import Candidate, Skeleton
from ...store.tables import Attempt, Proposal
from ..project.project import Project
from ..revisions import fills, placeholders, plans
from ..revisions.journal import Stale
from ..revisions.rewrite import Rewrite

Notes = list[tuple[str, str, str]]
PREVIEWED = "held until you have seen it"


class Scribe:
    def __init__(
        self, project: Project, report: Callable[[Rewrite], None], unreadable: Callable[[], None]
    ) -> None:
        self.project, self._report, self._unreadable = project, report, unreadable
        self.waiting = project.store.rows(Proposal, Proposal.state == "waiting")
        # Attempts whose result the operator has asked to see before it is written.
        self.previewed: set[int] = set()

    def is_being_edited(self, file: str) -> bool:
        saved = self.project.saved.get(file)
        return saved is not None and time.monotonic() - saved < self.project.settings.quiet_seconds

    def hold(self, file: str) -> str:
        """Why nothing is written to the file now, if so."""
        project = self.project
        if project.settings.review:
            return "held for your review"
        if git_is_busy(project.location.root):
            return "held during a git merge or rebase"
        if self.is_being_edited(file):
            return f"held while you edit {file}"
        return ""

    def state(self, name: str, kind: str) -> str:
        """What a proposal for the node was made against."""
        node = self.project.blueprint[name]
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
        self.project.store.save(proposal)
        self.waiting.append(proposal)
        self.project.say(f"{rewrite.node}: its {kind} waits for `formalize approve` ({reason})")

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
        self.project.store.save(proposal)
        self.waiting.append(proposal)

    def close(self, proposal: Proposal, state: str) -> None:
        self.waiting.remove(proposal)
        self.project.store.change(Proposal, col(Proposal.id) == proposal.id, state=state)

    def expire(self) -> None:
        for proposal in list(self.waiting):
            node = self.project.blueprint.nodes.get(proposal.node)
            if node and not node.errors and self.state(proposal.node, proposal.kind) != proposal.question:
                self.close(proposal, "outdated")

    def pending(self) -> list[Proposal]:
        """The held writes that need no approval."""
        nodes = self.project.blueprint.nodes
        held = [p for p in self.waiting if p.kind in ("proof", "plan") and p.reason != PREVIEWED]
        return (
            []
            if self.project.settings.review
            else [p for p in held if p.node in nodes and not nodes[p.node].errors]
        )

    def releasable(self) -> list[Proposal]:
        return [each for each in self.pending() if not self.hold(self.project.blueprint[each.node].file)]

    async def _write(
        self, attempt: Attempt, kind: str, payload: str, make: Callable[[], Awaitable[Rewrite]], forced: bool
    ) -> Outcome:
        """A save wins: the change is then made again on the new text, if the node is still the same."""
        project, name = self.project, attempt.node
        expected = self.state(name, kind)
        async with project.lock:
            stale = project.dependencies_changed()
            for _ in range(5):
                try:
                    if stale:
                        await project.refresh()
                except Problem:
                    # The result is stored, and waits with everything else until the project can be read.
                    self._unreadable()
                    break
                if name not in project.blueprint or self.state(name, kind) != expected:
                    break
                rewrite = await make()
                reason = (
                    PREVIEWED if attempt.id in self.previewed else self.hold(project.blueprint[name].file)
                )
                if reason and not forced:
                    self.propose(rewrite, kind, reason, payload, attempt)
                    break
                origin = project.snapshot.origin(name)
                earlier = (
                    project.history.fill(project.blueprint[name])
                    if not project.blueprint[name].holes
                    else None
                )
                try:
                    revision = rewrite.apply()
                except Stale:
                    stale = True
                    continue
                project.history.save(attempt, outcome=Outcome.WRITTEN, revision=revision.id)
                if kind == "proof":
                    before = (
                        earlier.before
                        if earlier
                        else origin.module.source.text[slice(*placeholders.extent(origin))]
                    )
                    project.history.save(attempt, before=before, after=project.blueprint[name].text)
                self._report(rewrite)
                await project.settle()
                return Outcome.WRITTEN
        return Outcome.FOUND if kind == "proof" else Outcome.INTERRUPTED

    async def proof(
        self,
        attempt: Attempt,
        skeleton: Skeleton,
        candidate: Candidate,
        constraints: Constraints,
        forced: bool = False,
    ) -> Outcome:
        """Checks the candidate afresh, whoever has checked it before."""
        project, name = self.project, attempt.node
        outcome = await CandidateChecker(project.client(name, urgent=True), skeleton, constraints).check(
            candidate
        )
        if not outcome.acceptable or not candidate.proofs:
            raise Refused("\n".join([*outcome.errors, *outcome.warnings]) or "The proof has a `sorry`.")
        if name not in project.blueprint:
            raise Refused(f"{name} is no longer in the file.")
        payload, was = fills.CANDIDATE.dump_json(candidate).decode(), (attempt.found, attempt.outcome)
        project.history.save(attempt, found=payload, outcome=Outcome.FOUND)
        author = attempt.model or "automation"
        try:
            return await self._write(
                attempt,
                "proof",
                payload,
                lambda: fills.fill(project, name, skeleton, candidate, author),
                forced,
            )
        except Refused:
            project.history.save(attempt, found=was[0], outcome=was[1])
            raise

    async def plan(self, attempt: Attempt, draft: Draft, notes: Notes, forced: bool = False) -> Outcome:
        async def make() -> Rewrite:
            kind = "refinement" if attempt.rung == "refiner" else "plan"
            rewrite = await plans.rewrite_for(self.project, attempt.node, draft, attempt.rung, kind)
            rewrite.notes += [*notes, (attempt.node, "plan", draft.fingerprint)]
            return rewrite

        payload = json.dumps([plans.DRAFT.dump_python(draft, mode="json"), notes])
        return await self._write(attempt, "plan", payload, make, forced)

    async def release(self, proposal: Proposal, forced: bool = False) -> Outcome:
        """Writes a held proof or plan. Unless it is `forced`, a save meanwhile holds it again."""
        project = self.project
        attempt = next(each for each in project.history.of(proposal.node) if each.id == proposal.attempt)
        self.close(proposal, "approved")
        if proposal.kind == "proof":
            constraints = Constraints(project.settings.policy, {}, project.settings.check_seconds)
            skeleton = await fills.skeleton_of(project, proposal.node)
            return await self.proof(
                attempt, skeleton, fills.CANDIDATE.validate_json(proposal.payload), constraints, forced
            )
        draft, notes = json.loads(proposal.payload)
        return await self.plan(attempt, plans.DRAFT.validate_python(draft), notes, forced)
