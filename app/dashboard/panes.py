"""The two kinds of pane: a list with a cursor, and a page of text. Both draw only the lines in sight."""

from collections.abc import Callable, Hashable, Sequence
from itertools import zip_longest
from typing import Generic, TypeVar

from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual import events
from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from .frame import frame_of
from .painting import Lines, line

Row = TypeVar("Row")


class Pane(ScrollView, can_focus=True, inherit_bindings=False):
    _titles = ("", "")
    # The style and the width of this frame's lines. Textual works them out anew whenever it is asked.
    _canvas = (Style(), 0)

    @property
    def columns(self) -> int:
        return self.scrollable_content_region.width

    def entitle(self, title: str, subtitle: str = "") -> None:
        if (title, subtitle) != self._titles:
            self._titles = title, subtitle
            self.border_title, self.border_subtitle = line(title), line(subtitle) if subtitle else None

    def render_lines(self, crop: Region) -> list[Strip]:
        self._canvas = self.rich_style, self.columns
        return super().render_lines(crop)

    def strip(self, text: Text) -> Strip:
        style, columns = self._canvas
        segments = Segment.apply_style(text.render(frame_of(self).console), style)
        return Strip(Segment.adjust_line_length(list(segments), columns, style), columns)

    def go(self, y: float) -> None:
        self.scroll_to(y=y, animate=False, immediate=True, force=True)

    def move(self, lines: int) -> None:
        self.go(self.scroll_y + lines)

    def do_down(self) -> None:
        self.move(1)

    def do_up(self) -> None:
        self.move(-1)

    def do_page_down(self) -> None:
        self.move(max(self.size.height - 1, 1))

    def do_page_up(self) -> None:
        self.move(-max(self.size.height - 1, 1))

    def do_first(self) -> None:
        self.move(-self.virtual_size.height)

    def do_last(self) -> None:
        self.move(self.virtual_size.height)


class Rows(Pane, Generic[Row]):
    def __init__(
        self,
        id: str,
        paint: Callable[[Row, int], Text],
        key: Callable[[Row], Hashable],
        moved: Callable[[Row], object] = lambda _: None,
    ) -> None:
        """`paint` gets the width that it may fill. `moved` hears when the person moves the cursor."""
        super().__init__(id=id)
        self._paint, self._key, self._moved = paint, key, moved
        self.rows: Sequence[Row] = ()
        self.cursor = 0
        # What it says while it has no rows, and whether the cursor shows while another pane has the focus.
        self.empty, self.leads = "", False

    @property
    def current(self) -> Row | None:
        return self.rows[self.cursor] if self.rows else None

    def show(self, rows: Sequence[Row]) -> None:
        """The cursor stays on its row, wherever that now is."""
        key = None if self.current is None else self._key(self.current)
        cursor = next((at for at, row in enumerate(rows) if self._key(row) == key), self.cursor)
        self.rows, was, self.cursor = rows, self.cursor, max(0, min(cursor, len(rows) - 1))
        self.virtual_size = Size(0, len(rows))
        if self.cursor != was:
            self.point(self.cursor)
        self.refresh()

    def point(self, index: int) -> None:
        was, self.cursor = self.cursor, max(0, min(index, len(self.rows) - 1))
        margin = 1 if self.size.height > 4 else 0
        if self.size.height:
            self.go(
                min(max(self.scroll_y, self.cursor + margin + 1 - self.size.height), self.cursor - margin)
            )
        self.refresh_line(was)
        self.refresh_line(self.cursor)

    def move(self, lines: int) -> None:
        self.point(self.cursor + lines)
        if self.current is not None:
            self._moved(self.current)

    def on_resize(self) -> None:
        self.point(self.cursor)

    def on_click(self, event: events.Click) -> None:
        if (offset := event.get_content_offset(self)) is not None:
            self.move(offset.y + self.scroll_offset.y - self.cursor)

    def render_line(self, y: int) -> Strip:
        index, colours = y + self.scroll_offset.y, frame_of(self).colours
        if index >= len(self.rows):
            return self.strip(line((f" {self.empty}" if not index else "", colours["muted"])))
        text = self._paint(self.rows[index], self._canvas[1] - 2)
        text.truncate(max(self._canvas[1] - 1, 1), overflow="ellipsis", pad=True)
        if index != self.cursor or not (self.has_focus or self.leads):
            return self.strip(Text(" ") + text)
        text = line(("▌", colours["accent"])) + text
        text.stylize(colours.behind("cursor" if self.has_focus else "bar"))
        return self.strip(text)


class Page(Pane):
    """Long lines wrap under their own indentation. A line that it has been shown before is not wrapped again."""

    def __init__(self, id: str, follows: bool = False) -> None:
        """One that `follows` keeps its end in sight, until the person scrolls away from it."""
        super().__init__(id=id)
        self._follows = self._at_end = follows
        self.lines: Lines = []
        self._wrapped: dict[int, tuple[Text, Lines]] = {}
        self._shown: Lines = []
        self._width = 0

    @property
    def plain(self) -> str:
        return "\n".join(each.plain for each in self.lines)

    def _wrap(self, text: Text) -> Lines:
        if text.cell_len <= self._width or self._width < 8:
            return [text]
        console, plain = frame_of(self).console, text.plain
        # A diff's sign counts as indentation. What follows it hangs further in, so that it is not taken for one.
        signed = plain.startswith(("+", "-"))
        lead = min(len(plain) - len(plain[signed:].lstrip(" ")), self._width // 3)
        hang = lead + 2 * signed
        pieces = text[lead:].wrap(console, self._width - hang, overflow="fold")
        return [(Text(" " * hang) if index else text[:lead]) + piece for index, piece in enumerate(pieces)]

    def _in_sight(self) -> Lines:
        return self._shown[self.scroll_offset.y :][: self.size.height]

    def show(self, lines: Lines, afresh: bool = False) -> None:
        """`afresh` says that it is another text, so that the place in the old one is forgotten."""
        before, top = self._in_sight(), self.scroll_offset.y
        known = self._wrapped if self._width == self.columns else {}
        self.lines, self._width = lines, self.columns
        self._wrapped = {id(each): known.get(id(each)) or (each, self._wrap(each)) for each in lines}
        self._shown = [piece for each in lines for piece in self._wrapped[id(each)][1]]
        if self.virtual_size != (size := Size(0, len(self._shown))):
            # A page's height does not follow its text, so the screen need not be laid out and painted again.
            self.set_reactive(ScrollView.virtual_size, size)  # pyright: ignore[reportArgumentType]
            self._scroll_update(size)
        if self._follows and (afresh or self._at_end):
            self.go(len(self._shown))
            self._at_end = True
        elif afresh:
            self.go(0)
        # Scrolling repaints every line anyway.
        for y, (old, new) in enumerate(zip_longest(before, self._in_sight())):
            if old is not new and old != new:
                self.refresh_line(top + y)

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self._at_end = new_value >= self.max_scroll_y

    def on_resize(self) -> None:
        self.show(self.lines)

    def render_lines(self, crop: Region) -> list[Strip]:
        if self._width != self.columns:
            self.show(self.lines)
            self.refresh()
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        index = y + self.scroll_offset.y
        return self.strip(self._shown[index] if index < len(self._shown) else Text())

    def do_copy(self) -> None:
        frame_of(self).copy_to_clipboard(self.plain)
        frame_of(self).tell("Copied the pane's text.")
