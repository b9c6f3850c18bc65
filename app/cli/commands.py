"""All the commands, and how each one ends."""

import os
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Annotated

import typer

from ...core.errors import FAULT, Problem, Refused
from . import acting, auditing, demo, doctor, exporting, planning, proving, reading, search, shell, tui
from .shell import explained, run, say, show

cli = typer.Typer(
    add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
)
for module in (demo, proving, tui, reading, auditing, planning, acting, search, exporting, doctor):
    cli.add_typer(module.commands)


def _version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        show(f"formalize {version('formalize-lean')}")
        raise typer.Exit


@cli.callback()
def _options(
    folder: Annotated[
        Path | None, typer.Option("-C", metavar="DIR", help="Work as if started in DIR.")
    ] = None,
    _: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Turns the `sorry`s of a Lean 4 project into kernel-checked proofs."""
    if folder:
        if not folder.is_dir():
            raise Problem(f"There is no such folder: {folder}")
        os.chdir(folder)


@cli.command()
def background(stop: Annotated[bool, typer.Option("--stop", help="End it now.")] = False) -> None:
    """Show what the background process keeps warm."""
    if not (serving := shell.serving):
        show("No background process is running.")
    elif stop:
        run(serving.warm.expire(0))
        show("Stopped the background process.")
    else:
        show("\n  ".join([f"Process {os.getpid()} keeps warm:", *map(str, serving.warm.roots())]))


@cache
def _parser() -> Callable[..., object]:
    return typer.main.get_command(cli)


def execute(words: list[str]) -> int:
    """Gives the exit status."""
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # pyright: ignore[reportAttributeAccessIssue, reportUnknownMemberType]
    try:
        _parser()(words, prog_name="formalize")
    except SystemExit as end:
        return int(end.code or 0)
    except Refused as refusal:
        say(str(refusal))
        return 1
    except Exception as error:
        if not (cause := explained(error)):
            sys.excepthook(type(error), error, error.__traceback__)
        say(f"formalize: {cause or FAULT}")
        return 2
    return 0
