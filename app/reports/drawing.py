"""Lays a graph out in rows, with each node above its parents."""

from collections.abc import Sequence
from dataclasses import dataclass

import networkx as nx

from ...core.report import Vertex

# leanblueprint's colours, and red for trouble.
COLOURS = {
    "open": "#A3D6FF",
    "proving": "#A3D6FF",
    "conditional": "#9CEC8B",
    "proved": "#1CAC78",
    "stuck": "#FFAA33",
    "refuted": "#FF7A7A",
    "broken": "#FF7A7A",
    "definition": "#B0ECA3",
}
MAX_VERTICES = 600
ROW, LETTER, GAP, HEIGHT = 78, 7.4, 16, 30


@dataclass(frozen=True)
class Box:
    vertex: Vertex
    label: str
    x: float
    y: float
    width: float
    colour: str


@dataclass(frozen=True)
class Drawing:
    boxes: list[Box]
    # From the bottom of a node to the top of its parent.
    edges: list[tuple[float, float, float, float]]
    width: float
    height: float
    left_out: int


def colour(vertex: Vertex) -> str:
    return COLOURS[
        "definition"
        if vertex.kind not in ("theorem", "example") and vertex.status == "proved"
        else vertex.status
    ]


def draw(vertices: Sequence[Vertex]) -> Drawing:
    kept = {
        v.name: v for v in sorted(vertices, key=lambda v: (not v.target, v.status == "proved"))[:MAX_VERTICES]
    }
    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.add_nodes_from(v.name for v in vertices if v.name in kept)
    graph.add_edges_from((name, parent) for name, v in kept.items() for parent in v.parents if parent in kept)
    if nx.is_directed_acyclic_graph(graph):
        graph = nx.transitive_reduction(graph)
    groups = nx.condensation(graph)
    rows = [
        sorted(name for group in layer for name in groups.nodes[group]["members"])
        for layer in nx.topological_generations(groups)
    ]
    labels = {name: name if len(name) <= 28 else f"…{name[-27:]}" for name in kept}
    widths = {name: LETTER * len(label) + 20 for name, label in labels.items()}
    spans = [sum(widths[name] + GAP for name in row) for row in rows]
    width = max(spans, default=0) + GAP
    boxes: dict[str, Box] = {}

    def pull(name: str) -> float:
        above = [boxes[user].x + boxes[user].width / 2 for user in graph.predecessors(name) if user in boxes]
        return sum(above) / len(above) if above else 0

    for depth, (row, span) in enumerate(zip(rows, spans, strict=True)):
        x = (width - span + GAP) / 2
        for name in sorted(row, key=pull):
            boxes[name] = Box(
                kept[name], labels[name], x, GAP + depth * ROW, widths[name], colour(kept[name])
            )
            x += widths[name] + GAP
    edges = [
        (a.x + a.width / 2, a.y + HEIGHT, b.x + b.width / 2, b.y)
        for a, b in ((boxes[u], boxes[p]) for u, p in graph.edges)
    ]
    return Drawing(
        list(boxes.values()),
        edges,
        width,
        2 * GAP + HEIGHT + ROW * (len(rows) - 1),
        len(vertices) - len(kept),
    )
