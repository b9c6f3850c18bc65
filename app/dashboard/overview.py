"""The main screen: the tree, the inbox and the provers, beside the selected node."""

from collections.abc import Iterable

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from ...core.board import Activity, Phase
from ...core.errors import Refused
from ...core.node import Status
from ...core.text import dollars
from .bars import Banner, Bar, Footer, TopBar
from .field import Field
from .frame import BaseScreen, Hint
from .inbox import CHANGED, HELD, PROPOSAL, InboxItem
from .inspector import Inspector
from .outline import EMPTY, PLAN, VIEWS, Branch, outline
from .painting import amount, duration, line, mark, spread
from .panes import Page, Rows
from .triage import Triage

WIDE = 140
# What is most likely wanted for a node, by its place in the inbox or its status.
SUGGESTED: dict[str, tuple[Hint, ...]] = {
    CHANGED: ("approve", "edit", ("timeline", "timeline, to restore it")),
    PROPOSAL: ("approve", "reject", "edit"),
    HELD: (("approve", "write it now"), "reject", "approve_all"),
    Status.REFUTED: ("assume", "restate", "consult", "edit"),
    Status.STUCK: ("split", "assume", "hint", "consult", "attempt", "retry", "edit"),
    Status.BROKEN: ("edit",),
    Status.PROVING: ("hint", "cancel", "consult", "split"),
    Status.OPEN: ("split", "assume", "hint", "attempt"),
}


