"""The record of revisions. A write is recorded before it is made, so that a crash loses neither."""

from dataclasses import replace
from pathlib import Path

from ...core import patch
from ...core.errors import Problem
from ...core.revision import PERSON, Pending, Revision, RevisionKind, RevisionState, Texts
from ...core.standings import Standings
from ...lean.project import source
from ...lean.project.snapshot import Snapshot
from ...store.store import Store
from .recorder import Recorder


class Stale(Exception):
    """A file changed after it was read."""


def described(revision: Revision, texts: Texts, before: Standings, after: Standings) -> Revision:
    changed = after.since(before) if before else set[str]()
    statuses: dict[str, str] = {
        node.name: after[node.name].status
        for node in after.blueprint.ordered(changed)
        if node.name not in before or before[node.name].status != after[node.name].status
    }
    return replace(
        revision,
        patches={file: patch.record(old, patch.between(old, new)) for file, (old, new) in texts.items()},
        diff=patch.diff(texts),
        statuses=statuses | {name: "" for name in sorted(changed) if name not in after},
    )


class Journal:
    def __init__(self, store: Store, root: Path, recorder: Recorder) -> None:
        self._store, self._root, self._recorder = store, root, recorder
        self._seen: dict[str, str | None] = {}

    def _see(self, file: str, text: str) -> None:
        self._seen[file] = text
        self._store.revisions.see(file, text)

    def notice_saves(self, snapshot: Snapshot, before: Standings, after: Standings) -> list[str]:
        """Records the person's edits to the files that have, or had, work in them."""
        blueprint = snapshot.blueprint
        followed = {blueprint[name].file for name in blueprint.under(blueprint.unfinished)}
        texts: Texts = {}
        with self._store.transaction():
            for module in snapshot.modules.values():
                file, now = module.file, module.source.raw
                if file not in self._seen:
                    self._seen[file] = self._store.revisions.seen(file)
                if (seen := self._seen[file]) is not None and seen != now:
                    texts[file] = seen, now
                if file in texts or (seen is None and file in followed):
                    self._see(file, now)
            if texts:
                revision = Revision(PERSON, RevisionKind.SAVE, f"edited {', '.join(texts)}")
                self._store.revisions.add(described(revision, texts, before, after))
        return list(texts)

    def write(self, revision: Revision, pending: Pending) -> Revision:
        """Replaces all of the files, or none. Raises `Stale` if one has changed."""
        revision = self._store.revisions.add(replace(revision, state=RevisionState.PENDING, pending=pending))
        try:
            for file, (before, after) in pending.texts.items():
                if not source.replace(self._root / file, before, after):
                    raise Stale(file)
        except (Stale, Problem):
            self._take_back(revision, pending.texts)
            raise
        return self._complete(revision, pending)

    def _complete(self, revision: Revision, pending: Pending) -> Revision:
        with self._store.transaction():
            for file, (_, after) in pending.texts.items():
                self._see(file, after)
            effects = self._recorder.keep(pending.records, revision.id)
            revision = replace(
                revision, state=RevisionState.APPLIED, pending=None, effects=revision.effects + effects
            )
            self._store.revisions.update(revision)
        return revision

    def _take_back(self, revision: Revision, texts: Texts) -> None:
        for file, (before, after) in texts.items():
            source.replace(self._root / file, after, before)
        self._store.revisions.remove(revision.id)

    def recover(self) -> None:
        """Settles a write that a crash interrupted, by what the files hold."""
        for revision in self._store.revisions.pending():
            texts = (pending := revision.pending or Pending({})).texts
            if not all(
                file.endswith(".lean") and ".." not in Path(file).parts and file[0] != "/" for file in texts
            ):
                raise Problem(
                    "The database names a file outside the project. It was not written by formalize."
                )
            for file, (before, after) in texts.items():
                source.recover(self._root / file, before, after)
            paths = {self._root / file: after for file, (_, after) in texts.items()}
            if all(path.exists() and path.read_bytes() == after.encode() for path, after in paths.items()):
                self._complete(revision, pending)
            else:
                self._take_back(revision, texts)
