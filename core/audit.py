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
class Coverage:
    """What a verdict is on besides its targets. By default that is the whole project."""

    # Only these files, if any are given, and never those.
    files: frozenset[str] | None = None
    skipped: frozenset[str] = frozenset()
    # The declarations that were dropped or skipped. What they use is left out with them.
    excused: frozenset[str] = frozenset()

    def has(self, file: str) -> bool:
        return file not in self.skipped and (self.files is None or file in self.files)


TARGETS_ALONE = Coverage(frozenset())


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
    # Signs that it is misstated, which fail nothing: hypotheses that its proof does not need, or that contradict.
    needless: tuple[str, ...] = ()
    vacuous: bool = False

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
    # What else in the scope is unfinished: declarations, and the places of any other `sorry` that the build warned of.
    unfinished: tuple[Judgement, ...] = ()
    placeholders: tuple[str, ...] = ()
    # What is unfinished outside a narrowed scope.
    outside: tuple[Step, ...] = ()
    # The libraries and executables that were not built, and why other modules could not be looked at.
    left_out: tuple[str, ...] = ()
    unread: str = ""
    # The independent kernels that accepted it too, and those that are installed but do not work with this Lean.
    kernels: tuple[str, ...] = ()
    unusable_kernels: tuple[str, ...] = ()
    # Each dependency, and its revision or its folder.
    dependencies: tuple[tuple[str, str], ...] = ()
    # The definitions that a challenge left for the solution to choose.
    chosen: tuple[str, ...] = ()
    # How many of the files were not compiled again, since an earlier audit had built them from the same inputs.
    reused: int = 0

    @property
    def definitions(self) -> list[Definition]:
        """Each once, in the order of the files."""
        found = {each for judgement in self.judgements for each in judgement.definitions}
        return sorted(found, key=lambda each: (each.step.file, each.step.line, each.step.name))

    @property
    def passed(self) -> bool:
        sound = self.built and not (self.obstacle or self.unfinished or self.placeholders)
        return sound and bool(self.judgements) and all(judgement.passed for judgement in self.judgements)
