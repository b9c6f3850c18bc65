"""`plan`."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from ...core.errors import NoProject, Problem
from ...lean.project.location import Location
from ...lean.runtime.files import read_text
from ..actions.requests import AskPlanner, StatePaper, Waive
from .shell import (
    BudgetOption,
    ModelOption,
    TokenLimit,
    act,
    command_limits,
    initialised,
    model_flags,
    run,
    say,
    settings_for,
    show,
)

commands = typer.Typer()
MAX_PROOF_CHARACTERS = 300_000


async def _from_paper(
    path: Path, targets: list[str], into: Path | None, unattended: bool, flags: dict[str, Any]
) -> None:
    from ..papers import reading
    from ..papers.destination import destination
    from ..run.prices import require_limit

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
    require_limit(settings, settings.roles().values())
    file = await destination(location, path, into, say)
    where = location if location.is_lake else Location(location.root, file)
    asked = StatePaper(paper, tuple(targets), file, limits=command_limits(location, flags))
    show((await act(asked, flags, where)).text)
    if unattended:
        show((await act(Waive(), None, where)).text)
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
    text = read_text(proof, lean=False) if proof else ""
    if proof and not 0 < len(text.strip()) <= MAX_PROOF_CHARACTERS:
        raise Problem(f"{proof} has to hold between 1 and {MAX_PROOF_CHARACTERS:,} characters.")
    answer = run(act(AskPlanner(node or "", text, limits=command_limits(initialised(), flags)), flags))
    return show(f"{answer.diff}\n{answer.text}".strip())
