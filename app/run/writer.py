"""Hands what attempts found to the editor, or holds it back while writing would get in a person's way."""

import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace

from ...core.attempt import Attempt, Outcome, Rung, Write
from ...core.calls import adapter
from ...core.errors import Refused
from ...core.node import Node
from ...core.note import Note, NoteKind
from ...core.plan import Plan
from ...core.proposal import Proposal, ProposalKind, ProposalState
from ...core.revision import RevisionKind
from ...lean.checker.reports import Skeleton
from ...lean.project.git import git_is_busy
from ...lean.project.source import ReadOnly
from ...lean.proving.candidates import CandidateChecker, Constraints
from ...lean.proving.polish import polish
from ...lean.proving.splice import Candidate, tidied
from ...lean.runtime.program import Undecided
from ..revisions import fills, placeholders, plans
from ..revisions.editor import Editor, Unreadable
from ..revisions.rewrite import Rewrite
from .attempts import Attempts, goal_answered


class Overtaken(Exception):
    """The node is no longer the one that a result was made for, or cannot be read."""


class ResultWriter:
    def __init__(self, editor: Editor, attempts: Attempts) -> None:
        self._project, self._editor, self._attempts = editor.project, editor, attempts
        # Attempts whose result the operator has asked to see before it is written.
        self.previewed: set[int] = set()
        self.has_written = False

    def is_being_edited(self, file: str) -> bool:
        saved = self._editor.saved.get(file)
        return saved is not None and time.monotonic() - saved < self._project.settings.quiet_seconds

    def _hold(self, file: str) -> str:
        """Why nothing is written to the file now, if so."""
        project = self._project
        if project.settings.review:
            return "held for your review"
        if git_is_busy(project.location.root):
            return "held during a git merge or rebase"
        return f"held while you edit {file}" if self.is_being_edited(file) else ""

    def pending(self) -> list[Proposal]:
        """The held writes that need no approval."""
        nodes = self._project.blueprint.nodes
        held = () if self._project.settings.review else self._editor.proposals.waiting
        return [
            p for p in held if p.is_write and not p.previewed and p.node in nodes and not nodes[p.node].errors
        ]

    def releasable(self) -> list[Proposal]:
        return [each for each in self.pending() if not self._hold(self._project.blueprint[each.node].file)]

    def _current(self, goal: Node) -> Node:
        node = self._project.blueprint.nodes.get(goal.name)
        if node is None or node.errors or node.state_hash != goal.state_hash:
            raise Overtaken
        return node

    async def _checked(
        self, goal: Node, candidate: Candidate, constraints: Constraints
    ) -> tuple[Skeleton, Candidate]:
        """Checks the candidate afresh, whoever has checked it before, in the command as it now stands."""
        project, name = self._project, self._current(goal).name
        checker = CandidateChecker(
            project.client(name, urgent=True), await fills.skeleton_of(project, name), constraints
        )
        result = await checker.check(candidate)
        if result.errors and not result.undecided and candidate.layouts:
            # A save may have moved the hole to where it takes another layout.
            candidate, result = await polish(checker, replace(candidate, layouts={}), seconds=0)
        self._current(goal)
        if result.undecided:
            raise Undecided(result.undecided)
        if not result.acceptable or not candidate.proofs:
            raise Refused("\n".join([*result.errors, *result.warnings]) or "The proof has a `sorry`.")
        return checker.skeleton, candidate

    async def _write(
        self, attempt: Attempt, goal: Node, build: Callable[[], Awaitable[tuple[Rewrite, str]]], forced: bool
    ) -> Outcome:
        """`build` gives the change, and the result as it is to be stored."""
        project, name = self._project, goal.name

        async def make() -> Rewrite:
            node = self._current(goal)
            rewrite, found = await build()
            after = rewrite.after.blueprint[name]
            if attempt.rung == Rung.PLANNER and after.goal_hash == node.goal_hash:
                return rewrite
            await rewrite.validate()
            self._attempts.hold(attempt.id, found)
            previewed = attempt.id in self.previewed
            if not forced and (
                reason := "held until you have seen it" if previewed else self._hold(node.file)
            ):
                kind = ProposalKind.PLAN if attempt.plans else ProposalKind.PROOF
                self._editor.proposals.propose(rewrite, kind, reason, attempt.id, previewed=previewed)
                rewrite.dry = True
            earlier = None if node.holes else project.history.last_write(node)
            before = earlier.before if earlier else placeholders.text_of(project.snapshot.origin(name))
            written = placeholders.text_of(rewrite.after.origin(name)) if attempt.plans else after.text
            rewrite.records.write = Write(attempt.id, goal_answered(attempt, node), before, written)
            return rewrite

        try:
            rewrite = await self._editor.apply(make)
        except Unreadable:
            raise Overtaken from None
        except ReadOnly as problem:
            raise Undecided(str(problem)) from None
        if not rewrite.records.write:
            self._attempts.answer(attempt.id, "it needs no lemmas")
        elif not rewrite.dry:
            self.has_written = True
            project.say(f"✓ {rewrite.summary} ({rewrite.author})")
        return project.history[attempt.id].outcome

    async def proof(
        self,
        attempt: Attempt,
        goal: Node,
        candidate: Candidate,
        constraints: Constraints,
        forced: bool = False,
    ) -> Outcome:
        """`goal` is the node that it was made for. Raises `Refused`, `Undecided` or `Overtaken`."""
        project = self._project
        checked = await self._checked(goal, candidate, constraints)

        async def build() -> tuple[Rewrite, str]:
            moved = await fills.skeleton_of(project, goal.name) != checked[0]
            fitted = (await self._checked(goal, candidate, constraints) if moved else checked)[1]
            return await fills.fill(project, goal.name, fitted, attempt.author), encoded(fitted)

        return await self._write(attempt, goal, build, forced)

    async def plan(self, attempt: Attempt, goal: Node, plan: Plan, forced: bool = False) -> Outcome:
        async def build() -> tuple[Rewrite, str]:
            kind = RevisionKind.REFINEMENT if attempt.rung == Rung.REFINER else RevisionKind.PLAN
            rewrite = await plans.rewrite_for(self._project, goal.name, plan.draft, attempt.rung, kind)
            for name, proof in rewrite.proofs.items():
                self._attempts.store_proof(name, attempt.model, encoded(Candidate({0: tidied(proof)})))
            if attempt.revision:
                # It has had its chance, and what failed under it stays failed.
                rewrite.records.reopened.clear()
            rewrite.records.notes += [*plan.notes, Note(goal.name, NoteKind.PLAN, plan.draft.fingerprint)]
            return rewrite, encoded(plan)

        return await self._write(attempt, goal, build, forced)

    async def offer(self, attempt: Attempt, result: Candidate | Plan, writing: Awaitable[Outcome]) -> Outcome:
        """Awaits the writing of a prover's result. Unless Lean refuses it, it is at least stored."""
        try:
            return await writing
        except (Overtaken, Undecided, Refused) as error:
            if isinstance(error, Refused) and self._project.history[attempt.id].outcome != Outcome.FOUND:
                raise
        self._attempts.hold(attempt.id, encoded(result))
        return Outcome.FOUND

    async def stored(self, attempt: Attempt, constraints: Constraints, forced: bool = False) -> Outcome:
        """Writes what an attempt found earlier."""
        if (goal := self._project.blueprint.nodes.get(attempt.node)) is None:
            raise Overtaken
        if attempt.plans:
            return await self.plan(attempt, goal, adapter(Plan).validate_json(attempt.found), forced)
        return await self.proof(
            attempt, goal, adapter(Candidate).validate_json(attempt.found), constraints, forced
        )

    async def release(self, proposal: Proposal, forced: bool = False) -> bool:
        """Writes a held proof or plan. Unless it is `forced`, a save meanwhile holds it again."""
        project = self._project
        self._editor.proposals.close(proposal, ProposalState.APPROVED)
        constraints = Constraints(project.settings.policy, {}, project.settings.check_seconds)
        with suppress(Overtaken):
            return (
                await self.stored(project.history[proposal.attempt or 0], constraints, forced)
                == Outcome.WRITTEN
            )
        return False


def encoded(result: Candidate | Plan) -> str:
    return adapter(type(result)).dump_json(result).decode()
