"""`plan`."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from ...core.errors import NoProject, Problem
from ...lean.project import source
from ...lean.project.location import Location
from .shell import BudgetOption, ModelOption, TokenLimit, act, model_flags, run, say, settings_for, show

commands = typer.Typer()
MAX_PROOF_CHARACTERS = 300_000
LAKEFILE = """\
name = "paper"
defaultTargets = ["Paper"]

[leanOptions]
autoImplicit = false

[[lean_lib]]
name = "Paper"
globs = ["Paper.+"]
"""


async def _destination(location: Location, paper: Path, into: Path | None) -> str:
    """The module that the blueprint goes into. It is made if need be, and in an empty folder so is a project."""
    from ...lean.checker.pool import Limits
    from ...lean.project.workspace import temporary_workspace
    from ...lean.runtime.launcher import Launcher

    root = location.root
    stem = "".join(word.capitalize() for word in re.findall("[A-Za-z]+", paper.stem)) or "Main"
    launcher, header = await Launcher.create(root, say), ""
    if not location.is_lake and not into and not any(file.endswith(".lean") for file in location.files()):
        (root / "lakefile.toml").write_text(LAKEFILE, encoding="utf-8")
        if not (root / "lean-toolchain").exists():
            (root / "lean-toolchain").write_text(f"leanprover/lean4:v{launcher.toolchain.version}\n")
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
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(header, encoding="utf-8")
    return file.relative_to(root).as_posix()


async def _from_paper(
    path: Path, targets: list[str], into: Path | None, unattended: bool, flags: dict[str, Any]
) -> None:
    from ..papers import reading
    from ..papers.drafting import PAPER
    from ..run.budget import require_limit

    paper = reading.read(path)
    paper.targets(targets)
    try:
        location = Location.find(None)
    except NoProject:
        location = Location(Path.cwd().resolve())
    # What has been stated is remembered under this name, so it must not depend on how the path was typed.
    paper = replace(paper, name=os.path.relpath(path.resolve(), location.root))
    settings = settings_for(location, **flags)
    if not settings.roles():
        raise Problem("Reading a paper needs a model: set ANTHROPIC_API_KEY.")
    require_limit(settings, {model.name for model in settings.roles().values()})
    file = await _destination(location, path, into)
    where = location if location.is_lake else Location(location.root, file)
    given = PAPER.dump_python(paper, mode="json")
    show((await act("blueprint", flags, where, paper=given, targets=targets, file=file)).text)
    if unattended:
        show((await act("waive", None, where)).text)
    else:
        show(
            "Compare each target and its definitions with the source, then `formalize approve NODE`, and `prove`."
        )


@commands.command()
def plan(
    node: Annotated[
        str | None, typer.Argument(help="The default is each target that has a hole and no plan.")
    ] = None,
    paper: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A paper in LaTeX, Markdown or PDF.")
    ] = None,
    target: Annotated[
        list[str] | None, typer.Option(metavar="LABEL", help="Of the paper. The default is its theorems.")
    ] = None,
    into: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The Lean file for the paper's blueprint.")
    ] = None,
    unattended: Annotated[
        bool, typer.Option("--unattended", help="Anchor the paper's targets with no person's review.")
    ] = False,
    proof: Annotated[Path | None, typer.Option(metavar="FILE", help="An informal proof to follow.")] = None,
    model: ModelOption = None,
    budget: BudgetOption = None,
    token_limit: TokenLimit = None,
) -> None:
    """Write or extend a blueprint, without proving it."""
    flags = model_flags(model, budget, token_limit) | {"cluster": ""}
    if paper and (node or proof):
        raise Problem("`--paper` goes with neither a node nor `--proof`.")
    if paper:
        return run(_from_paper(paper, target or [], into, unattended, flags))
    if target or into or unattended:
        raise Problem("`--target`, `--into` and `--unattended` go with `--paper`.")
    text = source.read(proof, lean=False) if proof else ""
    if proof and not 0 < len(text.strip()) <= MAX_PROOF_CHARACTERS:
        raise Problem(f"{proof} has to hold between 1 and {MAX_PROOF_CHARACTERS:,} characters.")
    answer = run(act("plan", flags, node=node or "", proof=text))
    return show(f"{answer.diff}\n{answer.text}".strip())
