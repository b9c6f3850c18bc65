"""The text field. It grows with its text, and turns `\\forall` into `∀`."""

from textual import events
from textual.widgets import TextArea

from ...core.text import visible
from .abbreviations import expansion
from .frame import BaseScreen, frame_of, key_of
from .painting import line

# While it holds one line, these are the screen's. In a longer text they move the cursor.
_VERTICAL = ("up", "down")
_EDITING = ("left", "right", "home", "end", "backspace", "delete")


class Field(TextArea):
    def __init__(
        self, id: str, title: str = "", text: str = "", placeholder: str = "", lines: bool = False
    ) -> None:
        """`lines` says whether it may hold more than one."""
        super().__init__(visible(text), id=id, highlight_cursor_line=False, placeholder=placeholder)
        self.border_title, self.takes_lines = line(title) if title else None, lines
        self.cursor_blink = False

    def on_mount(self) -> None:
        self.move_cursor(self.document.end)

    def fill(self, text: str) -> None:
        self.replace(visible(text), (0, 0), self.document.end)
        self.move_cursor(self.document.end)

    def _expand(self, finished: bool) -> None:
        row, column = self.cursor_location
        if found := expansion(self.document[row][:column], finished):
            self.replace(found[1], (row, column - found[0]), (row, column), maintain_selection_offset=False)

    async def _on_key(self, event: events.Key) -> None:
        # Textual would call the base class's handler after this one.
        if event.key in _EDITING or (event.key in _VERTICAL and self.document.line_count > 1):
            return
        key, screen = key_of(event), self.screen
        assert isinstance(screen, BaseScreen)
        if event.is_printable and event.character:
            self.replace(event.character, *self.selection, maintain_selection_offset=False)
            self._expand(finished=False)
        elif "newline" in frame_of(self).keymap.named(key):
            self._expand(finished=True)
            self.insert("\n" if self.takes_lines else "")
        else:
            self._expand(finished=True)
            if not await screen.press(key):
                return
        event.stop()
        event.prevent_default()
