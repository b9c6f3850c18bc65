"""`demo`."""

import shutil
import tempfile
from pathlib import Path

import typer

from ...lean.project.location import Location
from .proving import prove_project
from .shell import run, say
from .tui import dashboard, on_a_terminal

commands = typer.Typer()
PROJECT = Path(__file__).with_name("demo_project")
# A false lemma, for a newcomer to mend in the dashboard.
LESSON = PROJECT.with_name("demo_lesson") / "Stack.lean"


@commands.command()
def demo() -> None:
    """Prove a small verified compiler in a scratch folder. It spends nothing."""
    folder = Path(tempfile.mkdtemp(prefix="formalize-demo-")).resolve() / "compiler"
    shutil.copytree(PROJECT, folder, copy_function=shutil.copyfile)
    for each in (folder, *folder.glob("*/")):
        each.chmod(0o755)
    say(f"An optimising compiler for a stack machine, with all its proofs left as `sorry`: {folder}")
    if passed := on_a_terminal():
        shutil.copyfile(LESSON, folder / "Compiler" / LESSON.name)
        root = folder / "Compiler.lean"
        root.write_text(f"import Compiler.{LESSON.stem}\n{root.read_text()}")
        run(dashboard(Location(folder), {"model": "none"}, [], [], start=True))
    else:
        passed = run(prove_project(Location(folder), {"model": "none"}, [], [], dry=False, as_json=False))
    say(f"The proofs are in {folder}. Try `formalize -C {folder} status`, or `audit -o report.html`.")
    raise typer.Exit(0 if passed else 1)
