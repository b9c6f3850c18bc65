"""Tells which kind a query is, and answers it from the project and from the library."""

import asyncio
from collections.abc import Sequence

from ...core.errors import Refused
from ...core.hit import Findings
from ..project.snapshot import Snapshot
from ..project.workspace import Workspace
from ..proving.candidates import unfit
from ..runtime.program import Failure
from . import glossary, names, patterns, ranking
from .corpus import NAME, Corpus, opened
from .index import IndexEntry
from .library import Library

MAX_QUERY_CHARACTERS = 1000


async def _by_meaning(corpus: Corpus, query: str, limit: int, embedding: str) -> list[IndexEntry]:
    embedder = await Library.of(corpus.workspace).embedder(embedding)
    question = glossary.read(query)
    return await asyncio.to_thread(ranking.ranked, corpus.library, corpus.project, question, embedder, limit)


def _no_such(unknown: Sequence[str]) -> str:
    return f"No declaration is named {' or '.join(f'`{name}`' for name in unknown)}."


async def _instead_of(
    corpus: Corpus, unknown: Sequence[str], entries: Sequence[IndexEntry], limit: int
) -> Findings:
    hits = await corpus.hits(list(dict.fromkeys(entries))[:limit])
    return Findings(hits, tuple(unknown), _no_such(unknown) + " The nearest are:" * bool(hits))


async def _by_word(corpus: Corpus, word: str, limit: int, embedding: str) -> Findings:
    exact = await names.exact(corpus, word) or Findings([])
    entries = await asyncio.to_thread(names.ending_in, corpus, word, limit)
    containing, internal = await asyncio.to_thread(names.containing, corpus, word, limit)
    if names.is_name(word) and not exact.hits and not names.ends_a_name(corpus, word):
        near = await asyncio.to_thread(names.nearest, corpus, word, limit)
        entries += containing + near + internal
        if not entries and "." not in word:
            entries = await _by_meaning(corpus, word, limit, embedding)
        return await _instead_of(corpus, [word], entries, limit)
    if exact.hits and exact.hits[0].kind != "theorem":
        entries += await asyncio.to_thread(names.mentioning, corpus, exact.hits[0].name, limit)
    entries += containing
    if len(set(entries)) < limit and not names.is_name(word):
        entries += await _by_meaning(corpus, word, limit, embedding)
    shown = {hit.name for hit in exact.hits}
    rest = [entry for entry in dict.fromkeys(entries + internal) if entry.name not in shown]
    return Findings(exact.hits + await corpus.hits(rest[: limit - len(shown)]), note=exact.note)


async def _by_pattern(corpus: Corpus, query: str, limit: int) -> Findings | None:
    """None if the query had better be read as plain language."""
    certain = patterns.is_certain(query)
    try:
        entries = await patterns.matching(corpus, query, limit)
    except Failure as failure:
        meant = patterns.constants(query)
        named = [name for name in meant if names.is_name(name) or (certain and f"`{name}`" in str(failure))][
            :5
        ]
        missing = [name for name in named if not await names.exact(corpus, name)]
        unknown = [name for name in missing if not names.ends_a_name(corpus, name)]
        near = [
            entry for name in missing for entry in names.nearest(corpus, name, max(limit // len(missing), 1))
        ]
        if certain:
            offer = f" The nearest are {', '.join(f'`{entry.name}`' for entry in near[:5])}." * bool(near)
            fault = _no_such(missing) + offer if missing else f"Lean cannot read that pattern: {failure}"
            raise Refused(fault) from None
        return await _instead_of(corpus, unknown, near, limit) if unknown else None
    # Quotes around several words are a phrase, since no name has a space.
    if entries or certain or " " not in query.replace(", ", ","):
        return Findings(await corpus.hits(entries[:limit]))
    return None


async def search(
    workspace: Workspace, snapshot: Snapshot, query: str, limit: int = 10, embedding: str = "none"
) -> Findings:
    """`embedding` is the setting for that model. Raises `Refused` if the query is empty, or a faulty pattern."""
    query, limit = " ".join(query.split()), max(limit, 1)
    if not 0 < len(query) <= MAX_QUERY_CHARACTERS or unfit(query):
        raise Refused(f"A query has between 1 and {MAX_QUERY_CHARACTERS:,} printable characters.")
    async with opened(workspace, snapshot) as corpus:
        if patterns.is_possible(query) and (found := await _by_pattern(corpus, query, limit)):
            return found
        if NAME.fullmatch(word := query.strip("`")):
            return await _by_word(corpus, word, limit, embedding)
        return Findings(await corpus.hits(await _by_meaning(corpus, query, limit, embedding)))
