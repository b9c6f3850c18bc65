"""Sits at the dashboard: presses keys, and reads the screen."""

import asyncio
import contextlib
import time

from textual._xterm_parser import XTermParser

from formalize.app.dashboard.opening import open_dashboard
from formalize.app.dashboard.options import RunOptions
from formalize.lean.project.location import Location


class Keyboard:
    def __init__(self, pilot):
        self.pilot, self.app, self.feed = pilot, pilot.app, pilot.app.feed

    @property
    def screen(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    @property
    def selected(self):
        return self.app.screen_stack[0].selected

    def status(self, name):
        return self.feed.cards[name].status if name in self.feed.cards else None

    async def press(self, *keys):
        await self.pilot.press(*keys)

    async def type(self, text):
        """In one burst, as a fast typist or a terminal without bracketed paste sends it."""
        for event in XTermParser().feed(text):
            self.app.post_message(event)
        await self.pilot.pause()
        await self.pilot.pause()

    async def until(self, condition, seconds=240):
        """The limit only keeps a failing test from hanging."""
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, f"it never happened:\n{self.screen}"
            await asyncio.sleep(0.05)

    async def sees(self, *texts):
        await self.until(lambda: all(text in self.screen for text in texts))

    async def becomes(self, **statuses):
        await self.until(lambda: all(self.status(name) == status for name, status in statuses.items()))

    async def select(self, name):
        await self.until(lambda: name in self.feed.cards)
        await self.press("slash")
        await self.type(name)
        await self.until(lambda: self.selected == name)
        await self.press("escape")

    async def check(self, *texts):
        await self.press("enter")
        await self.sees("enter apply", *texts)

    async def apply(self, *texts):
        await self.sees("enter apply", *texts)
        depth = len(self.app.screen_stack)
        await self.press("enter")
        await self.until(lambda: len(self.app.screen_stack) < depth)


@contextlib.asynccontextmanager
async def at_dashboard(project, monkeypatch, path="A.lean", start=False, **flags):
    """As `formalize tui` opens it, with a supervisor in a process of its own."""
    for name, value in project.env.items():
        monkeypatch.setenv(name, value)
    async with open_dashboard(
        RunOptions(Location.find(project.root / path), flags), start, print
    ) as application:
        async with application.run_test(size=(130, 40)) as pilot:
            yield Keyboard(pilot)
        application.link._read = 0
        assert "Traceback" not in (said := "\n".join(application.link.heard())), said
