"""A supervisor with its watcher and its queue of actions."""

import asyncio
import gc
from collections.abc import AsyncGenerator
from contextlib import asynccontextmanager

from ..project.watcher import watch
from ..run.scope import Scope
from ..run.supervisor import Supervisor
from .handlers import serve_queue
from .opening import OpenProject


@asynccontextmanager
async def supervising(
    opened: OpenProject, scope: Scope | None = None, paused: bool = False
) -> AsyncGenerator[Supervisor]:
    """A supervisor that follows saves and answers other processes' actions."""
    # Each write makes an object for each command of its file. At Python's default, that sets off full collections.
    gc.set_threshold(20_000)
    supervisor = Supervisor(opened.editor, opened.attempts, scope or Scope(), paused)
    services = [
        asyncio.create_task(watch(opened.project, supervisor.files_changed, opened.editor.is_busy)),
        asyncio.create_task(serve_queue(supervisor)),
    ]
    for service in services:
        service.add_done_callback(supervisor.ended)
    try:
        yield supervisor
    finally:
        for service in services:
            service.cancel()
        await asyncio.gather(*services, return_exceptions=True)
        await supervisor.close()
