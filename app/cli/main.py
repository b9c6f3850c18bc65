"""The `formalize` command."""

import os
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Annotated

import typer

from ...core.errors import FAULT, Problem, Refused
from . import acting, auditing, demo, doctor, exporting, planning, proving, reading, search, tui
from .shell import explained, say, show

cli = typer.Typer(
    add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
)
for module in (demo, proving, tui, reading, auditing, planning, acting, search, exporting, doctor):
    cli.add_typer(module.commands)


def _version(asked: bool) -> None:
    if asked:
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


def main() -> None:
    words = sys.argv[1:]
    if "-C" in words[1:-1] and "--" not in words:
        at = words.index("-C")
        words = [*words[at : at + 2], *words[:at], *words[at + 2 :]]
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # pyright: ignore[reportAttributeAccessIssue, reportUnknownMemberType]
    try:
        cli(words, prog_name="formalize")
    except Refused as refusal:
        say(str(refusal))
        sys.exit(1)
    except Exception as error:
        if not (cause := explained(error)):
            sys.excepthook(type(error), error, error.__traceback__)
        say(f"formalize: {cause or FAULT}")
        sys.exit(2)
