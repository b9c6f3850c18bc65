"""Makes projects of public problems, and compares `prove` with a flat list of tactics on each."""

import argparse
import hashlib
import json
import re
import sys
from collections.abc import Iterator
from itertools import count
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent / "tests"))

from comparison import compare, failing
from mathlib import IMPORTS, on_mathlib

THEOREM = re.compile(r"^theorem\b.*?\bsorry\b", re.MULTILINE | re.DOTALL)
IMPORT = re.compile(r"^(?:public |meta )*import (?:all )?(\S+)", re.MULTILINE)
# A theorem up to its `:= by`, and the indented lines after that.
TACTIC_PROOF = re.compile(
    r"^((?:@\[.*\] )?(?:protected |private )?(?:theorem|lemma) (?:(?!:=).|\n(?= ))*:=\s+by)\b.*(?:\n+ .*)*",
    re.MULTILINE,
)
# A part of a VERINA task, between its two marks.
PART = r"(?s)( *)-- !benchmark @start {0}\n.*?-- !benchmark @end {0}\n?"
# The files that the search was developed on.
DEVELOPED = """
AlgebraGroupEvenFunction AlgebraOrderAntidiagProd DataBoolCount DataListTakeWhile DataNatDist
DataNatGCDBigOperators DataOrderingLemmas DataPNatFind DataPNatInterval DataPNatPrime DataProdLex
GroupTheoryCongruenceDefs OrderCofinal OrderHeytingBoundary OrderIrreducible OrderLatticeNat OrderTypesDefs
OrderUpperLowerBasic
"""
MATHLIB_OPTIONS = {"autoImplicit": "false", "maxSynthPendingDepth": "3"}


def write_modules(folder: Path, texts: dict[str, str], options: dict[str, str]) -> None:
    """Makes the texts the modules of the library `P`, which nothing imports together."""
    (folder / "P.lean").unlink(missing_ok=True)
    (folder / "P").mkdir()
    for name, text in texts.items():
        (folder / "P" / f"{name}.lean").write_text(text, encoding="utf-8")
    settings = ", ".join(f"{name} = {value}" for name, value in options.items())
    lakefile = (folder / "lakefile.toml").read_text(encoding="utf-8")
    lakefile = lakefile.replace(
        'name = "P"\n', f'name = "P"\nglobs = ["P.+"]\nleanOptions = {{{settings}}}\n'
    )
    (folder / "lakefile.toml").write_text(lakefile, encoding="utf-8")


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
        text, owners = IMPORTS + head, list[str]()
        for theorem in stated:
            text += f"\n{theorem}\n"
            owners += [theorem] * (text.count("\n") - len(owners))
        broken = {owners[line - 1] for line in failing(folder, text)}
        theorems = [each for each in stated if each not in broken][:: options.every]
        yield f"{source.name}: {len(stated) - len(broken)} of {len(stated)} statements elaborate"
        on_mathlib(folder, options.mathlib, head + "".join(f"\n{each}\n" for each in theorems))
        yield from compare(folder)


def next_files(mathlib: Path) -> Iterator[Path]:
    """Mathlib's files that are not built, though all that they import is, in an order that favours no subject."""

    def is_built(module: str) -> bool:
        compiled = mathlib / ".lake/build/lib/lean" / f"{module.replace('.', '/')}.olean"
        return not module.startswith("Mathlib.") or compiled.exists()

    files = {
        ".".join(f.relative_to(mathlib).with_suffix("").parts): f for f in mathlib.glob("Mathlib/**/*.lean")
    }
    for module in sorted(files, key=lambda module: hashlib.sha256(module.encode()).digest()):
        if not is_built(module) and all(
            map(is_built, IMPORT.findall(files[module].read_text(encoding="utf-8")))
        ):
            yield files[module]


def with_holes(text: str) -> str:
    """The text less every third tactic proof."""
    numbers = count(1)
    return TACTIC_PROOF.sub(lambda proof: proof[0] if next(numbers) % 3 else f"{proof[1]}\n  sorry", text)


def library(scratch: Path, options: argparse.Namespace) -> Iterator[str]:
    """Takes the files with 2 to 12 holes that compile, until there are 60 holes."""
    if not options.mathlib:
        yield "skipped: it needs --mathlib"
        return
    on_mathlib(folder := (options.keep or scratch) / "library", options.mathlib, "")
    packages = json.loads((folder / "lake-manifest.json").read_text(encoding="utf-8"))["packages"]
    mathlib = next(Path(each["dir"]) for each in packages if each["name"] == "mathlib")
    flags, texts = [f"-D{name}={value}" for name, value in MATHLIB_OPTIONS.items()], dict[str, str]()
    for file in next_files(mathlib):
        name = "".join(file.relative_to(mathlib).with_suffix("").parts[1:])
        if (name in DEVELOPED.split()) == options.judge:
            continue
        text = with_holes(original := file.read_text(encoding="utf-8"))
        if "sorry" not in original and 2 <= text.count("sorry") <= 12 and not failing(folder, text, *flags):
            texts[name] = text
        if sum(text.count("sorry") for text in texts.values()) >= 60:
            break
    yield f"{len(texts)} files: {', '.join(texts)}"
    write_modules(folder, texts, MATHLIB_OPTIONS)
    yield from compare(folder, *flags)


def programs(scratch: Path, options: argparse.Namespace) -> Iterator[str]:
    """VERINA's odd or even tasks that compile on core Lean, less their proofs and their proofs' lemmas."""
    if not options.verina:
        yield "skipped: it needs --verina"
        return
    (folder := (options.keep or scratch) / "programs").mkdir(parents=True)
    (folder / "lakefile.toml").write_text(
        'name = "p"\ndefaultTargets = ["P"]\n[[lean_lib]]\nname = "P"\n', encoding="utf-8"
    )
    texts: dict[str, str] = {}
    for file in sorted(options.verina.glob("datasets/verina/*/task.lean")):
        text = re.sub(PART.format("proof_aux"), "", file.read_text(encoding="utf-8"))
        text = re.sub(PART.format("proof"), r"\1sorry\n", text)
        wanted = int(file.parent.name.rpartition("_")[2]) % 2 != options.judge
        if wanted and "import Mathlib" not in text and text.count("sorry") == 1 and not failing(folder, text):
            texts[file.parent.name] = re.sub(r" *-- !benchmark .*\n", "", text)
    yield f"{len(texts)} tasks compile"
    write_modules(folder, dict(list(texts.items())[:: options.every]), {})
    yield from compare(folder, listed=False)
