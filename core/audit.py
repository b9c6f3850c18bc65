"""The outcome of an audit."""

from dataclasses import dataclass

from .anchor import Anchor, Difference
from .node import Policy


@dataclass(frozen=True)
class Expectation:
    """A target, and what it has to say."""

    name: str
    module: str = ""
    anchor: Anchor | None = None


@dataclass(frozen=True)
class Step:
    name: str
    # Empty for a declaration of a library.
    file: str = ""
    line: int = 0

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.file
        return f"{self.name} ({place})" if place else self.name


@dataclass(frozen=True)
class Forbidden:
    axiom: str
    chain: tuple[Step, ...]


@dataclass(frozen=True)
class Definition:
    step: Step
    # As the kernel has it, and as the file does.
    text: str
    source: str = ""


@dataclass(frozen=True)
class Judgement:
    step: Step
    statement: str = ""
    anchored: bool = False
    axioms: tuple[str, ...] = ()
    # Each of these four fails the target.
    missing: bool = False
    refused: str = ""
    differences: tuple[Difference, ...] = ()
    forbidden: tuple[Forbidden, ...] = ()
    holes: tuple[Step, ...] = ()
    definitions: tuple[Definition, ...] = ()

    @property
    def passed(self) -> bool:
        return not (self.missing or self.refused or self.differences or self.forbidden)


@dataclass(frozen=True)
class Audit:
    policy: Policy
    lean: str
    sandboxed: bool
    # SHA-256 of each file judged.
    files: dict[str, str]
    whole: bool
    built: bool
    build_errors: tuple[tuple[str, int, str], ...] = ()
    # Why nothing could be judged, though no line of a file is to blame.
    obstacle: str = ""
    judgements: tuple[Judgement, ...] = ()
    # In an audit of the whole project: each `sorry` that the build warned of.
    placeholders: tuple[str, ...] = ()

    @property
    def passed(self) -> bool:
        sound = self.built and not self.obstacle and not self.placeholders
        return sound and bool(self.judgements) and all(judgement.passed for judgement in self.judgements)
