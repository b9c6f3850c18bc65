"""The record of revisions. A write is recorded before it is made, so that a crash loses neither."""

import json
from collections.abc import Mapping
from pathlib import Path

from pydantic import TypeAdapter
from sqlmodel import col

from ...core import patch
from ...core.errors import Problem
from ...core.standings import Standings
from ...lean.project import source
from ...lean.project.snapshot import Snapshot
from ...store.store import Store
from ...store.tables import Revision

PERSON = "person"
PATCHES = TypeAdapter(dict[str, list[patch.Hunk]])
# Each file's text before and after.
Texts = Mapping[str, tuple[str, str]]


class Stale(Exception):
    """A file changed after it was read."""


def describe(revision: Revision, texts: Texts, before: Standings, after: Standings) -> Revision:
    hunks = {file: patch.record(old, patch.between(old, new)) for file, (old, new) in texts.items()}
    revision.patches = PATCHES.dump_json(hunks).decode()
    revision.diff = diff(texts)
    changed = after.since(before) if before else set[str]()
    statuses = {
        node.name: after[node.name].status
        for node in after.blueprint.ordered(changed)
        if node.name not in before or before[node.name].status != after[node.name].status
    }
    revision.statuses = json.dumps(statuses | {name: "" for name in sorted(changed) if name not in after})
    return revision


def diff(texts: Texts) -> str:
    return "\n".join(patch.unified(file, old, new) for file, (old, new) in texts.items())


class Journal:
    def __init__(self, store: Store, root: Path) -> None:
        self._store, self._root = store, root
        self._seen: dict[str, str | None] = {}

    def revision(self, number: int | None) -> Revision:
        return self._store.rows(Revision, Revision.id == number)[0]

    def _see(self, file: str, text: str) -> None:
        self._seen[file] = text
        self._store.remember(f"text {file}", "", text)

    def notice_saves(self, snapshot: Snapshot, before: Standings, after: Standings) -> list[str]:
        """Records the person's edits to the files that have, or had, work in them."""
        blueprint = snapshot.blueprint
        followed = {blueprint[name].file for name in blueprint.under(blueprint.unfinished)}
        texts: dict[str, tuple[str, str]] = {}
        for module in snapshot.modules.values():
            file, now = module.file, module.source.raw
            if file not in self._seen:
                self._seen[file] = self._store.recall(f"text {file}")
            if (seen := self._seen[file]) is not None and seen != now:
                texts[file] = seen, now
            elif seen is None and file in followed:
                self._see(file, now)
        if texts:
            revision = Revision(
                author=PERSON,
                kind="save",
                summary=f"edited {', '.join(texts)}",
                patches="",
                diff="",
                state="applied",
            )
            self._store.save(describe(revision, texts, before, after))
            for file, (_, now) in texts.items():
                self._see(file, now)
        return list(texts)

    def write(self, revision: Revision, texts: Texts) -> None:
        """Replaces all of the files, or none. Raises `Stale` if one has changed."""
        revision.state, revision.texts = "pending", json.dumps(texts)
        self._store.save(revision)
        try:
            for file, (before, after) in texts.items():
                if not source.replace(self._root / file, before, after):
                    raise Stale(file)
        except (Stale, Problem):
            self._take_back(revision, texts)
            raise
        self._complete(revision, texts)

    def _complete(self, revision: Revision, texts: Texts) -> None:
        for file, (_, after) in texts.items():
            self._see(file, after)
        revision.state, revision.texts = "applied", ""
        self._store.save(revision)

    def _take_back(self, revision: Revision, texts: Texts) -> None:
        for file, (before, after) in texts.items():
            source.replace(self._root / file, after, before)
        self._store.remove(Revision, col(Revision.id) == revision.id)

    def recover(self) -> None:
        """Settles a write that a crash interrupted, by what the files hold."""
        for revision in self._store.rows(Revision, Revision.state == "pending"):
            texts: dict[str, tuple[str, str]] = json.loads(revision.texts)
            paths = {file: self._root / file for file in texts}
            if not all(
                file.endswith(".lean") and ".." not in Path(file).parts and file[0] != "/" for file in texts
            ):
                raise Problem(
                    "The database names a file outside the project. It was not written by formalize."
                )
            for file, (before, after) in texts.items():
                source.recover(paths[file], before, after)
            if all(
                paths[file].exists() and paths[file].read_bytes() == after.encode()
                for file, (_, after) in texts.items()
            ):
                self._complete(revision, texts)
            else:
                self._take_back(revision, texts)
