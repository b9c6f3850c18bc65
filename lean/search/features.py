"""The signs that a declaration answers a plain-language query. A name is read as a summary of its statement."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import numpy as np

from .glossary import Phrase, Question, Term
from .index import FIELDS, GRAMMAR, Field, Index, IndexEntry, Values
from .words import name_words, statement_words, stem

FORMAL: tuple[Field, ...] = ("name", "namespace", "conclusion", "given")
# How far a word in each field shows that a declaration is about it.
_STRENGTH: dict[Field, float] = {
    "name": 1,
    "namespace": 0.9,
    "conclusion": 0.8,
    "given": 0.7,
    "title": 1,
    "summary": 0.8,
    "details": 0.4,
    "topic": 0.3,
}
# What is left of a word's weight if it may be filler, and of a match in prose that is not the query's own word.
FAINT, SYNONYM = 0.3, 0.7
_TRAITS = (
    "uses",
    "fame",
    "root",
    "theorem",
    "instance",
    "internal",
    "std",
    "alias",
    "primed",
    "summary_length",
)


class Occurrences:
    """Where the words of a question occur in an index."""

    def __init__(self, index: Index, question: Question) -> None:
        self.index, self._question = index, question
        self._saying = cache(index.saying)

    def _zeros(self) -> Values:
        return np.zeros(len(self.index), np.float32)

    def shares(self) -> list[float]:
        """How much of the question each term is: the rarer, the more, unless nothing has it."""
        total, counts = len(self.index), Counter(term.word for term in self._question.terms)
        weights: list[float] = []
        for term in self._question.terms:
            sure = [spelling for spelling, sureness in term.spellings.items() if sureness == 1]
            uses = sum(
                len(self._saying(field, each)) for each in sure for field in ("name", "summary", "title")
            )
            rarity = math.log((total + 1) / (uses + total / 1000 + 1) + 2)
            weights.append(rarity * (FAINT if term.faint or not uses else 1) / math.sqrt(counts[term.word]))
        return [weight / sum(weights) for weight in weights]

    def _having(self, term: Term, field: Field) -> Values:
        found = self._zeros()
        for spelling, sure in sorted(term.spellings.items(), key=lambda each: each[1]):
            found[self._saying(field, spelling)] = sure * (
                1 if field in FORMAL or term.word in spelling else SYNONYM
            )
        if field not in FORMAL:
            found[self._saying(field, (term.word,))] = 1
        return found

    def _asked(self, field: Field) -> Values:
        """How many different words of the field the question accounts for."""
        by_word: dict[str, list[Phrase]] = {}
        for spelling in {spelling for term in self._question.terms for spelling in term.spellings}:
            for word in set(spelling) - GRAMMAR:
                by_word.setdefault(word, []).append(spelling)
        found = self._zeros()
        for spellings in by_word.values():
            found[np.concatenate([self._saying(field, spelling) for spelling in spellings])] += 1
        return found

    def features(self, shares: Sequence[float]) -> dict[str, Values]:
        """For every declaration. `shares` are those in the library, so that the scores of two indices compare."""
        terms, traits = list(zip(self._question.terms, shares, strict=True)), self.index.traits
        # Each of these is the share of the question that is found in some place.
        places = ("name", "namespace", "summary", "title", "topic", "formal", "anywhere", "literal", "phrase")
        found = {place: self._zeros() for place in places}
        for term, share in terms:
            having = {
                field: self._having(term, field) * np.float32(share * _STRENGTH[field]) for field in FIELDS
            }
            for field in found.keys() & having.keys():
                found[field] += having[field]
            found["formal"] += np.maximum.reduce([having[field] for field in FORMAL])
            found["anywhere"] += np.maximum.reduce(list(having.values()))
            literal = [self._saying(field, (term.word,)) for field in ("name", "namespace")]
            found["literal"][np.concatenate(literal)] += share
        for (first, a), (second, b) in pairwise(terms):
            pair = first.word, second.word
            phrased = [self._saying(field, pair) for field in ("summary", "title", "details", "name")]
            found["phrase"][np.concatenate(phrased)] += (a + b) / 2
        asked = {field: self._asked(field) for field in FORMAL}
        for field in FORMAL:
            found[f"{field}_unasked"] = np.log1p(np.maximum(traits[f"{field}_words"] - asked[field], 0))
        # The name says all that was asked, and nothing else.
        found["name_whole"] = asked["name"] / np.maximum(traits["name_words"], 1) * found["formal"]
        found["anywhere_whole"] = found["anywhere"] ** 2
        found["claim"] = traits["theorem"] * np.float32(self._question.claims)
        found["notion"] = (1 - traits["theorem"]) / np.float32(len(terms))
        found["theorem_uses"] = traits["theorem"] * traits["uses"] * found["anywhere"]
        return found | {name: traits[name] for name in _TRAITS}


def _in_order(asked: Sequence[set[str]], said: Sequence[str]) -> float:
    """From 0 to 1, by the longest sequence of words that both have in the same order."""
    row = [0] * (len(said) + 1)
    for spellings in asked:
        above, row = row, [0]
        for place, word in enumerate(said):
            row.append(above[place] + 1 if word in spellings else max(row[-1], above[place + 1]))
    return 2 * row[-1] / max(len(asked) + len(said), 1)


def close_features(question: Question, entries: Sequence[IndexEntry]) -> dict[str, Values]:
    """Those that depend on the order of words and on how often they occur, for a few declarations."""
    spelt = [(term, {word for spelling in term.spellings for word in spelling}) for term in question.terms]
    asked = [words for term, words in spelt if not term.faint] or [words for _, words in spelt]
    twice = [words for place, words in enumerate(asked) if words in asked[:place]]
    if any(term.word == stem("twice") for term in question.terms):
        twice += asked[:1]
    anything = {word for _, words in spelt for word in words}
    found: dict[str, list[float]] = {}
    for entry in entries:
        name = name_words(entry.name.rpartition(".")[2])
        given, conclusion = statement_words(entry.given.split()), statement_words(entry.conclusion.split())
        counts = Counter(given + conclusion)
        features = {
            "name_order": _in_order(asked, [word for word in name if word not in GRAMMAR]),
            "repeated": sum(any(counts[word] > 1 for word in words) for words in twice) / max(len(twice), 1),
            # "… is even" ends with what the conclusion says.
            "predicate": not asked[-1].isdisjoint(conclusion[:1]),
            "grammar_unasked": sum(word in GRAMMAR and word not in anything for word in name),
            "equivalence": (conclusion[:1] == ["iff"]) == ("iff" in anything),
        }
        for feature, value in features.items():
            found.setdefault(feature, []).append(value)
    return {name: np.array(values, np.float32) for name, values in found.items()}
