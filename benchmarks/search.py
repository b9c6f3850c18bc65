"""Measures library search: how often the right lemma is among the first ten, and how fast a warm query is."""

import argparse
import statistics
import sys
import time
import tomllib
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent / "tests"))

from mathlib import on_mathlib

from formalize.app.actions.opening import open_project
from formalize.app.project.project import Project
from formalize.app.project.settings import load
from formalize.lean.project.location import Location
from formalize.lean.runtime.launcher import Access
from formalize.lean.search import search

CORE_QUERIES, MATHLIB_QUERIES = (
    Path(__file__).with_name(name) for name in ("queries.toml", "mathlib_queries.toml")
)
COLD_FILE = "example (xs : List Nat) : xs.reverse.reverse = xs := by exact?\n"
OTHER_KINDS = ("length_map", "List.length (List.map _ _)", "_ ∣ _ → _ ∣ _")


def say(text: str) -> None:
    print(text, file=sys.stderr)


async def timed(project: Project, query: str) -> tuple[list[str], float]:
    began = time.perf_counter()
    hits = await search(project.workspace, project.snapshot, query)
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
    print(f"first query, with any indexing: {(await timed(project, 'add_comm'))[1]:.1f} s")
    times: list[float] = []
    for group, labelled in tomllib.loads(file.read_text(encoding="utf-8")).items():
        ranks: list[int] = []
        for query, right in labelled.items():
            names, seconds = await timed(project, query)
            times.append(seconds)
            if found := [rank for rank, name in enumerate(names, 1) if name in right]:
                ranks.append(found[0])
            elif group != "held_out":
                print(f"  missed {right[0]} for “{query}”: {', '.join(names[:4])}")
        print(f"{group}: {len(ranks)} of {len(labelled)} in the first ten, {ranks.count(1)} in first place")
    print(f"warm query: median {statistics.median(times) * 1000:.0f} ms, slowest {max(times) * 1000:.0f} ms")
    return statistics.median(times)


async def queries(folder: Path, options: argparse.Namespace) -> None:
    (file := folder / "Empty.lean").write_text("example : True := trivial\n", encoding="utf-8")
    async with open_project(Location.find(file), load(folder, {}, say), say) as opened:
        project = opened.project
        warm = await recall(project, CORE_QUERIES)
        for query in OTHER_KINDS:
            names, seconds = await timed(project, query)
            print(f"{query}: {seconds * 1000:.0f} ms, {', '.join(names[:3])}")
        cold = statistics.median([await cold_exact(project, folder) for _ in range(3)])
        print(f"exact? in a cold file: {cold:.1f} s, {cold / warm:.0f} times the median")
    if not options.mathlib:
        print("the queries on Mathlib are skipped: they need --mathlib")
        return
    on_mathlib(root := folder / "mathlib", options.mathlib, "")
    async with open_project(Location.find(root), load(root, {}, say), say) as opened:
        await recall(opened.project, MATHLIB_QUERIES)
