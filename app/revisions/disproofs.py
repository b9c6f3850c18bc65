"""Looks for counterexamples to the statements of a snapshot, written or not."""

import asyncio
from collections.abc import Iterable, Mapping

from ...lean.project.snapshot import Snapshot
from ...lean.proving import counterexample
from ...lean.proving.candidates import Constraints
from ..project.project import Project

TESTING_SECONDS = 1.5


UNPROVED = "is not proved"


def unproved(project: Project, snapshot: Snapshot) -> dict[str, str]:
    """What a disproof may not use."""
    nodes = snapshot.blueprint.ordered(project.standings(of=snapshot).unproved)
    return {node.lean_name: UNPROVED for node in nodes}


def negation(snapshot: Snapshot, name: str, banned: dict[str, str]) -> str:
    """Empty unless the node is a theorem that speaks of nothing unfinished."""
    node = snapshot.blueprint[name]
    if node.kind not in ("theorem", "example") or any(
        other in banned for other in snapshot.blueprint.definitions(name)
    ):
        return ""
    declaration = snapshot.declaration(name)
    return counterexample.negation(declaration) if declaration.kind == "theorem" and node.type_hash else ""


async def counterexamples(
    project: Project, snapshot: Snapshot, names: Iterable[str], urgent: bool = False
) -> dict[str, str]:
    """The nodes that testing refutes, each with its counterexample."""
    banned = unproved(project, snapshot)
    constraints = Constraints(project.settings.policy, banned, project.settings.check_seconds)
    negations = {name: text for name in names if (text := negation(snapshot, name, banned))}
    found = await asyncio.gather(
        *(
            counterexample.refute(project.client(n, snapshot, urgent), text, constraints, TESTING_SECONDS)
            for n, text in negations.items()
        )
    )
    return {name: each[1] for name, each in zip(negations, found, strict=True) if each}


def falsehoods(false: Mapping[str, str]) -> str:
    """Tells a model of the counterexamples to its lemmas."""
    return "\n".join(
        f"`{name}` is false{f' for {why}' if why else ''}. Lean has checked that."
        for name, why in false.items()
    )
