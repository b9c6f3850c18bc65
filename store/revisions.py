"""Revisions, and the records that they bring."""

from collections.abc import Iterable
from dataclasses import replace

from sqlalchemy import func, select

from ..core.attempt import OPERATOR
from ..core.note import Note, NoteKind
from ..core.proposal import Proposal, ProposalState
from ..core.revision import Authorship, Revision, RevisionKind, RevisionState
from .connection import Part
from .tables import AUTHORSHIP, NOTE, PROPOSAL, REVISION, SEEN, Named

_RECORDED = REVISION.c.state != RevisionState.PENDING
_APPLIED = REVISION.c.state == RevisionState.APPLIED


class RevisionStore(Part):
    def add(self, revision: Revision) -> Revision:
        return self._db.add(REVISION, revision)

    def update(self, revision: Revision) -> None:
        self._db.put(REVISION, [revision])

    def remove(self, number: int) -> None:
        self._db.remove(REVISION, REVISION.c.id == number)

    def get(self, number: int) -> Revision | None:
        return self._db.one(REVISION, REVISION.c.id == number)

    def recorded(self, last: int | None = None) -> list[Revision]:
        return self._db.rows(REVISION, _RECORDED, last=last)

    def latest(self) -> int:
        """The number of the newest, or 0."""
        return self._db.query(select(func.max(REVISION.c.id)).where(_RECORDED))[0][0] or 0

    def pending(self) -> list[Revision]:
        return self._db.rows(REVISION, ~_RECORDED)

    def applied_after(self, number: int) -> list[Revision]:
        return self._db.rows(REVISION, _APPLIED, REVISION.c.id > number)

    def standing(self, *kinds: RevisionKind) -> list[Revision]:
        return self._db.rows(REVISION, _APPLIED, REVISION.c.kind.in_(kinds))

    def last_action(self) -> Revision | None:
        """The operator's last revision that stands, and is no undo or redo."""
        return self._db.one(REVISION, _APPLIED, REVISION.c.reverses.is_(None), REVISION.c.author == OPERATOR)

    def last_undo(self) -> Revision | None:
        return self._db.one(REVISION, _APPLIED, REVISION.c.kind == RevisionKind.UNDO)

    def seen(self, file: str) -> str | None:
        """The file's text as the revisions leave it."""
        return self._db.value(SEEN, file)

    def see(self, file: str, text: str) -> None:
        self._db.put(SEEN, [Named(file, text)])

    def authorships(self) -> list[Authorship]:
        return self._db.rows(AUTHORSHIP)

    def credit(self, authorships: Iterable[Authorship]) -> None:
        self._db.put(AUTHORSHIP, authorships)


class NoteStore(Part):
    def add(self, note: Note) -> Note:
        return self._db.add(NOTE, replace(note, text=note.text.encode(errors="replace").decode()))

    def of(self, node: str, *kinds: NoteKind, last: int | None = None) -> list[Note]:
        return self._db.rows(NOTE, NOTE.c.node == node, NOTE.c.kind.in_(kinds), ~NOTE.c.undone, last=last)

    def everywhere(self, *kinds: NoteKind) -> list[Note]:
        return self._db.rows(NOTE, NOTE.c.kind.in_(kinds), ~NOTE.c.undone)

    def switch(self, number: int, on: bool) -> None:
        self._db.change(NOTE, NOTE.c.id == number, undone=not on)


class ProposalStore(Part):
    def add(self, proposal: Proposal) -> Proposal:
        return self._db.add(PROPOSAL, proposal)

    def update(self, proposal: Proposal) -> None:
        self._db.put(PROPOSAL, [proposal])

    def waiting(self) -> list[Proposal]:
        return self._db.rows(PROPOSAL, PROPOSAL.c.state == ProposalState.WAITING)
