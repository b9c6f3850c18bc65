"""Search by name, and the nearest real names to one that does not exist."""

import asyncio
import re
from contextlib import suppress
from difflib import SequenceMatcher

import numpy as np

from ...core.hit import Findings, Hit
from ..checker.requests import PrintSignatures
from ..project.snapshot import Snapshot
from ..project.workspace import Workspace
from ..runtime.program import Failure
from .corpus import Corpus, opened
from .index import Index, IndexEntry, Numbers
from .ranking import best, standing
from .requests import ResolveNames
from .words import name_words

# What no English word has: a dot or an underscore between letters, or a capital inside.
_LEAN_NAME = re.compile(r"[\w'!?][._][\w«]|[a-z][A-Z]")
# How many names are compared letter by letter, and how alike the nearest have to be.
COMPARED, ALIKE = 300, 0.72


def is_name(word: str) -> bool:
    return bool(_LEAN_NAME.search(word)) and not word.endswith((".", "_"))


def _likeliest(index: Index, numbers: Numbers, count: int) -> list[IndexEntry]:
    scores = standing(index)[numbers] - index.traits["name_length"][numbers] / 4
    return index.entries(numbers[best(scores, count)])


def ending_in(corpus: Corpus, word: str, limit: int) -> list[IndexEntry]:
    """Those whose names are the word, or end with it as whole parts. The case as written goes first."""
    found = [
        e for index in (corpus.project, corpus.library) for e in _likeliest(index, index.ending(word), 200)
    ]
    return sorted(found, key=lambda e: (e.name != word, not f".{e.name}".endswith(f".{word}")))[:limit]


def containing(corpus: Corpus, word: str, limit: int) -> tuple[list[IndexEntry], list[IndexEntry]]:
    """Those with the word in their names, and apart from them those that belong to the workings of tactics."""
    library, own = corpus.library, corpus.project.containing(word)
    numbers = library.containing(word)
    internal = library.traits["internal"][numbers] > 0
    found = _likeliest(corpus.project, own, limit) + _likeliest(library, numbers[~internal], limit)
    return sorted(found, key=lambda entry: word not in entry.name), _likeliest(
        library, numbers[internal], limit
    )


def mentioning(corpus: Corpus, constant: str, limit: int) -> list[IndexEntry]:
    """Those whose statements mention the constant. Those that are named after it go first."""
    own = corpus.project.named(name for name, node in corpus.nodes.items() if constant in node.about)
    library = corpus.library
    numbers = library.mentioning([constant])
    named = np.intersect1d(numbers, library.containing(constant))
    return own + _likeliest(library, named, limit) + _likeliest(library, numbers, limit)


async def _declared_within(corpus: Corpus, name: str) -> Hit | None:
    """A constructor, a field or the like of one of the project's declarations."""
    if owners := [node for other, node in corpus.nodes.items() if name.startswith(f"{other}.")]:
        ask = corpus.workspace.client(lambda: corpus.snapshot.origin(owners[-1].name), urgent=True)
        with suppress(Failure):
            if statement := (await ask(PrintSignatures(names=[name], after=True))).signatures[0]:
                return Hit(name, owners[-1].kind, owners[-1].module, statement, own=True)
    return None


async def exact(corpus: Corpus, name: str) -> Findings | None:
    """What has this very name. Lean is asked, since the index leaves out generated and deprecated names."""
    if listed := corpus.project.named([name]) or corpus.library.named([name]):
        return Findings(await corpus.hits(listed))
    if meaning := (await corpus.librarian.ask(ResolveNames(names=[name]))).meanings[0]:
        entries = corpus.library.named([meaning.name]) or [
            IndexEntry(meaning.name, meaning.module, meaning.kind)
        ]
        instead = f": use `{meaning.name}`" * (meaning.name != name)
        return Findings(
            await corpus.hits(entries), note=f"`{name}` is deprecated{instead}." * meaning.deprecated
        )
    own = await _declared_within(corpus, name)
    return own and Findings([own])


def ends_a_name(corpus: Corpus, word: str) -> bool:
    return any(f".{entry.name}".endswith(f".{word}") for entry in ending_in(corpus, word, 1))


def _likeness(a: str, b: str) -> float:
    """From 0 to 1. The order of the words makes little difference."""
    c, d = ("_".join(sorted(each.split("_"))) for each in (a, b))
    return max(
        SequenceMatcher(None, a.lower(), b.lower()).ratio(), 0.95 * SequenceMatcher(None, c, d).ratio()
    )


def _resembling(index: Index, name: str) -> list[tuple[float, IndexEntry]]:
    namespace, _, last = name.rpartition(".")
    prior = standing(index)
    scores = prior / 50 - np.abs(index.traits["name_length"] - len(name)) / 20
    for word in set(name_words(last)):
        for start in (word[:2], word[:3], word):
            scores[index.saying("name", [start], start=True)] += 1 / 3
    for word in set(name_words(namespace)):
        scores[index.saying("namespace", [word[:3]], start=True)] += 0.5
    # A slip can also run two words together, or split one.
    scores[index.containing(last[: len(last) * 2 // 3 + 1])] += 1
    found: list[tuple[float, IndexEntry]] = []
    for number, entry in zip(numbers := best(scores, COMPARED), index.entries(numbers), strict=True):
        scope, _, ending = entry.name.rpartition(".")
        # A name with no namespace is a fair guess at one with any.
        place = _likeness(namespace, scope) if bool(namespace) == bool(scope) else 0.6
        if (likeness := 0.75 * _likeness(last, ending) + 0.25 * place) >= ALIKE:
            found.append((likeness + float(prior[number]) / 300, entry))
    return found


def nearest(corpus: Corpus, name: str, limit: int) -> list[IndexEntry]:
    """A name may be given without its namespace or in a wrong one, misspelt, or with its words out of order."""
    own = [(score + 0.03, entry) for score, entry in _resembling(corpus.project, name[:200])]
    scored = own + _resembling(corpus.library, name[:200])
    return [entry for _, entry in sorted(scored, key=lambda each: -each[0])[:limit]]


async def nearest_names(
    workspace: Workspace, snapshot: Snapshot, name: str, limit: int = 5
) -> list[tuple[str, str]]:
    """Real names that resemble an unknown one, the nearest first, each with its module."""
    async with opened(workspace, snapshot) as corpus:
        return [(entry.name, entry.module) for entry in await asyncio.to_thread(nearest, corpus, name, limit)]
