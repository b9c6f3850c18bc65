"""How a run ended: what is left and why, and which of the four conditions of success hold."""

from dataclasses import dataclass
from typing import Any

from ...core.node import Status
from ...core.report import Report, faults
from ...core.text import counted, dollars
from ...lean.audit.order import coverage_of
from ..run.supervisor import Supervisor
from . import views

CLOSED = "the plan is closed"


def _conditions(supervisor: Supervisor, report: Report) -> dict[str, bool | None]:
    """All but the first are the audit's. None is for what it could not judge."""
    audit, cards = report.audit, supervisor.board.cards
    goals = supervisor.scope.goals(supervisor.project, supervisor.worked)
    judged = audit.built and not audit.obstacle
    unchanged = not any(each.differences or each.missing for each in audit.judgements)
    permitted = not any(each.forbidden or each.refused for each in (*audit.judgements, *audit.unfinished))
    return {
        CLOSED: all(cards[name].status == Status.PROVED for name in goals),
        "the targets' statements are unchanged": unchanged if judged else None,
        "the project builds": audit.built,
        "only permitted axioms are used": permitted and not audit.placeholders if judged else None,
    }


def _leftovers(supervisor: Supervisor, report: Report | None) -> list[str]:
    project, board = supervisor.project, supervisor.board
    scope = supervisor.scope.nodes(project)
    file = project.location.file
    shown = project.blueprint.under(scope) | {
        row.name for row in project.targets.missing if file in (None, row.file)
    }
    coverage = supervisor.scope.within(project, coverage_of(project.location, project.targets.rows.values()))
    nodes = project.blueprint.nodes
    excused = project.blueprint.under(
        name for name, node in nodes.items() if node.lean_name in coverage.excused
    )
    covered = {
        name for name, node in nodes.items() if coverage.has(node.file) and node.kind != "axiom"
    } - excused
    left = [
        card
        for name, card in board.cards.items()
        if (name in shown and (card.status != Status.PROVED or card.differences))
        or (card.node.errors and file in (None, card.node.file))
        or (report is None and card.status == Status.BROKEN and name in covered)
    ]
    waits = [card for card in left if card.status == Status.CONDITIONAL and not card.differences]
    lines = [views.line(card) for card in left if card not in waits]
    if waits:
        targets = [card.node.name for card in waits if card.target]
        names = ", ".join(targets[:5]) + ", …" * (len(targets) > 5)
        named = f", including the target{'s' * (len(targets) > 1)} {names}" if targets else ""
        lines.append(
            f"{views.GLYPHS[Status.CONDITIONAL]} {counted(len(waits), 'node')} conditional on these{named}"
        )
    lines += [*(f"⊘ {fault}" for fault in board.faults), *views.waiting(project.store)]
    if report and not report.audit.built and not any(card.node.errors for card in left) and not board.faults:
        lines += [f"{file}:{line}: {message}" for file, line, message in report.audit.build_errors[:10]]
    lines += [report.audit.obstacle] if report and report.audit.obstacle else []
    if any(card.status == Status.OPEN and card.node.name in scope for card in left):
        lines += [f"! {outage}"] if (outage := supervisor.budget.outages.describe()) else []
        if supervisor.budget.exhausted:
            lines.append(
                "The budget is spent. Conversations are kept: run again, or with a higher --budget, to go on."
            )
        elif supervisor.out_of_time or supervisor.cut_short:
            lines.append("The time limit was reached. Run again to go on.")
    return lines


@dataclass(frozen=True)
class Ending:
    supervisor: Supervisor
    # None if there was nothing to audit.
    report: Report | None
    left: list[str]
    conditions: dict[str, bool | None]

    @classmethod
    def of(cls, supervisor: Supervisor, report: Report | None) -> "Ending":
        conditions = _conditions(supervisor, report) if report else {}
        return cls(supervisor, report, _leftovers(supervisor, report), conditions)

    @property
    def passed(self) -> bool:
        if self.report is None:
            return not (self.left or self.supervisor.project.targets.pending())
        return all(self.conditions.values()) and self.report.audit.passed

    def json(self) -> dict[str, Any]:
        supervisor = self.supervisor
        status = views.status_json(supervisor.project.store, supervisor.board, supervisor.budget.run.spent)
        met = {name: bool(holds) for name, holds in self.conditions.items()}
        return status | {"success": self.passed, "conditions": met}

    def text(self) -> str:
        supervisor, report, lines = self.supervisor, self.report, list(self.left)
        if report is None:
            scope = supervisor.scope.describe(supervisor.project)
            nothing = f"There are no holes in {scope}, so there is nothing to prove."
            return "\n".join(
                [
                    *lines,
                    nothing if self.passed else f"FAIL: {scope} is not finished, and has no hole to work on.",
                ]
            )
        if self.conditions[CLOSED]:
            lines += [f"✗ {each.step}: {fault}" for each in report.audit.judgements for fault in faults(each)]
        lines += [f"✗ {each.step}: {fault}" for each in report.audit.unfinished for fault in faults(each)]
        lines += [f"✗ {place}: uses sorry" for place in report.audit.placeholders]
        lines = ["Left:", *lines, ""] if lines else []
        lines += [
            f"{'?' if holds is None else '✓' if holds else '✗'} {name}"
            for name, holds in self.conditions.items()
        ]
        cost = f" Spent {dollars(supervisor.budget.run.spent)}." if supervisor.has_model else ""
        last = (
            report.headline
            if self.passed or not report.audit.passed
            else "FAIL: the audit passes, but the plan is not closed"
        )
        return "\n".join([*lines, *(f"! {caveat}" for caveat in report.caveats), f"{last}.{cost}"])


def opening(supervisor: Supervisor) -> list[str]:
    project, settings = supervisor.project, supervisor.project.settings
    nodes = [project.blueprint[name] for name in supervisor.scope.nodes(project)]
    holes = sum(len(node.holes) for node in nodes)
    if not holes:
        return []
    holed = counted(sum(bool(node.holes) for node in nodes), "declaration")
    lines = [f"{counted(holes, 'hole')} in {holed} ({supervisor.scope.describe(project)})"]
    if supervisor.has_model:
        model = settings.roles()["prover"].name
        lines.append(
            f"Model {model}, {counted(settings.workers, 'prover')}, budget ${supervisor.budget.run.limit:.2f}"
        )
    elif settings.prover_command and settings.model != "none":
        lines.append(f"The prover is {settings.prover_command[0]}, whose spending the budget does not cover.")
    elif settings.model != "none":
        lines.append("No API key is set (ANTHROPIC_API_KEY), so only automation runs.")
    return lines
