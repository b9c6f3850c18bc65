"""What a control sequence can stand for, and what the expansion gives to the reader of statements."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Flag, auto
from functools import cached_property
from typing import TYPE_CHECKING

from .tokens import ESCAPE, LETTER, OTHER, PARAMETER, Tokens, spelt

if TYPE_CHECKING:
    from .expander import Expander


class Effect(Flag):
    """What using a macro may come to. One that has no effect only abbreviates, and stays as it is written."""

    NONE = 0
    # It begins, ends, declares or hides statements, or reads a file that may have some.
    STATES = auto()
    # It chooses, drops, defines or labels text.
    STEERS = auto()
    # It rests on what only a real TeX knows, such as the kernel's internals or the size of a box.
    OPAQUE = auto()


@dataclass(frozen=True, eq=False)
class Primitive:
    run: Callable[["Expander"], Tokens | None]
    effect: Effect = Effect.STEERS
    # Whether TeX follows it inside `\edef`, `\csname` and a test.
    expands: bool = False
    conditional: bool = False


@dataclass(frozen=True, eq=False)
class TexMacro:
    body: Tokens
    # Reads the arguments, and gives the body with them in place.
    expansion: Callable[["Expander"], Tokens]
    # The form of its arguments, and their number.
    signature: str = ""
    arity: int = 0
    effect: Effect = Effect.NONE

    @cached_property
    def commands(self) -> frozenset[str]:
        return frozenset(str(each) for each in self.body if each.catcode == ESCAPE)

    @cached_property
    def environments(self) -> frozenset[str]:
        starts = [at + 2 for at, each in enumerate(self.body) if each in ("\\begin", "\\end")]
        return frozenset(spelt(self.body[at : at + 60]).partition("}")[0] for at in starts)

    @cached_property
    def drops_argument(self) -> bool:
        used = {b for a, b in zip(self.body, self.body[1:], strict=False) if a.catcode == PARAMETER}
        return any(str(number + 1) not in used for number in range(self.arity))

    @cached_property
    def prose(self) -> str:
        return "".join(each if each.catcode in (LETTER, OTHER) else " " for each in self.body)


@dataclass(frozen=True, eq=False)
class TheoremType:
    """An environment that `\\newtheorem` or its like has declared."""

    name: str
    caption: Tokens
    # tcolorbox's theorems take a title and a label, to which they add this prefix.
    prefix: str | None = None


# The signature of a command that `\let` has made a character.
CHARACTER = "character"
Meaning = Primitive | TexMacro | TheoremType
PRIMITIVES: dict[str, Primitive] = {}
Run = Callable[["Expander"], Tokens | None]


def primitive(names: str, effect: Effect = Effect.STEERS, expands: bool = False) -> Callable[[Run], Run]:
    """Makes a function the meaning of some commands. It returns the tokens to read next, if there are any."""

    def register(run: Run) -> Run:
        PRIMITIVES.update({f"\\{name}": Primitive(run, effect, expands) for name in names.split()})
        return run

    return register


@dataclass(frozen=True)
class Begun:
    """An environment begins."""

    environment: str
    place: str
    # Empty unless it is a statement or a proof.
    kind: str = ""
    title: str = ""


@dataclass(frozen=True)
class Ended:
    """An environment ends, and with it those inside it."""

    environment: str


@dataclass(frozen=True)
class Marking:
    """A `label`, or leanblueprint's `lean`, `uses` or `proves`."""

    command: str
    names: tuple[str, ...]
    place: str


Piece = str | Begun | Ended | Marking
