"""Keeps up what follows from the nodes, at a cost that depends on the change and not on the graph.

The mappings involved are never changed in place, and a value that stays the same stays the same object.
"""

from collections import deque
from collections.abc import Callable, Mapping
from itertools import compress
from operator import is_not
from typing import Generic, TypeVar

Value = TypeVar("Value")
# After each change, many ask about the same two mappings.
_compared = deque[tuple[object, object, frozenset[str]]](maxlen=6)


def differing(new: Mapping[str, object], old: Mapping[str, object]) -> frozenset[str]:
    """The keys that were added, removed, or given another object."""
    if new is old:
        return frozenset()
    for one, other, found in _compared:
        if one is new and other is old:
            return found
    found = frozenset(compress(new, map(is_not, new.values(), map(old.get, new))))
    if len(new) - sum(key not in old for key in found) < len(old):
        found |= old.keys() - new.keys()
    _compared.append((new, old, found))
    return found


class Derived(Generic[Value]):
    """A value for each name, made again only where one of the inputs differs from last time."""

    def __init__(self) -> None:
        self._inputs: tuple[Mapping[str, object], ...] = ()
        self._values: dict[str, Value] = {}

    def of(self, rule: Callable[[str], Value | None], *inputs: Mapping[str, object]) -> Mapping[str, Value]:
        """`rule` may look only at a name's own entries. Left out are what it gives None, and the first input lacks."""
        stale = set[str]().union(*map(differing, inputs, self._inputs)) if self._inputs else inputs[0]
        made = {name: rule(name) if name in inputs[0] else None for name in stale}
        if changes := {name: value for name, value in made.items() if value != self._values.get(name)}:
            self._values = dict(self._values)
            for name, value in changes.items():
                if value is None:
                    del self._values[name]
                else:
                    self._values[name] = value
        self._inputs = inputs
        return self._values
