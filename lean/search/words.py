"""Reads names and English as the same kind of words, by the naming conventions of Lean's libraries."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+|[^\W\d_]+")
# Accents, subscripts and the ending of "Bézout's".
_SILENT = re.compile(r"[\u0300-\u036f₀-₉]|['’]s\b")
# `HAdd.hAdd` is what `+` stands for.
_OPERATOR = re.compile(r"H([A-Z]\w+)\.h\1")
_ENDING = re.compile(
    r"(?<=...)(ations?|ivity|ities|ity|ively|ive|(?<=ct|ut)ions?|ing|ies|ied|e?ness|e?ly|ed|es|(?<!s)s|e|y)$"
)
_NUMERALS = {"0": "zero", "1": "one", "2": "two", "3": "three", "4": "four"}
# What names call a comparison that starts with zero.
_SIGNS = {"le": "nonneg", "lt": "pos"}


@lru_cache(2**17)
def stem(word: str) -> str:
    """The same for `map`, `maps` and `mapping`."""
    if not (ending := _ENDING.search(word := word.lower())):
        return word
    word = word[: ending.start()]
    return (
        word[:-1] if ending[0] in ("ing", "ed") and word[-1] == word[-2] and word[-1] not in "dls" else word
    )


def pieces(text: str) -> list[str]:
    """The words as they are written."""
    return _WORD.findall(
        text if text.isascii() and "'" not in text else _SILENT.sub("", unicodedata.normalize("NFD", text))
    )


def words(text: str) -> list[str]:
    return [stem(word) for word in pieces(text)]


@lru_cache(2**17)
def name_words(part: str) -> tuple[str, ...]:
    """Less the single letters of `sSup` and `iUnion`, which nobody says."""
    return tuple(word for word in words(part) if len(word) > 1 or word.isdigit())


@lru_cache(2**17)
def _constant_words(name: str) -> tuple[str, ...]:
    if name.startswith("DFunLike."):
        return ()
    operator = _OPERATOR.fullmatch(name)
    return name_words(_NUMERALS.get(name) or (operator[1] if operator else name.rpartition(".")[2]))


def statement_words(constants: Iterable[str]) -> list[str]:
    """What a statement says with its constants and numerals, given in prefix order."""
    found: list[str] = []
    for name in constants:
        if name == "0" and found and found[-1] in _SIGNS:
            found[-1] = _SIGNS[found[-1]]
        else:
            found += _constant_words(name)
    return found
