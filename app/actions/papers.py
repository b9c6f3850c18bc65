"""Actions that bring a person's own writing into the blueprint."""

import itertools
import json
from pathlib import Path

from ...core.errors import Refused
from ...core.ladder import Outcome
from ...core.text import counted
from ...lean.project import source
from ...lean.project.module import Module
from ..papers import drafting
from ..project.project import Project
from ..run.supervisor import Supervisor
from .registry import Answer, action

# A blueprinter takes this many targets at once, and a module this many nodes before the next is begun.
BATCH, MODULE_NODES = 6, 60
# Tells a module that was begun for a blueprint from a person's file of a like name.
CONTINUES = "import {} -- the earlier part of this blueprint"


async def _included(project: Project, file: Path) -> Module:
    async with project.lock:
        await project.include(file.as_posix())
    return next(module for module in project.snapshot.modules.values() if module.file == file.as_posix())


async def _module_with_room(project: Project, file: Path) -> str:
    """The last module of the blueprint that starts in `file` or, if that is full, a new one that imports it."""
    root, module = project.location.root, await _included(project, file)
    for number in itertools.count(2):
        part, opening = file.with_name(f"{file.stem}{number}.lean"), CONTINUES.format(module.name)
        if not (root / part).exists():
            size = sum(node.module == module.name for node in project.blueprint.nodes.values())
            if size < MODULE_NODES or not module.source.unit.in_library:
                break
            with (root / part).open("x", encoding="utf-8") as stream:
                stream.write(f"{opening}\n")
        elif opening not in source.read(root / part):
            continue
        module = await _included(project, part)
    return module.name


def align_reviews(supervisor: Supervisor) -> None:
    """Just the targets that wait for a review have a proposal, however they were dropped or brought back."""
    project, scribe = supervisor.project, supervisor.scribe
    asked = {each.node: each for each in scribe.waiting if each.kind == "target"}
    dropped = {row.name for row in project.targets.rows.values() if row.dropped}
    for name in asked.keys() & dropped:
        scribe.close(asked[name], "rejected")
    for name in project.targets.pending():
        if name not in asked:
            scribe.ask_review(name, drafting.comparison(project, name))


@action
async def blueprint(supervisor: Supervisor, paper: object, targets: list[str], file: str) -> Answer:
    """Has the blueprinter state the paper's targets, and what they need, at the end of `file`."""
    project, read = supervisor.project, drafting.PAPER.validate_python(paper)
    supervisor.require_model()
    stated: dict[str, str] = json.loads(project.store.recall(f"stated {read.name}") or "{}")
    chosen = read.targets(targets)
    wanted = [each for each in chosen if stated.get(each.label) not in project.blueprint.nodes]
    names: list[str] = []
    for batch in (
        [wanted[at : at + BATCH] for at in range(0, len(wanted), BATCH)] if chosen or stated else [[]]
    ):
        module = await _module_with_room(project, Path(file))
        client, result = await supervisor.attempts.write_blueprint(module, read, batch)
        if client.attempt.outcome != Outcome.WRITTEN:
            cause = result.diagnosis or "every target lacks a prerequisite"
            raise Refused(f"The blueprinter wrote nothing{' more' if names else ''}: {cause}.")
        names += client.targets
    told = [f"{name}\n{drafting.comparison(project, name)}" for name in names]
    return Answer(
        "\n\n".join(
            [
                *told,
                f"{counted(len(names), 'target')} stated." if names else "Those targets are stated already.",
            ]
        )
    )
