"""A change to one file, kept so that it can be taken back after the file has moved on."""

import difflib
import re
from collections.abc import Iterable, Mapping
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


def _agreement(a: str, b: str) -> int:
    """The length of their common start."""
    low, high = 0, min(len(a), len(b))
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if a[low:middle] == b[low:middle] else (low, middle - 1)
    return low


def around(before: str, after: str, margin: int = 0) -> Edit:
    """One edit of whole lines that holds every difference, and `margin` more lines on each side."""
    head = before.rfind("\n", 0, _agreement(before, after)) + 1
    stop = len(before) - _agreement(before[head:][::-1], after[head:][::-1])
    for _ in range(margin):
        head = before.rfind("\n", 0, max(head - 1, 0)) + 1
    for _ in range(margin + 1):
        stop = before.find("\n", stop) + 1 or len(before)
    return Edit(head, stop, after[head : stop + len(after) - len(before)])


def between(before: str, after: str) -> list[Edit]:
    """The lines that differ."""
    whole = around(before, after)
    old, new = (text.splitlines(keepends=True) for text in (before[whole.start : whole.stop], whole.text))
    if old[-1:] == new[-1:]:
        old, new = old[:-1], new[:-1]
    starts = list(accumulate(map(len, old), initial=whole.start))
    return [
        Edit(starts[a], starts[b], "".join(new[c:d]))
        for tag, a, b, c, d in difflib.SequenceMatcher(None, old, new).get_opcodes()
        if tag != "equal"
    ]


def _locate(text: str, hunk: Hunk) -> int:
    if text.startswith(hunk.lead + hunk.new + hunk.trail, hunk.at - len(hunk.lead)):
        return hunk.at
    # A line such as `simp` stands in many places, so the nearest text above or below has to be there too.
    lead, trail = hunk.lead.rstrip(), hunk.trail.lstrip()
    above = hunk.lead[lead.rfind("\n") + 1 :]
    below = hunk.trail[: len(hunk.trail) - len(trail.partition("\n")[2])]
    scores: dict[int, int] = {}
    for before, after in ((above, ""), ("", below)):
        needle = before + hunk.new + after
        found = text.find(needle) if (before + after).strip() or not hunk.lead + hunk.trail else -1
        while found >= 0:
            at = found + len(before)
            end = at + len(hunk.new)
            behind = _agreement(text[max(0, at - CONTEXT) : at][::-1], hunk.lead[::-1])
            scores[at] = behind + _agreement(text[end : end + CONTEXT], hunk.trail)
            found = text.find(needle, found + 1)
    best = [at for at, score in scores.items() if score == max(scores.values())]
    if len(best) != 1:
        raise Refused("The text that it wrote has been edited since.")
    return best[0]


def reverse(text: str, hunks: list[Hunk]) -> list[Edit]:
    """The edits that take `hunks` back in today's `text`."""
    return [Edit(at := _locate(text, hunk), at + len(hunk.new), hunk.old) for hunk in hunks]


def unified(file: str, before: str, after: str) -> str:
    # Comparing only the part that differs keeps this quick for a long file.
    whole = around(before, after, margin=2)
    old, new = before[whole.start : whole.stop].splitlines(), whole.text.splitlines()
    head = before.count("\n", 0, whole.start)
    lines = difflib.unified_diff(old, new, file, file, n=2, lineterm="")

    def renumbered(line: str) -> str:
        return (
            re.sub(r"(?<=[-+])\d+", lambda n: str(int(n[0]) + head), line) if line.startswith("@@") else line
        )

    return "\n".join(map(renumbered, lines))


def diff(texts: Mapping[str, tuple[str, str]]) -> str:
    """`texts` has each file's text before and after."""
    return "\n".join(unified(file, old, new) for file, (old, new) in texts.items())
