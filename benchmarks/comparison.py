"""`prove --model none` on a Lake project, beside a flat list of the usual tactics at each of its holes."""

import json
import re
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from problems import formalize

from formalize.store.store import Store

TACTICS = (
    "rfl omega decide norm_num simp_all ring1 linarith positivity nlinarith grind aesop tauto field_simp gcongr "
    "exact?"
)
# `first` alone gives up when one tactic runs out of depth or heartbeats.
ATTEMPT = (
    'local elab "attempt " t:tactic : tactic => Lean.tryCatchRuntimeEx '
    "(Lean.withCurrHeartbeats (Lean.Elab.Tactic.evalTactic t)) (fun _ => failure)"
)


def messages(folder: Path, text: str, *options: str) -> list[dict[str, Any]]:
    """What Lean says of a text, with the project's dependencies."""
    (file := folder / "Trial.lean").write_text(text, encoding="utf-8")
    command = ["lake", "env", "lean", "--json", "-DmaxErrors=0", *options, file.name]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    file.unlink()
    return [json.loads(line) for line in done.stdout.splitlines()]


def failing(folder: Path, text: str, *options: str) -> set[int]:
    """The lines at which Lean finds an error."""
    return {each["pos"]["line"] for each in messages(folder, text, *options) if each["severity"] == "error"}


def flat_list(folder: Path, text: str, *options: str) -> dict[int, float]:
    """The seconds that the list takes at each `sorry` that it closes, by the `sorry`'s line."""
    header = re.search(r"(?s).*^(public |meta )*import [^\n]*\n|", text, re.MULTILINE)
    assert header
    public = "public meta " if re.search(r"^module\b", text, re.MULTILINE) else ""
    clock = "run_tac IO.println (← IO.monoMsNow)"
    # A tactic that the file does not import is left out.
    probes = "".join(f"example : True := by first | trivial | {each}\n" for each in TACTICS.split())
    top = f"{header[0]}{public}import Lean.Elab.Tactic.Basic {ATTEMPT}\n"
    unknown = {line - top.count("\n") - 1 for line in failing(folder, top + probes, *options)}
    known = [each for place, each in enumerate(TACTICS.split()) if place not in unknown]
    tactic = f"({clock}); (first {' '.join(f'| attempt (intros; {each}; done)' for each in known)}); {clock}"
    trial = top + re.sub(r"\bsorry\b", tactic, text[header.end() :])
    times: dict[int, list[int]] = {}
    for each in messages(folder, trial, "-DElab.async=false", *options):
        times.setdefault(each["pos"]["line"] - 1, []).extend(
            map(int, re.findall(r"^\d{4,}$", each["data"], re.M))
        )
    return {line: (pair[1] - pair[0]) / 1000 for line, pair in times.items() if len(pair) == 2}


def compare(folder: Path, *options: str, listed: bool = True) -> Iterator[str]:
    """A proof counts as audited only if `audit` passes it. Unless `listed`, the flat list is not run."""
    began, flat = time.monotonic(), dict[tuple[str, int], float]()
    for file in (sorted(folder.glob("P/*.lean")) or [folder / "P.lean"]) if listed else ():
        closed = flat_list(folder, file.read_text(encoding="utf-8"), *options)
        flat |= {(file.relative_to(folder).as_posix(), line): took for line, took in closed.items()}
    if listed:
        yield f"  the flat list proves {len(flat)}, in {time.monotonic() - began:.0f} s"

    began = time.monotonic()
    formalize(folder, "init")
    before = json.loads(formalize(folder, "status", "--json").stdout)["nodes"]
    holed = {node["name"] for node in before if node["holes"]}
    # A lemma that others use is no target by itself, and only a target has a verdict of its own.
    formalize(folder, "init", *(f"--target={name}" for name in holed))
    done = formalize(folder, "prove", "--model", "none", "--json")
    took = time.monotonic() - began
    if done.returncode not in (0, 1):
        sys.exit(done.stderr)
    audit = json.loads(formalize(folder, "audit", "--format", "json").stdout)
    passed = {each["name"] for each in audit["targets"] if each["passed"]}
    ends = {
        node["name"]: "audited" if node["name"] in passed else node["status"]
        for node in json.loads(done.stdout)["nodes"]
        if node["name"] in holed
    }
    counts = ", ".join(f"{n} {status}" for status, n in Counter(ends.values()).most_common())
    yield f"  formalize, of {len(ends)}: {counts}, in {took:.0f} s"

    def owner(file: str, line: int) -> str:
        return max((n["line"], n["name"]) for n in before if n["file"] == file and n["line"] <= line)[1]

    theirs = {owner(*place): seconds for place, seconds in flat.items()}
    with closing(Store(folder / ".formalize")) as store:
        ours = {
            name: sum(each.changed - each.started for each in store.attempts.of(name))
            for name in theirs
            if ends[name] in ("audited", "conditional")
        }
    if ours:
        yield (
            f"  it proves {len(ours)} of the flat list's {len(theirs)}: "
            f"in {sum(ours.values()):.1f} s against {sum(theirs[name] for name in ours):.1f} s, "
            f"median {statistics.median(ours.values()):.2f} s against "
            f"{statistics.median(theirs[name] for name in ours):.2f} s"
        )
