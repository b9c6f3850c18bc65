"""`doctor`."""

import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ...core.errors import NoProject, Problem
from ...core.text import counted
from ...lean.project.location import Location
from .shell import PathArgument, run, say, show

if TYPE_CHECKING:
    from ...lean.runtime.launcher import Launcher

commands = typer.Typer()
# Whether all is well (None for a remark), and what to say.
Finding = tuple[bool | None, str]


def _toolchain(location: Location | None) -> Finding:
    from ...lean.runtime import toolchain

    folder = location.root if location else Path.cwd()
    if found := toolchain.installed(folder):
        tested = "" if found.version == toolchain.TESTED else f" formalize is tested on {toolchain.TESTED}."
        return True, f"Lean {found.version} from {found.origin}, in {found.prefix}.{tested}"
    wanted = toolchain.pinned(folder) or "Lean"
    return (
        None,
        f"{wanted} is not installed. Install elan, or let the first run fetch it from conda-forge (740 MiB).",
    )


def _sandbox(_: Location | None) -> Finding:
    from ...lean.runtime import sandbox

    if (found := sandbox.installed()) is None:
        return (
            None,
            "bubblewrap is not installed. Install it, or let the first run fetch it from conda-forge (2 MiB).",
        )
    if found.program:
        return True, f"{found.program} starts."
    return False, f"{found.obstacle} Until then models and `audit` need FORMALIZE_UNSANDBOXED=1."


def _key(location: Location | None) -> Finding:
    from ..project.settings import load
    from ..run.prices import require_limit

    settings = load(location and location.root, {}, say)
    if not (roles := settings.roles()):
        return (
            None,
            "The model is `none`."
            if settings.model == "none"
            else "None is set, so only automation runs. Set ANTHROPIC_API_KEY to use a model.",
        )
    require_limit(settings, roles.values())
    return (
        True,
        "One is set (`doctor --model` tries it). "
        f"The prover is {roles['prover'].name}, with ${settings.budget:.2f} a command.",
    )


def _models(location: Location | None) -> dict[str, Finding]:
    from ..project.settings import load
    from ..run.trials import try_models

    return run(try_models(load(location and location.root, {}, lambda _: None)))


def _launcher(location: Location | None) -> "Launcher | None":
    """If Lean and the sandbox are installed."""
    from ...lean.runtime import sandbox, toolchain
    from ...lean.runtime.launcher import Launcher

    folder = location.root if location else Path.cwd()
    chain, box = toolchain.installed(folder), sandbox.installed()
    return Launcher(chain, box, say, folder) if chain and box else None


def _proof(location: Location | None) -> Finding:
    from ..actions.rehearsal import rehearse

    if not (launcher := _launcher(location)):
        return None, "A small theorem can be proved once Lean and the sandbox are installed."
    proof = run(rehearse(launcher))
    lost = [f"\n{each.why}\n{textwrap.indent(each.error, '  ')}" for each in launcher.lost_features()]
    told = f"A small theorem was proved by `{proof}`, and passed the audit."
    return None if lost else True, told + textwrap.indent("".join(lost), "  ")


def _project(location: Location | None) -> Finding:
    from ...lean.checker.pool import Limits
    from ...lean.project.workspace import temporary_workspace
    from ...store.store import Store
    from ..project.lock import is_supervised

    if location is None:
        return None, "There is none here. Run `formalize doctor PATH`, or try `formalize demo`."
    if not (launcher := _launcher(location)):
        return None, f"{location.root} can be read once Lean and the sandbox are installed."

    async def modules() -> int:
        async with temporary_workspace(location, launcher, Limits(), ()) as workspace:
            return len(workspace.graph.texts)

    found = run(modules())
    if initialised := Store.exists(location.state):
        Store(location.state, thorough=True).close()
    state = (
        "A run is going on."
        if is_supervised(location)
        else "It is initialised."
        if initialised
        else "Next: `formalize prove`."
    )
    return (
        True,
        f"{location.root}, {'a Lake project of ' if location.is_lake else ''}{counted(found, 'file')}. {state}",
    )


@commands.command()
def doctor(
    path: PathArgument = None,
    model: Annotated[
        bool, typer.Option("--model", help="Also send each role's model one tiny request.")
    ] = False,
) -> None:
    """Check the toolchain and the sandbox, with one small proof, then the key and the project. It installs nothing."""
    try:
        location = Location.find(path)
    except NoProject:
        location = None
    checks: dict[str, Callable[[Location | None], Finding]] = {
        "Toolchain": _toolchain,
        "Sandbox": _sandbox,
        "Proof": _proof,
        "Key": _key,
        "Project": _project,
    }
    findings: list[bool | None] = []

    def tell(title: str, well: bool | None, text: str) -> None:
        findings.append(well)
        show(f"{'·' if well is None else '✓' if well else '✗'} {title}: {text}")

    for title, check in checks.items():
        try:
            tell(title, *check(location))
        except Problem as problem:
            tell(title, False, str(problem))
    for title, finding in _models(location).items() if model else ():
        tell(title, *finding)
    raise typer.Exit(1 if False in findings else 0)
