"""How well a declaration answers a query. A name is read as a summary of its statement."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from .words import Concept, words

# What a word is worth in a statement or a docstring, where it is 1 in the name.
IN_STATEMENT, IN_DOCSTRING = 0.45, 0.45
# What it costs for a name to have a word that the query does not ask for.
UNASKED, UNASKED_NAMESPACE = 1.6, 0.6
_GRAMMAR = frozenset(words("eq of iff is self left right"))


@dataclass(frozen=True)
class IndexEntry:
    name: str
    module: str
    kind: str
    size: int
    # The words of the constants in its statement.
    about: str
    doc: str
    # How many statements mention its outermost namespace, or -1 if that is no constant.
    fame: int


def _standing(entry: IndexEntry) -> float:
    """Apart from any query: a theorem about a common type is likelier than an implementation's detail."""
    fame = math.log(entry.fame + 2) if entry.fame >= 0 else 2 if "." in entry.name else 8
    internal = entry.name.startswith("Lean.") or ".Internal." in entry.name
    return 0.3 * fame + {"theorem": 1.0, "instance": -2.0}.get(entry.kind, 0) - 3 * internal - entry.size / 50


def score(entry: IndexEntry, concepts: Sequence[Concept], rarities: dict[str, float]) -> float:
    namespace, _, last = entry.name.rpartition(".")
    own, outer = Counter(words(last)), words(namespace)
    about, doc = set(entry.about.split()), set(words(entry.doc))
    total, asked = _standing(entry), set[str]()
    for concept, count in Counter(concepts).items():
        weight = min(rarities[concept.spellings[0]], 5) * (0.35 if concept.faint else 1)
        named = [word for word in concept.spellings if word in own or word in outer]
        if named:
            total += weight * (1 + 0.3 * (count > 1 and own[named[0]] > 1))
            asked.update(named[:count])
        elif "self" in concept.spellings and max(own.values(), default=0) > 1:
            # `reverse_reverse` does a thing twice.
            total += weight
        else:
            stated, told = (any(word in place for word in concept.spellings) for place in (about, doc))
            total += weight * min(0.7, IN_STATEMENT * stated + IN_DOCSTRING * told)
    for word, count in own.items():
        cost = 0.4 * UNASKED if word in _GRAMMAR else UNASKED
        total -= cost * (0.3 * (count - 1) if word in asked else count)
    return total - UNASKED_NAMESPACE * sum(word not in asked for word in outer)


def name_order(entry: IndexEntry, fragment: str, own: bool) -> tuple[float, ...]:
    """Sorts those that contain the fragment: the whole name first, then whole parts, the project's, the shortest."""
    return (
        entry.name != fragment,
        not f".{entry.name}".endswith(f".{fragment}"),
        fragment not in entry.name,
        not own,
        len(entry.name) / 4 - _standing(entry),
    )
