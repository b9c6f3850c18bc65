"""The requests to the librarian."""

from dataclasses import dataclass

from ..checker.module_requests import NameList
from ..runtime.program import Acknowledgement, LeanRequest


@dataclass(frozen=True, kw_only=True)
class OpenLibrary(LeanRequest[Acknowledgement]):
    """Imports the modules."""

    op = "open"
    names: list[str]
    dynlibs: tuple[str, ...]


@dataclass(frozen=True)
class ModuleImports:
    imports: list[list[str]]


@dataclass(frozen=True, kw_only=True)
class ListImports(LeanRequest[ModuleImports]):
    """Asks what each module imports. No library has to be open."""

    op = "imports"
    names: list[str]


@dataclass(frozen=True)
class Catalogue:
    # For each module, each declaration's name, kind, docstring, constants and size.
    modules: list[list[tuple[str, str, str, list[str], int]]]


@dataclass(frozen=True, kw_only=True)
class ListDeclarations(LeanRequest[Catalogue]):
    """Asks what the modules declare."""

    op = "catalogue"
    names: list[str]


@dataclass(frozen=True)
class Statements:
    signatures: list[str]


@dataclass(frozen=True, kw_only=True)
class PrintStatements(LeanRequest[Statements]):
    """Asks for the statements of declarations."""

    op = "signatures"
    names: list[str]


@dataclass(frozen=True)
class Heads:
    heads: list[str]


@dataclass(frozen=True, kw_only=True)
class ListHeads(LeanRequest[Heads]):
    """Asks which constants a statement has to mention to fit a pattern."""

    op = "heads"
    stops_itself = True
    pattern: str


@dataclass(frozen=True, kw_only=True)
class MatchPattern(LeanRequest[NameList]):
    """Asks for the first of some declarations that fit a pattern."""

    op = "matches"
    stops_itself = True
    pattern: str
    names: list[str]
    most: int
