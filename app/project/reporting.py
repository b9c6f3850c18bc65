"""Runs an audit, and gathers what its report says besides the verdict."""

import shlex
import time
from collections.abc import Sequence
from dataclasses import replace

from ...core.board import Card
from ...core.budget import Cost
from ...core.note import NoteKind
from ...core.report import Amended, Credit, Report, ReportedGap, Vertex
from ...core.target import Review
from ...lean.audit.order import AuditOrder, anchored, carry_out
from ...lean.project.git import git
from ...lean.project.location import Location
from ...lean.runtime.install import Say
from ...lean.runtime.launcher import Launcher
from ...lean.runtime.scratch import NoCache
from ...store.store import Store
from .board import Board
from .settings import Settings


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


def _with_history(report: Report, store: Store, board: Board, order: AuditOrder) -> Report:
    names = {target.name for target in order.targets or ()}
    blueprint = board.blueprint()
    tops = [name for name, node in blueprint.nodes.items() if node.lean_name in names]
    under = blueprint.under(tops)
    spending, provers = store.spending.by_node(), store.attempts.provers()
    drafted = {citation.node for citation in store.papers.citations()}

    def stated_by(card: Card) -> str:
        return "blueprinter" if card.node.name in drafted else card.author or "a person"

    cards = [board.cards[node.name] for node in blueprint.ordered(under)]
    worked = [
        card
        for card in cards
        if card.node.name in provers or card.node.name in spending or card.author or card.target
    ]
    amendments = [row for row in store.targets.amendments() if row.target.partition("@")[0] in names]
    gaps = store.notes.everywhere(NoteKind.SOURCE_GAP, NoteKind.MISSING)
    # A gap outlives its lemma, which is removed if the proofs turn out not to need it.
    return replace(
        report,
        elsewhere=() if order.against else board.elsewhere,
        amendments=()
        if order.against
        else tuple(
            Amended(
                row.target,
                _date(row.at),
                tuple(row.before.differences(row.after)),
            )
            for row in amendments
            if row.before
        ),
        credits=tuple(
            Credit(
                card.node.name,
                stated_by(card),
                "" if card.node.holes else provers.get(card.node.name) or stated_by(card),
                *spending.get(card.node.name, Cost()),
            )
            for card in worked
        ),
        unreviewed=tuple(
            row.name
            for row in store.targets.all().values()
            if row.name in names and row.review in (Review.PENDING, Review.WAIVED)
        ),
        spent_usd=store.spending.total(),
        gaps=tuple(
            ReportedGap(note.node, note.kind, note.text)
            for note in gaps
            if note.node in under or note.node not in blueprint
        ),
        graph=tuple(
            Vertex(
                c.node.name,
                c.node.kind,
                "broken" if c.differences else c.status,
                c.target,
                tuple(blueprint.parents(c.node.name)),
            )
            for c in cards
        ),
    )


def _date(at: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(at))


async def audit_report(
    order: AuditOrder,
    settings: Settings,
    launcher: Launcher,
    store: Store | None,
    board: Board | None,
    say: Say,
) -> Report:
    found, proved = await carry_out(
        order, settings.audit_rules, launcher, store.cache if store else NoCache(), say
    )
    root = order.location.root
    commit = (git(root, "rev-parse", "HEAD") or b"").decode().strip()
    # `git status` would run the repository's filters.
    tracked = (git(root, "ls-tree", "-r", "-z", "HEAD", ".") or b"").decode(errors="replace").split("\0")
    blobs = {entry.partition("\t")[2]: entry.split()[2] for entry in tracked if entry}
    files = [file for file in found.files if file in blobs]
    hashes = (git(root, "hash-object", "--no-filters", "--", *files) or b"").decode().split() if files else []
    made = Report(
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
    )
    return _with_history(made, store, board, order) if store and board else made


def anchored_order(
    location: Location, store: Store, board: Board, names: Sequence[str] | None, narrow: bool = False
) -> AuditOrder:
    return anchored(location, board.cards, store.targets.all(), store.settings.opened.get(), names, narrow)
