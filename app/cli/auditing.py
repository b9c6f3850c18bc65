"""`audit`."""

from __future__ import annotations

import contextlib
import os
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ...core.audit import TARGETS_ALONE
from ...core.errors import Problem
from ...core.text import clip
from ...lean.project.location import Location
from .shell import (
    AllowAxiom,
    AllowNative,
    PathArgument,
    current_board,
    emit,
    initialised,
    require_writable,
    run,
    say,
    settings_for,
    write,
)

if TYPE_CHECKING:
    from ...core.report import Report

commands = typer.Typer()


class AuditFormat(StrEnum):
    text = "text"
    json = "json"
    md = "md"
    html = "html"
    github = "github"


async def _report(
    path: Path | None, against: str, since: str, names: list[str], flags: dict[str, Any]
) -> Report:
    from ...core.blueprint import resolve
    from ...lean.audit import order as orders
    from ...lean.audit.comparator import Comparison, module_file
    from ...lean.audit.originals import read_original
    from ...lean.runtime.launcher import Launcher
    from ...store.store import Store
    from ..project.lockfile import Lockfile
    from ..project.reporting import anchored_order, audit_report

    configuration = next(
        (Path(each) for each in (against, path) if each and str(each).endswith(".json")), None
    )
    chosen, needs_nanoda = list[str](), False
    if configuration:
        comparison = Comparison.read(configuration)
        configured = Location.find(path if path and path != configuration else configuration.resolve().parent)
        path, against = (
            module_file(configured, comparison.solution_module),
            str(module_file(configured, comparison.challenge_module)),
        )
        chosen, needs_nanoda = comparison.definition_names or [], bool(comparison.enable_nanoda)
        names = [*(names or comparison.theorem_names), *chosen]
        flags["allow_axioms"] = [
            *(flags["allow_axioms"] or ()),
            *comparison.permitted,
        ]
        flags["refuse_axioms"] = comparison.refused
    location = Location.find(path) if path else initialised()
    settings = settings_for(location, **flags)
    launcher = await Launcher.create(location.root, say)
    launcher.sandbox.require("Building the audited files", settings.unsandboxed)
    async with contextlib.AsyncExitStack() as stack:
        store = board = None
        if against:
            order = await orders.against(location, against, names, launcher, settings.limits, say, chosen)
            order = replace(order, needs_nanoda=needs_nanoda)
        elif Store.exists(location.state):
            store, board = await stack.enter_async_context(current_board(location, settings))
            for index, name in enumerate(names):
                with contextlib.suppress(Problem):
                    names[index] = resolve(name, board.cards)
            order = anchored_order(location, store, board, names or None)
        else:
            order = orders.unopened(location, (Lockfile.read(location.root) or Lockfile()).rows(), names)
        if names:
            order = replace(order, coverage=TARGETS_ALONE)
        if since:
            earlier = await read_original(location, since, [], launcher, settings.limits, say)
            order = replace(order, watched=earlier.unfinished, since=since)
        return await audit_report(order, settings, launcher, store, board, say)


@commands.command()
def audit(
    path: PathArgument = None,
    against: Annotated[
        str,
        typer.Option(
            metavar="ORIGINAL", help="A file, a folder, a git revision or a comparator configuration."
        ),
    ] = "",
    target: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Audit this declaration.")] = None,
    since: Annotated[
        str, typer.Option(metavar="REV", help="Report what became proved since this revision.")
    ] = "",
    form: Annotated[
        AuditFormat | None, typer.Option("--format", help="The default follows the name of the output.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="FILE", help="Write the report here.")
    ] = None,
    allow_axiom: AllowAxiom = None,
    allow_native: AllowNative = False,
    time_limit: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Give up, with status 2, after this long.")
    ] = None,
    fresh: Annotated[
        bool, typer.Option("--fresh", help="Have Lake build everything, and reuse nothing of earlier audits.")
    ] = False,
) -> None:
    """Check a sandboxed build's statements, proofs and axioms."""
    from ..reports.formats import FORMATS

    if output:
        require_writable(output)
    flags = {"allow_axioms": allow_axiom, "allow_native": allow_native, "audit_seconds": time_limit}
    flags["audit_cache_gib"] = 0.0 if fresh else None
    report = run(_report(path, against, since, list(target or ()), flags))
    text = FORMATS.get(form or (output.suffix[1:] if output else ""), FORMATS["text"])(report)
    if form == AuditFormat.github and (summary := os.environ.get("GITHUB_STEP_SUMMARY")):
        with Path(summary).open("a", encoding="utf-8") as stream:
            # GitHub takes no summary of more than a mebibyte.
            stream.write(clip(FORMATS["md"](report), 200_000))
    if output:
        write(output, text)
        text = FORMATS["text"](report).partition("\n")[0] + f"\nThe report is in {output}.\n"
    emit(text)
    raise typer.Exit(0 if report.audit.passed else 1)
