"""What Lean reports of a command. Spans are UTF-8 offsets from the command's start."""

from dataclasses import dataclass, field

Span = tuple[int, int]


# A module and a name in it.
Reference = tuple[str, str]


def characters(text: str, span: Span) -> Span:
    """A span of Lean's, in Python's units."""
    data = text.encode()
    return len(data[: span[0]].decode(errors="ignore")), len(data[: span[1]].decode(errors="ignore"))


def covered(text: str, span: Span) -> str:
    return text.encode()[span[0] : span[1]].decode(errors="ignore")


@dataclass(frozen=True)
class Message:
    severity: str
    text: str
    span: Span
    # The warning that a declaration uses `sorry`.
    placeholder: bool = False
    # Lean's name for the kind of message, such as that of a linter's option.
    kind: str = ""


@dataclass(frozen=True)
class Declaration:
    name: str
    kind: str
    uses: tuple[Reference, ...]
    about: tuple[Reference, ...]
    axioms: tuple[str, ...]
    type_hash: str
    # A hash of its canonical form, when asked for.
    shape: str
    lines: Span
    levels: int = 0
    # A hash of what it says, less its proofs, and the project's declarations that this depends on.
    meaning: str = ""
    means: tuple[Reference, ...] = ()


@dataclass(frozen=True)
class Site:
    """A `sorry`, or a tactic that admits its goal, which Lean elaborated."""

    span: Span
    tactic: bool
    step: bool
    goals: tuple[str, ...]
    data: bool
    owner: str
    # For `stop`: whether it admits several goals at once, and the tactics after it, which never run.
    all_goals: bool = False
    unrun: Span | None = None


@dataclass(frozen=True)
class CommandReport:
    messages: tuple[Message, ...] = ()
    declarations: tuple[Declaration, ...] = ()
    holes: tuple[Site, ...] = ()
    admitted: tuple[Span, ...] = ()
    refusal: str | None = None

    @property
    def errors(self) -> list[Message]:
        """Under `warningAsError` a placeholder's warning is an error, but it is still just a hole."""
        return [m for m in self.messages if m.severity == "error" and not m.placeholder]


@dataclass(frozen=True)
class Naming:
    """How to rewrite an `example` so that it leaves a constant. `Naming.apply` in Lean does the same."""

    name: str
    head: Span
    variables: tuple[str, ...]
    isProof: bool

    def replacement(self, text: str) -> str:
        includes = f"include {' '.join(self.variables)} in " if self.variables else ""
        keyword = f"{includes}private theorem" if self.isProof else "private noncomputable def"
        lines = "\n" * covered(text, self.head).count("\n")
        return f"set_option warningAsError false in {lines}{keyword} _root_.{self.name}"


@dataclass(frozen=True)
class Outline:
    """A command as loading its module shows it."""

    length: int
    # Hashes of its syntax less docstrings and comments: the whole, the body, and the rest. Empty for mere prose.
    syntax_hash: str = ""
    body_hash: str | None = None
    head_hash: str | None = None
    body: Span | None = None
    docstring: Span | None = None
    # The binders and the type, and the colon between them.
    signature: Span | None = None
    colon: int | None = None
    # The options of LeanArchitect's attribute.
    architect: dict[str, tuple[str, ...]] = field(default_factory=dict[str, tuple[str, ...]])
    # Whether later commands see it without its body.
    stubbed: bool = False
    example: bool = False
    naming: Naming | None = None
    # An example, or a theorem that has no attributes and defines nothing: it matters only to commands that name it.
    plain: bool = False
    written_name: str | None = None
    incomplete: bool = False
    syntax_errors: tuple[Message, ...] = ()
    # Loading gives either the statements alone, or the whole report.
    stated: tuple[Declaration, ...] = ()
    report: CommandReport | None = None

    @property
    def declarations(self) -> tuple[Declaration, ...]:
        return self.report.declarations if self.report else self.stated

    def interface(self, text: str) -> str:
        if not (self.stubbed and self.body):
            return text
        return covered(text, (0, self.body[0])) + covered(text, (self.body[1], self.length))


@dataclass(frozen=True)
class Skeleton:
    """A command with holes, and the text that shares its first and last lines."""

    text: str
    holes: tuple[Site, ...]
    lead: str = ""
    trail: str = ""
