"""What a model is told of a check."""

import re
from collections.abc import Sequence

from ...core.text import clip, counted
from ...lean.checker.reports import Skeleton
from ...lean.proving.candidates import CheckResult
from ...lean.proving.sketch import Gap, Sketch, as_written
from ...lean.proving.splice import HELPERS
from ..job import Unfinished

MOST_SHOWN = 8


def _listed(title: str, items: Sequence[str], most: int = 6) -> str:
    shown = [clip(item, 2500) for item in items[:most]]
    more = [f"… and {len(items) - most} more"] if len(items) > most else []
    return "\n\n".join([title, *shown, *more]) if items else ""


def describe(outcome: CheckResult) -> str:
    parts = [
        _listed("Errors:", outcome.errors),
        _listed("Goals left:", outcome.goals),
        _listed("Warnings (the final proof must have none):", outcome.warnings),
        _listed("Messages:", [m.text for m in outcome.report.messages if m.severity == "info"], 3),
    ]
    return "\n\n".join(filter(None, ["It closes the goal." if outcome.closes else "", *parts]))


def _entries(goal: str) -> list[str]:
    """Its hypotheses, and last its target."""
    return [entry for entry in re.split(r"\n(?! )", goal) if not entry.startswith("case ")]


def _abridged(goal: str, earlier: Sequence[tuple[str, str]]) -> str:
    """Less the hypotheses of the largest earlier goal that has no others. Each of those comes with its name."""
    entries = _entries(goal)
    shared = [(given, name) for name, other in earlier if {*(given := _entries(other)[:-1])} <= {*entries}]
    given, name = max(shared, key=lambda each: len(each[0]), default=(list[str](), ""))
    if len("".join(given)) < 60:
        return "\n".join(entries)
    return "\n".join([f"(the hypotheses of {name})", *(entry for entry in entries if entry not in given)])


def _error(gap: Gap) -> str:
    """Less the goal, which many errors repeat."""
    known = {line for goal in gap.site.goals for line in goal.split("\n")}
    lines = [line for line in gap.error.split("\n") if line.strip() and line not in known]
    return clip(
        "\n".join(line for line in lines if not line.startswith("Note: ")).partition("\n[grind]")[0], 900
    )


def _line(text: str) -> str:
    first, more, _ = text.strip().partition("\n")
    return f"`{first[:100]}{' …' * bool(more or len(first) > 100)}`"


def falsehood(gap: Gap, subject: str) -> str:
    return f"Tests find {subject} false{f', at {gap.counterexample}' if gap.counterexample else ''}."


def describe_sketch(draft: Sketch, stated: Sequence[str]) -> str:
    """`stated` has the goal of the hole, which the model has seen."""
    if not draft.gaps:
        return describe(draft.outcome)
    parts = [f"It checks but for {counted(len(draft.gaps), 'step')}."]
    if changes := [f"{_line(old)} by {_line(new) if new else 'nothing'}" for old, new in draft.mended]:
        parts[0] += f" Lean has replaced {', '.join(changes)}."
    earlier = [("the hole", goal) for goal in stated]
    for number, gap in enumerate(draft.gaps[:MOST_SHOWN], 1):
        where = f" in `{gap.site.owner.rpartition('.')[2]}`" if gap.piece == HELPERS else ""
        lines = [f"Step {number}{where}: {_line(draft.step(gap))}"]
        lines += [clip(_abridged(goal, earlier), 2500) for goal in gap.site.goals[:3]]
        lines += [falsehood(gap, "this goal")] * (gap.counterexample is not None)
        lines += [f"Error: {_error(gap)}"] * bool(gap.error)
        lines += ["The steps after it in its block have not run."] * (gap.step != gap.span)
        parts.append("\n".join(lines))
        earlier += [(f"step {number}", gap.site.goals[0])]
    return "\n\n".join(parts)


def unfinished(skeleton: Skeleton, draft: Sketch, hole: int, earlier: Unfinished | None = None) -> Unfinished:
    """Where nothing checks, nothing is known of the helpers, and those of the `earlier` proof stay the sound ones."""
    stated = skeleton.holes[hole].goals if hole < len(skeleton.holes) else ()
    sound = (earlier.sound if earlier else "") if draft.outcome.errors else draft.candidate.helpers
    return Unfinished(as_written(draft.candidate), hole, describe_sketch(draft, stated), sound)
