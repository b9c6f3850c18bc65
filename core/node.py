"""A declaration as the blueprint sees it."""

from dataclasses import dataclass
from enum import StrEnum

from .text import digest

STANDARD_AXIOMS = frozenset({"propext", "Quot.sound", "Classical.choice"})
SORRY = "sorryAx"


class Status(StrEnum):
    OPEN = "open"
    PROVING = "proving"
    CONDITIONAL = "conditional"
    PROVED = "proved"
    STUCK = "stuck"
    REFUTED = "refuted"
    BROKEN = "broken"


@dataclass(frozen=True)
class Policy:
    """The axioms that a proof may rest on, besides the standard three."""

    extra: frozenset[str] = frozenset()
    native: bool = False
    # Those of the standard three that it may not use.
    refused: frozenset[str] = frozenset()

    def permits(self, axiom: str) -> bool:
        """By name, which is enough to steer a run. The audit does not trust names."""
        if axiom == SORRY or axiom in self.refused:
            return False
        return axiom in STANDARD_AXIOMS or axiom in self.extra or (self.native and "._native." in axiom)


@dataclass(frozen=True)
class Hole:
    line: int
    goals: tuple[str, ...]
    # Stands for a value that others can depend on, so only a person may choose it.
    data: bool = False


@dataclass(frozen=True)
class Node:
    # The Lean name, with `@Module` after it if two modules declare that name.
    name: str
    kind: str
    module: str
    file: str
    line: int
    text: str
    statement: str
    prose: str = ""
    # The proof in prose, from a person's blueprint.
    sketch: str = ""
    # What Lean reports, and what the placeholder lists.
    uses: tuple[str, ...] = ()
    listed: tuple[str, ...] = ()
    # The parents that its statement mentions or, for a definition, its value.
    about: tuple[str, ...] = ()
    holes: tuple[Hole, ...] = ()
    # Those that it rests on other than through its parents.
    axioms: tuple[str, ...] = ()
    errors: tuple[str, ...] = ()
    # A hash of the elaborated statement. Empty if the statement does not elaborate.
    type_hash: str = ""
    # A hash of what it says, less its proofs, and the parents that this depends on.
    meaning: str = ""
    means: tuple[str, ...] = ()
    # What its holes ask for. It changes with the proof around them, or with what the statement means,
    # and not with comments, docstrings, layout or spelling.
    goal_hash: str = ""
    # What a proof could draw on: imports, attributes, and lemmas on the same subject.
    context_hash: str = ""
    # A fingerprint of the very text that its verdict and its anchor can depend on, besides its own.
    upstream_hash: str = ""

    @property
    def lean_name(self) -> str:
        return self.name.removesuffix(f"@{self.module}")

    @property
    def parents(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.uses + self.listed)) if self.listed else self.uses

    @property
    def needs_data(self) -> bool:
        return any(hole.data for hole in self.holes)

    @property
    def state_hash(self) -> str:
        """What a result has to have been made against: its goal or, without holes, its very text."""
        return self.goal_hash or digest(self.text)

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"
