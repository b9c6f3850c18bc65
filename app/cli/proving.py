"""`prove`."""

from __future__ import annotations

import asyncio
import json
import sys
import time
from collections.abc import AsyncGenerator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ...core.text import dollars, visible
from ...lean.project.location import Location
from .shell import (
    AllowAxiom,
    AllowNative,
    BudgetOption,
    DryRun,
    Json,
    ModelOption,
    PathArgument,
    TokenLimit,
    Workers,
    model_flags,
    run,
    say,
    settings_for,
    show,
)

if TYPE_CHECKING:
    from ..run.supervisor import Supervisor

commands = typer.Typer()

TimeLimit = Annotated[
    float | None, typer.Option(metavar="SECONDS", help="Stop proving after this long, then audit.")
]
Only = Annotated[list[str] | None, typer.Option(metavar="NODE|FILE", help="Work on this alone.")]
Skip = Annotated[list[str] | None, typer.Option(metavar="NODE|FILE", help="Leave this alone.")]
ReviewOption = Annotated[bool, typer.Option("--review", help="Hold every write for `approve`.")]


@asynccontextmanager
async def live_progress(supervisor: Supervisor) -> AsyncGenerator[None]:
    """On a terminal, the provers at work stay below the lines that scroll by."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.live import Live
    from rich.text import Text

    from ..reports import views

    def picture() -> Text:
        board, state = supervisor.board, supervisor.board.run
        cards = [board.cards[name] for name in supervisor.worked if name in board.cards]
        spent = f" · {dollars(state.spent)} of {dollars(state.budget)}" if supervisor.has_model else ""
        rows = [
            f"  {time.time() - each.started:4.0f} s  {each.rung:<10} {each.node}"
            for each in state.provers[:12]
        ]
        return Text(
            visible("\n".join([f"{state.phase}: {views.tally(cards)}{spent}", *rows])), "dim", no_wrap=True
        )

    async def follow(live: Live) -> None:
        while True:
            live.update(picture(), refresh=True)
            await asyncio.sleep(0.25)

    with Live(
        console=Console(stderr=True), transient=True, auto_refresh=False, redirect_stdout=False
    ) as live:
        task = asyncio.create_task(follow(live))
        try:
            yield
        finally:
            task.cancel()


def run_flags(
    model: str | None,
    workers: int | None,
    budget: float | None,
    time_limit: float | None,
    token_limit: int | None,
    review: bool,
    allow_axioms: list[str] | None,
    allow_native: bool,
) -> dict[str, Any]:
    """The settings that both `prove` and `tui` take as options."""
    return {
        **model_flags(model, budget, token_limit),
        "workers": workers,
        "time_limit": time_limit,
        "review": review,
        "allow_axioms": allow_axioms,
        "allow_native": allow_native,
    }


async def prove_project(
    location: Location, flags: dict[str, Any], only: list[str], skip: list[str], dry: bool, as_json: bool
) -> bool:
    from ..actions.opening import open_project
    from ..actions.supervising import supervising
    from ..reports import views
    from ..reports.ending import Ending, opening
    from ..run.loop import RunLoop
    from ..run.scope import Scope

    async with open_project(location, settings_for(location, **flags), say, supervising=True) as opened:
        project = opened.project
        async with supervising(opened, Scope.parse(project, only, skip), paused=dry) as supervisor:
            if not dry:
                supervisor.require_provers()
            for line in opening(supervisor):
                say(line)
            if dry:
                board, scope = project.board(), supervisor.scope.nodes(project)
                cards = [card for name, card in board.cards.items() if name in scope and card.node.holes]
                text = "\n".join(map(views.line, cards)) or "There are no holes in scope."
                show(json.dumps(views.status_json(project.store, board, 0.0)) if as_json else text)
                return True
            async with live_progress(supervisor):
                report = await RunLoop(supervisor).run()
        ending = Ending.of(supervisor, report)
        show(json.dumps(ending.json()) if as_json else ending.text())
        return ending.passed


@commands.command()
def prove(
    path: PathArgument = None,
    model: ModelOption = None,
    workers: Workers = None,
    budget: BudgetOption = None,
    time_limit: TimeLimit = None,
    token_limit: TokenLimit = None,
    only: Only = None,
    skip: Skip = None,
    review: ReviewOption = False,
    allow_axiom: AllowAxiom = None,
    allow_native: AllowNative = False,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run the provers on this Dask scheduler.")
    ] = None,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Fill the holes, then audit the result."""
    flags = run_flags(model, workers, budget, time_limit, token_limit, review, allow_axiom, allow_native)
    flags["cluster"] = cluster
    if not run(prove_project(Location.find(path), flags, only or [], skip or [], dry_run, as_json)):
        raise typer.Exit(1)
