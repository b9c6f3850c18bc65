"""Lets a person's LaTeX blueprint guide the provers. It is never imposed on their Lean."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from ..core.errors import Problem
from ..core.text import counted
from ..lean.nodes import GUIDES
from .sources import blueprints

if TYPE_CHECKING:
    from .session import Session


async def adopt(session: Session, file: Path) -> str:
    from .sources import latex

    paper, workspace, snapshot = latex.read(file), session.workspace, session.snapshot
    own = {node.lean_name for node in session.blueprint.nodes.values()}

    async def unknown(names: list[str]) -> list[str]:
        # A field or a constructor belongs to a node.
        if not (names := [name for name in names if name.rpartition(".")[0] not in own]):
            return []
        imports = {name for module in snapshot.modules.values() for name in module.source.header.imports}
        resident = await workspace.survey.resident(
            "Checker", lean_path=workspace.survey.dependencies.lean_path
        )
        try:
            modules = sorted(imports - workspace.survey.units.keys())
            return (
                await resident.ask("unknown", workspace.limits.read_seconds, modules=modules, names=names)
            )["names"]
        finally:
            await resident.close()

    found, graph = await blueprints.guides(paper, session.blueprint, unknown), blueprints.graph(paper)
    session.store.remember("guides", "", GUIDES.dump_json(found).decode())
    await session.read()
    sizes = f"{counted(len(graph), 'statement')} and {counted(graph.number_of_edges(), 'edge')}"
    return f"Read {sizes} from {file.name}, which guide {counted(len(found), 'declaration')}."


async def discover(session: Session) -> None:
    """Any command takes up the project's blueprint once. A fault in it does not stand in the way of proving."""
    file = blueprints.main_file(session.location.root)
    if file and not session.location.file and session.store.recall("guides") is None:
        try:
            session.say(await adopt(session, file))
        except Problem as problem:
            session.store.remember("guides", "", "{}")
            session.say(f"The blueprint is not used until `formalize init` can read it: {problem}")
