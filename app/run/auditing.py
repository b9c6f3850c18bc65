"""Runs an audit, and gathers what its report says besides the verdict."""

import json
import shlex
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlmodel import col

from ...core import patch
from ...core.audit import Audit, Expectation
from ...core.board import Card
from ...core.errors import Problem
from ...core.ladder import Outcome
from ...core.patch import Edit
from ...lean.audit.anchors import ANCHOR
from ...lean.audit.rules import audit
from ...lean.project import source
from ...lean.project.git import git
from ...lean.project.location import Location
from ...lean.project.module import characters
from ...lean.project.reader import Reader
from ...lean.project.workspace import Workspace, temporary_workspace
from ...lean.runtime.install import Say
from ...lean.runtime.launcher import Launcher
from ...lean.runtime.program import Undecided
from ...lean.runtime.scratch import NoCache
from ...store.store import Store
from ...store.tables import Amendment, Attempt, Note, Target
from ..project.board import Board
from ..project.settings import Settings
from ..project.targets import expectation
from ..reports.report import Amended, Credit, Report, ReportedGap, Vertex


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

    def __init__(self, store: Store | None) -> None:
        self._store = store

    def recall(self, slot: str, key: str) -> str | None:
        return (
            self._store.recall(slot, key) if self._store and slot.startswith(("module ", "header ")) else None
        )


async def run(
    order: AuditOrder, settings: Settings, launcher: Launcher, store: Store | None, say: Say
) -> tuple[Audit, list[str]]:
    """The audit, and those of the watched declarations that are proved."""
    location = order.location
    async with temporary_workspace(
        location, launcher, settings.limits, order.files, _Readings(store)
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
                settings.policy,
                settings.audit_seconds,
                rewritten,
            )
        except Undecided as error:
            raise Problem(f"The audit could not tell: {error} Nothing has passed.") from None
    launcher.require_current()
    proved = [each.step.name for each in found.judgements if each.passed and each.step.name in order.watched]
    return replace(
        found, judgements=found.judgements[: None if order.targets is None else len(order.targets)]
    ), proved


def anchored(
    location: Location, store: Store, board: Board, names: Sequence[str] | None, narrow: bool = False
) -> AuditOrder:
    """The order for an initialised project. `names` default to its targets, and with none it is audited whole."""
    cards = board.cards
    if names is None:
        names = [
            name for name, card in cards.items() if card.target and location.file in (None, card.node.file)
        ]
    rows = {row.name: row for row in store.rows(Target)}
    targets: list[Expectation] = []
    for name in names:
        node = cards[name].node if name in cards else None
        row = node and (rows.get(f"{node.lean_name}@{node.module}") or rows.get(node.lean_name))
        anchor = expectation(row).anchor if row else None
        targets.append(Expectation(node.lean_name, node.module, anchor) if node else Expectation(name))
    files = sorted({cards[name].node.file for name in names if name in cards})
    opened: list[str] = json.loads(store.recall("opened") or "[]")
    watched = [cards[name].node.lean_name for name in opened if name in cards]
    return AuditOrder(location, targets or None, files, narrow, watched=watched, since="init")


def _command(order: AuditOrder, settings: Settings) -> str:
    words = ["formalize", "audit", order.location.file or "."]
    words += ["--against", order.against] if order.against else []
    words += (
        [word for target in order.targets or () for word in ("--target", target.name)]
        if len(order.targets or ()) <= 20
        else []
    )
    words += [word for axiom in settings.allow_axioms for word in ("--allow-axiom", axiom)]
    return shlex.join([*words, *(["--allow-native"] if settings.allow_native else [])])


def _history(store: Store, board: Board, order: AuditOrder) -> dict[str, object]:
    names = {target.name for target in order.targets or ()}
    blueprint = board.blueprint()
    tops = [name for name, node in blueprint.nodes.items() if node.lean_name in names]
    under = blueprint.under(tops)
    spending = store.spending("node")
    provers = {
        a.node: a.model or "automation"
        for a in store.rows(Attempt, Attempt.outcome == Outcome.WRITTEN, Attempt.after != "")
    }
    drafted = {note.node for note in store.rows(Note, Note.kind == "origin")}

    def stated_by(card: Card) -> str:
        return "blueprinter" if card.node.name in drafted else card.author or "a person"

    cards = [board.cards[node.name] for node in blueprint.ordered(under)]
    worked = [
        card
        for card in cards
        if card.node.name in provers or card.node.name in spending or card.author or card.target
    ]
    amendments = [
        row
        for row in store.rows(Amendment, ~col(Amendment.undone))
        if row.before and row.target.partition("@")[0] in names
    ]
    gaps = store.rows(Note, col(Note.kind).in_(["source gap", "missing prerequisite"]), ~col(Note.undone))
    # A gap outlives its lemma, which is removed if the proofs turn out not to need it.
    return {
        "amendments": ()
        if order.against
        else tuple(
            Amended(
                row.target,
                _date(row.at),
                tuple(ANCHOR.validate_json(row.before).differences(ANCHOR.validate_json(row.after))),
            )
            for row in amendments
        ),
        "credits": tuple(
            Credit(
                card.node.name,
                stated_by(card),
                "" if card.node.holes else provers.get(card.node.name) or stated_by(card),
                *spending.get(card.node.name, (0.0, 0, 0)),
            )
            for card in worked
        ),
        "unreviewed": tuple(
            row.name
            for row in store.rows(Target, col(Target.review).in_(["pending", "waived"]))
            if row.name in names
        ),
        "spent_usd": store.spent(),
        "gaps": tuple(
            ReportedGap(note.node, note.kind, note.text)
            for note in gaps
            if note.node in under or note.node not in blueprint
        ),
        "graph": tuple(
            Vertex(
                c.node.name,
                c.node.kind,
                "broken" if c.differences else c.status,
                c.target,
                tuple(blueprint.parents(c.node.name)),
            )
            for c in cards
        ),
    }


def _date(at: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(at))


async def report(
    order: AuditOrder,
    settings: Settings,
    launcher: Launcher,
    store: Store | None,
    board: Board | None,
    say: Say,
) -> Report:
    found, proved = await run(order, settings, launcher, store, say)
    root = order.location.root
    commit = (git(root, "rev-parse", "HEAD") or b"").decode().strip()
    # `git status` would run the repository's filters.
    tracked = (git(root, "ls-tree", "-r", "-z", "HEAD", ".") or b"").decode(errors="replace").split("\0")
    blobs = {entry.partition("\t")[2]: entry.split()[2] for entry in tracked if entry}
    files = [file for file in found.files if file in blobs]
    hashes = (git(root, "hash-object", "--no-filters", "--", *files) or b"").decode().split() if files else []
    return Report(
        audit=found,
        project=order.location.file or root.name,
        date=_date(time.time()),
        command=_command(order, settings),
        against=order.against,
        commit=commit,
        modified=bool(commit)
        and (len(files) < len(found.files) or hashes != [blobs[file] for file in files]),
        since=order.since if order.watched else "",
        newly_proved=tuple(proved),
        **(_history(store, board, order) if store and board else {}),  # pyright: ignore[reportArgumentType]
    )
