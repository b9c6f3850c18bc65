"""The one path by which the project's files change: lock, rewrite, let Lean read it, validate, write and record."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Collection
from dataclasses import replace

from ...core.attempt import OPERATOR
from ...core.errors import Problem
from ...core.revision import Pending, Records, Revision, RevisionKind
from ...core.standings import Standings
from ...core.target import Review
from ...lean.project import source
from ...lean.project.git import git_at_rest
from ...lean.project.location import LOCK
from ...lean.project.module import Module
from ...lean.project.source import ReadOnly
from ...lean.runtime.program import Undecided
from ..project.history import authorship
from ..project.project import Project
from .journal import Journal, Stale, described
from .locking import LockKeeper
from .proposals import Proposals
from .recorder import AttemptOwner, Recorder
from .rewrite import Rewrite

# How often a change is made again because a save got there first.
TRIES = 5


class Unreadable(Problem):
    """The project cannot be read as it stands."""


class Editor:
    # A file that is new replaces nothing, so it needs no lock and no open project.
    create = staticmethod(source.create)

    def __init__(self, project: Project, attempts: AttemptOwner) -> None:
        self.project, self._attempts = project, attempts
        self.proposals = Proposals(project)
        self._locked = LockKeeper(project)
        self._recorder = Recorder(project, attempts)
        self._journal = Journal(project.store, project.location.root, self._recorder)
        # Held while the files are read or written.
        self._lock = asyncio.Lock()
        # When the person last saved each file, while the project was open.
        self.saved: dict[str, float] = {}
        # Why the files could not be read last time.
        self.unreadable = ""
        self.on_change: Callable[[], None] = lambda: None

    def is_busy(self) -> bool:
        return self._lock.locked()

    async def open(self, prepare: Callable[[], Awaitable[None]], targets: Collection[str]) -> None:
        """Finishes what a crash left, and reads the project. `prepare` runs before anything is concluded from that."""
        async with self._lock:
            self._journal.recover()
            self._locked.read()
            before = self.project.standings()
            await git_at_rest(self.project.location.root)
            await self.project.read()
            await prepare()
            self._notice(before)
            await self._settle(targets)

    def _notice(self, before: Standings) -> list[str]:
        self._attempts.reconcile(RevisionKind.SAVE)
        return self._journal.notice_saves(self.project.snapshot, before, self.project.standings())

    async def _settle(self, targets: Collection[str] = ()) -> None:
        try:
            self._locked.read()
            await self.project.settle(targets)
            self.proposals.follow()
            try:
                self._locked.write()
            except ReadOnly as problem:
                self.project.alert(f"! {LOCK} is out of date. {problem}")
        finally:
            self.on_change()

    async def _refresh(self) -> None:
        before = self.project.standings()
        try:
            await git_at_rest(self.project.location.root)
            self._locked.read()
            await self.project.read()
        except Problem as problem:
            if str(problem) != self.unreadable:
                self.project.say(str(problem))
            self.unreadable = str(problem)
            self.on_change()
            raise Unreadable(self.unreadable) from None
        self.unreadable = ""
        self.saved |= dict.fromkeys(self._notice(before), time.monotonic())
        await self._settle()

    async def refresh(self) -> None:
        """Reads the files as they stand, and records what the person has saved. Raises `Unreadable`."""
        async with self._lock:
            await self._refresh()

    async def include(self, file: str, text: str = "") -> Module:
        """Reads a file from now on, even if no library has it. If it does not exist, it is made with `text`."""
        project = self.project
        if project.location.file not in (None, file):
            raise Problem(f"The run that is going on is limited to {project.location.file}. Stop it first.")
        source.create(project.location.root, file, text)
        project.name_files([file])
        await self.refresh()
        return next(module for module in project.snapshot.modules.values() if module.file == file)

    async def apply(self, make: Callable[[], Awaitable[Rewrite]], dry: bool = False) -> Rewrite:
        """Runs `make` on the project as it stands and, unless that is `dry`, writes the result.

        A save always wins, and `make` then runs again on the new text. Raises `Refused` if the change is not valid.
        """
        async with self._lock:
            stale = bool(self.unreadable) or self._locked.has_changed() or self.project.dependencies_changed()
            for _ in range(TRIES):
                if stale:
                    await self._refresh()
                rewrite = await make()
                if rewrite.reverses is None:
                    await rewrite.validate()
                if dry or rewrite.dry:
                    return rewrite
                try:
                    self._write(rewrite)
                except Stale:
                    stale = True
                else:
                    await self._settle()
                    return rewrite
        raise Undecided("The files were saved again each time, so nothing was written.")

    def _write(self, rewrite: Rewrite) -> None:
        project, old, touched = self.project, rewrite.before.blueprint, rewrite.touched()
        if rewrite.reverses is None:
            # An agent's lemma stays its author's, unless the operator types into it.
            typed = rewrite.kind == RevisionKind.PROOF and rewrite.author == OPERATOR
            authors = (
                project.history.author(old[n.name]) if n.name in old else rewrite.author for n in touched
            )
            rewrite.records.authorships += [
                authorship(node, OPERATOR if typed else author)
                for node, author in zip(touched, authors, strict=True)
                if author
            ]
        names = tuple(sorted({rewrite.node, *(node.name for node in touched)} - {""}))
        revision = Revision(
            rewrite.author,
            rewrite.kind,
            rewrite.summary,
            rewrite.node,
            reverses=rewrite.reverses,
            touched=names,
        )
        texts = rewrite.files
        revision = described(revision, texts, project.standings(), project.standings(of=rewrite.after))
        rewrite.revision = self._journal.write(revision, Pending(texts, rewrite.records))
        project.adopt(rewrite.after)
        self._attempts.reconcile(rewrite.kind)

    async def write_lock(self) -> None:
        async with self._lock:
            await self._refresh()
            self._locked.write(asked=True)
            await self._settle()

    async def anchor(self, name: str, review: Review) -> None:
        """Makes an agent's statement, and its definitions, a person's, which no agent may change. It is no revision."""
        async with self._lock:
            project, blueprint = self.project, self.project.blueprint
            reviewed = blueprint.ordered({name, *blueprint.definitions(name)})
            records = Records(
                authorships=[authorship(node, OPERATOR) for node in reviewed if project.history.author(node)],
                targets=[replace(project.targets.present[name], review=review)],
                amendments=[project.targets.amendment(name)],
            )
            self._recorder.keep(records)
            await self._settle()
