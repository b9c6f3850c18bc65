"""One visit to the dashboard, from reaching a supervisor to leaving it."""

import contextlib
from collections.abc import AsyncGenerator
from dataclasses import replace

from ...lean.install import Say
from ...store.store import Store
from .. import settings
from . import colours
from .application import Dashboard
from .feed import Feed
from .host import Orders
from .keymap import Keymap
from .link import Link

# The fact that says that this project has had a dashboard before.
VISITED = "dashboard"


def _is_first(orders: Orders) -> bool:
    if not Store.exists(orders.location.state):
        return True
    with contextlib.closing(Store(orders.location.state)) as store:
        return not store.recall(VISITED)


async def _join(dashboard: Dashboard, orders: Orders, start: bool) -> None:
    """A run keeps its own options, but for those that can be changed while it goes on."""
    given = {
        name: value for name, value in orders.flags.items() if value not in (None, []) and value is not False
    }
    if limits := {name: given.pop(name) for name in ("workers", "budget") if name in given}:
        await dashboard.send("configure", **limits)
    if start:
        await dashboard.send("resume")
    kept = " It keeps its own model, scope and options." if given or orders.only or orders.skip else ""
    dashboard.tell(f"Joined the run that was going on.{kept}")


@contextlib.asynccontextmanager
async def visit(orders: Orders, start: bool, say: Say) -> AsyncGenerator[Dashboard]:
    """Whatever is wrong with the settings or the project is raised before anything is drawn."""
    chosen = settings.load(orders.location.root, orders.flags, say)
    keymap, themes = Keymap(chosen.keys), colours.load(settings.config_folder() / "themes", chosen.theme)
    link = Link(replace(orders, paused=not start and _is_first(orders)))
    try:
        await link.attach(say)
        with contextlib.closing(Store(orders.location.state)) as store:
            dashboard = Dashboard(Feed(store, link.alive), link, keymap, themes)
            if link.pid is None:
                await _join(dashboard, orders, start)
            store.remember(VISITED, "", "yes")
            yield dashboard
    finally:
        await link.close()
