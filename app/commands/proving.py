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

from ...core.node import Status
from ...core.text import counted, dollars, visible
from ...lean.project import Location
from .shell import (
    AllowAxiom,
    AllowNative,
    Budget,
    DryRun,
    Json,
    ModelOption,
    PathArgument,
    TokenLimit,
    run,
    say,
    settings_for,
    show,
)

if TYPE_CHECKING:
    from ..reports.report import Report
    from ..supervisor import Supervisor

commands = typer.Typer()

Workers = Annotated[int | None, typer.Option(metavar="N", help="How many provers work at once (default 4).")]
TimeLimit = Annotated[
    float | None, typer.Option(metavar="SECONDS", help="Stop proving after this long, then audit.")
]
Only = Annotated[list[str] | None, typer.Option(metavar="NODE|FILE", help="Work on this alone.")]
Skip = Annotated[list[str] | None, typer.Option(metavar="NODE|FILE", help="Leave this alone.")]
Review = Annotated[bool, typer.Option("--review", help="Hold every write for `approve`.")]


@asynccontextmanager
async def live_progress(supervisor: Supervisor) -> AsyncGenerator[None]:
    """On a terminal, the provers at work stay below the lines that scroll by."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.live import Live
    from rich.text import Text

    from .. import views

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


def conditions(supervisor: Supervisor, report: Report) -> dict[str, bool]:
    """The four conditions of success. All but the first are the audit's."""
    audit, cards = report.audit, supervisor.board.cards
    goals = supervisor.scope.goals(supervisor.session, supervisor.worked)
    judged = audit.built and not audit.obstacle
    return {
        "the plan is closed": all(cards[name].status == Status.PROVED for name in goals),
        "the targets' statements are unchanged": judged
        and not any(j.differences or j.missing for j in audit.judgements),
        "the project builds": audit.built,
        "only permitted axioms are used": judged
        and not any(j.forbidden or j.refused for j in audit.judgements),
    }


def _leftovers(supervisor: Supervisor, report: Report | None) -> list[str]:
    from .. import views

    session, board = supervisor.session, supervisor.board
    scope = supervisor.scope.nodes(session)
    file = session.location.file
    shown = session.blueprint.under(scope) | {
        row.name for row in session.targets.missing if file in (None, row.file)
    }
    left = [
        card
        for name, card in board.cards.items()
        if (name in shown and (card.status != Status.PROVED or card.differences))
        or (card.node.errors and file in (None, card.node.file))
    ]
    waits = [card for card in left if card.status == Status.CONDITIONAL and not card.differences]
    lines = [views.line(card) for card in left if card not in waits]
    if waits:
        targets = [card.node.name for card in waits if card.target]
        named = (
            f", among them the targets {', '.join(targets[:5])}{', …' * (len(targets) > 5)}"
            if targets
            else ""
        )
        lines.append(
            f"{views.GLYPHS[Status.CONDITIONAL]} {counted(len(waits), 'node')} conditional on these{named}"
        )
    lines += [*(f"⊘ {fault}" for fault in board.faults), *views.waiting(session.store)]
    if report and not report.audit.built and not any(card.node.errors for card in left) and not board.faults:
        lines += [f"{file}:{line}: {message}" for file, line, message in report.audit.build_errors[:10]]
    lines += [report.audit.obstacle] if report and report.audit.obstacle else []
    if any(card.status == Status.OPEN and card.node.name in scope for card in left):
        if supervisor.treasury.exhausted:
            lines.append(
                "The budget is spent. Conversations are kept: run again, or with a higher --budget, to go on."
            )
        elif supervisor.out_of_time:
            lines.append("The time limit was reached. Run again to go on.")
    return lines


async def prove_project(
    location: Location, flags: dict[str, Any], only: list[str], skip: list[str], dry: bool, as_json: bool
) -> bool:
    from .. import views
    from ..reports.report import faults
    from ..run import opening, supervising, to_the_end
    from ..scope import Scope
    from ..session import open_session

    async with open_session(location, settings_for(location, **flags), say, supervising=True) as session:
        async with supervising(session, Scope.parse(session, only, skip), paused=dry) as supervisor:
            if not dry:
                supervisor.require_provers()
            for line in opening(supervisor):
                say(line)
            if dry:
                board, scope = session.board(), supervisor.scope.nodes(session)
                cards = [card for name, card in board.cards.items() if name in scope and card.node.holes]
                text = "\n".join(map(views.line, cards)) or "There are no holes in scope."
                show(json.dumps(views.status_json(session.store, board, 0.0)) if as_json else text)
                return True
            async with live_progress(supervisor):
                report = await to_the_end(supervisor)
        lines = _leftovers(supervisor, report)
        met = conditions(supervisor, report) if report else {}
        passed = all(met.values()) and report.audit.passed if report else not lines
        spent = supervisor.treasury.run.spent
        if as_json:
            show(
                json.dumps(
                    views.status_json(session.store, supervisor.board, spent)
                    | {"success": passed, "conditions": met}
                )
            )
            return passed
        if report is None and session.targets.pending():
            show("\n".join(lines))
            return False
        if report is None:
            show(
                "\n".join(
                    [
                        *lines,
                        f"There are no holes in {supervisor.scope.describe(session)}, so there is nothing to prove.",
                    ]
                )
            )
            return passed
        if met["the plan is closed"]:
            lines += [f"✗ {each.step}: {fault}" for each in report.audit.judgements for fault in faults(each)]
        lines = ["Left:", *lines, ""] if lines else []
        unknown = (
            []
            if report.audit.built
            else ["the targets' statements are unchanged", "only permitted axioms are used"]
        )
        lines += [
            f"{'?' if name in unknown else '✓' if holds else '✗'} {name}" for name, holds in met.items()
        ]
        cost = f" Spent {dollars(spent)}." if supervisor.has_model else ""
        show("\n".join([*lines, f"{report.headline}.{cost}", *report.caveats]))
        return passed


@commands.command()
def prove(
    path: PathArgument = None,
    model: ModelOption = None,
    workers: Workers = None,
    budget: Budget = None,
    time_limit: TimeLimit = None,
    token_limit: TokenLimit = None,
    only: Only = None,
    skip: Skip = None,
    review: Review = False,
    allow_axiom: AllowAxiom = None,
    allow_native: AllowNative = False,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run the provers on this Dask scheduler.")
    ] = None,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Fill the holes, then audit the result."""
    flags = {
        "model": model,
        "workers": workers,
        "budget": budget,
        "time_limit": time_limit,
        "token_limit": token_limit,
    }
    flags |= {"cluster": cluster, "review": review, "allow_axioms": allow_axiom, "allow_native": allow_native}
    if not run(prove_project(Location.find(path), flags, only or [], skip or [], dry_run, as_json)):
        raise typer.Exit(1)
