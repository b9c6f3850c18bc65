"""What an audit is asked to judge, and the way from that to its verdict."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from ...core import patch
from ...core.audit import Audit, Expectation
from ...core.board import Card
from ...core.errors import Problem
from ...core.node import Policy
from ...core.patch import Edit
from ...core.target import Target
from ..checker.pool import Limits
from ..checker.reports import characters
from ..project import source
from ..project.location import Location
from ..project.module import Cache
from ..project.reader import Reader
from ..project.workspace import Workspace, temporary_workspace
from ..runtime.install import Say
from ..runtime.launcher import Launcher
from ..runtime.program import Undecided
from ..runtime.scratch import NoCache
from .originals import read_original
from .rules import audit


@dataclass(frozen=True)
class AuditOrder:
    """What to audit."""

    location: Location
    # None for every declaration.
    targets: Sequence[Expectation] | None
    # Files to build besides the default targets' or, with `narrow`, in place of them.
    files: Sequence[str] = ()
    narrow: bool = False
    against: str = ""
    # Declarations that had holes at `since`. They are judged for the report, not for the verdict.
    watched: Sequence[str] = ()
    since: str = ""


@dataclass(frozen=True)
class AuditRules:
    policy: Policy
    limits: Limits
    seconds: float


def anchored(
    location: Location,
    cards: Mapping[str, Card],
    rows: Mapping[str, Target],
    opened: Iterable[str],
    names: Sequence[str] | None,
    narrow: bool = False,
) -> AuditOrder:
    """The order for an initialised project. `names` default to its targets, and with none it is audited whole.

    `opened` are the nodes that have ever had a hole.
    """
    if names is None:
        names = [
            name for name, card in cards.items() if card.target and location.file in (None, card.node.file)
        ]
    targets: list[Expectation] = []
    for name in names:
        node = cards[name].node if name in cards else None
        row = node and (rows.get(f"{node.lean_name}@{node.module}") or rows.get(node.lean_name))
        anchor = row.anchor if row else None
        targets.append(Expectation(node.lean_name, node.module, anchor) if node else Expectation(name))
    files = sorted({cards[name].node.file for name in names if name in cards})
    watched = [cards[name].node.lean_name for name in opened if name in cards]
    return AuditOrder(location, targets or None, files, narrow, watched=watched, since="init")


async def against(
    location: Location, original: str, names: Sequence[str], launcher: Launcher, limits: Limits, say: Say
) -> AuditOrder:
    """The order that compares with a file, a folder or a revision."""
    read = await read_original(location, original, names, launcher, limits, say)
    location = replace(location, lender=read.lender)
    return AuditOrder(location, read.expectations, against=original, watched=read.unfinished, since=original)


async def _examples_named(workspace: Workspace, names: set[str], say: Say) -> dict[str, str]:
    """An `example` leaves no constant, so the build's copy gives it the name that the blueprint uses."""
    if not any(name.startswith("_example_") for name in names):
        return {}
    graph = workspace.graph
    reader = Reader(workspace, NoCache(), say)
    reader.by_source = {name for name, text in graph.texts.items() if "example" in text}
    texts: dict[str, str] = {}
    for name in graph.closure(reader.by_source):
        texts[name] = graph.texts[name]
    rewritten: dict[str, str] = {}
    for name, module in (await reader.read(texts, {})).items():
        edits = [
            Edit(command.start + start, command.start + stop, naming.replacement(command.text))
            for command in module.reading.commands
            if (naming := command.outline.naming) and naming.name in names
            for start, stop in [characters(command.text, naming.head)]
        ]
        if edits:
            rewritten[name] = patch.apply(module.source.raw, source.in_raw(module.source.raw, edits))
    return rewritten


class _Readings(NoCache):
    """Lends the project's cached readings, which only tell where examples stand."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache

    def recall(self, slot: str, key: str) -> str | None:
        return self._cache.recall(slot, key) if slot.startswith(("module ", "header ")) else None


async def carry_out(
    order: AuditOrder, rules: AuditRules, launcher: Launcher, cache: Cache, say: Say
) -> tuple[Audit, list[str]]:
    """The audit, and those of the watched declarations that are proved."""
    location = order.location
    async with temporary_workspace(
        location, launcher, rules.limits, order.files, _Readings(cache)
    ) as workspace:
        graph = workspace.graph
        units = [graph.units[name] for name in graph.texts]
        named = [unit.name for unit in units if unit.file in (location.file, *order.files)]
        everything = [
            unit.name for unit in units if unit.root or not location.is_lake or order.targets is None
        ]
        modules = (
            named if location.file or (order.narrow and named) else list(dict.fromkeys([*everything, *named]))
        )
        if order.against and not location.file:
            modules += [
                t.module for t in order.targets or () if t.module in graph.texts and t.module not in modules
            ]
        names = {target.name for target in order.targets or ()}
        watched = [
            Expectation(name)
            for name in order.watched
            if name not in names and not name.startswith("_example_")
        ]
        targets = None if order.targets is None else [*order.targets, *watched]
        rewritten = await _examples_named(workspace, names, say)
        rewritten = {name: text for name, text in rewritten.items() if name in graph.closure(modules)}
        say("Auditing a fresh build")
        try:
            found = await audit(
                graph,
                workspace.scratch,
                modules,
                targets,
                rules.policy,
                rules.seconds,
                rewritten,
            )
        except Undecided as error:
            raise Problem(f"The audit could not tell: {error} Nothing has passed.") from None
    launcher.require_current()
    proved = [each.step.name for each in found.judgements if each.passed and each.step.name in order.watched]
    return replace(
        found, judgements=found.judgements[: None if order.targets is None else len(order.targets)]
    ), proved
