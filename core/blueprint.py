"""The graph of declarations."""

from __future__ import annotations

import copy
import difflib
from collections.abc import Callable, Iterable, Iterator
from itertools import count

import networkx as nx

from .derived import differing
from .errors import Problem
from .node import SORRY, STANDARD_AXIOMS, Node


def _is_suspect(node: Node) -> bool:
    return bool(node.errors or set(node.axioms) - STANDARD_AXIOMS - ({SORRY} if node.holes else set[str]()))


class Blueprint:
    """Immutable. `nodes` come in the order in which Lean reads them."""

    def __init__(self, nodes: Iterable[Node], faults: Iterable[str] = ()) -> None:
        self.nodes: dict[str, Node] = {}
        self._positions: dict[str, int] = {}
        # Edges run from a parent to its user. Every revision shares the graph, so it has the edges of them all.
        self._graph: nx.DiGraph[str] = nx.DiGraph()
        self.holed = frozenset[str]()
        # The nodes that rest on a hole.
        self.unfinished = frozenset[str]()
        # Those with an error, or with an axiom that is neither standard nor their own hole's.
        self.suspect = frozenset[str]()
        self._take({node.name: node for node in nodes}, faults)

    def revised(self, nodes: dict[str, Node], faults: Iterable[str] = ()) -> Blueprint:
        """The same as a new blueprint of `nodes`, at the cost of those that are other objects than here."""
        new = copy.copy(self)
        new._take(nodes, faults)
        return new

    def _take(self, nodes: dict[str, Node], faults: Iterable[str]) -> None:
        old, self.nodes = self.nodes, nodes
        # Errors that belong to no declaration.
        self.faults = tuple(faults)
        if list(nodes) != list(old):
            self._positions = dict(zip(nodes, count()))
        changed = differing(nodes, old)
        fresh = [nodes[name] for name in changed if name in nodes]
        self._graph.add_nodes_from(node.name for node in fresh)
        self._graph.add_edges_from((parent, node.name) for node in fresh for parent in node.parents)
        self.holed = (self.holed - changed).union(node.name for node in fresh if node.holes)
        self.suspect = (self.suspect - changed).union(node.name for node in fresh if _is_suspect(node))
        unfinished = set(self.unfinished)
        self._spread_holes(unfinished, fresh)
        self._withdraw_holes(unfinished, changed)
        self.unfinished = frozenset(unfinished)

    def _spread_holes(self, unfinished: set[str], fresh: list[Node]) -> None:
        todo = [node.name for node in fresh if node.holes or not unfinished.isdisjoint(node.parents)]
        while todo:
            if (name := todo.pop()) not in unfinished:
                unfinished.add(name)
                todo += self._users(name)

    def _withdraw_holes(self, unfinished: set[str], changed: frozenset[str]) -> None:
        """Searches down from each node in doubt. If that meets no hole, all that it met is finished."""
        doubtful, certain = list(changed), set[str]()
        while doubtful:
            start = doubtful.pop()
            met, path = {start}, [start] if start in unfinished else []
            while path and path[-1] not in self.holed and path[-1] not in certain:
                parents = self.nodes[path[-1]].parents if path[-1] in self.nodes else ()
                if below := next((p for p in parents if p in unfinished and p not in met), None):
                    met.add(below)
                    path.append(below)
                else:
                    path.pop()
            certain.update(path)
            for name in met & unfinished if not path else ():
                unfinished.remove(name)
                doubtful += self._users(name)

    def __getitem__(self, name: str) -> Node:
        return self.nodes[name]

    def __contains__(self, name: str) -> bool:
        return name in self.nodes

    def changed(self, old: Blueprint) -> frozenset[str]:
        """At least the nodes that were added, removed or altered."""
        return differing(self.nodes, old.nodes)

    def parents(self, name: str) -> list[str]:
        return [parent for parent in self.nodes[name].parents if parent in self.nodes and parent != name]

    def _users(self, name: str) -> Iterator[str]:
        for user in self._graph.successors(name):
            if (node := self.nodes.get(user)) and user != name and (name in node.uses or name in node.listed):
                yield user

    def users(self, name: str) -> list[str]:
        return sorted(self._users(name), key=self._positions.__getitem__)

    def reached(self, names: Iterable[str], step: Callable[[str], Iterable[str]]) -> set[str]:
        """The nodes, and those that any number of steps lead to."""
        found: set[str] = set()
        todo = list(names)
        while todo:
            if (name := todo.pop()) not in found and name in self.nodes:
                found.add(name)
                todo += step(name)
        return found

    def under(self, names: Iterable[str]) -> set[str]:
        """The nodes and everything that they use."""
        return self.reached(names, self.parents)

    def affected(self, names: Iterable[str]) -> set[str]:
        """Affected(u): the nodes and everything that uses them, however indirectly."""
        return self.reached(names, self._users)

    def definitions(self, name: str) -> set[str]:
        """What a reader has to know to understand the statement."""
        reached = self.reached(self.nodes[name].about, lambda other: self.nodes[other].about)
        return {other for other in reached if self.nodes[other].kind != "theorem"} - {name}

    def ordered(self, names: Iterable[str]) -> list[Node]:
        known = filter(self.nodes.__contains__, set(names))
        return [self.nodes[name] for name in sorted(known, key=self._positions.__getitem__)]

    def summits(self, among: Iterable[str]) -> list[str]:
        """Those of `among` that nothing uses, other than the members of their own mutual group."""

        def is_summit(name: str) -> bool:
            users = self.users(name)
            return not users or (
                all(self.nodes[user].text == self.nodes[name].text for user in users)
                and self.affected([name]) <= self.under([name])
            )

        return [node.name for node in self.ordered(filter(is_summit, among))]

    def may_be_summits(self, old: Blueprint) -> set[str]:
        """The unfinished nodes that can have become summits, or unfinished, since `old`."""
        changed = self.changed(old)
        freed = [parent for name in changed if name in old for parent in old[name].parents]

        def siblings(name: str) -> list[str]:
            return [parent for parent in self.parents(name) if self[parent].text == self[name].text]

        near = self.reached([*changed, *freed], siblings)
        return near.intersection(self.unfinished).union(self.unfinished - old.unfinished)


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
