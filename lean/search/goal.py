"""Search from a node's goal. The index proposes theorems that share its constants, and Lean tries each on it."""

import asyncio
import math
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ...core.errors import Refused
from ...core.hit import Findings
from ..checker.requests import DescribeGoal, FitToGoal, GoalDescription
from ..project.snapshot import Snapshot
from ..project.workspace import Workspace
from ..runtime.program import Failure
from .corpus import Corpus, mentioned, opened
from .index import Index, IndexEntry
from .ranking import best, standing
from .requests import FitToStatement

# How many of the library's theorems are tried, how many of the project's, and for how long.
TRIED, TRIED_OWN, SECONDS = 600, 150, 20
# How each tactic is written, and what it adds to a theorem's score.
_TACTICS = {
    "exact": ("exact {}", 100),
    "apply": ("apply {}", 4),
    "rw": ("rw [{}]", 2),
    "rw ←": ("rw [← {}]", -2),
    "have": ("have := {}", -2),
}


def proposed(index: Index, goal: GoalDescription) -> dict[IndexEntry, float]:
    """A constant that a theorem shares with the goal counts for it, a rare one more, and any other against it."""
    scores, foreign = standing(index) / 2, index.traits["shown"].copy()
    shared = np.zeros(len(index), bool)
    for constant in {*goal.target, *goal.given}:
        showing, mentioning = index.showing(constant), index.mentioning([constant])
        rarity = math.log((len(index) + 1) / (max(len(showing), len(mentioning)) + len(index) / 1000 + 1) + 1)
        scores[showing] += rarity * (0.8 if constant in goal.target else 0.3)
        scores[mentioning] += rarity * 0.3
        foreign[showing] -= 1
        shared[showing] = True
    numbers = np.flatnonzero(shared & (index.traits["theorem"] > 0))
    # A conclusion such as `a ≤ b` fits any goal of its kind, and so says little.
    bare = index.traits["shown"] < 2
    scores = (scores - 2 * foreign - 4 * bare - index.traits["size"])[numbers]
    chosen = best(scores, TRIED)
    return dict(zip(index.entries(numbers[chosen]), scores[chosen].tolist(), strict=True))


def _own(corpus: Corpus, name: str, goal: GoalDescription, avoided: Collection[str]) -> list[IndexEntry]:
    """The project's theorems that the node may use, those with the most of the goal's names first."""
    wanted = set(mentioned(" ".join([*goal.target, *goal.given])))
    theorems = [n for n in corpus.snapshot.visible(name) if n.kind == "theorem" and n.name not in avoided]
    theorems.sort(key=lambda node: -len(wanted.intersection(mentioned(node.statement))))
    return corpus.project.named(node.lean_name for node in theorems[:TRIED_OWN])


async def search_goal(
    workspace: Workspace,
    snapshot: Snapshot,
    name: str,
    hole: int = 1,
    limit: int = 10,
    avoided: Collection[str] = (),
) -> Findings:
    """Theorems that Lean can use at the node's hole, which is counted from 1. `avoided` nodes are not offered."""
    holes, origin = snapshot.blueprint[name].holes, snapshot.origin(name)
    if not 0 < hole <= len(holes):
        raise Refused(f"{name} has no hole {hole}." if holes else f"{name} has no `sorry`, and so no goal.")
    # A `mutual` block is one command, with the holes of all its nodes.
    together = (
        snapshot.blueprint[other]
        for other in snapshot.names[origin.module.name]
        if snapshot.places[other] == origin.index
    )
    ordinal = hole - 1 + sum(each.line < holes[0].line for node in together for each in node.holes)
    ask, text = workspace.client(lambda: origin, urgent=True), origin.command.text
    try:
        goal = await ask(DescribeGoal(text=text, hole=ordinal))
    except Failure as failure:
        raise Refused(f"Lean cannot read the goal of {name}: {failure}") from None
    async with opened(workspace, snapshot) as corpus:
        theirs = await asyncio.to_thread(proposed, corpus.library, goal)
        scores = dict.fromkeys(_own(corpus, name, goal, avoided), max(theirs.values(), default=0)) | theirs
        names = [entry.name for entry in scores]
        reply = await ask(FitToGoal(text=text, hole=ordinal, names=names, seconds=SECONDS))
        tactics = dict(zip(scores, reply.tactics, strict=True))
        # The librarian has the modules that are not imported, but cannot read a goal about the project's definitions.
        if absent := [entry for entry in theirs if tactics[entry] is None]:
            names = [entry.name for entry in absent]
            request = FitToStatement(
                statement=goal.statement, levels=goal.levels, names=names, seconds=SECONDS
            )
            with suppress(Failure):
                tactics.update(zip(absent, (await corpus.librarian.ask(request)).tactics, strict=True))
        usable = {entry: _TACTICS[tactic] for entry, tactic in tactics.items() if tactic}
        chosen = sorted(usable, key=lambda entry: -scores[entry] - usable[entry][1])[:limit]
        hits = zip(chosen, await corpus.hits(chosen), strict=True)
        return Findings([replace(hit, tactic=usable[entry][0].format(hit.name)) for entry, hit in hits])
