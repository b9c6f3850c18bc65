"""Runs an audit, and gathers what its report says besides the verdict."""

import shlex
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...core.attempt import OPERATOR, Attempt, Rung
from ...core.board import Card
from ...core.budget import Cost
from ...core.note import NoteKind
from ...core.report import SOMEONE, Amended, Credit, Report, ReportedGap, Restated, Vertex
from ...core.revision import RevisionKind
from ...core.target import Review
from ...core.text import date
from ...lean.audit.order import AuditOrder, anchored, carry_out
from ...lean.project.git import git
from ...lean.project.location import Location
from ...lean.runtime.install import Say
from ...lean.runtime.launcher import Launcher
from ...lean.runtime.scratch import NoCache
from ...store.store import Store
from .board import Board
from .lockfile import Lockfile
from .settings import Settings

UNREVIEWED = (Review.PENDING, Review.WAIVED)


def _command(order: AuditOrder, settings: Settings) -> str:
    words = ["formalize", "audit", order.location.file or "."]
    words += ["--against", order.against] if order.against else []
    words += (
        [word for target in order.targets or () for word in ("--target", target.name)]
        if order.coverage.files == frozenset() and len(order.targets or ()) <= 20
        else []
    )
    words += [word for axiom in settings.allow_axioms for word in ("--allow-axiom", axiom)]
    return shlex.join([*words, *(["--allow-native"] if settings.allow_native else [])])


def _bare(text: str) -> list[str]:
    """The words of a command from its first `:=`, which a new docstring or statement leaves as they were."""
    return text.partition(":=")[2].split()


def _credits(store: Store, cards: list[Card]) -> Iterator[Credit]:
    """A person is one and the same, whether they used their editor or a command."""
    spending, proofs = store.spending.by_node(), dict[str, list[Attempt]]()
    for attempt in store.attempts.proofs():
        proofs.setdefault(attempt.node, []).append(attempt)
    agents = {each.name: each.author for each in store.revisions.authorships() if each.author != OPERATOR}
    agents |= {citation.node: Rung.BLUEPRINTER.value for citation in store.papers.citations()}
    for card in cards:
        node, written = card.node, proofs.get(card.node.name, [])
        if written or node.name in spending or card.author or card.target:
            stated_by = agents.get(node.name, SOMEONE) if card.author else SOMEONE
            stands = written and _bare(written[-1].after) == _bare(node.text)
            # A proof that took the place of another started from the same text.
            parts = {each.before: each.adviser or each.author for each in written} if stands else {}
            provers = dict.fromkeys(SOMEONE if each == OPERATOR else each for each in parts.values())
            proved_by = " and ".join(provers) or (
                SOMEONE if node.kind in ("theorem", "example") else stated_by
            )
            yield Credit(
                node.name, stated_by, "" if node.holes else proved_by, *spending.get(node.name, Cost())
            )


def _with_history(report: Report, store: Store, board: Board, order: AuditOrder) -> Report:
    names, blueprint = {target.name for target in order.targets or ()}, board.blueprint()
    under = blueprint.under(name for name, node in blueprint.nodes.items() if node.lean_name in names)
    cards = [board.cards[node.name] for node in blueprint.ordered(under)]
    rows = {name: row for name, row in store.targets.all().items() if row.lean_name in names}
    restated = (RevisionKind.STATEMENT, RevisionKind.HYPOTHESIS)
    return replace(
        report,
        elsewhere=board.elsewhere,
        amendments=tuple(
            Amended(each.target, date(each.at), tuple(each.before.differences(each.after)), each.reason)
            for each in store.targets.amendments()
            if each.before and each.target in rows
        ),
        restated=tuple(
            Restated(each.node, date(each.at), each.diff)
            for each in store.revisions.standing(*restated)
            if (card := board.cards.get(each.node))
            and card.author in ("", OPERATOR)
            and each.node not in rows
        ),
        credits=tuple(_credits(store, cards)),
        unreviewed=tuple(name for name, row in rows.items() if row.review in UNREVIEWED),
        spent_usd=store.spending.total(),
        # A gap outlives its lemma, which is removed if the proofs turn out not to need it.
        gaps=tuple(
            ReportedGap(note.node, note.kind, note.text)
            for note in store.notes.everywhere(NoteKind.SOURCE_GAP, NoteKind.MISSING)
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


def _with_lock(report: Report, order: AuditOrder) -> Report:
    """Where there is a lock, it has the record of its targets' amendments, whoever made them."""
    lock = Lockfile.read(order.location.root)
    if order.original:
        changes = (lock or Lockfile()).changes_since(Lockfile.parse(order.original.lock))
        return replace(report, lock_changes=tuple(changes))
    if lock is None:
        return report
    names = {target.name for target in order.targets or ()}
    entries = {name: entry for name, entry in lock.targets.items() if entry.row(name).lean_name in names}
    amendments = [each.reported(name) for name, entry in entries.items() for each in entry.amendments]
    unreviewed = [name for name, entry in entries.items() if entry.review in UNREVIEWED]
    gaps = [ReportedGap(each.node, each.kind, each.text) for each in lock.gaps]
    return replace(
        report,
        amendments=(*amendments, *(each for each in report.amendments if each.target not in entries)),
        unreviewed=tuple(dict.fromkeys([*report.unreviewed, *unreviewed])),
        gaps=tuple(dict.fromkeys([*report.gaps, *gaps])),
    )


def anchored_order(location: Location, store: Store, board: Board, names: Sequence[str] | None) -> AuditOrder:
    return anchored(location, board.cards, store.targets.all(), store.settings.opened.get(), names)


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
        date=date(time.time()),
        command=_command(order, settings),
        against=order.against,
        commit=commit,
        modified=bool(commit)
        and (len(files) < len(found.files) or hashes != [blobs[file] for file in files]),
        prefix=(git(root, "rev-parse", "--show-prefix") or b"").decode(errors="replace").rstrip("\n"),
        since=order.since if order.watched else "",
        newly_proved=tuple(proved),
    )
    return _with_lock(_with_history(made, store, board, order) if store and board else made, order)
