"""Reads a plain-language query as terms, each with the ways in which a name may spell it."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from .words import name_words, pieces, stem, words

MAX_WORDS, LONGEST_PHRASE = 40, 5
Phrase = tuple[str, ...]


@dataclass(frozen=True)
class Term:
    """A word of a query."""

    word: str
    # What may stand for it, or for a phrase that it is a part of, each with how surely it does.
    spellings: dict[Phrase, float]
    # Whether it may just be filler, so that a declaration need not have it.
    faint: bool


@dataclass(frozen=True)
class Question:
    text: str
    terms: list[Term]
    # Whether it states something, as opposed to naming a notion.
    claims: bool


@dataclass(frozen=True)
class _Glossary:
    spellings: dict[Phrase, list[Phrase]]
    # The first thing that people say for a word of a name.
    english: dict[str, str]
    symbols: dict[str, str]
    ignored: frozenset[str]
    faint: frozenset[str]
    claims: frozenset[str]


@cache
def _glossary() -> _Glossary:
    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    spellings: dict[Phrase, list[Phrase]] = {}
    english: dict[str, str] = {}
    for names, meanings in table["names"].items():
        english.setdefault(names.split()[0].lower(), meanings.partition(",")[0])
        for meaning in meanings.split(","):
            spellings.setdefault(tuple(words(meaning)), []).extend(map(name_words, names.split()))
    ignored, faint, claims = (frozenset(table[key].split()) for key in ("ignored", "faint", "claims"))
    return _Glossary(spellings, english, table["symbols"], ignored, frozenset(map(stem, faint)), claims)


def in_english(name: str) -> str:
    """`add_le_add` is "addition at most addition"."""
    english = _glossary().english
    return " ".join(english.get(word, word) for word in map(str.lower, pieces(name)))


def read(query: str) -> Question:
    glossary = _glossary()
    symbols = "|".join(map(re.escape, glossary.symbols))
    text = re.sub(symbols, lambda found: f" {glossary.symbols[found[0]]} ", query)
    written = [word.lower() for word in pieces(text)][:MAX_WORDS]
    stems = [stem(word) for word in written]
    spellings: list[dict[Phrase, float]] = [{} for _ in stems]
    # A longer phrase goes first. The words inside it keep their own spellings, less surely.
    for length in range(LONGEST_PHRASE, 0, -1):
        for start in range(len(stems) - length + 1):
            phrase, inside = tuple(stems[start : start + length]), spellings[start : start + length]
            if (known := glossary.spellings.get(phrase, [])) or length == 1:
                sure = 0.5 if all(inside) else 1.0
                found = dict.fromkeys([phrase, *known], sure)
                if length == 1 and not known:
                    # A name often has the start of a word.
                    found |= {(phrase[0][:n],): 0.6 * sure for n in range(4, len(phrase[0]))}
                for each in inside:
                    each |= {spelling: max(value, each.get(spelling, 0)) for spelling, value in found.items()}
    terms = [
        Term(word, spelt, word in glossary.faint)
        for raw, word, spelt in zip(written, stems, spellings, strict=True)
        if raw not in glossary.ignored and (len(raw) > 1 or raw.isdigit())
    ]
    return Question(query, terms, not glossary.claims.isdisjoint(written))
