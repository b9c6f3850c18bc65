"""Takes a revision's records into the store, and switches them off and on for `undo` and `redo`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Protocol

from ...core.attempt import Write
from ...core.note import NoteKind
from ...core.revision import Effect, Records, RevisionKind, RevisionState
from ..project.project import Project


class AttemptOwner(Protocol):
    """What the editor tells the owner of the attempts. The first three are part of a revision's transaction."""

    def reopen(self, name: str) -> None: ...
    def wrote(self, write: Write, revision: int) -> None: ...
    def switch(self, revision: int, on: bool) -> None: ...
    def reconcile(self, cause: RevisionKind) -> None: ...


class Recorder:
    def __init__(self, project: Project, attempts: AttemptOwner) -> None:
        self._project, self._store, self._attempts = project, project.store, attempts

    def _change_target(self, name: str, **changes: Any) -> None:
        self._project.targets.put([replace(self._project.targets.rows[name], **changes)])

    def keep(self, records: Records, revision: int = 0) -> tuple[Effect, ...]:
        """Returns what `undo` has to switch off."""
        store = self._store
        with store.transaction():
            notes = [store.notes.add(note) for note in records.notes]
            effects: list[Effect] = [("note", note.id) for note in notes if note.kind == NoteKind.HINT]
            store.revisions.credit(records.authorships)
            self._project.history.take_authorships(records.authorships)
            if records.paper:
                store.papers.add(*records.paper, records.citations)
            self._project.targets.put(records.targets)
            effects.extend(("amendment", store.targets.amend(each).id) for each in records.amendments)
            effects.extend(("drop", name) for name in records.dropped)
            effects.extend(("revision", number) for number in records.undone)
            self._switch(effects, on=True)
            for name in sorted(records.reopened):
                self._attempts.reopen(name)
            if records.write:
                self._attempts.wrote(records.write, revision)
        return tuple(effects)

    def _switch(self, effects: Sequence[Effect], on: bool) -> None:
        store = self._store
        for kind, key in effects if on else reversed(effects):
            if kind == "note":
                store.notes.switch(int(key), on)
            elif kind == "drop":
                self._change_target(str(key), dropped=on)
            elif kind == "amendment" and (amendment := store.targets.switch_amendment(int(key), on)):
                self._change_target(amendment.target, anchor=amendment.after if on else amendment.before)
            elif kind == "revision" and (undone := store.revisions.get(int(key))):
                store.revisions.update(
                    replace(undone, state=RevisionState.UNDONE if on else RevisionState.APPLIED)
                )
                self._switch(undone.effects, not on)
                self._attempts.switch(undone.id, not on)
