"""The `search` command."""

import json
from dataclasses import asdict
from typing import Annotated

import typer

from ...core.hit import listed
from ..actions.requests import FindDeclarations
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
    hits = run(act(FindDeclarations(" ".join(query), limit)))
    show(json.dumps({"hits": list(map(asdict, hits))}) if as_json else listed(hits))
    if not hits:
        raise typer.Exit(1)
