"""An open project: its files as Lean reads them, joined with its history."""

from __future__ import annotations

import asyncio
import json
import time
from collections.abc import AsyncGenerator, Awaitable, Callable, Collection, Mapping
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from sqlmodel import col

from ...core.blueprint import Blueprint, resolve
from ...core.board import Run
from ...core.errors import Problem
from ...core.standings import Standing, Standings
from ...lean.project.assembly import Assembler
from ...lean.project.location import Location
from ...lean.project.reader import Reader
from ...lean.project.snapshot import GUIDES, Origin, Snapshot
from ...lean.project.workspace import Workspace
from ...lean.proving.candidates import CheckerClient
from ...lean.runtime.install import Say
from ...lean.runtime.launcher import Launcher
from ...lean.runtime.program import Failure
from ...store.store import Store
from ...store.tables import Request
from ..papers import guidance
from ..revisions.journal import Journal
from .board import Board, announce
from .cards import BoardBuilder
from .history import History
from .lock import disown_foreign, locked
from .settings import Settings
from .targets import Targets

if TYPE_CHECKING:
    from ...lean.project.langserver import LanguageServer


class Project:
    def __init__(
        self, location: Location, settings: Settings, store: Store, workspace: Workspace, say: Say
    ) -> None:
        self.location, self.settings, self.store, self.workspace, self.say = (
            location,
            settings,
            store,
            workspace,
            say,
        )
        self.reader = Reader(workspace, store, say)
        self.history = History(store)
        self.journal = Journal(store, location.root)
        self.targets = Targets(store, workspace)
        self._assembler = Assembler()
        self.snapshot = self._assembler.snapshot({})
        # Held while the files are read or written.
        self.lock = asyncio.Lock()
        # When the person last saved each file, while this session was open.
        self.saved: dict[str, float] = {}
        # Files that a command has named. Outside a Lake library, these are the project.
        self._named: list[str] = json.loads(store.recall("files") or "[]")
        self._opened: set[str] = set(json.loads(store.recall("opened") or "[]"))
        self._boards = BoardBuilder(self.targets)
        self._server: LanguageServer | None = None

    @property
    def blueprint(self) -> Blueprint:
        return self.snapshot.blueprint

    def resolve(self, text: str) -> str:
        return resolve(text, self.blueprint.nodes)

    def client(self, name: str, snapshot: Snapshot | None = None, urgent: bool = False) -> CheckerClient:
        """For the node in `snapshot`, or wherever it is by then."""

        def origin() -> Origin:
            if name not in (now := snapshot or self.snapshot).blueprint:
                raise Failure(f"{name} is no longer in the file.")
            return now.origin(name)

        return self.workspace.client(origin, urgent)

    async def _scan(self, unsaved: Mapping[str, str]) -> None:
        location = self.location
        if location.file:
            files = [location.file]
        elif location.is_lake or (self._named and not location.named):
            files = self._named
        else:
            files = [file for file in location.files() if file.endswith(".lean")]
        await self.workspace.graph.scan(location.file is None, files, unsaved)
        if not set(files) <= set(self._named):
            self._named = sorted({*self._named, *files})
            self.store.remember("files", "", json.dumps(self._named))

    def dependencies_changed(self) -> bool:
        """Whether one has been built again since the files were read."""
        now = self.workspace.graph.environment_of
        return any(now(name) != module.source.environment for name, module in self.snapshot.modules.items())

    async def refresh(self) -> None:
        await self.read()
        await self.settle()

    async def read(self) -> None:
        """Reads the files as they stand."""
        rows = self.targets.rows.values()
        self.reader.by_source = {row.module for row in rows if row.name.startswith("_example_")}
        await self._scan({})
        self._assembler.guide(GUIDES.validate_json(self.store.recall("guides") or "{}"))
        snapshot = self._assembler.snapshot(await self.reader.read(self.workspace.graph.texts, {}))
        first, before = not self.snapshot.modules, self.standings()
        if first and all(module.reading.fault for module in snapshot.modules.values()):
            raise Problem(f"Lean cannot read {snapshot.blueprint.faults[0]}")
        self.snapshot = snapshot
        for file in self.journal.notice_saves(snapshot, before, self.standings()):
            self.saved |= {} if first else {file: time.monotonic()}
        self.reader.save(snapshot.modules)

    async def include(self, file: str) -> None:
        """Reads a file from now on, even if no library has it."""
        if self.location.file not in (None, file):
            raise Problem(f"The run that is going on is limited to {self.location.file}. Stop it first.")
        self._named = sorted({*self._named, file})
        self.store.remember("files", "", json.dumps(self._named))
        await self.refresh()

    def language_server(self) -> LanguageServer:
        if self._server is None:
            from ...lean.project.langserver import LanguageServer

            self._server = LanguageServer(self.workspace)
        return self._server

    async def close(self) -> None:
        if self._server:
            await self._server.close()
        await self.workspace.close()

    async def preview(self, texts: Mapping[str, str], restates: bool, imports: bool) -> Snapshot:
        """The project as it would be with `texts`, by module. Finished modules are trusted unless it `restates`."""
        modules = self.snapshot.modules
        current = {name: module.source.raw for name, module in modules.items()}
        if not imports:
            others = () if restates else modules.keys() - texts.keys()
            trusted = {
                n: modules[n] for n in others if self.blueprint.unfinished.isdisjoint(self.snapshot.names[n])
            }
            return self._assembler.snapshot(await self.reader.read(current | dict(texts), trusted))
        try:
            await self._scan(current | dict(texts))
            return self._assembler.snapshot(await self.reader.read(self.workspace.graph.texts, {}))
        finally:
            await self._scan(current)

    def adopt(self, snapshot: Snapshot) -> None:
        """After the files have been written to match it."""
        graph = self.workspace.graph
        for name, module in snapshot.modules.items():
            if graph.texts.get(name) is not module.source.raw:
                graph.keep_header(name, module.source.raw, module.source.header)
        graph.texts = {name: module.source.raw for name, module in snapshot.modules.items()}
        self.snapshot = snapshot

    async def settle(self, named_targets: Collection[str] = ()) -> None:
        blueprint, file = self.blueprint, self.location.file

        def eligible(name: str) -> bool:
            return file in (None, blueprint[name].file) and not self.history.author(blueprint[name])

        await self.targets.update(self.snapshot, eligible, named_targets)
        if not blueprint.holed <= self._opened:
            self._opened |= blueprint.holed
            self.store.remember("opened", "", json.dumps(sorted(self._opened)))

    def standings(self, live: Mapping[str, Standing] | None = None, of: Snapshot | None = None) -> Standings:
        blueprint = (of or self.snapshot).blueprint
        marks = self.history.marks(blueprint)
        return Standings(blueprint, self.settings.policy, {**marks, **live} if live else marks)

    def board(self, standings: Standings | None = None) -> Board:
        return self._boards.board(standings or self.standings(), self.history.authors(self.blueprint))


