"""What an audit is asked to judge, and the way from that to its verdict."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ...core.audit import TARGETS_ALONE, Audit, Coverage, Expectation
from ...core.board import Card
from ...core.errors import Problem
from ...core.node import Policy
from ...core.releases import mended_in
from ...core.target import Target
from ..checker.pool import Limits
from ..project.graph import ModuleGraph
from ..project.location import Location
from ..project.module import Cache
from ..project.workspace import temporary_workspace
from ..runtime.install import Say
from ..runtime.launcher import Launcher
from ..runtime.program import Undecided
from ..runtime.scratch import NoCache
from .build_code import added_code
from .originals import Original, build_inputs, read_original
from .reuse import Reuse
from .rules import Docket, audit
from .unjudged import Memo, read_examples, unfinished_in


@dataclass(frozen=True)
class AuditOrder:
    """What to audit."""

    location: Location
    # None for every declaration.
    targets: Sequence[Expectation] | None
    # Files to build besides the default targets' or, with `narrow`, in place of them.
    files: Sequence[str] = ()
    narrow: bool = False
    coverage: Coverage = field(default_factory=Coverage)
    against: str = ""
    original: Original | None = None
    # The definitions whose values the original leaves open, and whether nanoda has to accept the solution too.
    chosen: Sequence[str] = ()
    needs_nanoda: bool = False
    # Declarations that had holes at `since`. They are judged for the report, not for the verdict.
    watched: Sequence[str] = ()
    since: str = ""


@dataclass(frozen=True)
class AuditRules:
    policy: Policy
    limits: Limits
    seconds: float
    # The room for compiled modules that later audits may reuse. With none, nothing is kept or reused.
    kept_bytes: int


class _Readings(NoCache):
    """Lends the project's cached readings, which only tell where examples stand.

    What Lake says of the dependencies comes from earlier audits, and never from the project's folder.
    """

    def __init__(self, cache: Cache, reuse: Reuse | None) -> None:
        self._cache, self._reuse = cache, reuse

    def remember(self, slot: str, key: str, value: str) -> None:
        if self._reuse and slot.startswith("dependencies "):
            self._reuse.keep_answer(value, slot, key)

    def recall(self, slot: str, key: str) -> str | None:
        if self._reuse and slot.startswith("dependencies "):
            return self._reuse.answer(slot, key)
        return self._cache.recall(slot, key) if slot.startswith(("module ", "header ")) else None


def coverage_of(location: Location, rows: Iterable[Target]) -> Coverage:
    """The file that was named or else the whole project, less the targets that were dropped."""
    excused = frozenset(row.lean_name for row in rows if row.dropped)
    return Coverage(frozenset([location.file]) if location.file else None, excused=excused)


def anchored(
    location: Location,
    cards: Mapping[str, Card],
    rows: Mapping[str, Target],
    opened: Iterable[str],
    names: Sequence[str] | None,
) -> AuditOrder:
    """The order for an initialised project. `names` default to its targets, and with none all declarations are listed.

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
    return AuditOrder(
        location,
        targets or None,
        files,
        coverage=coverage_of(location, rows.values()),
        watched=watched,
        since="init",
    )


def unopened(location: Location, rows: Mapping[str, Target], names: Sequence[str]) -> AuditOrder:
    """The order for a project with no state folder. `rows` are the targets of its lock, if it has one."""
    chosen = [row for row in rows.values() if not row.dropped and location.file in (None, row.file)]
    if names:
        chosen = [rows.get(name) or Target(name, "", "") for name in names]
    targets = [Expectation(row.lean_name, row.module, row.anchor) for row in chosen]
    files = sorted({row.file for row in chosen} - {""})
    # Lone files are read only if they are named, or if none is.
    files = files if location.is_lake else []
    return AuditOrder(location, targets or None, files, coverage=coverage_of(location, rows.values()))


