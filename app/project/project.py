"""An open project: its files as Lean reads them, joined with its history."""

from __future__ import annotations

import logging
from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING

from ...core.blueprint import Blueprint, resolve
from ...core.errors import Problem
from ...core.hit import Findings
from ...core.paper import Guide
from ...core.standings import Standing, Standings
from ...lean.checker.requests import CheckerClient
from ...lean.project.assembly import Assembler
from ...lean.project.location import Location
from ...lean.project.names import NameCheck
from ...lean.project.reader import Reader
from ...lean.project.snapshot import Origin, Snapshot
from ...lean.project.workspace import Workspace
from ...lean.runtime.install import Say
from ...lean.runtime.program import Failure
from ...store.store import Store
from .board import Board
from .cards import BoardBuilder
from .history import History
from .settings import Settings
from .targets import Targets

if TYPE_CHECKING:
    from ...lean.project.langserver import LanguageServer


log = logging.getLogger(__name__)


class Project:
    def __init__(
        self, location: Location, settings: Settings, store: Store, workspace: Workspace, say: Say
    ) -> None:
        self.location, self.settings, self.store, self.workspace = location, settings, store, workspace
        self._say = say
        # The last thing said that a person should not miss.
        self.alerted = ""
        self.reader = Reader(workspace, store.cache, self.say)
        self.history = History(store)
        self.targets = Targets(store, workspace)
        self.names = NameCheck(workspace.graph)
        self._assembler = Assembler()
        self._assembler.guide(store.settings.guides.get() or {})
        self.snapshot = self._assembler.snapshot({})
        self._named, self._opened = store.settings.files.get(), set(store.settings.opened.get())
        self._boards = BoardBuilder(self.targets)

    @property
    def blueprint(self) -> Blueprint:
        return self.snapshot.blueprint

    def say(self, text: str) -> None:
        log.info("%s", text)
        self._say(text)

    def alert(self, text: str) -> None:
        self.alerted = text
        self.say(text)

    def resolve(self, text: str) -> str:
        return resolve(text, self.blueprint.nodes)

    async def search(self, query: str, limit: int = 10) -> Findings:
        from ...lean.search import search

        return await search(self.workspace, self.snapshot, query, limit, self.settings.embedding_model)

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
        self.name_files(files)

    def name_files(self, files: Collection[str]) -> None:
        """Has them read from now on, even if no library has them."""
        if not set(files) <= set(self._named):
            self._named = sorted({*self._named, *files})
            self.store.settings.files.set(self._named)

    async def read(self) -> None:
        """Reads the files as they stand. Only the editor calls this, under its lock."""
        self.reader.by_source = {
            each.module for each in self.targets.rows.values() if each.name.startswith("_example_")
        }
        await self._scan({})
        snapshot = self._assembler.snapshot(await self.reader.read(self.workspace.graph.texts, {}))
        if not self.snapshot.modules and all(module.reading.fault for module in snapshot.modules.values()):
            raise Problem(f"Lean cannot read {snapshot.blueprint.faults[0]}")
        self.snapshot = snapshot
        self.reader.save(snapshot.modules)

    def guide(self, guides: dict[str, Guide]) -> None:
        """Takes what a person's blueprint says of the declarations."""
        self.store.settings.guides.set(guides)
        self._assembler.guide(guides)
        self.snapshot = self._assembler.snapshot(self.snapshot.modules)

    def dependencies_changed(self) -> bool:
        """Whether one has been built again since the files were read."""
        now = self.workspace.graph.environment_of
        return any(now(name) != module.source.environment for name, module in self.snapshot.modules.items())

    def language_server(self) -> LanguageServer:
        from ...lean.project.langserver import LanguageServer

        return LanguageServer.of(self.workspace)

    async def close(self) -> None:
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
            return self._assembler.snapshot(
                await self.reader.read(current | dict(texts), trusted, strict=True)
            )
        try:
            await self._scan(current | dict(texts))
            return self._assembler.snapshot(
                await self.reader.read(self.workspace.graph.texts, {}, strict=True)
            )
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
            self.store.settings.opened.set(sorted(self._opened))

    def standings(self, live: Mapping[str, Standing] | None = None, of: Snapshot | None = None) -> Standings:
        blueprint = (of or self.snapshot).blueprint
        marks = self.history.marks(blueprint)
        return Standings(blueprint, self.settings.policy, {**marks, **live} if live else marks)

    def board(self, standings: Standings | None = None) -> Board:
        return self._boards.board(standings or self.standings(), self.history.authors(self.blueprint))
