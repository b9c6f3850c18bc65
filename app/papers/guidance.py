"""Lets a person's LaTeX blueprint guide the provers. It is never imposed on their Lean."""

from pathlib import Path

from ...core.errors import Problem
from ...core.text import counted
from ...lean.project.names import undeclared
from ..project.project import Project
from . import blueprints


async def adopt(project: Project, file: Path) -> str:
    from . import latex

    root, workspace, snapshot = project.location.root, project.workspace, project.snapshot
    # A blueprint may be kept beside the project, with its inputs around it.
    paper = latex.read(file, root if file.parent.resolve().is_relative_to(root) else file.parent)
    for warning in (*paper.warnings, *paper.faults):
        project.say(f"warning: {warning}")
    graph = blueprints.graph(paper)
    own = {node.lean_name for node in project.blueprint.nodes.values()}

    async def unknown(names: list[str]) -> list[str]:
        # A field or a constructor belongs to a node.
        if not (names := [name for name in names if name.rpartition(".")[0] not in own]):
            return []
        imports = {name for module in snapshot.modules.values() for name in module.source.header.imports}
        return await undeclared(workspace.graph, imports - workspace.graph.units.keys(), names)

    found = await blueprints.guides(paper, project.blueprint, unknown)
    project.guide(found)
    sizes = f"{counted(len(graph), 'statement')} and {counted(graph.number_of_edges(), 'edge')}"
    return f"Read {sizes} from {file.name}, which guide {counted(len(found.keys() & own), 'declaration')}."


async def discover(project: Project) -> None:
    """Any command takes up the project's blueprint once. A fault in it does not stand in the way of proving."""
    file = blueprints.main_file(project.location.root)
    if file and not project.location.file and project.store.settings.guides.get() is None:
        try:
            project.say(await adopt(project, file))
        except Problem as problem:
            project.guide({})
            project.say(f"The blueprint is not used until `formalize init` can read it: {problem}")