@asynccontextmanager
async def open_project(
    location: Location,
    settings: Settings,
    say: Say,
    supervising: bool = False,
    targets: Collection[str] = (),
    prepare: Callable[[Project], Awaitable[None]] | None = None,
) -> AsyncGenerator[Project]:
    """If the first reading of a new project fails, its state folder is removed again."""
    if not location.is_lake and not any(file.endswith(".lean") for file in location.files()):
        raise Problem(f"There are no Lean files in {location.root}.")
    async with locked(location, supervising, say):
        store = Store(location.state, thorough=supervising)
        try:
            disown_foreign(location, store)
            if supervising:
                announce(store, Run("reading"))
                # Whoever sent these to an earlier supervisor has been told that it stopped.
                store.remove(Request, col(Request.state) != "new")
            launcher = await Launcher.create(location.root, say)
            workspace = Workspace(location, launcher, store, location.state, settings.limits)
            project = Project(location, settings, store, workspace, say)
            try:
                project.journal.recover()
                await project.read()
                # A blueprint's edges have to be known before the targets are chosen.
                await (prepare or guidance.discover)(project)
                await project.settle(targets)
                (location.state / "read").touch()
                yield project
                project.reader.save(project.snapshot.modules)
            finally:
                await project.close()
        finally:
            store.close()
