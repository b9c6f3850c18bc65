"""The graph of declarations, and the statuses that follow from it."""

from __future__ import annotations

import difflib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import networkx as nx

from .errors import Problem
from .node import SORRY, Node, Policy, Status


@dataclass(frozen=True)
class Standing:
    status: Status
    reason: str = ""


class Blueprint:
    """Immutable. `nodes` come in the order in which Lean reads them."""

    def __init__(self, nodes: Iterable[Node], faults: Iterable[str] = ()) -> None:
        self.nodes = {node.name: node for node in nodes}
        # Errors that belong to no declaration.
        self.faults = tuple(faults)

    def __getitem__(self, name: str) -> Node:
        return self.nodes[name]

    def __contains__(self, name: str) -> bool:
        return name in self.nodes

    @cached_property
    def graph(self) -> nx.DiGraph[str]:
        """Edges run from a parent to the node that uses it."""
        graph: nx.DiGraph[str] = nx.DiGraph()
        graph.add_nodes_from(self.nodes)
        graph.add_edges_from((p, node.name) for node in self.nodes.values() for p in self.parents(node.name))
        return graph

    def parents(self, name: str) -> list[str]:
        return [parent for parent in self.nodes[name].parents if parent in self.nodes and parent != name]

    def users(self, name: str) -> list[str]:
        return list(self.graph.successors(name))

    def _closure(self, names: Iterable[str], step: Callable[[str], Iterable[str]]) -> set[str]:
        found: set[str] = set()
        todo = list(names)
        while todo:
            if (name := todo.pop()) not in found and name in self.nodes:
                found.add(name)
                todo += step(name)
        return found

    def under(self, names: Iterable[str]) -> set[str]:
        """The nodes and everything that they use."""
        return self._closure(names, self.parents)

    def affected(self, names: Iterable[str]) -> set[str]:
        """Affected(u): the nodes and everything that uses them, however indirectly."""
        return self._closure(names, self.users)

    def definitions(self, name: str) -> set[str]:
        """What a reader has to know to understand the statement."""
        reached = self._closure(self.nodes[name].about, lambda other: self.nodes[other].about)
        return {other for other in reached if self.nodes[other].kind != "theorem"} - {name}

    def ordered(self, names: Iterable[str]) -> list[Node]:
        wanted = set(names)
        return [node for node in self.nodes.values() if node.name in wanted]

    @cached_property
    def unfinished(self) -> set[str]:
        """The nodes that rest on a hole."""
        return self.affected(name for name, node in self.nodes.items() if node.holes)

    def summits(self, among: Iterable[str]) -> list[str]:
        """Those of `among` that nothing uses, other than the members of their own mutual group."""

        def is_summit(name: str) -> bool:
            users = self.users(name)
            return not users or (
                all(self.nodes[user].text == self.nodes[name].text for user in users)
                and self.affected([name]) <= self.under([name])
            )

        return [node.name for node in self.ordered(filter(is_summit, among))]

    def standings(self, policy: Policy, marks: Mapping[str, Standing]) -> dict[str, Standing]:
        """`marks` say which nodes with holes are being proved, stuck or refuted."""
        found: dict[str, Standing] = {}
        tainted: dict[str, str] = {}
        for name, node in self.nodes.items():
            for axiom in node.axioms:
                if axiom != SORRY and not policy.permits(axiom):
                    tainted.update(dict.fromkeys(self.affected([name]) - tainted.keys(), axiom))
            if node.errors:
                found[name] = Standing(Status.BROKEN, node.errors[0])
            elif node.needs_data:
                found[name] = Standing(Status.STUCK, "has a hole for data, which only you can fill")
            elif node.holes:
                found[name] = marks.get(name, Standing(Status.OPEN))
            elif SORRY in node.axioms:
                found[name] = Standing(
                    Status.BROKEN, "rests on a `sorry` from a macro, a tactic or a library"
                )
        for name, axiom in tainted.items():
            found.setdefault(
                name, Standing(Status.BROKEN, f"rests on the axiom `{axiom}`, which is not permitted")
            )
        waiting = self.affected(found)
        for name in waiting - found.keys():
            parents = ", ".join(parent for parent in self.parents(name) if parent in waiting)
            found[name] = Standing(Status.CONDITIONAL, f"waits for {parents}")
        proved = Standing(Status.PROVED)
        return {name: found.get(name, proved) for name in self.nodes}


def resolve(text: str, names: Iterable[str]) -> str:
    """The one name that is `text` or ends with it. «» may be left out."""
    known = list(names)
    if text in known:
        return text

    def bare(name: str) -> str:
        return name.replace("«", "").replace("»", "")

    matches = [name for name in known if bare(name).partition("@")[0] == bare(text)] or [
        name for name in known if bare(name).partition("@")[0].endswith("." + bare(text))
    ]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise Problem(f"`{text}` could mean {', '.join(matches[:8])}. Give more of the name.")
    near = difflib.get_close_matches(text, known, n=3)
    raise Problem(
        f"There is no declaration `{text}`." + (f" Did you mean {', '.join(near)}?" if near else "")
    )
