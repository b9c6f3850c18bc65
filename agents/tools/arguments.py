"""The arguments of the Lean tools. Their docstrings are what a model reads."""

from pydantic import Field

from ..loop import Arguments
from .library import Lookup, Search


class AtHole(Arguments):
    hole: int = Field(1, ge=1)
    """Which `sorry`, counted from 1."""
    helpers: str = ""
    """`theorem`s with their proofs, to put before the declaration."""


class Check(AtHole):
    """Runs tactics in place of a `sorry`, and gives Lean's errors and the goal of each `sorry` in them."""

    proof: str
    """Tactics, as they would follow `by`. They may contain `sorry`."""


class Goal(AtHole):
    """Shows the goals that are left after some tactics."""

    tactics: str = ""


class TryTactics(AtHole):
    """Tries several tactics separately on the same goal, and shows what each leaves."""

    tactics: list[str] = Field(min_length=1, max_length=12)
    after: str = ""
    """Tactics to run first."""


class Automate(AtHole):
    """Searches for a proof of each `sorry` in a sketch, with induction, case splits, `simp`, `omega`, `grind`
    and the like. It costs nothing, so leave routine steps to it."""

    sketch: str = "sorry"


class ProposeImport(Arguments):
    """Asks the operator to add an import to the file. It takes effect only after approval, in a later attempt."""

    module: str
    reason: str


class Submit(AtHole):
    """Hands in the proof of a hole. Lean mends what it can, and answers with the steps that are left."""

    proof: str
    """Tactics, as they would follow `by`. Automation tries each `sorry` in them."""


class Replacement(Arguments):
    step: int = 0
    """The number of an open step, which `new` replaces."""
    old: str = ""
    """Or a text that stands once in the proof or its helpers."""
    new: str


class Amend(Arguments):
    """Changes the last proof, and hands it in again."""

    changes: list[Replacement] = []
    helpers: str = ""
    """Further `theorem`s, or new versions under their old names."""


class Disprove(Arguments):
    """Hands in a proof that the whole statement is false. The goal is `¬ ∀ (all its binders), conclusion`;
    start with `intro h` and apply `h` to a counterexample. With no proof, it shows that goal."""

    proof: str = ""
    counterexample: str = ""
    """The values, such as `n = 0, xs = []`."""


ARGUMENTS: dict[str, type[Arguments]] = {
    "check": Check,
    "goal": Goal,
    "try_tactics": TryTactics,
    "automate": Automate,
    "lookup": Lookup,
    "search": Search,
    "propose_import": ProposeImport,
    "submit": Submit,
    "amend": Amend,
    "disprove": Disprove,
}
