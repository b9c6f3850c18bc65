"""The revisions, newest first: who changed what, and why."""

import time
from collections.abc import Iterable

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Container

from ...core.errors import Refused
from ...core.node import Status
from ...core.revision import PERSON, Revision, RevisionState
from ..actions.requests import Undo
from ..reports.views import GLYPHS
from . import painting
from .bars import Footer, TopBar
from .changes import ChangeDialog
from .frame import BaseScreen, Hint
from .overview import WIDE
from .painting import Lines, heading, line, prose, spread
from .panes import Page, Rows

# So many more are read each time that the cursor reaches the oldest.
BATCH = 200


def _who(revision: Revision) -> str:
    return "editor" if revision.author == PERSON else revision.author


class Timeline(BaseScreen):
    def __init__(self) -> None:
        super().__init__()
        self._rows = Rows[Revision]("revisions", self._paint, lambda revision: revision.id)
        self._rows.empty, self._rows.leads = "Nothing has changed yet.", True
        self._rows.entitle("Timeline")
        self._page, self._bars = Page("revision"), (TopBar(), Footer())
        self._most = BATCH
        self._read: object = None
        self._drawn: object = None

    def compose(self) -> ComposeResult:
        yield from (self._bars[0], Container(self._rows, self._page, id="halves"), self._bars[1])

    def _paint(self, revision: Revision, width: int) -> Text:
        colours, undone = self.frame.colours, revision.state == RevisionState.UNDONE
        left = line(
            (f"{revision.id:>4} {time.strftime('%H:%M', time.localtime(revision.at))} ", colours["muted"]),
            (f"{_who(revision).removeprefix('claude-')[:10]:<11}", colours["keyword"]),
            (revision.summary[:300], colours["muted" if undone else "foreground"]),
        )
        return spread(left, line(("undone" if undone else "", colours["stuck"])), width)

    def _lines(self, revision: Revision) -> Lines:
        colours = self.frame.colours
        when = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(revision.at))
        lines = [
            line(
                (_who(revision), colours.bold("keyword")), (f" · {revision.kind} · {when}", colours["muted"])
            )
        ]
        lines += prose(revision.summary)
        statuses = revision.statuses
        lines += heading("Statuses afterwards", colours) if statuses else []
        for name, status in list(statuses.items())[:200]:
            word = f"{GLYPHS[Status(status)]} {status}" if status else "− removed"
            lines.append(line((f"{word:<14}", colours[status or "muted"]), name))
        return [*lines, Text(), *painting.diff(revision.diff, colours)]

    def redraw(self) -> None:
        feed, rows = self.frame.feed, self._rows
        self._most += BATCH if rows.cursor == self._most - 1 else 0
        if self._read != (read := (feed.revision, feed.changes, self._most)):
            self._read, at_top = read, not rows.cursor
            rows.show(feed.store.revisions.recorded(last=self._most)[::-1])
            if at_top:
                rows.point(0)
        if (revision := rows.current) and self._drawn != (
            drawn := (revision.id, revision.state, self.frame.colours)
        ):
            self._drawn = drawn
            self._page.entitle(
                f"Revision {revision.id}", "undone" if revision.state == RevisionState.UNDONE else ""
            )
            self._page.show(self._lines(revision), afresh=True)
        self.set_class(self.frame.size.width >= WIDE, "wide")
        for bar in self._bars:
            bar.redraw()

    def hints(self) -> Iterable[Hint]:
        return [("down", "older"), ("up", "newer"), ("undo", "undo this"), "redo", "next_pane", "back"]

    def do_open(self) -> None:
        self.set_focus(self._page)

    def do_undo(self) -> object:
        if not (revision := self._rows.current):
            raise Refused("There is no revision to undo.")
        return self.frame.push_screen(
            ChangeDialog(f"Undo revision {revision.id}", lambda _: Undo(revision.id))
        )

    def do_timeline(self) -> None:
        self.close()
