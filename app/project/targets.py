"""The targets, their anchors, and how the files now differ from those."""

from collections.abc import Callable, Collection

from ...core.anchor import Anchor, Difference
from ...core.audit import Expectation
from ...core.blueprint import resolve
from ...core.errors import Refused
from ...core.node import Node
from ...lean.audit.anchors import ANCHOR, anchors, meaning_key
from ...lean.project.snapshot import Snapshot
from ...lean.project.workspace import Workspace
from ...store.store import Store
from ...store.tables import Amendment, Target


def expectation(target: Target) -> Expectation:
    anchor = ANCHOR.validate_json(target.anchor) if target.anchor else None
    return Expectation(target.name.removesuffix(f"@{target.module}"), target.module, anchor)


class Targets:
    def __init__(self, store: Store, workspace: Workspace) -> None:
        self._store, self._workspace = store, workspace
        self.rows = {row.name: row for row in store.rows(Target)}
        # By node. Those that the files no longer have are in `missing`.
        self.present: dict[str, Target] = {}
        self.missing: list[Target] = []
        self.differences: dict[str, tuple[Difference, ...]] = {}
        self._now: dict[str, tuple[str, Anchor | None]] = {}
        # The rows by node, the dropped ones too, and the snapshot for which that holds.
        self._known: dict[str, Target] = {}
        self._updated: Snapshot | None = None
        # The keys of those that are dropped, or wait for their review.
        self.resting: set[str] = set()

    def _node(self, row: Target, snapshot: Snapshot) -> str | None:
        """A name gains or loses its `@Module` as another module declares it too."""
        bare = row.name.removesuffix(f"@{row.module}")
        return next((name for name in (f"{bare}@{row.module}", bare) if name in snapshot.blueprint), None)

    def _is_elsewhere(self, row: Target, snapshot: Snapshot) -> bool:
        """Whether its file exists and was not read, or is a lone file that has no bearing on the others."""
        return row.module not in snapshot.modules and (self._workspace.location.root / row.file).exists()

    async def update(
        self, snapshot: Snapshot, eligible: Callable[[str], bool], named: Collection[str] = ()
    ) -> None:
        """Makes targets of the `named` nodes, and of the `eligible` ones that rest on a hole and have no user."""
        blueprint, last, self._updated = snapshot.blueprint, self._updated, None
        if last and last.names == snapshot.names:
            altered, candidates = blueprint.changed(last.blueprint), blueprint.may_be_summits(last.blueprint)
        else:
            self._match(snapshot)
            altered, candidates = set(blueprint.nodes), blueprint.unfinished
        wanted = [resolve(name, blueprint.nodes) for name in named]
        unused = [name for name in candidates if name not in self._known and eligible(name)]
        wanted += [n for n in blueprint.summits(unused) if not blueprint[n].errors or blueprint[n].type_hash]
        for name in wanted:
            node = blueprint[name]
            if name not in self._known:
                key = f"{node.lean_name}@{node.module}" if name in self.rows else name
                self._known[name] = self.rows[key] = Target(name=key, module=node.module, file=node.file)
            self._known[name].dropped = False
        changed = [self._known[name] for name in wanted]
        if wanted:
            self._match(snapshot)
        keys = {name: meaning_key(snapshot, name) for name in altered.union(wanted) if name in self.present}
        stale = [name for name, key in keys.items() if self._now.get(name, ("",))[0] != key]
        found = await anchors(self._workspace, snapshot, stale)
        for name in stale:
            self._now[name] = keys[name], found.get(name)
            row, node = self.present[name], blueprint[name]
            moved = (row.module, row.file) != (node.module, node.file) and "@" not in row.name
            if moved:
                row.module, row.file = node.module, node.file
            if anchoring := not row.anchor and name in found and row.review != "pending":
                row.anchor = ANCHOR.dump_json(found[name]).decode()
            changed += [row] if moved or anchoring else []
        self._compare(stale)
        self._store.save(*changed)
        self._updated = snapshot

    def _match(self, snapshot: Snapshot) -> None:
        rows = [row for row in self.rows.values() if not self._is_elsewhere(row, snapshot)]
        self._known = {name: row for row in rows if (name := self._node(row, snapshot))}
        self.present = {name: row for name, row in self._known.items() if not row.dropped}
        self.missing = [row for row in rows if not row.dropped and not self._node(row, snapshot)]
        self._rest()

    def _rest(self) -> None:
        self.resting = {key for key, row in self.rows.items() if row.dropped or row.review == "pending"}

    def await_review(self, node: Node) -> None:
        """Makes a target of an agent's statement. It is neither anchored nor proved until it is approved."""
        row = self.rows.setdefault(node.name, Target(name=node.name, module=node.module, file=node.file))
        self.set(row.name, anchor="", dropped=False, review="pending")

    def pending(self) -> list[str]:
        return [name for name, row in self.present.items() if row.review == "pending"]

    def _compare(self, names: list[str]) -> None:
        def differences(name: str) -> tuple[Difference, ...]:
            anchor, now = expectation(self.present[name]).anchor, self._now[name][1]
            return tuple(anchor.differences(now)) if anchor and now else ()

        if names:
            self.differences = self.differences | {name: differences(name) for name in names}

    def changed(self) -> list[str]:
        return [name for name in self.present if self.differences.get(name)]

    def amend(self, name: str) -> Amendment:
        """Makes what the target says now its anchor."""
        row, now = self.present[name], self._now[name][1]
        if now is None:
            raise Refused(f"The statement of {name} does not compile, so it cannot be approved.")
        amendment = Amendment(target=row.name, before=row.anchor, after=ANCHOR.dump_json(now).decode())
        row.anchor = amendment.after
        self._store.save(amendment, row)
        self._compare([name])
        return amendment

    def set(self, key: str, **values: object) -> None:
        self.rows[key].sqlmodel_update(values)
        self._store.save(self.rows[key])
        self._updated = None
        self._rest()
        self._compare([name for name, row in self.present.items() if row.name == key])
