"""The panes that show the selected node: its page, its neighbourhood, and the trace of one attempt."""

from textual.app import ComposeResult
from textual.containers import Container, Vertical

from ...core.attempt import Attempt, foremost
from . import detail
from .frame import frame_of
from .neighbourhood import diagram
from .painting import heading, prose
from .panes import Page
from .trace import Tail

# How much of a trace is kept beside the tree, and when its pane is opened.
GLIMPSE, WHOLE = 120, 4000


class Inspector(Container):
    def __init__(self) -> None:
        super().__init__()
        self.page, self.around, self.trace = Page("node"), Page("around"), Page("trace", follows=True)
        self.around.entitle("Neighbourhood")
        self._name: str | None = None
        self._drawn: object = None
        self._attempts: list[Attempt] = []
        # The attempt that the person stepped to, and the newest that bears on the node, which is shown otherwise.
        self._pinned: int | None = None
        self._newest: int | None = None
        self._tail: Tail | None = None
        self._ending = ""

    def compose(self) -> ComposeResult:
        yield self.page
        yield Vertical(self.around, self.trace, id="beside")

    def step(self, by: int) -> None:
        ids = [each.id for each in self._attempts]
        if self._tail and self._tail.attempt in ids:
            chosen = ids[max(0, min(ids.index(self._tail.attempt) + by, len(ids) - 1))]
            self._pinned = None if chosen == self._newest else chosen

    def show(self, name: str, otherwise: str, wide: bool, whole_trace: bool) -> None:
        """`otherwise` is what it says if there is no such node."""
        frame, afresh = frame_of(self), name != self._name
        feed, colours = frame.feed, frame.colours
        if afresh:
            self._name, self._pinned = name, None
        if name not in feed.cards:
            self._attempts = []
            if self._drawn != (otherwise, colours):
                self._drawn = otherwise, colours
                self.page.entitle("Node")
                self.page.show(prose(otherwise), afresh)
                self.around.show([])
        else:
            record = detail.NodeRecord.read(feed, name)
            self._attempts = record.attempts
            current = [each for each in record.attempts if not record.is_outdated(each)] or record.attempts
            self._newest = foremost(current).id if current else None
            if self._drawn != (drawn := (record.state, feed.changes, colours, wide)):
                self._drawn, lines = drawn, detail.page(record, colours)
                if wide:
                    self.around.show(diagram(feed, name, colours, levels=2), afresh)
                else:
                    lines += [*heading("Neighbourhood", colours), *diagram(feed, name, colours)]
                self.page.entitle(name, record.card.node.place)
                self.page.show(lines, afresh)
        self._show_trace(WHOLE if whole_trace else GLIMPSE)

    def _show_trace(self, most: int) -> None:
        frame, attempts = frame_of(self), self._attempts
        if not attempts:
            if self._tail or not self.trace.lines:
                self._tail = None
                self.trace.entitle("Trace")
                self.trace.show(prose("No prover has tried it.", frame.colours["muted"]))
            return
        attempt = next((each for each in attempts if each.id == (self._pinned or self._newest)), attempts[-1])
        tail, wanted = self._tail, (attempt.id, frame.colours, most)
        afresh = tail is None or (tail.attempt, tail.colours, tail.most) != wanted
        tail = self._tail = Tail(*wanted) if tail is None or afresh else tail
        if tail.catch_up(frame.feed.store) or afresh or self._ending != attempt.outcome:
            self._ending = attempt.outcome
            self.trace.show(tail.lines(attempt), afresh)
        number = [each.id for each in attempts].index(attempt.id) + 1
        steps = (
            f"{frame.keymap.spelt('earlier')} {frame.keymap.spelt('later')} attempts"
            if len(attempts) > 1
            else ""
        )
        self.trace.entitle(f"Trace {number}/{len(attempts)} · {attempt.rung} · {attempt.outcome}", steps)
