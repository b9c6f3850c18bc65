"""Tells which kind a query is, and answers it from the project and from the library."""

import asyncio
import re
from collections.abc import Iterable
from contextlib import closing, suppress
from difflib import SequenceMatcher

from ...core.errors import Refused
from ...core.hit import Hit
from ...core.node import Node
from ..checker.module_requests import MatchOwn
from ..project.snapshot import Snapshot
from ..project.workspace import Workspace
from ..proving.candidates import unfit
from ..runtime.program import Failure
from .index import Index, Row
from .librarian import Librarian
from .library import Library
from .ranking import IndexEntry, name_order
from .requests import ListHeads, MatchPattern, PrintStatements
from .words import concepts

MAX_QUERY_CHARACTERS = 1000
# How many statements a pattern is tried on, and in how many of the project's modules.
MAX_CANDIDATES, MAX_MODULES = 30_000, 4
# Added to the score of the project's own declarations.
OWN_BONUS = 2.0
_NAME = re.compile(r"[\w.'!?«»]+")
_HOLE = re.compile(r"(?<![\w.'])(_|\?\w+)(?![\w'])")
_SYMBOL = re.compile(r"[^\w\s.,;:'\"?!-]")


async def _library(workspace: Workspace) -> tuple[Index, Librarian]:
    if not isinstance(library := workspace.attached.get("library"), Library):
        library = workspace.attached["library"] = Library(workspace)
    return await library.open()


def _nodes(snapshot: Snapshot) -> dict[str, Node]:
    return {node.lean_name: node for node in snapshot.blueprint.nodes.values() if node.kind != "example"}


def _project_index(nodes: Iterable[Node]) -> Index:
    index = Index.create(None)
    index.add(
        Row(n.lean_name, n.module, n.kind, n.prose, _NAME.findall(n.statement), len(n.statement) // 10)
        for n in nodes
    )
    index.finish()
    return index


async def _own_matches(workspace: Workspace, snapshot: Snapshot, pattern: str) -> list[str] | None:
    """None if no module can read the pattern. Only modules whose statements have its names are opened."""
    named = [name.rpartition(".")[2] for name in _NAME.findall(_HOLE.sub("", pattern)) if len(name) > 2]
    symbols = {symbol for symbol in _SYMBOL.findall(pattern) if symbol not in "()→"}
    likely = {
        node.module
        for node in _nodes(snapshot).values()
        if all(name in node.statement for name in named) and symbols <= set(node.statement)
    }
    covered = {name for module in likely for name in snapshot.modules[module].source.visible}
    found: list[str] | None = None
    for module in sorted(likely - covered)[:MAX_MODULES]:
        with suppress(Failure):
            async with workspace.checker(snapshot.modules[module].source, urgent=True) as checker:
                found = [*(found or ()), *(await checker.ask(MatchOwn(pattern=pattern, seconds=20))).names]
    return found


async def _by_pattern(
    workspace: Workspace, snapshot: Snapshot, project: Index, pattern: str, limit: int
) -> list[IndexEntry]:
    """Raises `Failure` if Lean cannot read it as a pattern."""
    index, librarian = await _library(workspace)
    own = await _own_matches(workspace, snapshot, pattern)
    try:
        heads = (await librarian.ask(ListHeads(pattern=pattern, seconds=20))).heads
    except Failure:
        if own is None:
            raise
        return project.named(dict.fromkeys(own))
    candidates = index.mentioning(heads, MAX_CANDIDATES)
    found = (await librarian.ask(MatchPattern(pattern=pattern, names=candidates, most=limit))).names
    return project.named(dict.fromkeys(own or ())) + index.named(found)


def _by_words(index: Index, project: Index, query: str, limit: int) -> list[IndexEntry]:
    found: list[IndexEntry] = []
    if _NAME.fullmatch(query):
        own = project.containing(query)
        found = sorted(
            own + index.containing(query), key=lambda entry: name_order(entry, query, entry in own)
        )
    if len(found) < limit:
        asked = concepts(query)
        rarities = {concept.spellings[0]: index.rarity(concept.spellings[0]) for concept in asked}
        scored = [(value + OWN_BONUS, entry) for value, entry in project.about(asked, rarities)]
        found += [
            entry for _, entry in sorted(scored + index.about(asked, rarities), key=lambda each: -each[0])
        ]
    return list(dict.fromkeys(found))


async def search(workspace: Workspace, snapshot: Snapshot, query: str, limit: int = 10) -> list[Hit]:
    """The best hits first. Raises `Refused` if the query is empty, or has `_` but is no pattern."""
    query = " ".join(query.split())
    if not 0 < len(query) <= MAX_QUERY_CHARACTERS or unfit(query):
        raise Refused(f"A query has between 1 and {MAX_QUERY_CHARACTERS:,} printable characters.")
    index, librarian = await _library(workspace)
    nodes = _nodes(snapshot)
    entries: list[IndexEntry] = []
    with closing(_project_index(nodes.values())) as project:
        if (certain := _HOLE.search(query)) or _SYMBOL.search(query):
            try:
                entries = await _by_pattern(workspace, snapshot, project, query, limit)
            except Failure as failure:
                if certain:
                    raise Refused(f"Lean cannot read that pattern: {failure}") from None
        if not (entries or certain):
            entries = await asyncio.to_thread(_by_words, index, project, query, limit)
    entries = entries[: max(limit, 0)]
    theirs = [entry.name for entry in entries if entry.module not in snapshot.modules]
    printed = (await librarian.ask(PrintStatements(names=theirs))).signatures if theirs else ()
    statements = dict(zip(theirs, printed, strict=True))
    return [
        Hit(e.name, e.kind, e.module, nodes[e.name].statement, e.doc, own=True)
        if e.module in snapshot.modules
        else Hit(e.name, e.kind, e.module, statements[e.name], e.doc)
        for e in entries
    ]


async def nearest_names(
    workspace: Workspace, snapshot: Snapshot, name: str, limit: int = 5
) -> list[tuple[str, str]]:
    """Real names that resemble an unknown one, the nearest first, each with its module."""
    index, _ = await _library(workspace)
    name = name[:200]
    with closing(_project_index(_nodes(snapshot).values())) as project:
        scored = project.resembling(name) + await asyncio.to_thread(index.resembling, name)
    best = sorted(scored, key=lambda each: (-each[0], -each[1].fame))[:limit]

    def spelt(full: str) -> str:
        return "_".join(sorted(full.rpartition(".")[2].split("_")))

    # A shared namespace alone is no likeness, and the order of the words is no difference.
    close = [
        entry for _, entry in best if SequenceMatcher(None, spelt(name), spelt(entry.name)).ratio() >= 0.65
    ]
    return [(entry.name, entry.module) for entry in close]
