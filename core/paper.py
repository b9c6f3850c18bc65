"""A paper, or a blueprint in LaTeX, as its statements."""

from dataclasses import dataclass

from .errors import Problem

RESULTS = ("theorem", "proposition", "lemma", "corollary")


@dataclass(frozen=True)
class Statement:
    # Its `\label`, or else a name such as `theorem-2`.
    label: str
    # `theorem`, `lemma`, `definition` and so on, whatever the author calls the environment.
    kind: str
    place: str
    text: str
    title: str = ""
    proof: str = ""
    # leanblueprint's `\lean` and `\uses`, each with its place.
    lean: tuple[tuple[str, str], ...] = ()
    uses: tuple[tuple[str, str], ...] = ()
    proof_uses: tuple[tuple[str, str], ...] = ()
    environment: str = ""
    # The place of an earlier statement with the same `\label`. This one's has got a suffix.
    repeats: str = ""


@dataclass(frozen=True)
class Paper:
    name: str
    # All of it, with inputs in place and without comments.
    text: str
    statements: tuple[Statement, ...] = ()
    # A PDF has no statements that can be found without reading it. This is the file, in base 64.
    pdf: str = ""
    pages: int = 0
    # What was not read, or may have been misread. A fault keeps the paper from being stated in Lean.
    warnings: tuple[str, ...] = ()
    faults: tuple[str, ...] = ()
    # The environments that leanblueprint draws.
    drawn: tuple[str, ...] = (*RESULTS, "definition")

    def targets(self, wanted: list[str]) -> list[Statement]:
        """By label or title. The default is the theorems or, if there are none, the other results."""
        for fault in self.faults:
            raise Problem(fault)
        if self.pdf:
            return [
                Statement(name, "theorem", self.name, f"The statement that the paper calls {name}.")
                for name in wanted
            ]
        results = [each for each in self.statements if each.kind != "definition"]
        found: list[Statement] = []
        for name in wanted:
            if not (named := [each for each in results if name in (each.label, each.title)]):
                labels = ", ".join(each.label for each in results[:30])
                raise Problem(f"{self.name} has no statement `{name}`. It has: {labels}.")
            found += named
        found = found or [each for each in results if each.kind == "theorem"]
        found = found or [each for each in results if each.kind in RESULTS]
        if not found:
            raise Problem(f"{self.name}:1: it has no theorem, proposition, lemma or corollary.")
        for each in found if not wanted else ():
            if each.repeats:
                label = each.label.rpartition("-")[0]
                raise Problem(
                    f"{each.place}: {each.repeats} has the label `{label}` too. Rename one, or choose with `--target`."
                )
        return list(dict.fromkeys(found))


@dataclass(frozen=True)
class Guide:
    """What a person's blueprint says of one Lean declaration."""

    prose: str = ""
    sketch: str = ""
    uses: tuple[str, ...] = ()


@dataclass(frozen=True)
class Citation:
    """Ties a node to the statement of a paper that it stands for."""

    node: str
    paper: str
    label: str
    # Where the paper says it, and on the next line what it says.
    origin: str
    target: bool = False
    # For a target: how a model read the Lean without the source, and what the probes found.
    reading: str = ""
    probes: str = ""
