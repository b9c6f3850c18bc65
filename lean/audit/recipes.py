"""Learns from Lake how it compiles each module, by having it build with a `lean` that only takes notes."""

import json
import shlex
import shutil
from dataclasses import dataclass
from pathlib import Path

from ..project.lake import STAND_INS, ProjectCopy, module_path
from ..runtime.toolchain import Toolchain

# It stands for the project's folder, which is another one in each build. No path can hold it.
ROOT = "\0"
OUTPUTS = ("-o", "-i", "-c", "-b")
_NOTE_TAKER = """#!/bin/sh
case " $* " in *" -o "*) ;; *) exec {lean} "$@" ;; esac
for word; do
  case $last in
    -o) stem=${{word%.olean}}
        printf '%s\\000' "$LEAN_PATH" "$@" >"$stem.recipe"
        for part in olean olean.server olean.private ir ir.sig; do : >"$stem.$part"; done ;;
    -i | -c | -b) : >"$word" ;;
  esac
  last=$word
done
"""


@dataclass(frozen=True)
class Recipe:
    """One call of `lean`."""

    lean_path: str
    arguments: tuple[str, ...]
    # The JSON file that follows `--setup`, which has the module's options.
    setup: str


def written_in(folder: Path, file: Path) -> bool:
    """Whether a plain file is there. A sandboxed process may have left a link to one that it could not read."""
    return file.resolve().is_relative_to(folder) and file.is_file()


def _stand_in(toolchain: Toolchain, folder: Path) -> None:
    (folder / "bin").mkdir(parents=True)
    for part in (*toolchain.prefix.iterdir(), *(toolchain.prefix / "bin").iterdir()):
        if (name := part.relative_to(toolchain.prefix).as_posix()) not in ("bin", "bin/lean"):
            (folder / name).symlink_to(part)
    (script := folder / "bin" / "lean").write_text(
        _NOTE_TAKER.format(lean=shlex.quote(toolchain.program("lean"))), encoding="utf-8"
    )
    script.chmod(0o755)


def _noted(root: Path, file: Path) -> Recipe | None:
    if not written_in(root, file):
        return None

    def read(file: Path) -> str:
        return file.read_bytes().decode(errors="replace").replace(str(root / STAND_INS), "")

    lean_path, *arguments = read(file).split("\0")[:-1] or [""]
    setup = ""
    if "--setup" in arguments[:-1]:
        if not written_in(root, named := root / arguments[arguments.index("--setup") + 1]):
            return None
        setup = read(named).replace(quoted(root), ROOT)
    words = (word.replace(str(root), ROOT) for word in arguments if word != "--json")
    return Recipe(lean_path.replace(str(root), ROOT), tuple(words), setup)


def quoted(folder: Path) -> str:
    """The path as it stands inside a string of JSON."""
    return json.dumps(str(folder), ensure_ascii=False)[1:-1]


async def recipes(
    copy: ProjectCopy, built: Path, modules: list[str], scratch: Path, seconds: float
) -> dict[str, Recipe] | None:
    """None if Lake needs more than that to go through. It works in `scratch`, and `copy` stays as it is."""
    trial = ProjectCopy(copy.location, shutil.copytree(copy.folder, scratch / "trial"), copy.launcher)
    copy, built = trial, trial.folder / built.relative_to(copy.folder)
    _stand_in(copy.launcher.toolchain, sysroot := scratch / "sysroot")
    env = {"LAKE_OVERRIDE_LEAN": "true", "LEAN_SYSROOT": str(sysroot)}
    done = await copy.lake(
        "build", *(f"+{name}" for name in modules), seconds=seconds, readable=[sysroot], env=env
    )
    noted = {name: _noted(copy.folder, module_path(built, name, ".recipe")) for name in modules}
    found = {name: recipe for name, recipe in noted.items() if recipe}
    return found if done.code == 0 and len(found) == len(modules) else None
