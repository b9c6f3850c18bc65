"""`prove --model none` on theorems about mathematics, beside a flat list of the usual tactics."""

import argparse
import json
import re
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent / "tests"))

from mathlib import IMPORTS, on_mathlib
from problems import formalize

FLAT = (
    "rfl omega decide norm_num simp_all ring1 linarith positivity nlinarith grind aesop tauto field_simp gcongr "
    "exact?"
)
THEOREM = re.compile(r"^theorem\b.*?\bsorry\b", re.MULTILINE | re.DOTALL)


def failing(folder: Path, head: str, theorems: list[str]) -> set[int]:
    """The places of the theorems in which Lean finds an error."""
    text, owners = IMPORTS + head, list[int]()
    for place, theorem in enumerate(theorems):
        text += f"\n{theorem}\n"
        owners += [place] * (text.count("\n") - len(owners))
    (folder / "Trial.lean").write_text(text, encoding="utf-8")
    command = ["lake", "env", "lean", "--json", "-DmaxErrors=0", "Trial.lean"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    (folder / "Trial.lean").unlink()
    messages = [json.loads(line) for line in done.stdout.splitlines()]
    return {owners[each["pos"]["line"] - 1] for each in messages if each["severity"] == "error"}


def mathematics(scratch: Path, options: argparse.Namespace) -> Iterator[str]:
    """Each set is a file or a folder. Its theorems that elaborate go into one module, so Mathlib is imported once."""
    if not (options.mathlib and options.problems):
        yield "skipped: it needs --mathlib and --problems"
        return
    head = f"set_option autoImplicit false\nopen {options.open}\n"
    for source in options.problems:
        files = sorted(source.glob("*.lean")) if source.is_dir() else [source]
        stated = [each for file in files for each in THEOREM.findall(file.read_text(encoding="utf-8"))]
        on_mathlib(folder := (options.keep or scratch) / source.stem, options.mathlib, "")
        broken = failing(folder, head, stated)
        theorems = [each for place, each in enumerate(stated) if place not in broken]
        yield f"{source.name}: {len(theorems)} of {len(stated)} statements elaborate"

        began = time.monotonic()
        tactic = "first " + " ".join(f"| (intros; {each}; done)" for each in FLAT.split())
        missed = failing(folder, head, [each.removesuffix("sorry") + tactic for each in theorems])
        yield f"  the flat list proves {len(theorems) - len(missed)}, in {time.monotonic() - began:.0f} s"

        on_mathlib(folder, options.mathlib, head + "".join(f"\n{each}\n" for each in theorems))
        began = time.monotonic()
        done = formalize(folder, "prove", "--model", "none", "--json")
        took = time.monotonic() - began
        if done.returncode not in (0, 1):
            sys.exit(done.stderr)
        audit = json.loads(formalize(folder, "audit", "--format", "json").stdout)
        passed = {each["name"] for each in audit["targets"] if each["passed"]}
        targets = [node for node in json.loads(done.stdout)["nodes"] if node["target"]]
        counts = Counter("audited" if node["name"] in passed else node["status"] for node in targets)
        yield f"  formalize: {', '.join(f'{n} {status}' for status, n in counts.most_common())}, in {took:.0f} s"
