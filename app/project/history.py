"""The attempts at the nodes and their authorship, as the store has them. It is read here, and changed by its owners."""

from collections.abc import Mapping, Sequence

from ...core.attempt import OPERATOR, Attempt, Rung
from ...core.blueprint import Blueprint
from ...core.derived import Derived
from ...core.ladder import mark
from ...core.node import Node
from ...core.revision import Authorship
from ...core.standings import Standing
from ...core.text import digest
from ...store.store import Store


def authorship(node: Node, author: str) -> Authorship:
    return Authorship(node.name, digest(node.text.split()), author)


class History:
    def __init__(self, store: Store) -> None:
        self._attempts: dict[str, dict[int, Attempt]] = {}
        self._by_id: dict[int, Attempt] = {}
        for attempt in store.attempts.all():
            self._attempts.setdefault(attempt.node, {})[attempt.id] = self._by_id[attempt.id] = attempt
        # The attempts that count for the ladder, and the authors of each node's texts. These two are replaced and
        # never changed in place, so that what is derived from them sees the change.
        self.tried = {name: self._tried(name) for name in self._attempts}
        self._written: dict[str, dict[str, str]] = {}
        self.take_authorships(store.revisions.authorships())
        self._authors, self._marks = Derived[str](), Derived[Standing]()

    def _tried(self, name: str) -> list[Attempt]:
        return [each for each in self.of(name) if not each.void and each.rung != Rung.PARTNER]

    def take_attempt(self, attempt: Attempt) -> None:
        self._attempts.setdefault(attempt.node, {})[attempt.id] = self._by_id[attempt.id] = attempt
        self.tried = self.tried | {attempt.node: self._tried(attempt.node)}

    def take_authorships(self, authorships: Sequence[Authorship]) -> None:
        written = dict(self._written) if authorships else self._written
        for each in authorships:
            written[each.name] = written.get(each.name, {}) | {each.digest: each.author}
        self._written = written

    def __getitem__(self, number: int) -> Attempt:
        return self._by_id[number]

    def all(self) -> list[Attempt]:
        return list(self._by_id.values())

    def of(self, name: str) -> list[Attempt]:
        return list(self._attempts.get(name, {}).values())

    def last_write(self, node: Node) -> Attempt | None:
        """The attempt that wrote the node's proof, if nobody has touched that since."""
        return next(
            (a for a in reversed(self.of(node.name)) if a.after and a.after == node.text and not a.plans),
            None,
        )

    def fill(self, node: Node) -> Attempt | None:
        """The same, unless the operator typed that proof. Only such a proof may be replaced or reset unasked."""
        found = self.last_write(node)
        return found if found and found.model != OPERATOR else None

    def author(self, node: Node) -> str:
        """Empty for a person's declaration. An agent's becomes the person's as soon as they edit it."""
        texts = self._written.get(node.name)
        return texts.get(authorship(node, "").digest, "") if texts else ""

    def authors(self, blueprint: Blueprint) -> Mapping[str, str]:
        return self._authors.of(
            lambda name: self.author(blueprint[name]) or None, blueprint.nodes, self._written
        )

    def marks(self, blueprint: Blueprint) -> Mapping[str, Standing]:
        """The nodes with holes that past attempts have settled."""

        def settled(name: str) -> Standing | None:
            return mark(blueprint[name], self.tried.get(name, ())) if blueprint[name].holes else None

        return self._marks.of(settled, blueprint.nodes, self.tried)
