"""`export` and `mcp`: the ways out to other tools."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from ...core.errors import Problem
from ...lean.project.location import Location
from .shell import (
    PathArgument,
    current_board,
    emit,
    initialised,
    require_writable,
    run,
    say,
    settings_for,
    show,
    write,
)

commands = typer.Typer()


class ExportFormat(StrEnum):
    leanblueprint = "leanblueprint"
    dot = "dot"
    html = "html"


@commands.command()
def export(
    form: Annotated[ExportFormat, typer.Option("--format", help="What to write.")],
    output: Annotated[
        Path | None,
        typer.Option(
            "-o",
            "--output",
            metavar="PATH",
            help="A file or, for leanblueprint, a folder such as blueprint/src. The default is stdout.",
        ),
    ] = None,
) -> None:
    """Write the blueprint for another tool."""
    from ..reports import exports

    folder = output if output and form == ExportFormat.leanblueprint and output.suffix != ".tex" else None
    file = folder / "content.tex" if folder else output
    if file:
        require_writable(file)
    if (
        file
        and file.suffix == ".tex"
        and file.exists()
        and not file.read_bytes().startswith(exports.MARK.strip().encode())
    ):
        raise Problem(
            f"{file} was not written by `formalize export`, so it is left alone. Name another .tex file."
        )

    async def work() -> str:
        location = initialised()
        async with current_board(location, settings_for(location)) as (_, board):
            return getattr(exports, form)(board)

    text = run(work())
    if file is None:
        emit(text)
        return
    write(file, text)
    for name, content in exports.SCAFFOLDING.items():
        if folder and not (folder / name).exists():
            write(folder / name, content)
    show(f"Wrote {file}.")


@commands.command()
def mcp(
    path: PathArgument = None,
    node: Annotated[
        str, typer.Option("--node", metavar="NODE", help="Serve the tools for this node alone.")
    ] = "",
) -> None:
    """Serve the Lean tools to a coding agent. It speaks MCP on standard input and output."""
    from ..mcp import serve

    location = Location.find(path)
    run(serve(location, settings_for(location), node, say))
