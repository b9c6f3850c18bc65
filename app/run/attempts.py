"""The owner of the attempts. It alone changes one, by the transitions in `core/attempt.py`."""

import time
from collections.abc import Collection
from dataclasses import replace
from itertools import dropwhile

from ...agents.job import Result
from ...core.agenda import Situation, failures, refinement_hash
from ...core.attempt import RESUMABLE, Attempt, Outcome, Rung, Write
from ...core.blueprint import Blueprint
from ...core.node import Node
from ...core.revision import RevisionKind
from ...lean.project.branches import GitRecords
from ...lean.project.reader import may_have_holes
from ..project import first_format
from ..project.project import Project
from ..revisions import placeholders

# The revisions by which a person takes away what an attempt wrote.
_WITHDRAWALS = (RevisionKind.UNDO, RevisionKind.REDO, RevisionKind.REVERT, RevisionKind.DISCARD)


class Attempts:
    def __init__(self, project: Project) -> None:
        self._project, self._history, self._store = project, project.history, project.store
        self._reconciled = Blueprint(())
        # Whoever holds the project's lock is the only one who can be running anything.
        for attempt in self._history.all():
            self.interrupt(attempt.id)

    def _save(self, attempt: Attempt) -> Attempt:
        now = time.time()
        if not attempt.id or attempt.outcome != self._history[attempt.id].outcome:
            ended = None if attempt.outcome == Outcome.RUNNING else attempt.ended or now
            attempt = replace(attempt, changed=now, ended=ended)
        if attempt.id:
            self._store.attempts.update(attempt)
        else:
            attempt = self._store.attempts.add(attempt)
        self._history.take_attempt(attempt)
        return attempt

    def begin(self, new: Attempt) -> Attempt:
        """An unfinished attempt at the same goal is taken up again in its place."""
        same = new.rung, new.goal_hash, new.model
        for old in reversed(self._history.tried.get(new.node, ())) if new.outcome == Outcome.RUNNING else ():
            if old.outcome in RESUMABLE and (old.rung, old.goal_hash, old.model) == same:
                return self._save(old.resumed(new.context_hash, new.last))
        return self._save(new)

    def keep_opening(self, number: int, opening: str) -> None:
        self._save(self._history[number].opened(opening))

    def interrupt(self, number: int) -> None:
        if (attempt := self._history[number]).outcome == Outcome.RUNNING:
            self._save(attempt.interrupted())

    def cancel(self, number: int) -> None:
        if (attempt := self._history[number]).outcome == Outcome.RUNNING:
            self._save(attempt.cancelled())

    def answer(self, number: int, diagnosis: str, leads: tuple[str, ...] = ()) -> None:
        self._save(self._history[number].answered(diagnosis, leads))

    def refute(self, number: int, disproof: str, counterexample: str, hypothesis: str) -> None:
        self._save(self._history[number].refuted(disproof, counterexample, hypothesis))

    def hold(self, number: int, found: str) -> None:
        with self._store.transaction():
            self._offer(self._history[number].holding(found))

    def store_proof(self, name: str, model: str, found: str) -> None:
        """Takes a proof that came with a plan. Like any stored proof, it is checked before it is used."""
        if all(each.found != found for each in self._history.tried.get(name, ())):
            self._offer(Attempt(name, Rung.DIRECT, "", outcome=Outcome.FOUND, model=model, found=found))

    def _offer(self, attempt: Attempt) -> None:
        """With one more stored result, it no longer counts that the node's others did not check."""
        self._save(attempt)
        for other in self._history.tried[attempt.node]:
            if (other.rung, other.outcome) == (Rung.STORED, Outcome.FAILED):
                self._save(other.set_aside())

    def reject(self, number: int) -> None:
        attempt = self._history[number]
        node = self._project.blueprint[attempt.node]
        self._save(attempt.rejected(goal_answered(attempt, node)))

    def revert(self, number: int, error: str) -> None:
        self._save(self._history[number].reverted(error))

    def set_aside(self, number: int) -> None:
        self._save(self._history[number].set_aside())

    def conclude(self, number: int, result: Result, ladder: Collection[Rung] = ()) -> None:
        """Takes what its prover ended with. A prover's word is not enough for a proof or a disproof.

        `ladder` has the rungs that were left when it began. One that ran beside it may have failed since.
        """
        attempt, diagnosis = self._history[number], result.diagnosis.encode(errors="replace").decode()
        tried = self._history.tried.get(attempt.node, ())
        failed = {
            e.rung
            for e in tried
            if (e.outcome, e.goal_hash) == (Outcome.FAILED, attempt.goal_hash) and e.changed > attempt.started
        }
        if ladder and {*ladder} <= {*failed, attempt.rung}:
            attempt = replace(attempt, last=True)
        node = self._project.blueprint.nodes.get(attempt.node)
        if attempt.outcome == Outcome.RUNNING:
            endings = {
                Outcome.FAILED: attempt.failed(diagnosis, result.leads),
                Outcome.ANSWERED: attempt.answered(diagnosis, result.leads),
                Outcome.INTERRUPTED: attempt.interrupted(diagnosis),
            }
            self._save(endings.get(result.outcome) or attempt.undecided(diagnosis))
        elif (result.outcome, attempt.outcome) == (Outcome.FAILED, Outcome.WRITTEN) and node and node.holes:
            # It closed some holes and gave up on the others, which are a new goal.
            rest = Attempt(
                node.name,
                attempt.rung,
                node.goal_hash,
                node.context_hash,
                model=attempt.model,
                last=attempt.last,
            )
            self._save(rest.failed(diagnosis, result.leads))

    def heed_hint(self, name: str) -> None:
        for attempt in self._history.tried.get(name, ()):
            if attempt.outcome == Outcome.FAILED and attempt.rung.paid:
                self._save(attempt.set_aside())

    def retry(self, name: str) -> None:
        """Forgets the node's failures and plans. Its proofs become stored ones, and conversations can go on."""
        for attempt in self._history.tried.get(name, ()):
            if attempt.outcome == Outcome.UNDECIDED:
                self._save(attempt.interrupted())
            elif attempt.outcome not in (
                Outcome.RUNNING,
                Outcome.INTERRUPTED,
                Outcome.FOUND,
                Outcome.REFUTED,
            ):
                self._offer(attempt.stored() if attempt.found and not attempt.plans else attempt.set_aside())

    def reopen(self, name: str) -> None:
        """A revision has given the node another chance."""
        for attempt in self._history.tried.get(name, ()):
            if attempt.outcome == Outcome.WRITTEN and not attempt.plans:
                self._offer(attempt.stored())
            elif attempt.outcome in (Outcome.FAILED, Outcome.CANCELLED):
                if attempt.rung in (Rung.PROVER, Rung.AGENT, Rung.STORED):
                    self._save(attempt.set_aside())

    def wrote(self, write: Write, revision: int) -> None:
        self._save(self._history[write.attempt].written(revision, write))

    def switch(self, revision: int, on: bool) -> None:
        for attempt in self._history.all():
            if attempt.revision == revision:
                if on and attempt.outcome in (Outcome.WITHDRAWN, Outcome.FOUND):
                    self._save(attempt.restored())
                elif not on and attempt.outcome in (Outcome.WRITTEN, Outcome.FOUND):
                    self._save(attempt.withdrawn())

    def reconcile(self, cause: RevisionKind) -> None:
        """Brings the attempts into line with the files, which a revision of that kind has just changed."""
        blueprint, old = self._project.blueprint, self._reconciled
        self._reconciled, records = blueprint, GitRecords(self._project.location.root)
        nodes = blueprint.ordered(name for name in blueprint.changed(old) if name in self._history.tried)
        with self._store.transaction():
            self._refile(nodes)
            for node in nodes:
                for attempt in self._history.tried[node.name]:
                    if attempt.outcome in (Outcome.WITHDRAWN, Outcome.FOUND) and self._stands(attempt, node):
                        self._restore(attempt)
                    elif attempt.outcome == Outcome.WITHDRAWN and node.name not in old:
                        # A new plan has a lemma that went with an earlier one.
                        if cause not in (RevisionKind.SAVE, *_WITHDRAWALS) and not attempt.plans:
                            self._offer(attempt.stored())
                if node.holes:
                    self._taken(node, cause, records)

    def _restore(self, attempt: Attempt) -> None:
        """What it was written on top of is back with it."""
        for other in self._history.tried[attempt.node]:
            below = other.outcome == Outcome.FOUND and 0 < (other.revision or 0) < (attempt.revision or 0)
            if below or other is attempt:
                self._save(other.restored())

    def _stands(self, attempt: Attempt, node: Node) -> bool:
        """Whether the file has just what the attempt wrote. A plan's text includes its list of parents."""
        if not attempt.after or attempt.rung == Rung.REFINER:
            return False
        origin = self._project.snapshot.origin(node.name)
        return attempt.after == (placeholders.text_of(origin) if attempt.plans else node.text)

    def _taken(self, node: Node, cause: RevisionKind, records: GitRecords) -> None:
        """Where a goal is back that an attempt answered, that answer is gone, with all that came after it."""
        written = [each for each in self._history.tried[node.name] if each.outcome == Outcome.WRITTEN]
        written.sort(key=lambda each: each.revision or 0)
        gone = list(dropwhile(lambda each: each.goal_hash != node.goal_hash, written))
        # Git can also put another goal in place of a finished proof, which may well do for that one too.
        finished = [each for each in written[-1:] if not (each.plans or may_have_holes(each.after))]
        by_git = cause == RevisionKind.SAVE and any(
            records.took(node.file, each.after, each.changed)
            for each in reversed(gone or finished)
            if each.after
        )
        for attempt in gone or (finished if by_git else ()):
            if cause in _WITHDRAWALS or (cause == RevisionKind.SAVE and not by_git):
                self._save(attempt.withdrawn())
            elif attempt.plans and not by_git:
                self._save(attempt.answered("a later revision left it with no lemmas"))
            else:
                self._offer(attempt.stored())
                if not attempt.found:
                    # Store format 1 did not keep plans, so the planner may give this one again.
                    self._store.settings.put(replace(self._store.settings.of(node.name), retried=time.time()))

    def _refile(self, nodes: list[Node]) -> None:
        """Gives attempts from store format 1 today's hashes, once their goals are in the files."""
        project, history = self._project, self._history

        def marked(node: Node) -> list[Attempt]:
            return [each for each in history.of(node.name) if each.goal_hash.startswith(first_format.PREFIX)]

        for node in (nodes := list(filter(marked, nodes))):
            was = first_format.goal_hash(project.snapshot, node)
            for attempt in marked(node):
                if attempt.goal_hash == was:
                    self._save(attempt.refiled(node.goal_hash, node.context_hash))
        for node in nodes:
            for attempt in (each for each in marked(node) if each.rung == Rung.REFINER):
                situation = Situation(
                    project.standings(), history.tried, history.authors(project.blueprint), set()
                )
                failed = failures(situation, node.name)
                if attempt.goal_hash == first_format.refiner_hash(project.snapshot, failed):
                    self._save(attempt.refiled(refinement_hash(failed), ""))


def goal_answered(attempt: Attempt, node: Node) -> str:
    """A stored proof can answer a later goal than its own. A refinement and a second proof have goals of their own."""
    return node.goal_hash if node.holes and attempt.rung != Rung.REFINER else attempt.goal_hash
