"""Opens a project with the owners of its files and of its attempts."""

import logging
from collections.abc import AsyncGenerator, Awaitable, Callable, Collection
from contextlib import AsyncExitStack, asynccontextmanager, closing
from dataclasses import dataclass

from ...core.board import Phase, Run
from ...core.errors import Problem
from ...lean.project.location import Location
from ...lean.project.workspace import Workspace
from ...lean.runtime.install import Say
from ...lean.runtime.launcher import Launcher
from ...store.store import Store
from ..papers import guidance
from ..project.lock import disown_foreign, locked
from ..project.log import logging_to
from ..project.project import Project
from ..project.settings import Settings
from ..revisions.editor import Editor
from ..run.attempts import Attempts
from .warm import WarmProject, WarmProjects, take_over

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class OpenProject:
    project: Project
    editor: Editor
    attempts: Attempts


@asynccontextmanager
async def open_project(
    location: Location,
    settings: Settings,
    say: Say,
    supervising: bool = False,
    launcher: Launcher | None = None,
    targets: Collection[str] = (),
    prepare: Callable[[Project], Awaitable[None]] = guidance.discover,
    warm: WarmProjects | None = None,
) -> AsyncGenerator[OpenProject]:
    """If the first reading of a new project fails, its state folder is removed again.

    With `warm`, its Lean processes come from there, and stay there afterwards.
    """
    if not location.is_lake and not any(file.endswith(".lean") for file in location.files()):
        raise Problem(f"There are no Lean files in {location.root}.")
    async with AsyncExitStack() as stack:
        await stack.enter_async_context(locked(location, supervising, say))
        stack.enter_context(logging_to(location.state, settings))
        store = stack.enter_context(closing(Store(location.state, thorough=supervising)))
        disown_foreign(location, store)
        if supervising:
            store.view.run.set(Run(Phase.READING))
            # Whoever sent the others to an earlier supervisor has been told that it stopped.
            store.queue.clear(keep_new=True)
        launcher = launcher or await Launcher.create(location.root, say)
        log.info(
            "Lean %s from %s, sandbox %s",
            launcher.toolchain.version,
            launcher.toolchain.origin,
            launcher.sandbox.program,
        )
        kept = WarmProject()
        if warm:
            kept = await stack.enter_async_context(warm.lease(location.root, launcher, settings.limits))
        workspace = Workspace(
            location, launcher, store.cache, location.state, settings.limits, kept.residents
        )
        project = Project(location, settings, store, workspace, say)
        stack.push_async_callback(project.close)
        if kept.reader:
            project.reader.inherit(kept.reader)
        kept.reader = project.reader
        if supervising and settings.background_seconds:
            await take_over(location.root, workspace.pool)
        attempts = Attempts(project)
        editor = Editor(project, attempts)
        # A blueprint's edges have to be known before the targets are chosen.
        await editor.open(lambda: prepare(project), targets)
        (location.state / "read").touch()
        yield OpenProject(project, editor, attempts)
        project.reader.save(project.snapshot.modules)
