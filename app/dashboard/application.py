"""The application: it keeps the feed moving, and has the commands that work on every screen."""

import gc
import time
from collections.abc import Mapping

from ...core.board import Phase
from ...core.errors import Problem, Refused
from ...core.node import Status
from ...core.text import counted, visible
from ..actions.requests import Approve, Configure, Pause, Redo, Resume, Undo
from .audit import AuditScreen
from .changes import ChangeDialog
from .dialogs import Confirmation, Form, Help, Palette
from .field import Field
from .frame import BaseScreen, Frame
from .inbox import CHANGED
from .overview import Overview
from .searching import SearchDialog
from .timeline import Timeline
from .triage import number

TICK_SECONDS = 0.15
# After catching up it rests this many times as long as that took, so that keys find it free on a busy machine.
REST, LONGEST_REST = 5, 1.0


def _limits(values: Mapping[str, str]) -> Configure:
    workers = number(values["workers"], "The number of provers")
    if workers is not None and not workers.is_integer():
        raise Refused("The number of provers has to be a whole number.")
    return Configure(None if workers is None else int(workers), number(values["budget"], "The budget"))


class Dashboard(Frame):
    _was_waiting = False
    _rested = 0.0
    _alert = ""

    def get_default_screen(self) -> Overview:
        self.feed.catch_up()
        self._was_waiting = bool(self._waiting())
        self._alert = self.feed.run.alert
        return Overview()

    def on_mount(self) -> None:
        # What has been loaded stays. Left to the collector, it would be walked in the middle of a key press.
        gc.freeze()
        self.set_interval(TICK_SECONDS, self._tick_if_rested)

    def _tick_if_rested(self) -> None:
        def rest() -> None:
            self._rested = time.monotonic() + min(REST * (time.monotonic() - began), LONGEST_REST)

        if (began := time.monotonic()) >= self._rested:
            self.tick()
            self.call_after_refresh(rest)

    def _waiting(self) -> list[str]:
        """Less what the person's own typing causes, since a bell at each save would be a nuisance."""
        items = self.feed.inbox.items
        return [f"{item.node} ({item.kind})" for item in items if item.kind not in (Status.BROKEN, CHANGED)]

    def tick(self) -> None:
        self.feed.catch_up()
        waiting = self._waiting()
        if waiting and not self._was_waiting:
            self.call_for(f"{waiting[0]} needs you.")
        self._was_waiting = bool(waiting)
        if (alert := self.feed.run.alert) and alert != self._alert:
            self._alert = alert
            self.tell(alert, "stuck")
        self.redraw()

    def call_for(self, text: str) -> None:
        """Rings the bell, and asks the terminal for a desktop notice. One that has none ignores the request."""
        self.bell()
        if self._driver and not self.is_headless:
            self._driver.write(f"\x1b]9;formalize: {' '.join(visible(text).split())}\x1b\\")
        self.tell(f"{text} Press {self.keymap.spelt('next')} to go there.", "stuck")

    def do_pause(self) -> None:
        resting = self.feed.run.phase in (Phase.PAUSED, Phase.STOPPED)
        self.tell("Starting…" if resting else "Pausing…")
        self.act(Resume() if resting else Pause())

    def do_configure(self) -> object:
        run = self.feed.run
        fields = [
            Field("budget", "Budget of this run, in dollars", placeholder=f"{run.budget:.2f}"),
            Field("workers", "Provers", placeholder=str(run.workers)),
        ]
        return self.push_screen(Form("Limits", "What you leave empty stays as it is.", fields, _limits))

    def do_approve_all(self) -> object:
        return self.push_screen(
            ChangeDialog("Approve all changed targets and held writes", lambda _: Approve(every=True))
        )

    def do_undo(self) -> object:
        return self.push_screen(ChangeDialog("Undo", lambda _: Undo()))

    def do_redo(self) -> object:
        return self.push_screen(ChangeDialog("Redo", lambda _: Redo()))

    def _open(self, screen: BaseScreen) -> object:
        """These screens stand side by side: going back from any of them leads to the overview."""
        if isinstance(self.screen, Timeline | AuditScreen):
            self.screen.close()
        return self.push_screen(screen)

    def do_timeline(self) -> object:
        return self._open(Timeline())

    def do_audit(self) -> object:
        return self._open(AuditScreen())

    def do_search(self) -> object:
        selected = next(screen.selected for screen in self.screen_stack if isinstance(screen, Overview))
        card = self.feed.cards.get(selected)
        return self.push_screen(SearchDialog(card.node if card else None))

    def do_help(self) -> object:
        return self.push_screen(Help())

    def do_palette(self) -> object:
        assert isinstance(self.screen, BaseScreen)
        return self.push_screen(Palette(self.screen))

    def do_theme(self) -> None:
        self.themes.append(self.themes.pop(0))
        self.theme = f"formalize-{self.colours.name}"
        self.tell(f'To keep this theme, put theme = "{self.colours.name}" in your config.toml.')

    def _leave(self) -> None:
        pid = self.link.pid if self.link.owns else None
        self.link.detach()
        ending = f", and `kill {pid}` stops it" if pid else ""
        self.exit(f"The run goes on. `formalize tui` joins it{ending}." if self.link.alive() else "")

    async def _resume_and_leave(self) -> None:
        try:
            await self.send(Resume())
        except (Refused, Problem) as error:
            self.tell(str(error), "refuted")
        else:
            self._leave()

    def do_detach(self) -> object:
        if not (self.link.owns and self.feed.run.phase == Phase.PAUSED):
            return self._leave()
        text = "The run is paused. Left like that it would do nothing."
        return self.push_screen(
            Confirmation(
                "Detach?", text, "resume and detach", lambda: self.run_worker(self._resume_and_leave())
            )
        )

    def do_quit(self) -> object:
        if not self.link.owns:
            return self._leave()
        if not (provers := self.feed.run.provers):
            return self.exit("")
        text = (
            f"This stops {counted(len(provers), 'prover')} at work. The next run carries on from here.\n"
            f"To leave them working, say no and press {self.keymap.spelt('detach')} to detach."
        )
        return self.push_screen(Confirmation("Stop the run?", text, "stop and quit", lambda: self.exit("")))
