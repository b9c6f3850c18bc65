"""`tui`, and the hidden command that runs its supervisor."""

import asyncio
import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from ...core.errors import NoProject, Problem
from ...lean.project.location import Location
from .proving import Only, ReviewOption, Skip, TimeLimit, prove_project, run_flags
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
    run,
    say,
    show,
)

commands = typer.Typer()

HOW_TO_START = """There is no Lean project in {folder} or above it. To start:

  formalize demo               watch a small project being proved; it needs no key
  formalize tui FILE.lean      work on one file, with `sorry` where proofs are missing
  formalize tui FOLDER         work on a Lake project
  formalize doctor             check Lean and your model's key"""


def on_a_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty() and sys.stderr.isatty()


async def dashboard(
    location: Location,
    flags: dict[str, Any],
    only: list[str],
    skip: list[str],
    start: bool,
    as_json: bool = False,
) -> None:
    say("Opening the dashboard…")
    from ..dashboard.opening import open_dashboard
    from ..dashboard.options import RunOptions
    from ..reports import views

    async with open_dashboard(RunOptions(location, flags, only, skip), start, say) as application:
        farewell = await application.run_async()
        # Textual takes a signal's cancellation for an ordinary end.
        if (task := asyncio.current_task()) and task.cancelling():
            raise asyncio.CancelledError
        if application.return_code:
            raise Problem("The dashboard failed. This is a fault in formalize.")
        feed = application.feed
        if as_json:
            show(json.dumps(views.status_json(feed.store, feed.board, feed.run.spent)))
        elif tally := views.tally([feed.cards[name] for name in feed.relevant]):
            show(f"Nodes: {tally}." + (f" Audit: {feed.verdict}." if feed.verdict else ""))
        if farewell:
            say(farewell)


@commands.command()
def tui(
    path: PathArgument = None,
    start: Annotated[
        bool, typer.Option("--start", help="Do not open paused, as a first dashboard does.")
    ] = False,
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
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Open the dashboard. It joins a run that is going on, or starts one."""
    try:
        location = Location.find(path)
    except NoProject:
        raise Problem(HOW_TO_START.format(folder=Path.cwd())) from None
    flags = run_flags(model, workers, budget, time_limit, token_limit, review, allow_axiom, allow_native)
    if dry_run:
        run(prove_project(location, flags, only or [], skip or [], dry=True, as_json=as_json))
    elif not on_a_terminal():
        raise Problem("The dashboard needs a terminal. `formalize prove` does the same work without one.")
    else:
        run(dashboard(location, flags, only or [], skip or [], start, as_json))


@commands.command(hidden=True)
def supervise(options: str) -> None:
    """Runs a supervisor for a dashboard."""
    from ...core.calls import adapter
    from ..dashboard.options import RunOptions
    from .host import host

    run(host(adapter(RunOptions).validate_json(options), say))
