"""The lines above and below the panes: the run's state, a notice about it, and the keys that work here."""

from rich.text import Text
from textual.widget import Widget

from ...core.board import Phase
from ...core.node import Status
from ...core.text import clip, counted, dollars
from .frame import BaseScreen, Frame, frame_of
from .keymap import COMMANDS
from .painting import Lines, line, prose, spread

PHASES = {
    "running": ("▶", "proved"),
    "paused": ("‖", "stuck"),
    "idle": ("■", "muted"),
    "auditing": ("◆", "proving"),
    "reading": ("…", "proving"),
    "stopped": ("■", "refuted"),
}
# In the progress bar each status has its own shade, so that it reads without colour.
SHADES = (
    ("█", (Status.PROVED,)),
    ("▓", (Status.CONDITIONAL,)),
    ("▒", (Status.STUCK, Status.REFUTED, Status.BROKEN)),
    ("░", (Status.PROVING, Status.OPEN)),
)


class Bar(Widget):
    """It is as high as its text, and hidden while it has none."""

    _text = Text()

    def lines(self, frame: Frame, width: int) -> Lines:
        raise NotImplementedError

    def redraw(self) -> None:
        frame = frame_of(self)
        lines = self.lines(frame, self.size.width or frame.size.width - 2)
        if (text := Text("\n").join(lines)) != self._text:
            self._text = text
            self.refresh()
        if self.display != bool(lines):
            self.display = bool(lines)
        if self.styles.height is None or self.styles.height.value != len(lines):
            self.styles.height = len(lines)

    def on_resize(self) -> None:
        self.redraw()

    def render(self) -> Text:
        return self._text


def _wrapped(frame: Frame, text: str, role: str, width: int, most: int) -> Lines:
    lines = prose(clip(text, 2000), frame.colours[role])
    pieces = [piece for each in lines for piece in each.wrap(frame.console, max(width, 1))]
    return pieces if len(pieces) <= most else [*pieces[: most - 1], line(("…", frame.colours[role]))]


class TopBar(Bar):
    def _progress(self, frame: Frame, cells: int) -> Text:
        counts, bar, done = frame.feed.counts, Text(), 0
        for shade, statuses in SHADES:
            for status in statuses:
                done += counts[status]
                bar.append(shade * (done * cells // max(counts.total(), 1) - len(bar)), frame.colours[status])
        return bar

    def lines(self, frame: Frame, width: int) -> Lines:
        feed, colours, run = frame.feed, frame.colours, frame.feed.run
        glyph, role = PHASES.get(run.phase, PHASES["idle"])
        muted, wide = colours["muted"], width >= 130
        cards = [feed.cards[name] for name in feed.targets]
        proved = sum(card.status == Status.PROVED and not card.differences for card in cards)
        right = self._progress(frame, 30 if wide else 8)
        right += line(f" {feed.counts[Status.PROVED]:,}/{feed.counts.total():,}", (" proved  ", muted))
        if width >= 100 or not feed.verdict:
            right += line(f"{proved:,}/{len(cards):,}", (" targets  ", muted))
        if feed.verdict:
            passed = feed.verdict.startswith("PASS")
            right += line(
                ("audit ", muted), (feed.verdict, colours.bold("proved" if passed else "refuted")), "  "
            )
        if feed.has_model:
            spent = colours["stuck" if run.spent >= 0.8 * run.budget else "foreground"]
            right += line((f"{run.model}  " if wide else "", muted), (dollars(run.spent), spent))
            right += line((f" of {dollars(run.budget)}", muted))
        else:
            right += line(("no model", muted))
        name = frame.link.location.file or frame.link.location.root.name
        left = line(
            ("formalize  " if wide else "", colours.bold("accent")),
            (f"{glyph} {run.phase}", colours.bold(role)),
        )
        return [spread(left + line("  ", (name, colours.bold())), right, width)]


class Banner(Bar):
    """Says why nothing is being proved."""

    def lines(self, frame: Frame, width: int) -> Lines:
        feed, run, key = frame.feed, frame.feed.run, frame.keymap.spelt
        if run.phase == Phase.STOPPED:
            text = (
                f"{frame.link.last_words() or 'The run has ended.'} Press {key('pause')} to start a new run."
            )
        elif run.message:
            remedy = (
                f"{key('configure')} to change it" if run.out_of_money else f"{key('pause')} to try again"
            )
            text = f"{run.message} Press {remedy}."
        elif run.phase == Phase.PAUSED:
            model = (
                f"{run.model}. Budget: {dollars(run.budget)}"
                if feed.has_model
                else "none, so nothing is spent"
            )
            text = (
                f"Paused: press {key('pause')} to start {counted(run.workers, 'prover')}, "
                f"or {key('configure')} to change the limits.\nScope: {run.scope}. Model: {model}."
            )
        elif run.outage:
            text = run.outage
        else:
            return []
        return _wrapped(frame, text, "stuck", width, 4)


class Footer(Bar):
    """As many of the screen's hints as fit, under the last message."""

    def lines(self, frame: Frame, width: int) -> Lines:
        screen, colours = self.screen, frame.colours
        assert isinstance(screen, BaseScreen)
        if frame.screen is not screen:
            return [Text()]

        def hint(name: str, label: str = "") -> Text:
            key = frame.keymap.spelt(name)
            return (
                line((key, colours.bold("accent")), f" {label or COMMANDS[name].label}  ") if key else Text()
            )

        right = Text() if screen.floats or not screen.offers_help else hint("help") + hint("quit")
        right.rstrip()
        left = Text()
        for each in screen.hints():
            piece = hint(each) if isinstance(each, str) else hint(*each)
            if left.cell_len + piece.cell_len + right.cell_len > width + 2 * (not right):
                break
            left += piece
        left.rstrip()
        text, role, _ = frame.message
        told = _wrapped(frame, text, role, width, 4) if text else []
        return [*told, spread(left, right, width)]
