"""Reads names and English as the same kind of words, by the naming conventions of Lean's libraries."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

GLOSSARY = Path(__file__).with_name("glossary.toml")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_]+")
# `HAdd.hAdd` is what `+` stands for.
_OPERATOR = re.compile(r"H([A-Z]\w+)\.h\1")
_ENDINGS = ("ations", "ation", "ivity", "ities", "ity", "ive", "ing", "ies", "ied", "ed", "es", "s", "e", "y")


@lru_cache(2**17)
def stem(word: str) -> str:
    """The same for `map`, `maps` and `mapping`."""
    word = word.lower()
    for ending in _ENDINGS:
        if word.endswith(ending) and len(word) - len(ending) >= 3 and not word.endswith("ss"):
            word = word.removesuffix(ending)
            doubled = ending in ("ing", "ed") and word[-1] == word[-2] and word[-1] not in "dls"
            return word[:-1] if doubled else word
    return word


def words(text: str) -> list[str]:
    return [stem(word) for word in _WORD.findall(text)]


@lru_cache(2**17)
def constant_words(name: str) -> tuple[str, ...]:
    """What a statement says by mentioning the constant."""
    operator = _OPERATOR.fullmatch(name)
    return tuple(words(operator[1] if operator else name.rpartition(".")[2]))


@dataclass(frozen=True)
class Concept:
    """A word or phrase of a query, with the words that a name may have for it, the likeliest first."""

    spellings: tuple[str, ...]
    # Whether it may just be filler, so that a name need not have it.
    faint: bool = False


@cache
def _glossary() -> tuple[dict[tuple[str, ...], list[str]], frozenset[str], frozenset[str]]:
    table = tomllib.loads(GLOSSARY.read_text(encoding="utf-8"))
    phrases: dict[tuple[str, ...], list[str]] = {}
    for spellings, meanings in table["names"].items():
        for meaning in meanings.split(","):
            phrases.setdefault(tuple(words(meaning)), []).extend(words(spellings))
    return phrases, frozenset(words(table["ignored"])), frozenset(words(table["faint"]))


def concepts(query: str) -> list[Concept]:
    phrases, ignored, faint = _glossary()
    rest = words(query)[:60]
    found: list[Concept] = []
    while rest:
        length = next((n for n in (5, 4, 3, 2) if len(rest) >= n and tuple(rest[:n]) in phrases), 1)
        phrase, rest = tuple(rest[:length]), rest[length:]
        if length == 1 and phrase[0] in ignored:
            continue
        spellings = [*phrases.get(phrase, ()), *(phrase if length == 1 else ())]
        found.append(Concept(tuple(dict.fromkeys(spellings)), length == 1 and phrase[0] in faint))
    return found
