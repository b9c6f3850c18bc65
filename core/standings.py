"""The statuses that follow from a blueprint."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from .blueprint import Blueprint
from .derived import differing
from .node import SORRY, Policy, Status


@dataclass(frozen=True)
class Standing:
    status: Status
    reason: str = ""


class Standings(Mapping[str, Standing]):
    """Each is worked out when asked for. `marks` say which nodes with holes are being proved, stuck or refuted."""

    def __init__(self, blueprint: Blueprint, policy: Policy, marks: Mapping[str, Standing]) -> None:
        self.blueprint, self._policy, self._marks = blueprint, policy, marks

    def __iter__(self) -> Iterator[str]:
        return iter(self.blueprint.nodes)

    def __len__(self) -> int:
        return len(self.blueprint.nodes)

    def __getitem__(self, name: str) -> Standing:
        node = self.blueprint[name]
        if name in self._broken:
            return Standing(Status.BROKEN, self._broken[name])
        if node.needs_data:
            return Standing(Status.STUCK, "has a hole for data, which only you can fill")
        if node.holes:
            return self._marks.get(name) or Standing(Status.OPEN)
        if name in self.unproved:
            parents = ", ".join(parent for parent in self.blueprint.parents(name) if parent in self.unproved)
            return Standing(Status.CONDITIONAL, f"waits for {parents}")
        return Standing(Status.PROVED)

    @cached_property
    def _broken(self) -> dict[str, str]:
        blueprint, own, tainted = self.blueprint, dict[str, str](), dict[str, str]()
        for node in blueprint.ordered(blueprint.nodes if self._policy.refused else blueprint.suspect):
            for axiom in node.axioms:
                if axiom != SORRY and not self._policy.permits(axiom):
                    reason = f"rests on the axiom `{axiom}`, which is not permitted"
                    tainted |= dict.fromkeys(blueprint.affected([node.name]).difference(tainted), reason)
            if node.errors:
                own[node.name] = node.errors[0]
            elif SORRY in node.axioms and not node.holes:
                own[node.name] = "rests on a `sorry` from a macro, a tactic or a library"
        return {name: reason for name, reason in tainted.items() if name not in blueprint.holed} | own

    @cached_property
    def unproved(self) -> frozenset[str]:
        unfinished = self.blueprint.unfinished
        return unfinished | self.blueprint.affected(self._broken) if self._broken else unfinished

    def unsound(self) -> set[str]:
        """The nodes that are broken or refuted, and all that rests on those."""
        marked = [name for name, mark in self._marks.items() if mark.status == Status.REFUTED]
        refuted = [name for name in marked if name in self and self[name].status == Status.REFUTED]
        return self.blueprint.affected([*self._broken, *refuted])

    def since(self, old: Standings) -> frozenset[str]:
        """At least the nodes that differ or stand differently, those that are gone included."""
        flipped = set[str]() if self.unproved is old.unproved else self.unproved ^ old.unproved
        users = (
            user
            for name in flipped
            for user in (self if name in self.blueprint else old).blueprint.users(name)
        )
        broken = (name for name, _ in self._broken.items() ^ old._broken.items())
        return self.blueprint.changed(old.blueprint).union(
            flipped, users, broken, differing(self._marks, old._marks)
        )
