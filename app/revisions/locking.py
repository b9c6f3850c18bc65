"""Keeps `formalize.lock` and the store's targets in step. What git changes in the lock waits for approval."""

from contextlib import suppress
from dataclasses import replace

from ...core.errors import Problem
from ...core.note import NoteKind
from ...core.target import Target
from ...core.text import digest
from ...lean.project import source
from ...lean.project.git import git_is_busy
from ...lean.project.location import LOCK
from ...lean.runtime.files import read_text
from ..project.lockfile import LockedAmendment, LockedGap, LockedTarget, Lockfile
from ..project.project import Project


def _stamp(row: Target) -> str:
    return digest(row.anchor and row.anchor.essence, row.dropped)


def _differ(one: Target, other: Target) -> bool:
    return bool(one.anchor and other.anchor and one.anchor.essence != other.anchor.essence)


class LockKeeper:
    def __init__(self, project: Project) -> None:
        self._project, self._store = project, project.store
        self._path = project.location.root / LOCK
        # The file as it was last read or written. It is None if there is no such file.
        self._text: str | None = None
        self._lock = Lockfile()

    def _on_disk(self) -> str | None:
        return read_text(self._path, lean=False) if self._path.is_file() else None

    def has_changed(self) -> bool:
        with suppress(Problem):
            return self._on_disk() != self._text
        return True

    def read(self) -> None:
        """Takes the targets that are new to the store, and notes those that have changed. Raises `Problem`."""
        if (text := self._on_disk()) != self._text:
            self._lock, self._text = Lockfile.parse(text or ""), text
        targets, agreed = self._project.targets, self._store.settings.agreed.get() if text is not None else {}
        taken, pulled = list[Target](), dict[str, Target]()
        for name, theirs in self._lock.rows().items():
            ours = targets.rows.get(name)
            if ours is None:
                taken.append(theirs)
            elif _stamp(theirs) not in (_stamp(ours), agreed.get(name)):
                if _differ(ours, theirs) or theirs.dropped > ours.dropped:
                    pulled[name] = theirs
                else:
                    review = ours.review if ours.anchor else theirs.review
                    taken.append(
                        replace(
                            ours, anchor=ours.anchor or theirs.anchor, dropped=theirs.dropped, review=review
                        )
                    )
        targets.put(taken)
        targets.await_approval(pulled)

    def _amendments(self, row: Target, entry: LockedTarget | None) -> list[LockedAmendment]:
        """The entry's, with those that have brought its anchor to the row's."""
        locked = entry.row(row.name) if entry else None
        if entry and locked and not _differ(locked, row):
            return list(entry.amendments)
        store, added, at = self._store.targets, list[LockedAmendment](), row
        for amendment in reversed(store.amendments()):
            leads_here = amendment.target == row.name and not _differ(
                replace(row, anchor=amendment.after), at
            )
            if leads_here and amendment.before and (not locked or _differ(locked, at)):
                added.insert(0, LockedAmendment.of(amendment))
                at = replace(row, anchor=amendment.before)
        undone = {
            LockedAmendment.id_of(each) for each in store.amendments(undone=True) if each.target == row.name
        }
        kept = [each for each in (entry.amendments if entry else ()) if each.id not in undone]
        return kept + [each for each in added if each not in kept]

    def _current(self) -> Lockfile:
        targets, entries = self._project.targets, dict(self._lock.targets)
        for name, row in targets.rows.items():
            entry = entries.get(name)
            if name not in targets.pulled and (entry or targets.is_in_files(name)):
                new = LockedTarget.of(row, self._amendments(row, entry))
                # Another release of Lean may print the same statement in another way.
                same = entry and entry.says and row.anchor and not _differ(entry.row(name), row)
                entries[name] = new.model_copy(update={"says": entry.says}) if entry and same else new
        notes = self._store.notes.everywhere(NoteKind.SOURCE_GAP, NoteKind.MISSING)
        gaps = [
            LockedGap.model_validate({"node": each.node, "kind": each.kind.value, "text": each.text})
            for each in notes
        ]
        return Lockfile(targets=entries, gaps=tuple(dict.fromkeys([*self._lock.gaps, *gaps])))

    def write(self, asked: bool = False) -> None:
        """Unless it is `asked` for, only a lock that exists is written, and not during a merge."""
        project, targets = self._project, self._project.targets
        if not asked and (self._text is None or git_is_busy(project.location.root)):
            return
        lock = self._current()
        if self._text is None:
            source.create(project.location.root, LOCK, lock.text())
        elif asked or (lock.targets, set(lock.gaps)) != (self._lock.targets, set(self._lock.gaps)):
            text = lock.text().replace("\n", "\r\n") if "\r\n" in self._text else lock.text()
            raw = self._path.read_bytes().decode(errors="replace") if self._path.is_file() else ""
            if raw.removeprefix("\ufeff") != self._text or not source.replace(self._path, raw, text):
                return
            self._lock, self._text = lock, text
        agreed = self._store.settings.agreed.get()
        now = {name: _stamp(row) for name, row in lock.rows().items() if name not in targets.pulled}
        if agreed | now != agreed:
            self._store.settings.agreed.set(agreed | now)
