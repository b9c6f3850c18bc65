"""The requests to the librarian."""

from dataclasses import dataclass

from ..checker.module_requests import NameList
from ..checker.requests import Tactics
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
class ModuleContent:
    # Name, kind, docstring, constants, the visible ones of the hypotheses and of the conclusion, and line.
    declarations: list[tuple[str, str, str, list[str], list[str], list[str], int]]
    # The module's own doc comments, each with its line.
    comments: list[tuple[int, str]]
    # The constants of its statements and proofs.
    used: list[str]


@dataclass(frozen=True)
class Catalogue:
    modules: list[ModuleContent]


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
    # What its name has to contain.
    fragments: list[str]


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


@dataclass(frozen=True)
class Resolved:
    name: str
    kind: str
    module: str
    # Whether the name that was asked for is deprecated. `name` is then its successor, if it has one.
    deprecated: bool


@dataclass(frozen=True)
class Meanings:
    # None for a name that does not exist.
    meanings: list[Resolved | None]


@dataclass(frozen=True, kw_only=True)
class ResolveNames(LeanRequest[Meanings]):
    """Asks what names stand for, whether or not the index lists them."""

    op = "meanings"
    names: list[str]


@dataclass(frozen=True, kw_only=True)
class FitToStatement(LeanRequest[Tactics]):
    """Asks how theorems bear on a goal that a checker has described."""

    op = "tactics"
    stops_itself = True
    statement: str
    levels: list[str]
    names: list[str]
