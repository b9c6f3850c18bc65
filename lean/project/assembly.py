"""Joins the modules' nodes into a snapshot, making again only those that changed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby

from ...core.blueprint import Blueprint
from ...core.errors import Problem
from ...core.node import Hole, Node
from ...core.paper import Guide
from .declarations import Names, of_command, of_module
from .goals import Background, with_hashes
from .module import Command, Module
from .snapshot import Snapshot, declared

MAX_NODES = 500_000


@dataclass(frozen=True)
class _Part:
    """One module's share of a snapshot."""

    module: Module
    # The names that several modules declare.
    shared: frozenset[str]
    nodes: dict[str, Node]
    names: tuple[str, ...]
    places: dict[str, int]
    groups: list[tuple[str, ...]]
    faults: list[str]
    background: Background


@lru_cache(maxsize=1)
def _sole_change(old: Module, new: Module) -> int | None:
    """The one command that differs, if that is in nothing that other commands see."""
    was, now = old.reading.commands, new.reading.commands
    alike = (old.source.checker_key, old.reading.interface) == (new.source.checker_key, new.reading.interface)
    if not alike or len(was) != len(now):
        return None
    pairs = enumerate(zip(was, now, strict=True))
    changed = [i for i, (a, b) in pairs if a.outline is not b.outline or a.report is not b.report]
    if len(changed) != 1:
        return None

    def rest(module: Module) -> tuple[str, str]:
        own, *later = module.reading.commands[changed[0] : changed[0] + 2]
        return module.source.text[: own.start], module.source.text[later[0].start :] if later else ""

    return changed[0] if rest(old) == rest(new) else None


def _declared_by(commands: Sequence[Command]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(d.name for each in commands for d in declared(each)))


def _moved(node: Node, lines: int) -> Node:
    holes = tuple(Hole(hole.line + lines, hole.goals, hole.data) for hole in node.holes)
    return replace(node, line=node.line + lines, holes=holes)


class Assembler:
    """A node that stays the same stays the same object, from one snapshot to the next."""

    def __init__(self) -> None:
        self._parts: dict[str, _Part] = {}
        self._guides: Mapping[str, Guide] = {}
        self._declared: dict[str, tuple[Module, tuple[str, ...]]] = {}
        # The modules that declare each name, and the names that have several.
        self._owners: dict[str, list[str]] = {}
        self._shared = frozenset[str]()
        self._blueprint = Blueprint(())

    def guide(self, guides: Mapping[str, Guide]) -> None:
        if guides != self._guides:
            self._guides, self._parts = guides, {}

    def _names(self, module: Module) -> tuple[str, ...]:
        now = module.reading.commands
        if module.name not in self._declared:
            return _declared_by(now)
        old, names = self._declared[module.name]
        if (was := old.reading.commands) is now:
            return names
        index = _sole_change(old, module)
        same = index is not None and _declared_by([was[index]]) == _declared_by([now[index]])
        return names if same else _declared_by(now)

    def _find_owners(self, modules: Mapping[str, Module]) -> None:
        now = {name: (module, self._names(module)) for name, module in modules.items()}
        if [(name, each[1]) for name, each in now.items()] != [(n, e[1]) for n, e in self._declared.items()]:
            owners: dict[str, list[str]] = {}
            for owner, (_, own) in now.items():
                for name in own:
                    owners.setdefault(name, []).append(owner)
            if len(owners) > MAX_NODES:
                raise Problem(
                    f"The project has more than {MAX_NODES:,} declarations. Name one of its files instead."
                )
            self._owners = owners
            self._shared = frozenset(name for name, owning in owners.items() if len(owning) > 1)
        self._declared = now

    def _with_proof(self, old: _Part, module: Module) -> _Part | None:
        """The usual change: one theorem has got a whole proof, and what is below it has at most moved."""
        if old.faults or (index := _sole_change(old.module, module)) is None:
            return None
        text, command = module.source.text, module.reading.commands[index]
        line, names = 1 + text.count("\n", 0, command.start), Names(module, self._owners)
        found = list(of_command(module, command, line, list(declared(command)), names, self._guides))
        if len(found) != 1 or found[0].holes or command.outline.syntax_errors:
            return None
        node, was = found[0], old.nodes.get(found[0].name)
        if (
            not was
            or old.places[node.name] != index
            or len(declared(old.module.reading.commands[index])) != 1
        ):
            return None
        if (node.kind, node.type_hash, node.about) != ("theorem", was.type_hash, was.about):
            return None
        shift = text.count("\n") - old.module.source.text.count("\n")
        below = [old.nodes[name] for name in old.names[old.names.index(node.name) + 1 :]] if shift else []
        if any(each.errors for each in below):
            return None
        moved = {each.name: _moved(each, shift) for each in below}
        return replace(old, module=module, nodes=old.nodes | {node.name: node} | moved)

    def _part(self, module: Module, earlier: Mapping[str, Node]) -> _Part:
        old = self._parts.get(module.name)
        if old and (old.shared, old.module.reading.compiled) == (self._shared, module.reading.compiled):
            if old.module.source.key == module.source.key:
                return old
            if part := self._with_proof(old, module):
                return part
        faults = [f"{module.file}: {module.reading.fault}"] if module.reading.fault else []
        found = list(of_module(module, Names(module, self._owners), self._guides, faults))
        imported = [self._parts[name].background for name in module.source.visible]
        hashed, background = with_hashes(module, found, earlier, imported)
        nodes = {
            node.name: was if old and (was := old.nodes.get(node.name)) and was == node else node
            for node in hashed
        }
        places = {node.name: index for node, index in found}
        holed = groupby((name for name, node in nodes.items() if node.holes), places.__getitem__)
        groups = [group for _, names in holed if len(group := tuple(names)) > 1]
        return _Part(module, self._shared, nodes, tuple(nodes), places, groups, faults, background)

    def snapshot(self, modules: Mapping[str, Module]) -> Snapshot:
        self._find_owners(modules)
        nodes: dict[str, Node] = {}
        places: dict[str, int] = {}
        for name, module in modules.items():
            part = self._parts[name] = self._part(module, nodes)
            nodes |= part.nodes
            places |= part.places
        parts = [self._parts[name] for name in modules]
        self._blueprint = self._blueprint.revised(
            nodes, dict.fromkeys(fault for part in parts for fault in part.faults)
        )
        names = {name: self._parts[name].names for name in modules}
        return Snapshot(
            modules, self._blueprint, places, names, tuple(g for part in parts for g in part.groups)
        )
