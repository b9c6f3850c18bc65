"""What passes between a supervisor and other processes: the view that it publishes, and the actions that it is sent."""

from collections.abc import Mapping
from typing import Any

from ..core.board import Card, Run
from ..core.calls import adapter
from ..core.report import Report
from .connection import Connection, Part, Slot
from .tables import PUBLISHED, REQUEST, SHOWN, Progress, Queued, Shown


class ViewStore(Part):
    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        self.run = Slot[Run](connection, PUBLISHED, "run", Run, Run())
        self.faults = Slot[tuple[str, ...]](connection, PUBLISHED, "faults", tuple[str, ...], ())
        # The targets that belong to other git branches.
        self.elsewhere = Slot[tuple[str, ...]](connection, PUBLISHED, "elsewhere", tuple[str, ...], ())
        self.report = Slot[Report | None](connection, PUBLISHED, "report", Report, None)
        self._rules = Slot[str](connection, PUBLISHED, "rules", str, "")
        # A hash of the state that the report is about, and its verdict.
        self._audited = Slot[tuple[str, str]](connection, PUBLISHED, "audited", tuple[str, str], ("", ""))

    def cards_since(self, version: int) -> tuple[int, dict[str, Card | None]]:
        """The newest version, and the cards that changed on the way there. None is for a node that is gone."""
        rows = self._db.rows(SHOWN, SHOWN.c.version > version)
        cards = {row.name: adapter(Card).validate_json(row.value) if row.value else None for row in rows}
        return max((row.version for row in rows), default=version), cards

    def show(self, version: int, cards: Mapping[str, Card | None]) -> None:
        def text(card: Card | None) -> str:
            return adapter(Card).dump_json(card, exclude_defaults=True).decode() if card else ""

        self._db.put(SHOWN, (Shown(name, version, text(card)) for name, card in cards.items()))

    def keep_report(self, state: str, report: Report) -> None:
        with self._db.transaction():
            self.report.set(report)
            self._audited.set((state, report.verdict))

    def verdict(self, state: str) -> str:
        """The last audit's verdict, if that was about this state."""
        audited, verdict = self._audited.get()
        return verdict if audited == state else ""

    def work_under(self, rules: str) -> None:
        """A report holds only under the axiom policy, the toolchain and the dependencies that it was made with."""
        with self._db.transaction():
            if self._rules.get() != rules:
                self._db.remove(PUBLISHED, PUBLISHED.c.name.in_(["report", "audited"]))
                self._rules.set(rules)

    def forget_verdict(self) -> None:
        self._audited.set(("", ""))


class QueueStore(Part):
    def post(self, message: dict[str, Any]) -> int:
        return self._db.add(REQUEST, Queued(message)).id

    def get(self, number: int) -> Queued | None:
        return self._db.one(REQUEST, REQUEST.c.id == number)

    def take(self) -> list[Queued]:
        """The new requests, which from now on count as being performed."""
        new = REQUEST.c.state == Progress.NEW
        found = self._db.rows(REQUEST, new)
        return [
            each
            for each in found
            if self._db.change(REQUEST, REQUEST.c.id == each.id, new, state=Progress.TAKEN)
        ]

    def answer(self, number: int, answer: dict[str, Any]) -> None:
        mine, taken = REQUEST.c.id == number, REQUEST.c.state == Progress.TAKEN
        if not self._db.change(REQUEST, mine, taken, state=Progress.ANSWERED, answer=answer):
            self._db.remove(REQUEST, mine)

    def leave(self, number: int) -> None:
        """One that is being performed keeps its row, or the next request would get its number, and its answer."""
        mine = REQUEST.c.id == number
        if not self._db.remove(REQUEST, mine, REQUEST.c.state != Progress.TAKEN):
            self._db.change(REQUEST, mine, state=Progress.ABANDONED)

    def clear(self, keep_new: bool = False) -> None:
        self._db.remove(REQUEST, *([REQUEST.c.state != Progress.NEW] if keep_new else []))
