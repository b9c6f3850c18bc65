"""Commands that read the project and change nothing in it."""

import json
import time
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from ...core.board import Phase
from ...core.errors import Problem, Refused
from ...core.revision import RevisionState
from ...lean.project.location import Location
from ..actions.requests import AskServer
from .shell import (
    AllowAxiom,
    AllowNative,
    Json,
    NodeArgument,
    PathArgument,
    act,
    current_board,
    initialised,
    run,
    say,
    settings_for,
    show,
    warm_for,
)

commands = typer.Typer()


@commands.command()
def init(
    path: PathArgument = None,
    target: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Make this declaration a target too.")
    ] = None,
    blueprint: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A leanblueprint's main file. The default is in blueprint/src."),
    ] = None,
) -> None:
    """Read the project and anchor its targets."""
    from ..actions.opening import open_project
    from ..papers import guidance
    from ..papers.blueprints import main_file
    from ..project.project import Project
    from ..reports import views

    async def work() -> None:
        location = Location.find(path)
        guide = blueprint or (None if location.file else main_file(location.root))

        async def guided(project: Project) -> None:
            if guide:
                say(await guidance.adopt(project, guide))

        async with open_project(
            location,
            settings_for(location),
            say,
            targets=target or (),
            prepare=guided,
            warm=warm_for(location),
        ) as opened:
            show(views.status_text(opened.project.store, opened.project.board()))

    run(work())


@commands.command()
def status(
    path: PathArgument = None,
    as_json: Json = False,
    everything: Annotated[
        bool, typer.Option("--all", help="List the declarations that no target uses too.")
    ] = False,
    allow_axiom: AllowAxiom = None,
    allow_native: AllowNative = False,
) -> None:
    """Show the blueprint as the files now stand."""
    from ..reports import views

    async def work() -> None:
        location = Location.find(path) if path else initialised()
        settings = settings_for(location, allow_axioms=allow_axiom, allow_native=allow_native)
        async with current_board(location, settings) as (store, board):
            if (allow_axiom or allow_native) and board.run.phase != Phase.STOPPED:
                say("A run is going on, and these statuses follow the axioms that it permits.")
            show(
                json.dumps(views.status_json(store, board))
                if as_json
                else views.status_text(store, board, everything)
            )

    run(work())


@commands.command("show")
def show_node(
    node: NodeArgument,
    trace: Annotated[bool, typer.Option("--trace", help="Include each attempt's trace.")] = False,
) -> None:
    """Show one node, with its goals and attempts."""
    from ...core.blueprint import resolve
    from ..reports import views

    async def work() -> None:
        location = initialised()
        async with current_board(location, settings_for(location)) as (store, board):
            show(views.node_text(store, board, resolve(node, board.cards), trace))

    run(work())


@commands.command()
def log(number: Annotated[int | None, typer.Argument(help="Show this revision's diff.")] = None) -> None:
    """List the revisions: who changed what, and why."""

    async def work() -> None:
        location = initialised()
        async with current_board(location, settings_for(location)) as (store, _):
            rows = (
                store.revisions.recorded()
                if number is None
                else [*filter(None, [store.revisions.get(number)])]
            )
        if number is not None and not rows:
            raise Problem(f"There is no revision {number}.")
        for row in rows:
            when = time.strftime("%Y-%m-%d %H:%M", time.localtime(row.at))
            undone = " (undone)" if row.state == RevisionState.UNDONE else ""
            show(f"{row.id:>4}  {when}  {row.author:<12} {row.summary}{undone}")
            if number is not None:
                show(row.diff)

    run(work())


@commands.command()
def ask(
    question: Annotated[str, typer.Argument(metavar="hover|definition|goal|outline")],
    place: Annotated[
        str, typer.Argument(metavar="FILE[:LINE:COLUMN]", help="Lines and columns count from 1.")
    ],
) -> None:
    """Ask Lean's language server about a saved file."""
    from ...lean.project.langserver import LanguageServer
    from ...lean.project.reader import Reader
    from ...lean.project.workspace import temporary_workspace
    from ...lean.runtime.launcher import Launcher
    from ...lean.runtime.scratch import NoCache
    from ...store.store import Store

    file, *numbers = place.rsplit(":", 2) if question != "outline" else [place]
    if question not in ("hover", "definition", "goal", "outline"):
        raise Problem("The question is one of hover, definition, goal and outline.")
    if question != "outline" and not (len(numbers) == 2 and all(map(str.isdecimal, numbers))):
        raise Problem(f"`{question}` needs a place such as Main.lean:12:5.")

    async def work() -> None:
        location = Location.find(Path(file))
        if not location.file:
            raise Problem(f"{file} is not a Lean file.")
        if Store.exists(location.state):
            # A file that is none of the project's modules is refused, and is read on its own.
            with suppress(Refused):
                asked = AskServer(question, location.file, *map(int, numbers))
                show((await act(asked, location=Location(location.root))).text)
                return
        launcher = await Launcher.create(location.root, say)
        async with temporary_workspace(location, launcher, settings_for(location).limits, ()) as workspace:
            modules = await Reader(workspace, NoCache(), say).read(workspace.graph.texts, {})
            source = next(module.source for module in modules.values() if module.file == location.file)
            answer = getattr(LanguageServer.of(workspace), question)
            show(await answer(source, *map(int, numbers)) or "Lean has nothing to say there.")

    run(work())


@commands.command()
def prune(
    days: Annotated[float, typer.Option(metavar="N", min=0, help="Keep the traces of this many days.")] = 30,
) -> None:
    """Delete old traces. Attempts, spending and revisions stay."""

    async def work() -> None:
        location = initialised()
        async with current_board(location, settings_for(location)) as (store, _):
            show(f"Deleted {store.traces.prune(days):,} lines of traces.")

    run(work())
