"""Runs `formalize prove --model none` on a copy of each Lean file in a folder. Each proof is audited."""

import argparse
import json
import shutil
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path


def formalize(folder: Path, *words: str) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-m", "formalize.app", *words]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def attempt(problem: Path, folder: Path, seconds: int) -> tuple[str, float, int]:
    """The verdict, how long `prove` took, and how many lemmas it added."""
    folder.mkdir(parents=True)
    shutil.copyfile(problem, folder / problem.name)
    began = time.monotonic()
    done = formalize(folder, "prove", problem.name, "--model", "none", "--time-limit", str(seconds), "--json")
    took = time.monotonic() - began
    if done.returncode not in (0, 1):
        print(done.stderr, file=sys.stderr)
        return "error", took, 0
    nodes = json.loads(done.stdout)["nodes"]
    statuses = {node["status"] for node in nodes if node["target"]}
    if statuses != {"proved"}:
        return "refuted" if "refuted" in statuses else "unsolved", took, 0
    before, after = (
        file.read_text(encoding="utf-8").count("theorem ") for file in (problem, folder / problem.name)
    )
    # `prove` ends with the audit, against the statement that it anchored, and exits with 0 only if that passes.
    return "proved" if done.returncode == 0 else "failed its audit", took, after - before


def problems(scratch: Path, options: argparse.Namespace) -> Iterator[str]:
    if not options.problems:
        yield "skipped: it needs --problems"
    for folder in options.problems:
        if not (files := sorted(folder.glob("*.lean"))):
            sys.exit(f"There are no Lean files in {folder}.")
        results: list[tuple[str, float, int]] = []
        for file in files:
            results.append(
                attempt(file, (options.keep or scratch) / folder.name / file.stem, options.seconds)
            )
            verdict, took, lemmas = results[-1]
            yield f"{file.name:24} {verdict:10} {took:5.1f} s  {lemmas} lemmas"
        counts = ", ".join(f"{n} {verdict}" for verdict, n in Counter(r[0] for r in results).most_common())
        times = [took for _, took, _ in results]
        with_lemmas = sum(r[2] > 0 for r in results)
        yield f"{folder.name}, {len(results)} problems: {counts}; {with_lemmas} with discovered lemmas"
        yield f"{folder.name}: median {statistics.median(times):.1f} s, slowest {max(times):.1f} s"
