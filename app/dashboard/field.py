"""The text field. It grows with its text, and turns `\\forall` into `∀`."""

from dataclasses import replace

from textual import events
from textual.binding import Binding
from textual.widgets import TextArea

from ...core.text import visible
from .abbreviations import expansion
from .frame import frame_of
from .painting import line

# While it holds one line, these are the screen's. In a longer text they move the cursor.
_VERTICAL = ("up", "down")
_EDITING = ("left", "right", "home", "end", "backspace", "delete")


class Field(TextArea):
    # With priority, a Backspace is carried out before the key that follows it.
    BINDINGS = [replace(each, priority=True) for each in Binding.make_bindings(TextArea.BINDINGS)]  # noqa: RUF012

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

    def check_consume_key(self, key: str, character: str | None = None) -> bool:
        edits = key in _EDITING or (key in _VERTICAL and self.document.line_count > 1)
        return edits or super().check_consume_key(key, character)

    def _write(self, text: str, expands: bool = False) -> None:
        with self.prevent(TextArea.Changed):
            self.replace(text, *self.selection, maintain_selection_offset=False)
            if expands:
                self._expand(finished=False)
        # As a message this would come after the next key, whose command would act on a stale selection.
        if changed := getattr(self.screen, "on_text_area_changed", None):
            changed()

    def take_input(self, event: events.Key | events.Paste) -> bool:
        """The result says whether it was text. Any other key is left to the bindings."""
        if isinstance(event, events.Paste):
            self._write(event.text)
        elif event.is_printable and event.character:
            self._write(event.character, expands=True)
        elif self.check_consume_key(event.key):
            return False
        else:
            self._expand(finished=True)
            if event.key not in frame_of(self).keymap.keys["newline"]:
                return False
            self.insert("\n" if self.takes_lines else "")
        return True
