"""A supervisor that runs in the test's own process."""

import asyncio
import contextlib
import time

from formalize.app.actions import queue
from formalize.app.actions.supervising import supervising


class Watched:
    def __init__(self, supervisor, loaded, work):
        self.supervisor, self.loaded, self._work = supervisor, loaded, work

    async def until(self, condition):
        deadline = time.monotonic() + 240
        while not condition():
            assert not self._work.done(), self._work.result()
            assert time.monotonic() < deadline, (self.supervisor.board.run, self.statuses)
            await asyncio.sleep(0.02)

    @property
    def statuses(self):
        return {name: card.status for name, card in self.supervisor.board.cards.items()}

    async def becomes(self, **statuses):
        await self.until(lambda: all(self.statuses.get(name) == status for name, status in statuses.items()))

    async def holds(self, reason):
        await self.until(
            lambda: [each.reason for each in self.supervisor.editor.proposals.waiting] == [reason]
        )

    async def do(self, action):
        return await queue.send(self.loaded.store, lambda: True, action)


@contextlib.asynccontextmanager
async def watched(opening, paused=True):
    async with opening as loaded, supervising(loaded, paused=paused) as supervisor:
        work = asyncio.create_task(supervisor.run())
        try:
            yield Watched(supervisor, loaded, work)
        finally:
            work.cancel()
            await asyncio.gather(work, return_exceptions=True)
