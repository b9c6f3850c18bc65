"""The small dialogs: a question, a form, the palette and the help."""

from collections.abc import Callable, Iterable, Mapping

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.fuzzy import FuzzySearch
from textual.widget import Widget

from ...core.errors import Problem, Refused
from ...core.node import Status
from ..actions.requests import Action, Response
from ..reports.views import GLYPHS
from .bars import Footer
from .field import Field
from .frame import BaseScreen, Hint
from .keymap import MOVING, TABLE, KeyCommand
from .painting import Lines, heading, line, prose, spread
from .panes import Page, Rows

MEANINGS = {
    Status.OPEN: "has a sorry, and waits for a prover",
    Status.PROVING: "a prover has it",
    Status.CONDITIONAL: "its proof checks, but something that it uses is not proved",
    Status.PROVED: "it and everything under it check",
    Status.STUCK: "the provers gave up on it",
    Status.REFUTED: "Lean has checked a proof of its negation",
    Status.BROKEN: "it does not compile, or rests on a forbidden axiom",
}


class Dialog(BaseScreen):
    floats = True

    def __init__(self, title: str) -> None:
        super().__init__()
        self._heading, self.page, self.footer = title, Page("page"), Footer()

    def body(self) -> Iterable[Widget]:
        return [self.page]

    def compose(self) -> ComposeResult:
        box = Vertical(*self.body(), self.footer, id="box")
        box.border_title = line(self._heading)
        yield box

    def redraw(self) -> None:
        self.footer.redraw()

    def do_page_down(self) -> None:
        self.page.do_page_down()

    def do_page_up(self) -> None:
        self.page.do_page_up()


class Confirmation(Dialog):
    """Only the key for yes says yes, so that one Enter too many approves nothing."""

    def __init__(self, title: str, text: str, yes: str, then: Callable[[], object]) -> None:
        super().__init__(title)
        self._text, self._yes, self._then = text, yes, then
        self.page.can_focus = False

    def begin(self) -> None:
        self.page.show(prose(self._text))

    def hints(self) -> Iterable[Hint]:
        return [("yes", self._yes), "no"]

    def do_yes(self) -> object:
        self.close()
        return self._then()

    def do_no(self) -> None:
        self.close()


class Form(Dialog):
    """Asks for an action's arguments. A refusal is shown in place, and what was typed stays."""

    def __init__(
        self,
        title: str,
        about: str,
        fields: list[Field],
        action: Callable[[Mapping[str, str]], Action[Response]],
    ) -> None:
        super().__init__(title)
        self._about, self._action, self._fields = about, action, fields
        self._busy = self.page.can_focus = False

    def body(self) -> Iterable[Widget]:
        return [*self._fields, self.page]

    def begin(self) -> None:
        self.page.show(prose(self._about, self.frame.colours["muted"]))

    def hints(self) -> Iterable[Hint]:
        return [
            ("open", "apply"),
            ("next_pane", "next field") if len(self._fields) > 1 else "newline",
            "back",
        ]

    async def _submit(self) -> None:
        try:
            action = self._action({field.id or "": field.text.strip() for field in self._fields})
            answer = await self.frame.send(action)
        except (Refused, Problem) as error:
            self.page.show(prose(str(error), self.frame.colours["refuted"]))
        else:
            self.close()
            self.frame.tell(answer.text)
        finally:
            self._busy = False

    def do_open(self) -> None:
        if not self._busy:
            self._busy = True
            self.spawn(self._submit())


class Palette(Dialog):
    """Every command that works on the screen below it."""

    def __init__(self, below: BaseScreen) -> None:
        super().__init__("Commands")
        groups = (group for title, group in TABLE.items() if title != MOVING)
        self._below = below
        self._commands = [
            each for group in groups for each in group if below.handler(each.name) and each.name != "palette"
        ]
        self._field = Field("query", placeholder="Type a part of a command's name")
        self._rows = Rows[KeyCommand]("commands", self._paint, lambda command: command.name)
        self._rows.empty, self._rows.leads, self._rows.can_focus = "No command matches.", True, False
        self._query: str | None = None

    def body(self) -> Iterable[Widget]:
        return [self._field, self._rows]

    def _paint(self, command: KeyCommand, width: int) -> Text:
        colours = self.frame.colours
        left = line((f"{command.name.replace('_', ' '):<12}", colours.bold()), command.help)
        return spread(left, line((self.frame.keymap.spelt(command.name), colours.bold("accent"))), width)

    def redraw(self) -> None:
        super().redraw()
        if (query := self._field.text.strip().lower()) == self._query:
            return
        self._query, fuzzy = query, FuzzySearch()

        def rank(command: KeyCommand) -> int | None:
            name = command.name.replace("_", " ")
            tests = (name == query, name.startswith(query), query in f"{name} {command.help.lower()}")
            return tests.index(True) if any(tests) else 3 if fuzzy.match(query, name)[0] else None

        ranks = {command: found for command in self._commands if (found := rank(command)) is not None}
        self._rows.show(sorted(ranks, key=ranks.__getitem__))
        self._rows.point(0)

    def on_text_area_changed(self) -> None:
        self.redraw()

    def hints(self) -> Iterable[Hint]:
        return [("open", "run"), "back"]

    def handlers(self) -> Iterable[object]:
        return self._rows, self

    async def do_open(self) -> None:
        self.redraw()
        if command := self._rows.current:
            self.close()
            await self._below.perform(command.name)


class Help(Dialog):
    def __init__(self) -> None:
        super().__init__("Keys")

    def begin(self) -> None:
        colours, keymap, lines = self.frame.colours, self.frame.keymap, Lines()
        for title, group in TABLE.items():
            lines += heading(title, colours)
            width = max(8, *(len(keymap.spelt(each.name, every=True)) + 2 for each in group))
            for each in group:
                keys = f"  {keymap.spelt(each.name, every=True):<{width}}"
                lines.append(line((keys, colours.bold()), each.help))
        lines += heading("Statuses", colours)
        lines += [
            line((f"  {GLYPHS[status]} {status:<13}", colours[status]), meaning)
            for status, meaning in MEANINGS.items()
        ]
        typing = "  \\forall, \\to, \\le and Lean's other abbreviations become ∀, → and ≤."
        self.page.show([*lines[1:], *heading("Typing", colours), line(typing)])

    def hints(self) -> Iterable[Hint]:
        return ["down", "up", "page_down", "back"]

    def do_help(self) -> None:
        self.close()

    do_quit = do_help
