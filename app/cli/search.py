"""The `search` command."""

import json
from dataclasses import asdict
from typing import Annotated

import typer

from ..actions.requests import FindDeclarations, FindForGoal
from .shell import Json, act, run, show

commands = typer.Typer()


@commands.command()
def search(
    query: Annotated[
        list[str] | None,
        typer.Argument(help="A part of a name, Loogle's syntax, or plain language.", show_default=False),
    ] = None,
    goal: Annotated[
        str | None, typer.Option(metavar="NODE", help="Search from this node's goal, in place of a query.")
    ] = None,
    hole: Annotated[int, typer.Option(metavar="N", min=1, help="Which `sorry` of that node.")] = 1,
    limit: Annotated[
        int, typer.Option("--limit", "-n", metavar="N", min=1, max=200, help="How many hits to show.")
    ] = 10,
    as_json: Json = False,
) -> None:
    """Search the project and its libraries."""
    if bool(query) == bool(goal):
        raise typer.BadParameter("give either a query or `--goal NODE`.")
    found = run(
        act(FindForGoal(goal, hole, limit) if goal else FindDeclarations(" ".join(query or ()), limit))
    )
    show(json.dumps(asdict(found)) if as_json else found.text)
    if not found.hits:
        raise typer.Exit(1)
