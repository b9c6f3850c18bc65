"""What every screen shares: the feed, the colours, and the way from a key to a command."""

import inspect
from collections.abc import Callable, Coroutine, Generator, Iterable, Sequence
from contextlib import contextmanager
from typing import Any, ClassVar, cast

from textual import events
from textual.app import App
from textual.binding import BindingsMap
from textual.dom import DOMNode
from textual.screen import Screen

from ...core.calls import Answer
from ...core.errors import Problem, Refused
from ..actions.requests import Action, Told
from .colours import BUNDLED, Colours
from .feed import Feed
from .keymap import COMMANDS, Keymap
from .link import SupervisorLink

# A command's name, and what to call it here if not by its label.
Hint = str | tuple[str, str]
MESSAGE_SECONDS = 8


class Frame(App[str], inherit_bindings=False):
    """It exits with what to tell the person afterwards."""

    CSS_PATH = BUNDLED / "dashboard.tcss"
    ENABLE_COMMAND_PALETTE = False
    TITLE = "formalize"

    def __init__(self, feed: Feed, link: SupervisorLink, keymap: Keymap, themes: Sequence[Colours]) -> None:
        super().__init__()
        self.feed, self.link, self.keymap, self.themes = feed, link, keymap, list(themes)
        # `set_keymap` would drop a key that two commands share, and cannot leave a command without one.
        self._bindings = BindingsMap(keymap.bindings())
        for each in themes:
            self.register_theme(each.for_textual())
        self.theme = f"formalize-{self.colours.name}"
        # What the footer says, in which colour, and since when.
        self.message: tuple[str, str, float] = ("", "", 0)

    @property
    def colours(self) -> Colours:
        return self.themes[0]

    def tell(self, text: str, role: str = "accent") -> None:
        self.message = text, role, self.feed.clock()
        self.redraw()

    def redraw(self) -> None:
        # While it closes, timers still fire, and screens that have lost their widgets are still on the stack.
        if not self.is_running:
            return
        if self.feed.clock() - self.message[2] > MESSAGE_SECONDS:
            self.message = "", "", 0
        for screen in reversed(self.screen_stack):
            if isinstance(screen, BaseScreen) and screen.is_ready:
                screen.redraw()
                if not screen.floats:
                    break

    @contextmanager
    def lending_the_terminal(self) -> Generator[None]:
        """Nothing is drawn meanwhile."""
        with self.batch_update(), self.suspend():
            yield
        self.refresh(layout=True)

    async def send(self, action: Action[Answer]) -> Answer:
        return await self.link.send(self.feed.store, action)

    def act(self, action: Action[Told]) -> None:
        """Sends an action in the background, and tells what came of it."""

        async def work() -> None:
            try:
                self.tell((await self.send(action)).text)
            except (Refused, Problem) as error:
                self.tell(str(error), "refuted")

        self.run_worker(work())

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            self.message = "", "", 0
            # Textual would queue text for the field, where a later key's binding overtakes it.
            if (take := getattr(self.focused, "take_input", None)) and take(event):
                return
        await super().on_event(event)


def frame_of(node: DOMNode) -> Frame:
    return cast(Frame, node.app)  # pyright: ignore[reportUnknownMemberType]


class BaseScreen(Screen[None], inherit_bindings=False):
    """A screen whose keys come from the keymap."""

    # Whether it is a dialog over another screen. The application's commands do not work there.
    floats: ClassVar[bool] = False
    offers_help: ClassVar[bool] = True
    is_ready = False

    @property
    def frame(self) -> Frame:
        return frame_of(self)

    def on_mount(self) -> None:
        self.is_ready = True
        self.set_focus(next(iter(self.focus_chain), None))
        self.begin()
        self.redraw()

    def on_screen_resume(self) -> None:
        self.frame.redraw()

    def begin(self) -> None:
        """Called once its widgets are there."""

    def redraw(self) -> None:
        """Brings it up to date with the feed. It is called often, so it has to be cheap when nothing is new."""

    def hints(self) -> Iterable[Hint]:
        """The commands for the footer, the most useful first."""
        return ()

    def handlers(self) -> Iterable[object]:
        return (self.focused, self) if self.floats else (self.focused, self, self.frame)

    def handler(self, name: str) -> Callable[[], object] | None:
        assert name in COMMANDS
        return next(filter(None, (getattr(each, f"do_{name}", None) for each in self.handlers())), None)

    async def perform(self, name: str) -> None:
        try:
            if (handler := self.handler(name)) and inspect.isawaitable(outcome := handler()):
                await outcome
        except (Refused, Problem) as error:
            self.frame.tell(str(error), "refuted")
        self.frame.redraw()

    action_perform = perform

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "perform" or bool(self.handler(str(parameters[0])))

    def spawn(self, work: Coroutine[Any, Any, None]) -> None:
        """It is cancelled when the screen closes."""
        self.run_worker(work)

    def close(self) -> None:
        if self.frame.screen is self:
            self.frame.pop_screen()

    def do_back(self) -> None:
        self.close()

    def do_next_pane(self) -> None:
        self.focus_next()

    def do_previous_pane(self) -> None:
        self.focus_previous()
