"""Runs `formalize prove --model none` on a copy of each Lean file in a folder. Each proof is audited.

./run tool python benchmarks/problems.py FOLDER [--seconds 60] [--keep DIR]
"""

import argparse
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seconds", type=int, default=60, help="the time limit for each problem")
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the copies")
    options = parser.parse_args()
    if not (problems := sorted(options.folder.glob("*.lean"))):
        parser.error(f"there are no Lean files in {options.folder}")
    results: list[tuple[str, float, int]] = []
    with tempfile.TemporaryDirectory() as scratch:
        for problem in problems:
            results.append(attempt(problem, (options.keep or Path(scratch)) / problem.stem, options.seconds))
            verdict, took, lemmas = results[-1]
            print(f"{problem.name:24} {verdict:10} {took:5.1f} s  {lemmas} lemmas", flush=True)
    counts = ", ".join(f"{n} {verdict}" for verdict, n in Counter(r[0] for r in results).most_common())
    times = [took for _, took, _ in results]
    print(f"{len(results)} problems: {counts}; {sum(r[2] > 0 for r in results)} with discovered lemmas")
    print(f"median {statistics.median(times):.1f} s, slowest {max(times):.1f} s")


if __name__ == "__main__":
    main()
