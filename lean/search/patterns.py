"""Search in Loogle's syntax: constants, parts of names in quotes and type patterns, with commas between them."""

import re
from contextlib import suppress

import numpy as np

from ..checker.module_requests import MatchOwn
from ..runtime.program import Failure
from .corpus import NAME, Corpus
from .index import Index, IndexEntry
from .names import is_name
from .ranking import best, standing
from .requests import Heads, ListHeads, MatchPattern

# How many statements a pattern is tried on, and in how many of the project's modules.
MAX_CANDIDATES, MAX_MODULES = 30_000, 4
# The likeliest are tried first, and often suffice.
FIRST_CANDIDATES = 1000
_HOLE = re.compile(r"(?<![\w.'])(_|\?\w+)(?![\w'])")
_SYMBOL = re.compile(r"[^\w\s.,;:'\"?!-]")
_QUOTED = re.compile(r'"[^"]*"')
_TURNSTILE = re.compile(r"(^|,)\s*(⊢|\|-(?=\s))")


def _terms(query: str) -> str:
    """The query without its quoted parts and its turnstiles."""
    return _TURNSTILE.sub(",", _QUOTED.sub("", query))


def is_certain(query: str) -> bool:
    """Whether the query can be nothing but a pattern."""
    return bool(_HOLE.search(_terms(query)) or _TURNSTILE.search(query))


def is_possible(query: str) -> bool:
    """Whether Lean should try to read it as one."""
    words = query.split()
    listed = "," in query and all(len(piece.split()) < 2 for piece in query.split(","))
    applied = len(words) > 1 and is_name(words[0])
    return is_certain(query) or bool(_SYMBOL.search(query)) or '"' in query or listed or applied


def constants(query: str) -> list[str]:
    """The words that are meant as constants, and not as variables such as `xs` or `xs.length`."""
    words = (word.rstrip(".") for word in NAME.findall(_HOLE.sub("", _terms(query))))
    return list(
        dict.fromkeys(word for word in words if len(word.partition(".")[0]) > 2 and word[0].isalpha())
    )


async def _own_matches(corpus: Corpus, query: str) -> list[str] | None:
    """None if no module can read the query. Only modules with a statement that has its names are opened."""
    named = [name.rpartition(".")[2] for name in constants(query)]
    quoted = [each.strip('"').lower() for each in _QUOTED.findall(query)]
    symbols = set(_SYMBOL.findall(_terms(query).replace("->", ""))) - set("()→")
    modules = corpus.snapshot.modules
    likely = {
        node.module
        for name, node in corpus.nodes.items()
        if all(each in node.statement for each in (*named, *symbols))
        and all(each in name.lower() for each in quoted)
    }
    covered = {name for module in likely for name in modules[module].source.visible}
    found: list[str] | None = None
    for module in sorted(likely - covered)[:MAX_MODULES]:
        with suppress(Failure):
            async with corpus.workspace.checker(modules[module].source, urgent=True) as checker:
                found = [*(found or ()), *(await checker.ask(MatchOwn(pattern=query, seconds=20))).names]
    return found


def candidates(index: Index, wanted: Heads) -> list[list[str]]:
    """The names to try, in two batches: the simplest and best known first."""
    numbers = index.mentioning(wanted.heads)
    for fragment in wanted.fragments:
        numbers = np.intersect1d(numbers, index.containing(fragment))
    scores = standing(index)[numbers] - 4 * index.traits["size"][numbers]
    names = index.names(numbers[best(scores, MAX_CANDIDATES)])
    return [names[:FIRST_CANDIDATES], names[FIRST_CANDIDATES:]]


async def matching(corpus: Corpus, query: str, limit: int) -> list[IndexEntry]:
    """Raises `Failure` if Lean cannot read the query."""
    own = await _own_matches(corpus, query)
    found: list[str] = []
    try:
        wanted = await corpus.librarian.ask(ListHeads(pattern=query, seconds=20))
    except Failure:
        if own is None:
            raise
    else:
        for batch in candidates(corpus.library, wanted):
            if batch and len(found) < limit:
                request = MatchPattern(pattern=query, names=batch, most=limit - len(found))
                found += (await corpus.librarian.ask(request)).names
    return corpus.project.named(dict.fromkeys(own or ())) + corpus.library.named(found)
