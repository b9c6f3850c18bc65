"""What Lean reports of a module. Spans are UTF-8 offsets from the start of their command."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

from pydantic import TypeAdapter

from ...core.text import digest
from .location import Unit
from .source import as_lean_reads

Span = tuple[int, int]
# A module and a name in it.
Reference = tuple[str, str]


class Cache(Protocol):
    """Remembers one value for each slot, for as long as its key stays the same."""

    def recall(self, slot: str, key: str) -> str | None: ...
    def remember(self, slot: str, key: str, value: str) -> None: ...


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


@dataclass(frozen=True)
class Declaration:
    name: str
    kind: str
    uses: tuple[Reference, ...]
    about: tuple[Reference, ...]
    axioms: tuple[str, ...]
    type_hash: str
    # Of its canonical form, when asked for.
    shape: str
    lines: Span
    levels: int = 0


@dataclass(frozen=True)
class Site:
    """A `sorry` that Lean elaborated."""

    span: Span
    tactic: bool
    step: bool
    goals: tuple[str, ...]
    data: bool
    owner: str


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


# Not frozen, which would make it several times slower to make: each write makes one for each command of the file.
@dataclass(slots=True)
class Command:
    # In characters, within the text that Lean reads.
    start: int
    text: str
    outline: Outline
    report: CommandReport
    # Of all that is before it, less theorem bodies and plain theorems.
    context: str


@dataclass(frozen=True)
class Header:
    imports: tuple[str, ...]
    key: str


@dataclass(frozen=True)
class Reading:
    commands: tuple[Command, ...]
    # Of its own statements and definitions, with all that those can depend on. Its compiled form is filed under this.
    interface: str
    # Of all that an importing module can see, less plain theorems.
    context: str
    # Read from its compiled file, with one command for each declaration.
    compiled: bool = False
    # Why the module cannot be read at all.
    fault: str = ""
    # False if Lean left a check undecided.
    settled: bool = True


@dataclass(frozen=True, eq=False)
class Source:
    unit: Unit
    raw: str
    # A fingerprint of `raw`.
    content: str
    header: Header
    imports: tuple[Module, ...]
    # Of the toolchain and the dependencies.
    environment: str

    @cached_property
    def text(self) -> str:
        return as_lean_reads(self.raw)

    @cached_property
    def checker_key(self) -> str:
        """One checker serves every text of a module for as long as this stays the same."""
        return self._keyed([module.source.checker_key + module.reading.interface for module in self.imports])

    @cached_property
    def context(self) -> str:
        """The same, less the imported plain theorems."""
        return self._keyed([module.reading.context for module in self.imports])

    def _keyed(self, imports: list[str]) -> str:
        return digest(self.environment, self.unit.name, self.unit.options, self.header.key, imports)

    @cached_property
    def key(self) -> str:
        return digest(self.checker_key, self.content)

    @cached_property
    def visible(self) -> dict[str, Module]:
        """The project's modules that it imports, however indirectly, each after its own imports."""
        found: dict[str, Module] = {}
        for module in self.imports:
            found |= module.source.visible
            found[module.name] = module
        return found


@dataclass(frozen=True, eq=False)
class Module:
    source: Source
    reading: Reading

    @property
    def name(self) -> str:
        return self.source.unit.name

    @property
    def file(self) -> str:
        return self.source.unit.file


COMMAND_REPORT = TypeAdapter(CommandReport)
