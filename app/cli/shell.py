"""What every command shares: its streams, its options, and how it reaches the project."""

from __future__ import annotations

import asyncio
import contextlib
import os
import signal
import sqlite3
import sys
from collections.abc import AsyncGenerator, Coroutine
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from ...core.board import Phase
from ...core.errors import Problem
from ...core.text import visible
from ...lean.project.location import LOCK, STATE, Location
from ...lean.runtime.program import Failure, Undecided

if TYPE_CHECKING:
    from ...core.budget import CommandLimits
    from ...core.calls import Answer
    from ...store.store import Store
    from ..actions.requests import Action
    from ..actions.warm import WarmProjects
    from ..project.board import Board
    from ..project.settings import Settings

Value = TypeVar("Value")
OWN_FILES = ("lakefile.toml", "lake-manifest.json", "lean-toolchain", "formalize.toml", LOCK)

PathArgument = Annotated[
    Path | None,
    typer.Argument(help="A Lake project, a file in one, or a lone .lean file.", show_default=False),
]
NodeArgument = Annotated[str, typer.Argument(help="A full Lean name, or an unambiguous end of one.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show what would be done, and change no Lean file.")]
ModelOption = Annotated[
    str | None, typer.Option("--model", metavar="ID|none", help="The model, or none for automation alone.")
]
BudgetOption = Annotated[
    float | None, typer.Option(metavar="USD", help="The most that this command may spend (default 5).")
]
Workers = Annotated[int | None, typer.Option(metavar="N", help="How many provers work at once (default 4).")]
TokenLimit = Annotated[
    int | None,
    typer.Option(metavar="N", help="The most tokens for this command. A model with no known price needs it."),
]
AllowAxiom = Annotated[
    list[str] | None, typer.Option("--allow-axiom", metavar="NAME", help="Permit a further axiom.")
]
AllowNative = Annotated[bool, typer.Option("--allow-native", help="Permit native_decide and bv_decide.")]


@dataclass(frozen=True)
class Serving:
    """What a command is run with in the background process."""

    runner: asyncio.Runner
    warm: WarmProjects
    # It becomes readable when the person's own process has been interrupted, or has ended.
    line: int


serving: Serving | None = None


def warm_for(location: Location) -> WarmProjects | None:
    """What to open the project with. Asking counts as using it, even if a supervisor then does the work."""
    if serving:
        serving.warm.use(location.root)
    return serving.warm if serving else None


def say(text: str) -> None:
    """Progress. A terminal that has been closed does not stop the work from ending properly."""
    with contextlib.suppress(OSError):
        print(visible(text), file=sys.stderr, flush=True)


def show(text: str) -> None:
    emit(f"{visible(text)}\n")


def emit(text: str) -> None:
    """A reader that stops early, as `head` does, does not change the exit status."""
    try:
        print(text, end="", flush=True)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def explained(error: Exception) -> str:
    """What a person is told of a failure. It is empty for a fault in formalize."""
    # SQLAlchemy wraps what SQLite raises, such as a full disk.
    cause = getattr(error, "orig", error)
    if isinstance(cause, sqlite3.DatabaseError):
        return f"The database cannot be used: {cause}"
    return str(cause) if isinstance(cause, Problem | Failure | Undecided | OSError) else ""


def run(work: Coroutine[Any, Any, Value]) -> Value:
    """Ctrl-C, `kill` and a closed terminal all cancel the work, which then cleans up."""

    async def main() -> Value:
        task = asyncio.ensure_future(work)
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) != signal.SIG_IGN:
                asyncio.get_running_loop().add_signal_handler(number, task.cancel)
        return await task

    async def served(line: int) -> Value:
        loop, task = asyncio.get_running_loop(), asyncio.ensure_future(work)
        loop.add_reader(line, lambda: loop.remove_reader(line) and task.cancel())
        try:
            return await task
        finally:
            loop.remove_reader(line)

    try:
        return serving.runner.run(served(serving.line)) if serving else asyncio.run(main())
    except asyncio.CancelledError:
        say("Stopped. The next run carries on from here.")
        raise typer.Exit(130) from None


def model_flags(model: str | None, budget: float | None, token_limit: int | None) -> dict[str, Any]:
    """The settings that every command that can spend takes as options."""
    return {"model": model, "budget": budget, "token_limit": token_limit}


def settings_for(location: Location, **flags: Any) -> Settings:
    from ..project.settings import load

    return load(location.root, flags, say)


def command_limits(location: Location, flags: dict[str, Any]) -> CommandLimits:
    """The command's own caps, which hold in a running supervisor too. That keeps its model unless one is asked for."""
    from ...core.budget import CommandLimits
    from ..project.settings import load

    settings = load(location.root, flags, lambda _: None)
    asked = flags["model"] or os.environ.get("FORMALIZE_MODEL")
    return CommandLimits(settings.model if asked else None, settings.budget, settings.token_limit)


def require_writable(file: Path) -> None:
    """For a report or an export, before the work that makes it."""
    if file.is_dir():
        raise Problem(f"{file} is a folder. Name a file to write.")
    if file.suffix == ".lean" or file.name in OWN_FILES:
        raise Problem(f"{file} would be a file of the project itself. Name another file to write.")
    if blocker := next((each for each in file.parents if each.is_file()), None):
        raise Problem(f"{file} cannot be written, since {blocker} is not a folder.")


def write(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8")


def initialised() -> Location:
    from ...store.store import Store

    location = Location.find(None)
    if not Store.exists(location.state) and any(location.state.glob("damaged-*")):
        raise Problem(f"The database in {STATE} was set aside. Restore it, or run `formalize init`.")
    return location


@contextlib.asynccontextmanager
async def current_board(location: Location, settings: Settings) -> AsyncGenerator[tuple[Store, Board]]:
    """The blueprint as the files now stand: a running supervisor's, or read afresh."""
    from ...store.store import Store
    from ..actions.opening import open_project
    from ..project.board import Board
    from ..project.lock import Supervised, is_supervised
    from ..run.setbacks import board_at_rest

    warm = warm_for(location)
    while True:
        board = Board()
        if not is_supervised(location):
            with contextlib.suppress(Supervised):
                async with open_project(location, settings, say, warm=warm) as opened:
                    board = board_at_rest(opened.project)
                break
        elif Store.exists(location.state):
            with contextlib.closing(Store(location.state)) as store:
                board.follow(store)
            if board.run.phase not in (Phase.READING, Phase.STOPPED):
                break
        await asyncio.sleep(0.2)
    with contextlib.closing(Store(location.state)) as store:
        yield store, board


async def act(
    action: Action[Answer], flags: dict[str, Any] | None = None, location: Location | None = None
) -> Answer:
    """Has the running supervisor perform an action or, with none, does it here."""
    from ...store.store import Store
    from ..actions import queue
    from ..project.lock import Supervised, is_supervised

    location = location or initialised()
    settings, warm = settings_for(location, **(flags or {})), warm_for(location)
    if not (is_supervised(location) and Store.exists(location.state)):
        from ..actions.handlers import perform
        from ..actions.opening import open_project
        from ..run.scope import Scope
        from ..run.supervisor import Supervisor

        with contextlib.suppress(Supervised):
            async with open_project(location, settings, say, warm=warm) as opened:
                supervisor = Supervisor(opened.editor, opened.attempts, Scope(), paused=True)
                try:
                    return await perform(supervisor, action)
                finally:
                    await supervisor.close()
    with contextlib.closing(Store(location.state)) as store:
        return await queue.send(store, lambda: is_supervised(location), action)
