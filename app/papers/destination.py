"""The modules that a paper's blueprint goes into."""

import itertools
import re
from pathlib import Path

from ...core.errors import Problem
from ...lean.checker.pool import Limits
from ...lean.project.location import Location
from ...lean.project.workspace import temporary_workspace
from ...lean.runtime.files import read_text
from ...lean.runtime.install import Say
from ...lean.runtime.launcher import Launcher
from ..revisions.editor import Editor

# A module takes this many nodes before the next is begun.
MODULE_NODES = 60
# Tells a module that was begun for a blueprint from a person's file of a like name.
CONTINUES = "import {} -- the earlier part of this blueprint"


LAKEFILE = """\
name = "paper"
defaultTargets = ["Paper"]

[leanOptions]
autoImplicit = false

[[lean_lib]]
name = "Paper"
globs = ["Paper.+"]
"""


def module_name(paper: Path) -> str:
    """An arXiv download has nothing but its number to tell it from another."""
    if paper.suffix.lower() not in (".tex", ".md", ".markdown", ".pdf"):
        if number := re.search(r"\d{4}\.?\d{3,5}", paper.name):
            return f"Arxiv{number[0].replace('.', '_')}"
    words = re.findall("[A-Za-z]+", paper.stem.removesuffix(".tar"))
    return "".join(word.capitalize() for word in words) or "Main"


async def destination(location: Location, paper: Path, into: Path | None, say: Say) -> str:
    """The module that the blueprint goes into. It is made if need be, and in an empty folder so is a project."""

    root = location.root
    stem = module_name(paper)
    launcher, header = await Launcher.create(root, say), ""
    if not location.is_lake and not into and not any(file.endswith(".lean") for file in location.files()):
        Editor.create(root, "lakefile.toml", LAKEFILE)
        Editor.create(root, "lean-toolchain", f"leanprover/lean4:v{launcher.toolchain.version}\n")
        into = root / "Paper" / f"{stem}.lean"
    elif location.is_lake:
        async with temporary_workspace(location, launcher, Limits(), ()) as workspace:
            graph = workspace.graph
            libraries = [each for each in graph.package.libraries if each.roots and not each.executable]
            if library := max(libraries, key=lambda each: each.default, default=None):
                into = into or root.joinpath(library.folder, *library.roots[0], f"{stem}.lean")
            elif not into:
                raise Problem(
                    "The lakefile has no `lean_lib` for the blueprint. Add one, or give `--into FILE`."
                )
            if any((folder / "Mathlib.olean").exists() for folder in graph.dependencies.lean_path):
                header = "import Mathlib\n"
    file = (into or root / f"{stem}.lean").resolve()
    if file.suffix != ".lean" or not file.is_relative_to(root):
        raise Problem(f"{into} is not a Lean file of the project in {root}.")
    Editor.create(root, name := file.relative_to(root).as_posix(), header)
    return name


async def module_with_room(editor: Editor, file: Path) -> str:
    """The last module of the blueprint that starts in `file` or, if that is full, a new one that imports it."""
    project, module = editor.project, await editor.include(file.as_posix())
    for number in itertools.count(2):
        part, opening = file.with_name(f"{file.stem}{number}.lean"), CONTINUES.format(module.name)
        if not (path := project.location.root / part).exists():
            if len(project.snapshot.names[module.name]) < MODULE_NODES or not module.source.unit.in_library:
                break
        elif opening not in read_text(path):
            continue
        module = await editor.include(part.as_posix(), f"{opening}\n")
    return module.name
