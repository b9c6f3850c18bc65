"""All that one search looks through: the library, and the project as it stands."""

import re
from collections.abc import AsyncGenerator, Mapping, Sequence
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass

from ...core.hit import Hit
from ...core.node import Node
from ..project.snapshot import Snapshot
from ..project.workspace import Workspace
from .index import Index, IndexEntry, Row
from .librarian import Librarian
from .library import Library
from .requests import PrintStatements

NAME = re.compile(r"[\w.'!?«»]+")


@dataclass(frozen=True)
class Corpus:
    workspace: Workspace
    snapshot: Snapshot
    library: Index
    librarian: Librarian
    project: Index
    # The project's declarations, by their Lean names.
    nodes: Mapping[str, Node]

    def owns(self, entry: IndexEntry) -> bool:
        return entry.module in self.snapshot.modules

    async def hits(self, entries: Sequence[IndexEntry]) -> list[Hit]:
        theirs = [entry.name for entry in entries if not self.owns(entry)]
        printed = (await self.librarian.ask(PrintStatements(names=theirs))).signatures if theirs else ()
        statements = dict(zip(theirs, printed, strict=True))
        return [
            Hit(e.name, e.kind, e.module, self.nodes[e.name].statement, e.doc, own=True)
            if self.owns(e)
            else Hit(e.name, e.kind, e.module, statements[e.name], e.doc)
            for e in entries
        ]


def mentioned(statement: str) -> list[str]:
    """The names in a statement's text, less its variables."""
    return [
        name for word in NAME.findall(statement) if len(name := word.rpartition(".")[2]) > 2 or name.isdigit()
    ]


def _row(node: Node) -> Row:
    # It starts with its keyword and its name.
    names = mentioned(" ".join(node.statement.split()[2:]))
    return Row(node.lean_name, node.module, node.kind, node.prose, names, (), names)


@asynccontextmanager
async def opened(workspace: Workspace, snapshot: Snapshot) -> AsyncGenerator[Corpus]:
    library, librarian = await Library.of(workspace).open()
    nodes = {node.lean_name: node for node in snapshot.blueprint.nodes.values() if node.kind != "example"}
    with closing(Index.create(None)) as project:
        project.add(map(_row, nodes.values()))
        project.finish({})
        yield Corpus(workspace, snapshot, library, librarian, project, nodes)
