"""The attempts, notes and authorship of the nodes, kept in memory as well as in the store."""

import time
from collections.abc import Iterable, Mapping

from sqlmodel import col

from ...core.blueprint import Blueprint
from ...core.derived import Derived
from ...core.ladder import Outcome, Rung, Tried, mark
from ...core.node import Node
from ...core.standings import Standing
from ...core.text import digest
from ...store.store import Store
from ...store.tables import Attempt, Note, Reply, Written


def _fingerprint(node: Node) -> str:
    return digest(node.text.split())


class History:
    def __init__(self, store: Store) -> None:
        self._store = store
        # Whoever holds the project's lock is the only one who can be running anything.
        store.change(Attempt, col(Attempt.outcome) == Outcome.RUNNING, outcome=Outcome.INTERRUPTED)
        self.attempts: dict[str, list[Attempt]] = {}
        for attempt in store.rows(Attempt):
            self.attempts.setdefault(attempt.node, []).append(attempt)
        # These two are replaced and never changed in place, so that what is derived from them sees the change.
        self.tried = {name: self._tried(name) for name in self.attempts}
        self._written: dict[str, dict[str, str]] = {}
        for row in store.rows(Written):
            self._written.setdefault(row.name, {})[row.digest] = row.author
        self._authors, self._marks = Derived[str](), Derived[Standing]()

    def _tried(self, name: str) -> list[Tried]:
        return [
            Tried(Rung(a.rung), Outcome(a.outcome), a.question, a.surroundings, a.diagnosis, a.last)
            for a in self.attempts[name]
            if not a.void and a.rung != Rung.PARTNER
        ]

    def save(self, attempt: Attempt, **values: object) -> None:
        attempt.sqlmodel_update(values)
        if attempt.outcome != Outcome.RUNNING:
            attempt.ended = attempt.ended or time.time()
        if finished := attempt.job and attempt.outcome not in (Outcome.RUNNING, Outcome.INTERRUPTED):
            attempt.job = ""
        self._store.save(attempt)
        if finished:
            self._store.remove(Reply, col(Reply.attempt) == attempt.id)
        if all(other is not attempt for other in self.attempts.setdefault(attempt.node, [])):
            self.attempts[attempt.node].append(attempt)
        if (tried := self._tried(attempt.node)) != self.tried.get(attempt.node):
            self.tried = self.tried | {attempt.node: tried}

    def of(self, name: str) -> list[Attempt]:
        return self.attempts.get(name, [])

    def reopen(self, name: str, everything: bool) -> None:
        """Forgets that attempts at the node failed. Its proofs become stored ones, to be rechecked."""
        for attempt in self.of(name):
            if attempt.outcome == Outcome.WRITTEN and attempt.found:
                self.save(attempt, outcome=Outcome.FOUND)
            elif (
                attempt.outcome not in (Outcome.FOUND, Outcome.RUNNING, Outcome.REFUTED) and not attempt.void
            ):
                if everything or attempt.rung in (Rung.PROVER, Rung.AGENT, Rung.STORED):
                    self.save(attempt, void=True)

    def fill(self, node: Node) -> Attempt | None:
        """The attempt that wrote the node's proof, if nobody has touched that since."""
        return next((a for a in reversed(self.of(node.name)) if a.after and a.after == node.text), None)

    def author(self, node: Node) -> str:
        """Empty for a person's declaration. An agent's becomes the person's as soon as they edit it."""
        texts = self._written.get(node.name)
        return texts.get(_fingerprint(node), "") if texts else ""

    def authors(self, blueprint: Blueprint) -> Mapping[str, str]:
        return self._authors.of(
            lambda name: self.author(blueprint[name]) or None, blueprint.nodes, self._written
        )

    def marks(self, blueprint: Blueprint) -> Mapping[str, Standing]:
        """The nodes with holes that past attempts have settled."""

        def settled(name: str) -> Standing | None:
            return mark(blueprint[name], self.tried.get(name, ())) if blueprint[name].holes else None

        return self._marks.of(settled, blueprint.nodes, self.tried)

    def credit(self, nodes: Iterable[tuple[Node, str]]) -> None:
        rows = [{"name": node.name, "digest": _fingerprint(node), "author": author} for node, author in nodes]
        self._store.put(Written, rows)
        for row in rows:
            texts = self._written.get(row["name"], {}) | {row["digest"]: row["author"]}
            self._written = self._written | {row["name"]: texts}

    def notes(self, name: str, *kinds: str) -> list[Note]:
        return self._store.rows(Note, Note.node == name, col(Note.kind).in_(kinds), ~col(Note.undone))

    def note(self, name: str, kind: str, text: str) -> Note:
        self._store.save(note := Note(node=name, kind=kind, text=text))
        return note
