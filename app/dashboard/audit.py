"""The audit as a screen."""

from collections.abc import Iterable

from rich.text import Text
from textual.app import ComposeResult

from ...core.board import Phase
from ...core.errors import Problem, Refused
from ...core.report import Report, doubts, faults
from ...core.text import dollars
from ..actions.requests import RunAudit
from ..reports.formats import FORMATS
from . import painting
from .bars import Footer, TopBar
from .colours import Colours
from .frame import BaseScreen, Hint
from .painting import Lines, heading, line, prose
from .panes import Page

EXPORT = "audit-report.html"


def _judgements(report: Report, colours: Colours) -> Lines:
    lines: Lines = []
    for each in report.detailed:
        role = "proved" if each.passed else "refuted"
        lines += heading(f"{'✓' if each.passed else '✗'} {each.step}", colours, role)
        lines += (
            [Text("    ") + code for code in painting.lean(each.statement, colours)] if each.statement else []
        )
        lines += prose("\n".join(faults(each)), colours["refuted"], "  ")
        lines += prose("\n".join(doubts(each)), colours["stuck"], "  ")
        lines += [row for found in each.differences for row in painting.difference(found, colours)]
        facts = {
            "Axioms": ", ".join(each.axioms) or "none" if each.statement else "",
            "Definitions to check": ", ".join(definition.step.name for definition in each.definitions),
        }
        lines += [line((f"  {title}: ", colours["muted"]), text) for title, text in facts.items() if text]
    return lines


def _lines(report: Report, colours: Colours) -> Lines:
    audit = report.audit
    lines = [line((report.headline, colours.bold("proved" if audit.passed else "refuted")))]
    lines += prose("\n".join(f"! {caveat}" for caveat in report.caveats), colours["stuck"])
    errors = [f"{file}:{number}: {message}" for file, number, message in audit.build_errors[:20]]
    lines += prose(
        "\n".join(
            [*errors, *(f"{place}: uses sorry" for place in audit.placeholders), audit.obstacle]
        ).strip(),
        colours["refuted"],
        "  ",
    )
    lines += _judgements(report, colours)
    for amended in report.amendments:
        lines += heading(f"Amended: {amended.target}, approved {amended.date}", colours, "stuck")
        lines += prose(amended.reason, indent="  ")
        lines += [row for found in amended.differences for row in painting.difference(found, colours)]
    for change in report.restated:
        lines += [
            *heading(f"Restated: {change.node}, approved {change.date}", colours),
            *painting.diff(change.diff, colours),
        ]
    for gap in report.gaps:
        lines += [
            *heading(f"{gap.kind.capitalize()} at {gap.node}", colours, "stuck"),
            *prose(gap.text, indent="  "),
        ]
    lines += (
        heading(f"Who proved what ({dollars(report.spent_usd)} spent)", colours) if report.credits else []
    )
    for credit in report.credits:
        cost = f", {dollars(credit.usd)}" if credit.requests else ""
        lines.append(
            line(f"  {credit.node} ", (f"{credit.proved_by or 'nobody yet'}{cost}", colours["muted"]))
        )
    return [*lines, Text(), *(line((f"{name}: ", colours["muted"]), value) for name, value in report.facts)]


class AuditScreen(BaseScreen):
    def __init__(self) -> None:
        super().__init__()
        self._page, self._bars = Page("report"), (TopBar(), Footer())
        self._page.entitle("Audit")
        self._report: Report | None = None
        self._asked, self._failure = False, ""
        self._drawn: object = None

    def compose(self) -> ComposeResult:
        yield from (self._bars[0], self._page, self._bars[1])

    def _notice(self) -> str:
        feed, again = self.frame.feed, self.frame.keymap.spelt("rerun")
        if self._asked or feed.run.phase == Phase.AUDITING:
            return "Auditing: the project is built afresh, and the kernel checks it again…"
        if self._failure or feed.verdict:
            return self._failure
        if self._report:
            return f"Out of date: the project has changed since this audit. Press {again} to audit it again."
        return f"There is no audit yet. One runs when the work comes to rest, or now if you press {again}."

    def redraw(self) -> None:
        feed, colours = self.frame.feed, self.frame.colours
        if self._drawn != (drawn := (feed.verdict, feed.run.phase, self._asked, self._failure, colours)):
            self._drawn, self._report = drawn, feed.store.view.report.get()
            lines = [*prose(notice, colours.bold("stuck")), Text()] if (notice := self._notice()) else []
            self._page.show(lines + (_lines(self._report, colours) if self._report else []))
        for bar in self._bars:
            bar.redraw()

    def hints(self) -> Iterable[Hint]:
        return [*(["export"] if self._report else []), "rerun", "down", "up", "back"]

    async def _audit(self) -> None:
        try:
            await self.frame.send(RunAudit())
        except (Refused, Problem) as error:
            self._failure = str(error)
        finally:
            self._asked = False

    def do_rerun(self) -> None:
        if not self._asked and self.frame.feed.run.phase != Phase.AUDITING:
            self._asked, self._failure = True, ""
            self.spawn(self._audit())

    def do_export(self) -> None:
        """Into the state folder, where it overwrites nothing of the person's."""
        if not self._report:
            raise Refused("There is no report to export yet.")
        path = self.frame.link.location.state / EXPORT
        try:
            path.write_text(FORMATS["html"](self._report), encoding="utf-8")
        except OSError as error:
            raise Problem(f"Cannot write {path}: {error.strerror}.") from None
        self.frame.tell(
            f"The report{'' if self.frame.feed.verdict else ', which is out of date,'} is in {path}"
        )

    def do_audit(self) -> None:
        self.close()
