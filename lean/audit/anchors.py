"""What the given nodes say as the files now stand, in the form that the audit compares."""

import shutil
from collections.abc import Collection, Iterable
from pathlib import Path

from pydantic import TypeAdapter

from ...core.anchor import Anchor, Meaning, excerpt
from ...core.text import digest
from ..project.snapshot import Snapshot
from ..project.workspace import Workspace
from ..runtime.program import Failure
from .judge import Inquiry, Judge

ANCHOR = TypeAdapter(Anchor)


def meaning_key(snapshot: Snapshot, name: str) -> str:
    """Stays the same for as long as the node's anchor must."""
    command = snapshot.origin(name).command
    return digest(
        command.context, command.outline.interface(command.text), snapshot.blueprint[name].type_hash
    )


async def _judge(workspace: Workspace) -> Judge:
    """It stays with the checkers until a dependency is built again. An audit never uses this one."""
    graph, attached = workspace.graph, workspace.attached
    name = f"judge {digest(sorted(set(map(graph.environment_of, graph.texts))))}"
    if not isinstance(judge := attached.get(name), Judge):
        outdated = [attached.pop(other) for other, each in list(attached.items()) if isinstance(each, Judge)]
        judge = attached[name] = Judge(graph, [workspace.layouts, workspace.artifacts.folder])
        for each in outdated:
            await each.close()
    judge.graph = graph
    return judge


async def anchors(
    workspace: Workspace, snapshot: Snapshot, names: Iterable[str], chosen: Collection[str] = ()
) -> dict[str, Anchor]:
    """Leaves out a node whose statement, or a definition that it reaches, does not compile.

    Of the `chosen` definitions only the types count, so the workspace has to be one without a cache.
    Raises `Undecided` if the judge gives no answer.
    """
    blueprint = snapshot.blueprint

    def written(meaning: Meaning) -> str:
        node = blueprint.nodes.get(f"{meaning.name}@{meaning.module}") or blueprint.nodes.get(meaning.name)
        return excerpt(snapshot.modules[node.module].source.raw, node.line) if node else ""

    found: dict[str, Anchor] = {}
    wanted: dict[tuple[str, str], str] = {}
    for name in names:
        node = blueprint[name]
        if stored := workspace.cache.recall(f"meaning {name}", meaning_key(snapshot, name)):
            found[name] = ANCHOR.validate_json(stored)
        elif node.type_hash and not any(blueprint[other].errors for other in blueprint.definitions(name)):
            wanted[node.module, node.lean_name] = name
    owning = {blueprint[name].module for name in wanted.values()}
    # Only the checker's own version of a module has its examples, and nothing else can import that one.
    with_examples = {blueprint[name].module for name in wanted.values() if blueprint[name].kind == "example"}
    groups = [([owner], "stated") for owner in sorted(with_examples)] + [
        (sorted(owning - with_examples), "any")
    ]
    for group, kind in groups:
        if not group:
            continue
        places: dict[str, Path] = {}
        for owner in group:
            module = snapshot.modules[owner]
            places |= await workspace.imports_of(module.source) | {
                owner: await workspace.compiled(module, kind)
            }
        inquiry = Inquiry([name for owner, name in wanted if owner in group], axioms=False, open=chosen)
        folder, seconds = workspace.laid_out(places), workspace.limits.read_seconds
        try:
            judged = await (await _judge(workspace)).examine(folder, group, inquiry, seconds)
        except Failure:
            continue
        finally:
            shutil.rmtree(folder)
        for each in judged:
            if each.anchor and (name := wanted.get((each.finding.module, each.finding.name))):
                found[name] = anchor = each.anchor.with_sources(written)
                text = ANCHOR.dump_json(anchor).decode()
                workspace.cache.remember(f"meaning {name}", meaning_key(snapshot, name), text)
    return found
