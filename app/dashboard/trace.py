"""The end of an attempt's trace. Only so many lines are kept, however long the trace grows."""

from collections import deque

from rich.text import Text

from ...core.attempt import Attempt, Outcome, Rung, Trace
from ...store.store import Store
from . import painting
from .colours import Colours
from .painting import Lines, line, prose

# A streamed reply that never ends its line is broken here, so that it is not wrapped anew for ever.
LONGEST_LINE = 1000
ROLES = {"error": "refuted", "hint": "stuck", "call": "keyword", "result": "muted", "note": "muted"}


class Tail:
    def __init__(self, attempt: int, colours: Colours, most: int) -> None:
        self.attempt, self.colours, self.most = attempt, colours, most
        self._lines = deque[Text](maxlen=most)
        self._last, self._kind, self._open = 0, "", ""
        # Whether there is more before the lines that it has.
        self._cut = False

    def _add(self, lines: Lines) -> None:
        self._cut |= len(self._lines) + len(lines) > self.most
        self._lines.extend(lines)

    def _take(self, trace: Trace) -> None:
        colours, streamed = self.colours, trace.streamed
        if not (streamed and trace.kind == self._kind):
            self._add(prose(self._open, indent="  "))
            self._kind, self._open = trace.kind, ""
            tool, _, given = trace.text.partition("\n")
            title = f"▸ {tool if trace.kind == 'call' else trace.kind}"
            self._add([line((title, colours.bold(ROLES.get(trace.kind, "accent"))))])
            if not streamed:
                self._add(prose(given if trace.kind == "call" else trace.text, indent="  ", limit=6000))
                return
        done, newline, self._open = (self._open + trace.text).rpartition("\n")
        self._add(prose(done + newline, indent="  "))
        while len(self._open) > LONGEST_LINE:
            cut = self._open.rfind(" ", 0, LONGEST_LINE) + 1 or LONGEST_LINE
            self._add(prose(self._open[:cut], indent="  "))
            self._open = self._open[cut:]

    def catch_up(self, store: Store) -> bool:
        rows = store.traces.of(self.attempt, after=self._last, last=self.most)
        if len(rows) == self.most:
            self._lines.clear()
            self._cut, self._kind, self._open = True, "", ""
        for trace in rows:
            self._take(trace)
            self._last = trace.id
        return bool(rows)

    def lines(self, attempt: Attempt) -> Lines:
        colours = self.colours
        more = "… earlier lines: open this pane, or run `formalize show NODE --trace`"
        lines = [
            *(prose(more, colours["muted"]) if self._cut else ()),
            *self._lines,
            *prose(self._open, indent="  "),
        ]
        if attempt.outcome == Outcome.RUNNING:
            return lines or prose(f"The {attempt.rung} is at work…", colours["muted"])
        lines.append(line((f"▸ {attempt.outcome}", colours.bold())))
        lines += prose(attempt.diagnosis, indent="  ", limit=6000) if attempt.rung != Rung.PARTNER else []
        found = attempt.found if attempt.outcome == Outcome.REFUTED else attempt.after
        return lines + (painting.lean(found, colours) if found else [])
