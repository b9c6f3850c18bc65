"""What a library search found."""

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
    # In a search from a goal, how Lean can use it there, such as `apply Nat.le_trans`.
    tactic: str = ""

    @property
    def text(self) -> str:
        summary = " ".join(self.doc.split())
        place = f"{self.statement}\n  -- {self.module}{f': {summary}' if summary else ''}"
        return f"{place}\n  -- {self.tactic}" if self.tactic else place


@dataclass(frozen=True)
class Findings:
    hits: list[Hit]
    # The names in the query that do not exist.
    unknown: tuple[str, ...] = ()
    # What has to be said before the hits: that a name does not exist, or is deprecated.
    note: str = ""

    @property
    def heading(self) -> str:
        return self.note or ("" if self.hits else "Nothing was found.")

    @property
    def text(self) -> str:
        return "\n\n".join(filter(None, [self.heading, *(hit.text for hit in self.hits)]))
