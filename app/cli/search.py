"""The `search` command."""

import json
from typing import Annotated

import typer

from .shell import Json, act, run, show

commands = typer.Typer()


@commands.command()
def search(
    query: Annotated[
        list[str], typer.Argument(help="A part of a name, a type pattern with `_`, or plain language.")
    ],
    limit: Annotated[
        int, typer.Option("--limit", "-n", metavar="N", min=1, max=200, help="How many hits to show.")
    ] = 10,
    as_json: Json = False,
) -> None:
    """Search the project and its libraries."""
    answer = run(act("search", query=" ".join(query), limit=limit))
    show(json.dumps(answer.data) if as_json else answer.text)
    if not answer.data["hits"]:
        raise typer.Exit(1)
