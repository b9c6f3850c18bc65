"""Runs `formalize prove` with a real model on a copy of each Lean file in a folder. This one spends money."""

import argparse
import json
import shutil
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent / "tests"))

from mathlib import on_mathlib
from problems import formalize

from formalize.core.text import dollars


def attempt(problem: Path, folder: Path, options: argparse.Namespace) -> Counter[str]:
    """It counts as proved only if `prove` exits with 0, which takes a passing audit."""
    if options.mathlib:
        on_mathlib(folder, options.mathlib, "")
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(problem, folder / "P.lean")
    limits = "--model", options.model, "--budget", str(options.budget)
    done = formalize(folder, "prove", "P.lean", *limits, "--json")
    if done.returncode not in (0, 1):
        sys.exit(f"{problem.name}: {done.stderr}")
    spending = json.loads(done.stdout)["spending"].values()
    sums = {key: sum(role[key] for role in spending) for key in ("usd", "tokens", "requests")}
    return Counter(proved=done.returncode == 0, free=done.returncode == 0 and not sums["requests"], **sums)


def _cost(sums: Counter[str]) -> str:
    return f"{dollars(sums['usd'])}, {sums['tokens']:,} tokens, {sums['requests']} requests"


def with_model(scratch: Path, options: argparse.Namespace) -> Iterator[str]:
    if not (options.model and options.problems):
        yield "skipped: it needs --model and --problems"
        return
    for folder in options.problems:
        files, total = sorted(folder.glob("*.lean"))[:: options.every], Counter[str]()
        yield f"{folder.name}: {len(files)} problems with {options.model}, at most ${len(files) * options.budget:.2f}"
        for file in files:
            total.update(
                result := attempt(file, (options.keep or scratch) / folder.name / file.stem, options)
            )
            yield f"{file.name:32} {'proved' if result['proved'] else 'unsolved':9} {_cost(result)}"
        each = f", {dollars(total['usd'] / total['proved'])} a proof" if total["proved"] else ""
        proved = f"{total['proved']} of {len(files)} proved, {total['free']} with no request"
        yield f"{folder.name}: {proved}; {_cost(total)}{each}"