class Overview(BaseScreen):
    def __init__(self) -> None:
        super().__init__()
        self.outline = Rows[Branch](
            "tree", self._branch, lambda row: row[:2], lambda row: self._select(row.name)
        )
        self.inbox = Rows[InboxItem](
            "inbox", self._item, lambda item: item.key, lambda item: self.reveal(item.key)
        )
        self.provers = Rows[Activity](
            "provers", self._prover, lambda row: row.attempt, lambda row: self.reveal(row.node)
        )
        self.outline.leads, self.inbox.empty, self.provers.empty = (
            True,
            "Nothing needs you.",
            "None is at work.",
        )
        self.field = Field("filter", "Filter", placeholder="a name, some text or a status")
        self.field.display = False
        self.inspector = Inspector()
        self._bars: list[Bar] = [TopBar(), Banner(), Footer()]
        # A node's name, or the text of an error that belongs to none.
        self.selected = ""
        self._view, self._folded = PLAN, set[str]()
        self._laid_out: object = None
        self._painted: object = None
        self._working: object = None

    def compose(self) -> ComposeResult:
        yield from self._bars[:2]
        yield Horizontal(
            Vertical(self.field, self.outline, self.inbox, self.provers, id="lists"), self.inspector
        )
        yield self._bars[2]

    def _branch(self, row: Branch, width: int) -> Text:
        colours, card = self.frame.colours, self.frame.feed.cards.get(row.name)
        if card is None:
            return Text()
        style = colours["muted"] if row.again else colours.bold() if card.target else colours["foreground"]
        after = f" +{row.folded}" if row.folded else " ↑" if row.again else ""
        # A name's end tells more than its namespace.
        room = width - len(row.guide) - len(after) - 2
        name = row.name if len(row.name) <= room or "." not in row.name else f"…{row.name.rpartition('.')[2]}"
        left = line(
            (row.guide, colours["border"]), mark(card, colours), (name, style), (after, colours["muted"])
        )
        word, role = (CHANGED, "stuck") if card.differences else (card.status, card.status)
        fits = left.cell_len + len(word) < width
        return spread(left, line((word if fits else "", colours[role])), width)

    def _item(self, item: InboxItem, width: int) -> Text:
        colours = self.frame.colours
        role = {CHANGED: "stuck", PROPOSAL: "accent", HELD: "conditional"}.get(item.kind, item.kind)
        blocks = line((f"blocks {item.blocks}" if item.blocks else "", colours["muted"]))
        return spread(line((f"{item.kind:<9}", colours.bold(role)), item.key[:200]), blocks, width)

    def _prover(self, row: Activity, width: int) -> Text:
        feed, colours = self.frame.feed, self.frame.colours
        usd, tokens, _ = feed.costs.get(row.attempt, (0.0, 0, 0))
        facts = f" {duration(feed.clock() - row.started):>3}"
        if feed.has_model:
            facts += f" {amount(tokens) if tokens else '':>4}"
            facts += f" {dollars(usd) if usd else '':>7}" if width > 44 else ""
        return spread(line(row.node), line((row.rung, colours["proving"]), (facts, colours["muted"])), width)

    def _lay_out(self) -> None:
        feed, query = self.frame.feed, self.field.text
        state = (
            feed.changes if query or self._view != PLAN else feed.layouts,
            self._view,
            query,
            frozenset(self._folded),
        )
        if state == self._laid_out:
            return
        self._laid_out = state
        self.outline.empty = "Nothing matches." if query else EMPTY[self._view]
        self.outline.show(outline(feed, self._view, query, self._folded))
        self.outline.entitle(
            "Blueprint", f"{len(self.outline.rows):,} found" if query.strip() else self._view
        )
        row = self.outline.current
        if self.selected in feed.board.faults or (row and row.name == self.selected):
            return
        if not self._point_at(self.selected):
            self.selected = row.name if row else ""

    def _point_at(self, name: str) -> bool:
        index = next((at for at, row in enumerate(self.outline.rows) if row.name == name), None)
        if index is not None:
            self.outline.point(index)
        return index is not None

    def redraw(self) -> None:
        feed, colours = self.frame.feed, self.frame.colours
        if self.selected not in feed.cards and self.selected not in feed.board.faults:
            self._laid_out = self._laid_out if not self.selected else None
        self._lay_out()
        if self._painted != (feed.changes, colours):
            self._painted = feed.changes, colours
            self.outline.refresh()
            self.inbox.show(feed.inbox.items)
            self.inbox.entitle(f"Inbox · {len(feed.inbox.items)}" if feed.inbox.items else "Inbox")
            self.inbox.set_class(bool(feed.inbox.items), "full")
        run = feed.run
        if self._working != (
            working := (run.provers, run.workers, run.provers and int(feed.clock()), colours)
        ):
            self._working = working
            self.provers.show(run.provers)
            self.provers.entitle(f"Provers · {len(run.provers)} of {run.workers}")
            # Its height follows their number, so that the panes do not jump as provers come and go.
            self.provers.styles.height = 2 + max(1, min(run.workers, self.frame.size.height // 4 - 3))
        nothing = "There is no `sorry` in scope. Write one and save the file, and it appears here."
        otherwise = self.selected or ("" if feed.relevant else nothing)
        self.set_class(wide := self.frame.size.width >= WIDE, "wide")
        self.inspector.show(self.selected, otherwise, wide, whole_trace=self.has_class("trace"))
        for bar in self._bars:
            bar.redraw()

    def on_resize(self) -> None:
        self._working = None
        self.redraw()

    def on_text_area_changed(self) -> None:
        self._lay_out()
        if self.field.text.strip():
            self.outline.do_first()
        self.redraw()

    def on_descendant_focus(self) -> None:
        if self.focused is self.inbox or self.focused is self.provers:
            (self.inbox if self.focused is self.inbox else self.provers).move(0)
        self.redraw()

    def _select(self, name: str) -> None:
        self.selected = name

    def reveal(self, name: str) -> None:
        """Selects it, and undoes whatever hides it from the tree."""
        self.selected, feed = name, self.frame.feed
        if name in feed.cards and not self._point_at(name):
            self._clear_filter()
            self._view, self._folded = PLAN if name in feed.relevant else VIEWS[-1], set[str]()
            self._lay_out()

    def _clear_filter(self) -> None:
        self.field.fill("")
        self.field.display = False
        if self.focused is self.field:
            self.set_focus(self.outline)

    def handlers(self) -> Iterable[object]:
        pane = self.outline if self.focused is self.field else self.focused
        return pane, self, Triage(self.frame, lambda: self.selected), self.frame

    def hints(self) -> Iterable[Hint]:
        feed = self.frame.feed
        if self.focused is self.field:
            return [("open", "keep the filter"), ("back", "clear it")]
        item = next((item for item in feed.inbox.items if item.key == self.selected), None)
        card = feed.cards.get(self.selected)
        hints: list[Hint] = ["back"] if self.has_class("opened") or self.field.display else []
        resting = feed.run.phase in (Phase.PAUSED, Phase.STOPPED)
        hints += [("pause", "start")] if resting else []
        hints += ["next"] if any(other is not item for other in feed.inbox.items) else []
        hints += SUGGESTED.get(item.kind if item else card.status, ()) if card else ()
        hints += ["audit"] if feed.verdict else []
        rest: list[Hint] = [
            "open",
            "filter",
            "undo",
            "timeline",
            "audit",
            "edit",
            "search",
            "configure",
            "detach",
        ]
        named: dict[str, Hint] = {}
        for hint in (*hints, "pause", *rest, "palette"):
            named.setdefault(hint if isinstance(hint, str) else hint[0], hint)
        return named.values()

    def do_open(self) -> None:
        if self.focused is self.field:
            self.field.display = bool(self.field.text.strip())
            self.set_focus(self.outline)
        elif self.has_class("opened"):
            self.do_back()
        else:
            self.add_class("opened", *(["trace"] if self.focused is self.inspector.trace else []))
            self.set_focus(self.focused if isinstance(self.focused, Page) else self.inspector.page)

    def do_back(self) -> None:
        if self.has_class("opened"):
            self.remove_class("opened", "trace")
        elif self.focused in (self.outline, self.field):
            self._clear_filter()
        self.set_focus(self.outline)

    def do_filter(self) -> None:
        self.remove_class("opened", "trace")
        self.field.display = True
        self.set_focus(self.field)

    def do_view(self) -> None:
        self._view = VIEWS[(VIEWS.index(self._view) + 1) % len(VIEWS)]

    def do_next(self) -> None:
        if not (item := self.frame.feed.inbox.after(self.selected)):
            raise Refused("The inbox is empty.")
        self.reveal(item.key)
        self.inbox.point(self.frame.feed.inbox.items.index(item))

    def do_fold(self) -> None:
        row, rows, at = self.outline.current, self.outline.rows, self.outline.cursor
        if row and at + 1 < len(rows) and rows[at + 1].under == row.name:
            self._folded.add(row.name)
        elif row and row.under:
            self.reveal(row.under)

    def do_unfold(self) -> None:
        self._folded.discard(self.selected)
        if (row := self.outline.current) and row.again:
            self._point_at(row.name)

    def do_earlier(self) -> None:
        self.inspector.step(-1)

    def do_later(self) -> None:
        self.inspector.step(1)
