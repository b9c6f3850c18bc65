"""Actions that bring a person's own writing into the blueprint."""

import json
from pathlib import Path

from ...core.errors import Refused
from ...core.ladder import Outcome
from ...core.text import counted
from .. import papers
from ..supervisor import Supervisor
from .registry import Answer, action

# A blueprinter takes this many targets at once, and a module this many nodes before the next is begun.
BATCH, MODULE_NODES = 6, 60


def _next_part(file: Path) -> Path:
    stem = file.stem.rstrip("0123456789")
    return file.with_name(f"{stem}{int(file.stem[len(stem) :] or 1) + 1}.lean")


async def _module_with_room(supervisor: Supervisor, file: Path) -> str:
    """The last of the modules `file`, `file2` and so on or, if that is full, a new one that imports it."""
    session = supervisor.session
    root = session.location.root
    while (root / _next_part(file)).exists():
        file = _next_part(file)
    async with session.lock:
        await session.include(file.as_posix())
    module = next(module for module in session.snapshot.modules.values() if module.file == file.as_posix())
    full = sum(node.module == module.name for node in session.blueprint.nodes.values()) >= MODULE_NODES
    if not (full and module.source.unit.in_library):
        return module.name
    with (root / _next_part(file)).open("x", encoding="utf-8") as stream:
        stream.write(f"import {module.name}\n")
    return await _module_with_room(supervisor, _next_part(file))


@action
async def blueprint(supervisor: Supervisor, paper: object, targets: list[str], file: str) -> Answer:
    """Has the blueprinter state the paper's targets, and what they need, at the end of `file`."""
    session, read = supervisor.session, papers.PAPER.validate_python(paper)
    supervisor.require_model()
    stated: dict[str, str] = json.loads(session.store.recall(f"stated {read.name}") or "{}")
    chosen = read.targets(targets)
    wanted = [each for each in chosen if stated.get(each.label) not in session.blueprint.nodes]
    names: list[str] = []
    for batch in (
        [wanted[at : at + BATCH] for at in range(0, len(wanted), BATCH)] if chosen or stated else [[]]
    ):
        module = await _module_with_room(supervisor, Path(file))
        desk, result = await supervisor.attempts.write_blueprint(module, read, batch)
        if desk.attempt.outcome != Outcome.WRITTEN:
            cause = result.diagnosis or "every target lacks a prerequisite"
            raise Refused(f"The blueprinter wrote nothing{' more' if names else ''}: {cause}.")
        names += desk.targets
    told = [f"{name}\n{papers.comparison(session, name)}" for name in names]
    return Answer(
        "\n\n".join(
            [
                *told,
                f"{counted(len(names), 'target')} stated." if names else "Those targets are stated already.",
            ]
        )
    )
