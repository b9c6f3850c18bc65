"""A declaration that a library search found."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Hit:
    name: str
    kind: str
    module: str
    statement: str
    doc: str = ""
    # Whether it is the project's own.
    own: bool = False

    @property
    def text(self) -> str:
        summary = " ".join(self.doc.split())
        return f"{self.statement}\n  -- {self.module}{f': {summary}' if summary else ''}"


def listed(hits: Iterable[Hit]) -> str:
    return "\n\n".join(hit.text for hit in hits) or "Nothing was found."
