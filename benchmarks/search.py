"""Measures library search: how often the right lemma is among the first ten, and how fast a warm query is."""

import argparse
import statistics
import sys
import time
import tomllib
from collections.abc import AsyncGenerator
from contextlib import asynccontextmanager
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent / "tests"))

from mathlib import on_mathlib

from formalize.app.actions.opening import open_project
from formalize.app.project.project import Project
from formalize.app.project.settings import load
from formalize.lean.project.location import Location
from formalize.lean.runtime.launcher import Access
from formalize.lean.search.library import Library

CORE_QUERIES, MATHLIB_QUERIES = (
    Path(__file__).with_name(name) for name in ("queries.toml", "mathlib_queries.toml")
)
# Sets that nothing is tuned on. Their misses are not shown.
UNSEEN = ("held_out", "afterwards")
COLD_FILE = "example (xs : List Nat) : xs.reverse.reverse = xs := by exact?\n"
OTHER_KINDS = ("length_map", "List.length (List.map _ _)", "_ ∣ _ → _ ∣ _")


def say(text: str) -> None:
    print(text, file=sys.stderr)


async def timed(project: Project, query: str) -> tuple[list[str], float]:
    began = time.perf_counter()
    hits = (await project.search(query)).hits
    return [hit.name for hit in hits], time.perf_counter() - began


async def cold_exact(project: Project, folder: Path) -> float:
    (folder / "Cold.lean").write_text(COLD_FILE, encoding="utf-8")
    began = time.perf_counter()
    done = await project.workspace.launcher.run(["lean", "Cold.lean"], Access(folder))
    if done.code != 0:
        sys.exit(done.output)
    return time.perf_counter() - began


async def recall(project: Project, file: Path) -> float:
    """Prints how each set of the file fares, and gives the median time of a query."""
    times: list[float] = []
    for group, labelled in tomllib.loads(file.read_text(encoding="utf-8")).items():
        ranks: list[int] = []
        for query, right in labelled.items():
            names, seconds = await timed(project, query)
            times.append(seconds)
            if found := [rank for rank, name in enumerate(names, 1) if name in right]:
                ranks.append(found[0])
            elif group not in UNSEEN:
                print(f"  missed {right[0]} for “{query}”: {', '.join(names[:4])}")
        print(f"{group}: {len(ranks)} of {len(labelled)} in the first ten, {ranks.count(1)} in first place")
    print(f"warm query: median {statistics.median(times) * 1000:.0f} ms, slowest {max(times) * 1000:.0f} ms")
    return statistics.median(times)


async def both_ways(project: Project, file: Path) -> float:
    """Measures without the embedding model and then with it."""
    print(f"first query, with any indexing: {(await timed(project, 'add_comm'))[1]:.1f} s")
    setting, project.settings.embedding_model = project.settings.embedding_model, "none"
    print("without the embedding model")
    warm = await recall(project, file)
    if await Library.of(project.workspace).embedder(setting):
        project.settings.embedding_model = setting
        print("with the embedding model")
        warm = await recall(project, file)
    return warm


@asynccontextmanager
async def mathlib_project(root: Path, built: Path) -> AsyncGenerator[Project]:
    on_mathlib(root, built, "")
    async with open_project(Location.find(root), load(root, {}, say), say) as opened:
        yield opened.project


async def queries(folder: Path, options: argparse.Namespace) -> None:
    (file := folder / "Empty.lean").write_text("example : True := trivial\n", encoding="utf-8")
    async with open_project(Location.find(file), load(folder, {}, say), say) as opened:
        project = opened.project
        warm = await both_ways(project, CORE_QUERIES)
        for query in OTHER_KINDS:
            names, seconds = await timed(project, query)
            print(f"{query}: {seconds * 1000:.0f} ms, {', '.join(names[:3])}")
        cold = statistics.median([await cold_exact(project, folder) for _ in range(3)])
        print(f"exact? in a cold file: {cold:.1f} s, {cold / warm:.0f} times the median")
    if not options.mathlib:
        print("the queries on Mathlib are skipped: they need --mathlib")
        return
    async with mathlib_project(folder / "mathlib", options.mathlib) as project:
        await both_ways(project, MATHLIB_QUERIES)
