"""Fits the weights of plain-language search to the labelled queries, less the unseen sets, and prints weights.toml."""

import argparse
import tomllib
from pathlib import Path

import numpy as np
from search import CORE_QUERIES, MATHLIB_QUERIES, UNSEEN, mathlib_project

from formalize.lean.search import glossary, ranking
from formalize.lean.search.embedding import Embedder
from formalize.lean.search.features import Occurrences, close_features
from formalize.lean.search.index import Index, Values
from formalize.lean.search.library import Library

START = {"anywhere": 10, "formal": 4, "name_unasked": -1.5, "uses": 0.3, "internal": -3, "phrase": 3}
CANDIDATES, STEPS, SHRINKAGE = 400, 14, 0.001
# A query's candidates: their features, and which of them are right.
Sample = tuple[dict[str, Values], np.ndarray]


def softmax(scores: np.ndarray) -> np.ndarray:
    powers = np.exp(scores - scores.max())
    return powers / powers.sum()


def fitted(samples: list[Sample], names: list[str]) -> dict[str, float]:
    """Damped Newton steps on the likelihood of picking a right candidate. A hopeless query counts for less."""
    tables = [(np.stack([features[name] for name in names], 1), right) for features, right in samples]
    found = np.zeros(len(names))
    for step in range(STEPS):
        curvature = SHRINKAGE * len(tables) * np.eye(len(names))
        slope = curvature @ found
        for table, right in tables:
            chances, wanted = softmax(table @ found), softmax(table[right] @ found)
            weight = 1 / (1 + 0.15 * max(0, -np.log(chances[right].sum() + 1e-12) - 3))
            mean = chances @ table
            slope += weight * (mean - wanted @ table[right])
            curvature += weight * ((table.T * chances) @ table - np.outer(mean, mean))
        found -= np.linalg.solve(curvature, slope) * (0.2 if step < 3 else 0.6)
    return dict(zip(names, found.round(2).tolist(), strict=True))


def sample(
    index: Index, query: str, right: list[int], rough: dict[str, float], count: int, embedder: Embedder | None
) -> Sample:
    """With an embedder it has every feature, and otherwise the rough ones."""
    question = glossary.read(query)
    occurrences = Occurrences(index, question)
    features = occurrences.features(occurrences.shares())
    numbers = np.union1d(ranking.shortlist(features, rough, count), right)
    features = {name: value[numbers] for name, value in features.items()}
    if embedder:
        entries = index.entries(numbers)
        features |= close_features(question, entries) | {"nearness": embedder.nearness(query, entries)}
    return features, np.isin(numbers, right)


async def weights(folder: Path, options: argparse.Namespace) -> None:
    if not options.mathlib:
        print("skipped: it needs --mathlib")
        return
    async with mathlib_project(folder, options.mathlib) as project:
        library = Library.of(project.workspace)
        index, _ = await library.open()
        embedder = await library.embedder(project.settings.embedding_model)
        if not embedder:
            print("skipped: it needs the embedding model")
            return
        numbers = {name: number for number, name in enumerate(index.names(np.arange(len(index))))}
        labelled = [
            (query, [numbers[name] for name in right if name in numbers])
            for file in (CORE_QUERIES, MATHLIB_QUERIES)
            for group, queries in tomllib.loads(file.read_text(encoding="utf-8")).items()
            if group not in UNSEEN
            for query, right in queries.items()
        ]
        rough = START
        for _ in range(2):
            samples = [sample(index, *each, rough, CANDIDATES, None) for each in labelled]
            rough = fitted(samples, list(samples[0][0]))
        samples = [sample(index, *each, rough, ranking.SHORTLIST, embedder) for each in labelled]
    names = list(samples[0][0])
    tables = {"rough": rough, "fine": fitted(samples, names[:-1]), "embedded": fitted(samples, names)}
    print(
        "# The weights of the features in features.py, as `./run bench weights --mathlib PROJECT` prints them."
    )
    for title, table in tables.items():
        print(f"\n[{title}]", *(f"{name} = {weight}" for name, weight in table.items()), sep="\n")
