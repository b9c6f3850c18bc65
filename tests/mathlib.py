"""Projects on a Mathlib that is already built."""

import json
from pathlib import Path

MODULES = (
    "Tactic.Linarith Tactic.Ring Tactic.NormNum Tactic.NormNum.Prime Tactic.Positivity Tactic.FieldSimp Tactic.GCongr "
    "Tactic.IntervalCases Tactic.LinearCombination Tactic.Common Data.Real.Basic Algebra.BigOperators.Intervals "
    "Data.Nat.Prime.Basic"
)
IMPORTS = "".join(f"import Mathlib.{name}\n" for name in MODULES.split())


def on_mathlib(folder, built, text):
    """Makes `folder` a library `P` with one module, which has the dependencies of the project at `built`."""
    built = Path(built).resolve()
    manifest = json.loads((built / "lake-manifest.json").read_text(encoding="utf-8"))
    lakefile = 'name = "p"\ndefaultTargets = ["P"]\n[[lean_lib]]\nname = "P"\n'
    for package in manifest["packages"]:
        place = built / (package.get("dir") or f"{manifest['packagesDir']}/{package['name']}")
        package |= {"type": "path", "dir": str(place), "inherited": False}
        lakefile += f"[[require]]\nname = {json.dumps(package['name'])}\npath = {json.dumps(str(place))}\n"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "lakefile.toml").write_text(lakefile, encoding="utf-8")
    (folder / "lake-manifest.json").write_text(json.dumps(manifest | {"name": "p"}), encoding="utf-8")
    (folder / "P.lean").write_text(IMPORTS + text, encoding="utf-8")
