"""The requests to a checker that concern a whole module."""

from dataclasses import dataclass
from typing import Any

from ..runtime.program import Acknowledgement, LeanRequest
from .reports import Declaration, Outline, Span


@dataclass(frozen=True, kw_only=True)
class OpenModule(LeanRequest[Acknowledgement]):
    """Imports what the module imports."""

    op = "open"
    module: str
    file: str
    text: str
    options: tuple[tuple[str, str], ...]
    # The project's modules among its imports.
    project: tuple[str, ...]
    plugins: tuple[Any, ...]
    dynlibs: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class LoadText(LeanRequest[Acknowledgement]):
    """Replaces a span of the module's text."""

    op = "load"
    span: Span
    text: str


@dataclass(frozen=True)
class CommandKeys:
    starts: list[int]
    # Each stays the same for as long as its command and its outline do.
    keys: list[str]


@dataclass(frozen=True, kw_only=True)
class ListCommands(LeanRequest[CommandKeys]):
    """Asks where the commands start."""

    op = "outline"


@dataclass(frozen=True)
class Outlines:
    commands: list[Outline]


@dataclass(frozen=True, kw_only=True)
class OutlineCommands(LeanRequest[Outlines]):
    """Asks for the outlines of some commands."""

    op = "commands"
    indices: list[int]


@dataclass(frozen=True, kw_only=True)
class ExportModule(LeanRequest[Acknowledgement]):
    """Writes the module, less its theorems' proofs, as an `.olean`."""

    op = "export"
    path: str


@dataclass(frozen=True)
class BuiltModules:
    modules: list[list[Declaration]]


@dataclass(frozen=True, kw_only=True)
class DescribeBuilt(LeanRequest[BuiltModules]):
    """Asks what compiled modules declare. No module has to be open."""

    op = "built"
    modules: list[str]
    project: list[str]


@dataclass(frozen=True)
class NameList:
    names: list[str]


@dataclass(frozen=True, kw_only=True)
class FindUnknown(LeanRequest[NameList]):
    """Asks which of some names the library modules lack. No module has to be open."""

    op = "unknown"
    modules: list[str]
    names: list[str]


@dataclass(frozen=True, kw_only=True)
class MatchOwn(LeanRequest[NameList]):
    """Asks which of the project's statements fit a query in Loogle's syntax."""

    op = "matches"
    stops_itself = True
    pattern: str
