"""Targets with their amendments, and the papers that they come from."""

from collections.abc import Iterable

from ..core.paper import Citation
from ..core.target import Amendment, Target
from .connection import Part
from .tables import AMENDMENT, CITATION, PAPER, TARGET, Named


class TargetStore(Part):
    def all(self) -> dict[str, Target]:
        return {target.name: target for target in self._db.rows(TARGET)}

    def put(self, targets: Iterable[Target]) -> None:
        self._db.put(TARGET, targets)

    def amend(self, amendment: Amendment) -> Amendment:
        return self._db.add(AMENDMENT, amendment)

    def amendments(self, undone: bool = False) -> list[Amendment]:
        return self._db.rows(AMENDMENT, AMENDMENT.c.undone == undone)

    def switch_amendment(self, number: int, on: bool) -> Amendment | None:
        self._db.change(AMENDMENT, AMENDMENT.c.id == number, undone=not on)
        return self._db.one(AMENDMENT, AMENDMENT.c.id == number)


class PaperStore(Part):
    def add(self, name: str, text: str, citations: Iterable[Citation]) -> None:
        with self._db.transaction():
            self._db.put(PAPER, [Named(name, text)])
            self._db.put(CITATION, citations)

    def citation(self, node: str) -> Citation | None:
        return self._db.one(CITATION, CITATION.c.node == node)

    def citations(self) -> list[Citation]:
        return self._db.rows(CITATION)

    def source(self, node: str) -> str:
        """The text of the paper whose target the node is, if any."""
        citation = self.citation(node)
        return self.text(citation.paper) if citation and citation.target else ""

    def text(self, paper: str) -> str:
        return self._db.value(PAPER, paper) or ""
