"""`plan`."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from ...core.errors import NoProject, Problem
from ...core.paper import Paper
from ...core.text import counted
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


def _read(path: Path) -> Paper:
    from ..papers import reading

    paper = reading.read(path)
    for warning in paper.warnings:
        say(f"warning: {warning}")
    return paper


def _list_statements(path: Path, targets: list[str]) -> None:
    """It ends as the real command would before its first request, but lists what was found in any case."""
    from ..reports.statements import statements_text

    paper = _read(path)
    found = paper.statements
    if paper.pdf:
        from ..papers.pdf import headings

        found = headings(paper)
    if found:
        show(statements_text(found))
    chosen = ", ".join(each.label for each in paper.targets(targets))
    where = (
        f" in the text of {counted(paper.pages, 'page')}, where a model may find more" if paper.pdf else ""
    )
    show(f"{counted(len(found), 'statement')}{where}. Targets: {chosen or 'the model chooses'}.")


async def _from_paper(
    path: Path, targets: list[str], into: Path | None, unattended: bool, flags: dict[str, Any]
) -> None:
    from ..papers.destination import destination
    from ..run.prices import require_limit

    paper = _read(path)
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
        Path | None,
        typer.Option(metavar="FILE", help="A paper in LaTeX, Markdown or PDF, or arXiv's source archive."),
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
    dry_run: Annotated[
        bool,
        typer.Option("--dry-run", help="List the paper's statements. Needs no model, and writes nothing."),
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
    if paper and dry_run:
        return _list_statements(paper, target or [])
    if paper:
        return run(_from_paper(paper, target or [], into, unattended, flags))
    if target or into or unattended or dry_run:
        raise Problem("`--target`, `--into`, `--unattended` and `--dry-run` go with `--paper`.")
    text = read_text(proof, lean=False) if proof else ""
    if proof and not 0 < len(text.strip()) <= MAX_PROOF_CHARACTERS:
        raise Problem(f"{proof} has to hold between 1 and {MAX_PROOF_CHARACTERS:,} characters.")
    answer = run(act(AskPlanner(node or "", text, limits=command_limits(initialised(), flags)), flags))
    return show(f"{answer.diff}\n{answer.text}".strip())
