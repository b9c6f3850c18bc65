"""A module: its source, and the commands that Lean read in it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from ...core.text import digest
from ..checker.reports import CommandReport, Outline
from .location import Unit
from .source import as_lean_reads


class Cache(Protocol):
    """Remembers one value for each slot, for as long as its key stays the same."""

    def recall(self, slot: str, key: str) -> str | None: ...
    def remember(self, slot: str, key: str, value: str) -> None: ...


# Not frozen, which would make it several times slower to make: each write makes one for each command of the file.
@dataclass(slots=True)
class Command:
    # In characters, within the text that Lean reads.
    start: int
    text: str
    outline: Outline
    report: CommandReport
    # A fingerprint of all that is before it, less theorem bodies and plain theorems.
    context: str


@dataclass(frozen=True)
class Header:
    imports: tuple[str, ...]
    key: str


@dataclass(frozen=True)
class Reading:
    commands: tuple[Command, ...]
    # A fingerprint of its statements and definitions, with all that those can depend on.
    # Its compiled form is filed under this.
    interface: str
    # A fingerprint of all that an importing module can see, less plain theorems.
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
    # A fingerprint of the toolchain and the dependencies.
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
