"""Opens the dashboard, from reaching a supervisor to leaving it."""

import contextlib
from collections.abc import AsyncGenerator
from dataclasses import replace

from ...lean.runtime.install import Say
from ...store.store import Store
from ..actions.requests import Configure, Resume
from ..project import settings
from . import colours
from .application import Dashboard
from .feed import Feed
from .keymap import Keymap
from .link import SupervisorLink
from .options import RunOptions


def _is_first(options: RunOptions) -> bool:
    if not Store.exists(options.location.state):
        return True
    with contextlib.closing(Store(options.location.state)) as store:
        return not store.settings.had_dashboard.get()


async def _join(dashboard: Dashboard, options: RunOptions, start: bool) -> None:
    """A run keeps its own options, but for those that can be changed while it goes on."""
    given = {
        name: value for name, value in options.flags.items() if value not in (None, []) and value is not False
    }
    if limits := {name: given.pop(name) for name in ("workers", "budget") if name in given}:
        await dashboard.send(Configure(**limits))
    if start:
        await dashboard.send(Resume())
    kept = " It keeps its own model, scope and options." if given or options.only or options.skip else ""
    dashboard.tell(f"Joined the run that was going on.{kept}")


@contextlib.asynccontextmanager
async def open_dashboard(options: RunOptions, start: bool, say: Say) -> AsyncGenerator[Dashboard]:
    """Whatever is wrong with the settings or the project is raised before anything is drawn."""
    chosen = settings.load(options.location.root, options.flags, say)
    keymap, themes = Keymap(chosen.keys), colours.load(settings.config_folder() / "themes", chosen.theme)
    link = SupervisorLink(replace(options, paused=not start and _is_first(options)))
    try:
        await link.attach(say)
        with contextlib.closing(Store(options.location.state)) as store:
            dashboard = Dashboard(Feed(store, link.alive), link, keymap, themes)
            if link.pid is None:
                await _join(dashboard, options, start)
            store.settings.had_dashboard.set(True)
            yield dashboard
    finally:
        await link.close()
