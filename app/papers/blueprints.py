"""A leanblueprint project's prose and edges, as guidance for the provers."""

from collections.abc import Awaitable, Callable, Iterator
from pathlib import Path

import networkx as nx

from ...core.blueprint import Blueprint
from ...core.errors import Problem
from ...core.paper import Guide, Paper, Statement


def main_file(root: Path) -> Path | None:
    return next(
        (file for name in ("web.tex", "content.tex") if (file := root / "blueprint/src" / name).is_file()),
        None,
    )


def graph(paper: Paper) -> "nx.DiGraph[str]":
    """The graph that leanblueprint draws, with edges from a statement to what it uses."""
    nodes = [each for each in paper.statements if each.environment in paper.drawn]
    found: nx.DiGraph[str] = nx.DiGraph()
    found.add_nodes_from(each.label for each in nodes)
    for each in nodes:
        for label, place in (*each.uses, *each.proof_uses):
            if label in found:
                found.add_edge(each.label, label, place=place)
    for group in nx.strongly_connected_components(found):
        for user, used in found.subgraph(group).edges:
            raise Problem(
                f"{found.edges[user, used]['place']}: `\\uses` runs in a cycle through {', '.join(sorted(group))}."
            )
    return found


def _used(statement: Statement) -> list[str]:
    return [label for label, _ in (*statement.uses, *statement.proof_uses)]


async def guides(
    paper: Paper, blueprint: Blueprint, unknown: Callable[[list[str]], Awaitable[list[str]]]
) -> dict[str, Guide]:
    """By Lean name, and by label in double quotes, which is how LeanArchitect refers to a statement.

    `unknown` says which of some names neither the project nor its libraries declare.
    """
    own = {node.lean_name for node in blueprint.nodes.values()}
    places = {name: place for each in paper.statements for name, place in each.lean}
    for name in await unknown([name for name in places if name not in own]):
        raise Problem(f"{places[name]}: `\\lean` names `{name}`, which does not exist.")
    by_label: dict[str, Statement] = {each.label: each for each in paper.statements}

    def declarations(labels: list[str], seen: set[str]) -> Iterator[str]:
        """A statement that has no declaration yet stands for what it uses."""
        while labels:
            if (label := labels.pop(0)) in by_label and label not in seen:
                seen.add(label)
                names = [name for name, _ in by_label[label].lean if name in own]
                labels += [] if names else _used(by_label[label])
                yield from names

    found = {
        name: Guide(each.text, each.proof, tuple(declarations(_used(each), {each.label})))
        for each in paper.statements
        for name, _ in each.lean
        if name in own
    }
    return found | {f'"{label}"': Guide(uses=tuple(declarations([label], set()))) for label in by_label}
