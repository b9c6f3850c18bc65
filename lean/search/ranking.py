"""Orders declarations for a plain-language query, by weighted sums of their features.

Every declaration gets a rough score, and the best of them a finer one. `./run bench weights` fits the weights.
"""

import tomllib
from collections import Counter
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np

from .embedding import Embedder
from .features import Occurrences, close_features
from .glossary import Question
from .index import Index, IndexEntry, Numbers, Values

WEIGHTS = Path(__file__).with_name("weights.toml")
SHORTLIST = 80
# What the project's own gain if they have all of the query, and lose if they have none of it.
OWN_BONUS = 4.0
# What a hit loses for each better one of the same name in another namespace.
NAMESAKE_COST = 0.5
_STANDING = {
    "uses": 0.8,
    "fame": 0.3,
    "root": 1.8,
    "theorem": 1.0,
    "instance": -2.0,
    "internal": -4.0,
    "std": -1.0,
}


@cache
def weights() -> dict[str, dict[str, float]]:
    return tomllib.loads(WEIGHTS.read_text(encoding="utf-8"))


def weighted(features: Mapping[str, Values], weights: Mapping[str, float]) -> Values:
    total = np.zeros_like(features["uses"])
    for name, weight in weights.items():
        total += weight * features[name]
    return total


def standing(index: Index) -> Values:
    """How likely each declaration is to be wanted, apart from any query."""
    return weighted(index.traits, _STANDING)


def best(scores: Values, count: int) -> Numbers:
    """The places of the highest scores, highest first."""
    chosen = np.argpartition(-scores, count)[:count] if count < len(scores) else np.arange(len(scores))
    return chosen[np.lexsort((chosen, -scores[chosen]))]


def shortlist(features: Mapping[str, Values], rough: Mapping[str, float], count: int) -> Numbers:
    numbers = np.flatnonzero(features["anywhere"])
    return numbers[best(weighted(features, rough)[numbers], count)]


def ranked(
    library: Index, project: Index, question: Question, embedder: Embedder | None, limit: int
) -> list[IndexEntry]:
    if not question.terms:
        return []
    theirs, own = Occurrences(library, question), Occurrences(project, question)
    shares = theirs.shares()
    scores: dict[IndexEntry, float] = {}
    for occurrences, count, bonus in ((own, max(limit, 20), OWN_BONUS), (theirs, max(limit, SHORTLIST), 0)):
        rough = occurrences.features(shares)
        entries = occurrences.index.entries(numbers := shortlist(rough, weights()["rough"], count))
        features = {name: value[numbers] for name, value in rough.items()} | close_features(question, entries)
        if embedder:
            features["nearness"] = embedder.nearness(question.text, entries)
        if entries:
            fine = weighted(features, weights()["embedded" if embedder else "fine"])
            fine += bonus * (2 * features["anywhere"] - 1)
            scores.update(zip(entries, fine.tolist(), strict=True))
    seen = Counter[str]()
    for entry in sorted(scores, key=lambda entry: -scores[entry]):
        scores[entry] -= NAMESAKE_COST * seen[last := entry.name.rpartition(".")[2].rstrip("'₀")]
        seen[last] += 1
    return sorted(scores, key=lambda entry: -scores[entry])[:limit]
