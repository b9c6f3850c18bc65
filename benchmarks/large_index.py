"""Measures the search index at the size of all of Mathlib, by repeating the built modules under new names."""

import argparse
import itertools
import statistics
import time
import tomllib
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

import psutil
from search import MATHLIB_QUERIES, mathlib_project

from formalize.lean.checker.requests import GoalDescription
from formalize.lean.search import catalogue, glossary, goal, names, patterns, ranking
from formalize.lean.search.corpus import opened
from formalize.lean.search.index import Index
from formalize.lean.search.library import Library, contents
from formalize.lean.search.requests import Heads, ModuleContent

DECLARATIONS = 400_000
NAMES = ("add_comm", "Finset.sum", "card", "e")
MISSPELT = ("Nat.add_com", "Finset.sum_range_succc", "List.map_length")
PATTERNS = (Heads(["HMul.hMul", "HPow.hPow"], []), Heads(["Eq"], []), Heads(["Nat.gcd"], ["comm"]))
GOAL = GoalDescription(["LE.le", "abs", "HAdd.hAdd", "HAdd.hAdd", "abs", "abs"], ["Real"], "", [])


def build(file: Path, modules: dict[str, ModuleContent]) -> None:
    def copies() -> Iterable[catalogue.Row]:
        for copy in itertools.count():
            for module, content in modules.items():
                for row in catalogue.rows(module, content, {}):
                    yield replace(row, name=f"Copy{copy}.{row.name}") if copy else row

    index = Index.create(file)
    index.add(itertools.islice(copies(), DECLARATIONS))
    index.finish(Counter(name for content in modules.values() for name in content.used))
    index.close()


def report(title: str, work: Callable[..., object], inputs: Iterable[object]) -> None:
    times: list[float] = []
    for each in inputs:
        began = time.process_time()
        work(each)
        times.append(1000 * (time.process_time() - began))
    print(f"{title}: median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms")


async def large_index(folder: Path, options: argparse.Namespace) -> None:
    """The times are processor time, and leave out what Lean then does with the candidates."""
    if not options.mathlib:
        print("skipped: it needs --mathlib")
        return
    async with (
        mathlib_project(folder / "project", options.mathlib) as project,
        opened(project.workspace, project.snapshot) as real,
    ):
        embedder = await Library.of(project.workspace).embedder(project.settings.embedding_model)
        began = time.perf_counter()
        modules = {module: content async for module, content in contents(real.librarian, 900)}
        print(
            f"Lean lists {len(real.library):,} real declarations in {time.perf_counter() - began:.0f} s elapsed"
        )
        began, before = time.process_time(), psutil.Process().memory_info().rss
        build(file := folder / "index.db", modules)
        grown = (psutil.Process().memory_info().rss - before) / 2**20
        print(
            f"{DECLARATIONS:,} are indexed in {time.process_time() - began:.0f} s: "
            f"{file.stat().st_size / 2**20:.0f} MiB on disk, and the process has grown by {grown:.0f} MiB"
        )
        corpus = replace(real, library=(index := Index.read(file)))
        questions = [
            *map(glossary.read, tomllib.loads(MATHLIB_QUERIES.read_text(encoding="utf-8"))["tuning"])
        ]
        report("plain language", lambda each: ranking.ranked(index, real.project, each, None, 10), questions)
        if embedder:
            report(
                "with the model",
                lambda each: ranking.ranked(index, real.project, each, embedder, 10),
                questions,
            )
        report(
            "a name",
            lambda each: (names.ending_in(corpus, each, 10), names.containing(corpus, each, 10)),
            NAMES,
        )
        report("the nearest names", lambda each: names.nearest(corpus, each, 10), MISSPELT)
        report("a pattern's candidates", lambda each: patterns.candidates(index, each), PATTERNS)
        report("a goal's candidates", lambda each: goal.proposed(index, each), [GOAL])
        index.close()