async def against(
    location: Location,
    original: str,
    names: Sequence[str],
    launcher: Launcher,
    limits: Limits,
    say: Say,
    chosen: Sequence[str] = (),
) -> AuditOrder:
    """The order that compares with a file, a folder or a revision."""
    read = await read_original(location, original, names, launcher, limits, say, chosen)
    return AuditOrder(
        replace(location, lender=read.lender),
        read.expectations,
        coverage=TARGETS_ALONE,
        against=original,
        original=read,
        chosen=chosen,
        watched=read.unfinished,
        since=original,
    )


def _modules(order: AuditOrder, graph: ModuleGraph) -> list[str]:
    """Those to build."""
    location, units = order.location, [graph.units[name] for name in graph.texts]
    named = [unit.name for unit in units if unit.file in (location.file, *order.files)]
    if location.file or (order.narrow and named):
        return named
    everything = order.targets is None or order.coverage.files is None or not location.is_lake
    modules = [unit.name for unit in units if unit.root or everything]
    owners = [
        target.module for target in order.targets or () if order.against and target.module in graph.texts
    ]
    return list(dict.fromkeys([*modules, *named, *owners]))


def _left_out(graph: ModuleGraph) -> tuple[str, ...]:
    """The lakefile's other libraries and executables, unless all of one's modules are imported anyway."""
    unread = [unit.file for name, unit in graph.units.items() if name not in graph.texts and not unit.default]
    return tuple(
        each.name for each in graph.package.libraries if not each.default and any(map(each.parts, unread))
    )


def _require_trust(order: AuditOrder, found: Audit, graph: ModuleGraph) -> None:
    """Raises `Undecided` where a pass could be the work of a known fault of the kernel."""
    if order.needs_nanoda and found.passed and "nanoda" not in found.kernels:
        raise Undecided("The configuration asks for nanoda, and no `nanoda_bin` that works is on the PATH.")
    if found.passed and order.original and not found.kernels and (mends := mended_in(found.lean)):
        if added := added_code(order.original.texts, build_inputs(graph, found.files)):
            raise Undecided(
                f"{added[0]} adds code that runs at build time (`{added[1]}`), and with such code a crafted input "
                f"proves False on Lean {found.lean}. Move to Lean {mends[-1]} or later, put nanoda or lean4lean on the "
                "PATH, or remove that code."
            )


async def carry_out(
    order: AuditOrder, rules: AuditRules, launcher: Launcher, cache: Memo, say: Say
) -> tuple[Audit, list[str]]:
    """The audit, and those of the watched declarations that are proved."""
    location, reuse = order.location, Reuse.of(order.location, launcher, rules.kept_bytes)
    async with temporary_workspace(
        location, launcher, rules.limits, order.files, _Readings(cache, reuse)
    ) as workspace:
        graph = workspace.graph
        modules = _modules(order, graph)
        names = {*(target.name for target in order.targets or ()), *order.coverage.excused}
        try:
            rewritten, examples = await read_examples(
                workspace, graph.closure(modules), names, rules.policy, say
            )
            docket = Docket(
                modules, order.targets, order.coverage, rewritten, examples, order.watched, order.chosen
            )
            say("Auditing a build of the files" if reuse else "Auditing a fresh build")
            found, proved = await audit(graph, workspace.scratch, docket, rules.policy, rules.seconds, reuse)
            _require_trust(order, found, graph)
        except Undecided as error:
            raise Problem(f"The audit could not tell: {error} Nothing has passed.") from None
        found = replace(found, left_out=() if location.file else _left_out(graph))
        judged = {*found.files, order.original.file if order.original else ""}
        unbuilt = [unit for unit in graph.units.values() if unit.default and unit.file not in judged]
    try:
        beyond = await unfinished_in(unbuilt, location, launcher, rules.limits, rules.policy, cache, say)
        found = replace(found, outside=(*found.outside, *beyond))
    except (Problem, Undecided) as error:
        found = replace(found, unread=str(error))
    launcher.require_current()
    return found, proved
