"""A candidate's helper theorems, one by one."""

import re
from collections.abc import Collection, Mapping

from ..checker.reports import characters
from ..checker.requests import ListSteps, Steps
from .candidates import CandidateChecker
from .splice import HELPERS

# It goes before a failing step. The comment tells it from a variable of that name.
STOP = "stop /-·-/"


async def steps_of(checker: CandidateChecker, piece: int, text: str) -> Steps:
    """With spans in characters."""
    found = await checker.ask(ListSteps(text=text, own=len(text.encode()) if piece == HELPERS else 0))
    return Steps(
        [[characters(text, step) for step in block] for block in found.blocks],
        [characters(text, term) for term in found.terms],
        [(name, characters(text, span)) for name, span in found.helpers],
    )


async def by_name(checker: CandidateChecker, helpers: str) -> dict[str, str]:
    """What does not parse as a theorem comes last, under no name."""
    listed = (await steps_of(checker, HELPERS, helpers)).helpers if helpers else []
    found = {name: helpers[start:stop] for name, (start, stop) in listed}
    rest = helpers[listed[-1][1][1] if listed else 0 :].strip()
    return found | ({"": rest} if rest else {})


def mentions(text: str, name: str) -> bool:
    return bool(re.search(rf"(?<![\w']){re.escape(name.rpartition('.')[2])}(?![\w'])", text))


def unproved(helpers: Mapping[str, str]) -> list[str]:
    """Those that have a hole, or that mention one that is unproved."""
    found: list[str] = []
    for name, text in helpers.items():
        found += [name] * (not name or any(mentions(text, word) for word in ("sorry", STOP, *found)))
    return found


def wanted(helpers: Mapping[str, str], proofs: Collection[str]) -> dict[str, str]:
    """Less the unproved ones that the proofs do not come to."""
    texts, idle = [*proofs], set(unproved(helpers))
    for name, text in reversed(list(helpers.items())):
        if name and any(mentions(user, name) for user in texts):
            texts.append(text)
            idle.discard(name)
    return {name: text for name, text in helpers.items() if name not in idle}


def merged(old: Mapping[str, str], new: Mapping[str, str]) -> str:
    """The new ones replace those of their names, and stand before any old one that may need them."""
    waiting = {*new, *unproved(old)}
    place = next((i for i, name in enumerate(old) if name in waiting), len(old))
    kept = [text for name, text in old.items() if name not in new]
    return "\n\n".join([*kept[:place], *new.values(), *kept[place:]])
