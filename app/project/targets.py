"""The targets, their anchors, and how the files now differ from those."""

import re
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from ...core.anchor import Anchor, Difference
from ...core.blueprint import resolve
from ...core.errors import Refused
from ...core.node import Node
from ...core.revision import Records
from ...core.target import Amendment, Review, Target
from ...lean.audit.anchors import anchors, meaning_key
from ...lean.project.branches import GitRecords
from ...lean.project.location import LOCK
from ...lean.project.snapshot import Snapshot
from ...lean.project.workspace import Workspace
from ...lean.runtime.program import Undecided
from ...store.store import Store


def _heading(node: Node) -> str:
    """Its first line, up to its name if that is there."""
    line = node.statement.partition("\n")[0].strip()
    named = re.match(rf".*?[\s.]{re.escape(node.lean_name.rpartition('.')[2])}(?![\w'.])", line)
    return named[0] if named else line


class Targets:
    def __init__(self, store: Store, workspace: Workspace) -> None:
        self._store, self._workspace = store, workspace
        self.rows = store.targets.all()
        # By node. Those that the files no longer have are in `missing`, unless they belong to another git branch.
        self.present: dict[str, Target] = {}
        self.missing: list[Target] = []
        self.elsewhere: tuple[str, ...] = ()
        self.differences: dict[str, tuple[Difference, ...]] = {}
        # What each says now, and the key for which that holds.
        self._now: dict[str, tuple[str, Anchor | None]] = {}
        # The rows' names by node, the dropped ones' too, and the snapshot for which that holds.
        self._known: dict[str, str] = {}
        self._keys: set[str] = set()
        self._updated: Snapshot | None = None
        # The names of those that are dropped, or wait for their review.
        self.resting: set[str] = set()
        # What `formalize.lock` has come to say instead, for each row to which nobody here has agreed yet.
        self.pulled: dict[str, Target] = {}

    def _node(self, row: Target, snapshot: Snapshot) -> str | None:
        """A name gains or loses its `@Module` as another module declares it too."""
        names = f"{row.lean_name}@{row.module}", row.lean_name
        return next((name for name in names if name in snapshot.blueprint), None)

    def _is_unread(self, row: Target, snapshot: Snapshot) -> bool:
        """Whether its file exists and was not read, or is a lone file that has no bearing on the others."""
        return row.module not in snapshot.modules and (self._workspace.location.root / row.file).exists()

    def put(self, rows: Sequence[Target]) -> None:
        """Takes effect on what is derived at the next `update`."""
        if rows:
            rows = [replace(row, since=row.since or time.time()) for row in rows]
            self._store.targets.put(rows)
            self.rows |= {row.name: row for row in rows}
            self._updated = None

    def await_approval(self, pulled: dict[str, Target]) -> None:
        if pulled != self.pulled:
            self.pulled, self._updated = pulled, None

    def is_in_files(self, key: str) -> bool:
        return key in self._keys

    async def update(
        self, snapshot: Snapshot, eligible: Callable[[str], bool], named: Collection[str] = ()
    ) -> None:
        """Makes targets of the `named` nodes, and of the `eligible` ones that rest on a hole and have no user."""
        blueprint, last, self._updated = snapshot.blueprint, self._updated, None
        last = last if last and last.names == snapshot.names else None
        if last:
            altered, candidates = blueprint.changed(last.blueprint), blueprint.may_be_summits(last.blueprint)
        else:
            self._match(snapshot)
            altered, candidates = set(blueprint.nodes), blueprint.unfinished
        wanted = [resolve(name, blueprint.nodes) for name in named]
        unused = [name for name in candidates if name not in self._known and eligible(name)]
        wanted += [n for n in blueprint.summits(unused) if not blueprint[n].errors or blueprint[n].type_hash]
        if wanted:
            self.put([self._row(blueprint[name]) for name in wanted])
            self._match(snapshot)
        keys = {name: meaning_key(snapshot, name) for name in altered.union(wanted) if name in self.present}
        stale = [name for name, key in keys.items() if self._now.get(name, ("",))[0] != key]
        try:
            found = await anchors(self._workspace, snapshot, stale)
        except Undecided:
            # They are asked about again after the next change. Until then, any change to them needs approval.
            found, keys = dict[str, Anchor](), None
        self._now |= {name: (keys[name] if keys else "", found.get(name)) for name in stale}
        rows = {name: self._followed(self.present[name], blueprint[name], found.get(name)) for name in stale}
        self.put([row for name, row in rows.items() if row != self.present[name]])
        self.present = self.present | rows if rows else self.present
        self._compare(stale if last else list(self.present))
        self._updated = None if keys is None else snapshot

    def _row(self, node: Node) -> Target:
        if node.name in self._known:
            return replace(self.rows[self._known[node.name]], dropped=False)
        name = f"{node.lean_name}@{node.module}" if node.name in self.rows else node.name
        return Target(name, node.module, node.file)

    def _followed(self, row: Target, node: Node, now: Anchor | None) -> Target:
        """The row of a target that may have moved, or may compile for the first time."""
        row = replace(
            row, heading=_heading(node), anchor=row.anchor or (None if row.review == Review.PENDING else now)
        )
        return row if "@" in row.name else replace(row, module=node.module, file=node.file)

    def _match(self, snapshot: Snapshot) -> None:
        rows = [row for row in self.rows.values() if not self._is_unread(row, snapshot)]
        self._known = {name: row.name for row in rows if (name := self._node(row, snapshot))}
        self._keys = set(self._known.values())
        self.present = {
            name: self.rows[key] for name, key in self._known.items() if not self.rows[key].dropped
        }
        gone = [row for row in rows if not row.dropped and not self._node(row, snapshot)]
        records = GitRecords(self._workspace.location.root)
        self.elsewhere = tuple(
            row.name
            for row in gone
            if records.only_elsewhere(row.file, row.heading or row.lean_name.rpartition(".")[2])
        )
        self.missing = [row for row in gone if row.name not in self.elsewhere]
        self.resting = {key for key, row in self.rows.items() if row.dropped or row.review == Review.PENDING}

    def pending(self) -> list[str]:
        return [name for name, row in self.present.items() if row.review == Review.PENDING]

    def _compare(self, names: list[str]) -> None:
        def differences(name: str) -> tuple[Difference, ...]:
            row, now = self.present[name], self._now[name][1]
            pulled = self.pulled.get(row.name, row)
            found = [row.anchor.differences(each) for each in (now, pulled.anchor) if row.anchor and each]
            dropped = [Difference(LOCK, f"{name} is a target", f"{name} is dropped")] * pulled.dropped
            return *next(filter(None, found), ()), *dropped

        if names:
            self.differences = self.differences | {name: differences(name) for name in names}

    def changed(self) -> list[str]:
        return [name for name in self.present if self.differences.get(name)]

    def amendment(self, name: str) -> Amendment:
        """What would make the target's anchor what it says now."""
        row, now = self.present[name], self._now[name][1]
        if now is None:
            raise Refused(f"Lean could not read the statement of {name}, so it cannot be approved.")
        return Amendment(row.name, row.anchor, now)

    def approval(self, names: list[str], reason: str) -> Records:
        """What accepts the changes to those targets, whether they are in the files or in the lock."""
        records = Records()
        for name in names:
            row, now = self.present[name], self._now[name][1]
            pulled = self.pulled.get(row.name, row)
            records.dropped += [row.name] * pulled.dropped
            if new := next(
                (
                    each
                    for each in (now, pulled.anchor)
                    if row.anchor and each and row.anchor.differences(each)
                ),
                None,
            ):
                records.amendments.append(Amendment(row.name, row.anchor, new, reason))
        return records
