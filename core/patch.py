"""A change to one file, kept so that it can be taken back after the file has moved on."""

import difflib
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate

from .errors import Refused

CONTEXT = 400


@dataclass(frozen=True)
class Edit:
    start: int
    stop: int
    text: str


@dataclass(frozen=True)
class Hunk:
    old: str
    new: str
    # Where `new` starts, and the text around it, once the patch is applied.
    at: int
    lead: str
    trail: str


def apply(text: str, edits: Iterable[Edit]) -> str:
    pieces: list[str] = []
    done = 0
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.stop)):
        if edit.start < done:
            raise Refused("two changes overlap")
        pieces += [text[done : edit.start], edit.text]
        done = edit.stop
    return "".join([*pieces, text[done:]])


def record(text: str, edits: list[Edit]) -> list[Hunk]:
    after = apply(text, edits)
    hunks: list[Hunk] = []
    shift = 0
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.stop)):
        at = edit.start + shift
        end = at + len(edit.text)
        lead, trail = after[max(0, at - CONTEXT) : at], after[end : end + CONTEXT]
        hunks.append(Hunk(text[edit.start : edit.stop], edit.text, at, lead, trail))
        shift += len(edit.text) - (edit.stop - edit.start)
    return hunks


def between(before: str, after: str) -> list[Edit]:
    """The lines that differ."""
    old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
    starts = [0, *accumulate(map(len, old))]
    return [
        Edit(starts[a], starts[b], "".join(new[c:d]))
        for tag, a, b, c, d in difflib.SequenceMatcher(None, old, new).get_opcodes()
        if tag != "equal"
    ]


def _agreement(a: str, b: str) -> int:
    return next((i for i, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))


def _locate(text: str, hunk: Hunk) -> int:
    whole = hunk.lead + hunk.new + hunk.trail
    if text.startswith(whole, hunk.at - len(hunk.lead)):
        return hunk.at
    # Short text such as `simp` stands in many places. Its own two lines above, or below, must be there too.
    above = "".join(hunk.lead.splitlines(keepends=True)[-2:])
    below = (
        "".join(hunk.trail.splitlines(keepends=True)[:2]) if hunk.new.endswith("\n") or not hunk.new else ""
    )
    scores: dict[int, int] = {}
    for lead, trail in ((above, ""), ("", below)):
        needle = lead + hunk.new + trail
        found = text.find(needle) if (lead + trail).strip() else -1
        while found >= 0:
            at = found + len(lead)
            end = at + len(hunk.new)
            if text[end : end + 1] == hunk.trail[:1] or hunk.new.endswith("\n") or not hunk.new:
                behind = _agreement(text[max(0, at - CONTEXT) : at][::-1], hunk.lead[::-1])
                scores[at] = behind + _agreement(text[end : end + CONTEXT], hunk.trail)
            found = text.find(needle, found + 1)
    best = [at for at, score in scores.items() if score == max(scores.values())]
    if len(best) != 1:
        raise Refused("the text that it wrote has been edited since")
    return best[0]


def reverse(text: str, hunks: list[Hunk]) -> list[Edit]:
    """The edits that take `hunks` back in today's `text`."""
    return [Edit(at := _locate(text, hunk), at + len(hunk.new), hunk.old) for hunk in hunks]


def unified(file: str, before: str, after: str) -> str:
    lines = difflib.unified_diff(before.splitlines(), after.splitlines(), file, file, n=2, lineterm="")
    return "\n".join(lines)
