"""The supervisor that a dashboard starts, in a process of its own.

On its standard output it says that it is ready, and at last why it ended, if a person should know that.
"""

import asyncio
import os
import sys
from contextlib import suppress

from ...core.errors import FAULT
from ...lean.runtime.install import Say
from ..actions.opening import open_project
from ..actions.supervising import supervising
from ..dashboard.options import DETACH, READY, RunOptions
from ..project import settings
from ..run.loop import RunLoop
from ..run.scope import Scope
from .shell import explained


def _tell_dashboard(text: bytes) -> None:
    with suppress(BrokenPipeError):
        os.write(sys.stdout.fileno(), text[:4000])


async def host(options: RunOptions, say: Say) -> None:
    """Stops when its input closes, as it does however the dashboard ends, unless it was told to detach."""
    loop, me, location = asyncio.get_running_loop(), asyncio.current_task(), options.location
    run: RunLoop | None = None

    def heard() -> None:
        loop.remove_reader(sys.stdin)
        if os.read(sys.stdin.fileno(), len(DETACH)) == DETACH and run:
            run.attached = False
        elif me:
            me.cancel()

    loop.add_reader(sys.stdin, heard)
    try:
        # The dashboard has read the same settings, and has said what there was to say about them.
        chosen = settings.load(location.root, options.flags, lambda _: None)
        async with (
            open_project(location, chosen, say, supervising=True) as opened,
            supervising(
                opened, Scope.parse(opened.project, options.only, options.skip), options.paused
            ) as supervisor,
        ):
            if not options.paused:
                supervisor.require_provers()
            run = RunLoop(supervisor, attached=True)
            _tell_dashboard(READY)
            await run.run()
            _tell_dashboard(b"The time limit was reached." if supervisor.out_of_time else b"")
    except asyncio.CancelledError:
        pass
    except Exception as error:
        _tell_dashboard((explained(error) or FAULT).encode(errors="replace"))
        raise
