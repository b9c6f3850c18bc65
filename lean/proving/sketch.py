"""Turns a proof that fails into a sketch that checks, with a gap at each failing step.

`stop` goes before such a step. So the step, and those after it that never ran, are still there once it is mended.
"""

import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, replace

from ...core.patch import Edit, apply
from ..checker.reports import Message, Site, Span
from ..checker.requests import Steps
from .candidates import CandidateChecker, CheckResult
from .helpers import STOP, steps_of
from .splice import Candidate, column_of

# Gives real names that resemble an unknown one, and that can be used here.
Nearest = Callable[[str], Awaitable[list[str]]]

ROUNDS = 12
UNKNOWN = re.compile(r"(?:[Uu]nknown (?:identifier|constant)|Invalid field) [`']([^`\s]+)[`']")
_STOP = re.compile(rf"{re.escape(STOP)}(?: |\n *)")
# Lean reports the goals that a block leaves at the word that opens it.
_OPENER = re.compile(r"by\b|[·.|]|case\b|next\b|=>")


@dataclass(frozen=True)
class Gap:
    piece: int
    # The hole, and the part of it that is the failing step, in the piece's characters.
    span: Span
    step: Span
    site: Site
    # Its place among all the holes of the spliced command.
    ordinal: int
    # Empty if its author left it open.
    error: str = ""
    # The values at which tests find its goal false, if they do.
    counterexample: str | None = None


@dataclass(frozen=True)
class Sketch:
    candidate: Candidate
    outcome: CheckResult
    # Empty if the outcome has errors that no gap can stand for.
    gaps: tuple[Gap, ...] = ()
    # Each text that was mended, and what took its place.
    mended: tuple[tuple[str, str], ...] = ()

    def step(self, gap: Gap) -> str:
        return unstopped(self.candidate.text(gap.piece)[slice(*gap.step)])


def unstopped(text: str) -> str:
    """With its failing steps in force again."""
    return _STOP.sub("", text)


def as_written(candidate: Candidate) -> Candidate:
    proofs = {hole: unstopped(script) for hole, script in candidate.proofs.items()}
    return Candidate(proofs, unstopped(candidate.helpers))


def _appended(text: str, block: list[Span], message: Message) -> Edit:
    end, margin = block[-1][1], " " * column_of(text, block[0][0])
    return Edit(end, end, f"\n{margin}sorry" * max(1, message.text.count("⊢")))


def _cure(text: str, steps: Steps, span: Span, message: Message) -> tuple[Edit, Span] | None:
    """The edit that takes an error away, and the text that it makes a gap of or removes."""
    start = span[0]
    later = [block for block in steps.blocks if block[0][0] >= start]
    if message.text.startswith("unsolved goals") and _OPENER.match(text, start) and later:
        edit = _appended(text, min(later), message)
        return edit, (edit.start, edit.stop)
    around = [
        (block, place)
        for block in steps.blocks
        for place, step in enumerate(block)
        if step[0] <= start < step[1]
    ]
    if not around:
        return None
    block, place = max(around, key=lambda each: each[0][each[1]][0])
    (first, last), end = block[place], block[-1][1]
    if message.text.lower().startswith("no goals") and place:
        return Edit(block[place - 1][1], end, ""), (first, end)
    if "made no progress" in message.text.partition("\n")[0] and last < end and "<;>" not in text[first:last]:
        return Edit(first, block[place + 1][0], ""), (first, last)
    for term in steps.terms:
        if first <= term[0] <= start < term[1] and "\n" not in text[slice(*term)]:
            return Edit(term[0], term[0], f"by {STOP} exact "), term
    gap = f"\n{' ' * column_of(text, first)}" if "\n" in text[first:end] else " "
    return Edit(first, first, STOP + gap), (first, end)


class _Sketcher:
    def __init__(self, checker: CandidateChecker, hole: int, nearest: Nearest | None) -> None:
        self.checker, self.hole, self.nearest = checker, hole, nearest
        # Lean's error for the text of each step that failed.
        self.errors: dict[str, str] = {}
        self.mended: list[tuple[str, str]] = []
        self._renamed: set[str] = set()

    async def renamed(
        self, candidate: Candidate, outcome: CheckResult
    ) -> tuple[Candidate, CheckResult] | None:
        """With a real name for an unknown one, if its line then checks."""

        def lines(result: CheckResult) -> set[int]:
            return {
                result.spliced.text.encode().count(b"\n", 0, error.span[0]) for error in result.report.errors
            }

        for error in outcome.report.errors if self.nearest else ():
            name, place = (
                "".join(UNKNOWN.findall(error.text)[:1]),
                outcome.spliced.locate(candidate, error.span),
            )
            if not (name and place and self.nearest) or name in self._renamed:
                continue
            self._renamed.add(name)
            line = outcome.spliced.text.encode().count(b"\n", 0, error.span[0])
            pattern = rf"(?<![\w.']){re.escape(name)}(?![\w'])"
            for real in (
                await self.nearest(name) if re.search(pattern, text := candidate.text(place[0])) else ()
            ):
                variant = candidate.with_text(place[0], re.sub(pattern, real.replace("\\", r"\\"), text))
                result = await self.checker.check(variant)
                if line not in lines(result) and (result.report.errors or not result.errors):
                    self.mended.append((name, real))
                    return variant, result
        return None

    async def holed(self, candidate: Candidate, outcome: CheckResult) -> Candidate:
        places = [(outcome.spliced.locate(candidate, error.span), error) for error in outcome.report.errors]
        # Once the heartbeats are spent, every later step fails too.
        late = next((i for i, (_, error) in enumerate(places) if "timeout" in error.text[:80]), len(places))
        for piece in candidate.pieces:
            text, edits, covered = candidate.text(piece), list[Edit](), list[Span]()
            steps = await steps_of(self.checker, piece, text)
            for place, error in places[: late + 1]:
                if (
                    place is None
                    and piece == self.hole
                    and error.text.startswith("unsolved goals")
                    and steps.blocks
                ):
                    # What the script itself leaves is reported in the person's text.
                    edit = _appended(text, min(steps.blocks), error)
                    cure = edit, (edit.start, edit.stop)
                elif not (cure := place and place[0] == piece and _cure(text, steps, place[1], error)):
                    continue
                edit, (start, stop) = cure
                if any(start <= b and a <= stop for a, b in covered):
                    continue
                edits.append(edit)
                covered.append((start, stop))
                if not edit.text:
                    self.mended.append((text[start:stop], ""))
                elif start < stop:
                    self.errors[_key(text[start:stop])] = error.text
            candidate = candidate.with_text(piece, apply(text, edits))
        return candidate


def _key(tactics: str) -> str:
    return tactics.removeprefix("exact ").partition("\n")[0].strip()


async def _gaps(
    checker: CandidateChecker, candidate: Candidate, outcome: CheckResult, errors: Mapping[str, str]
) -> tuple[Gap, ...]:
    found, steps = list[Gap](), dict[int, list[Span]]()
    for ordinal, site in outcome.own_holes():
        if not (place := outcome.spliced.locate(candidate, site.span)):
            continue
        piece, span = place
        step, error, text = span, "", candidate.text(piece)
        if marker := _STOP.match(text, span[0]):
            if piece not in steps:
                steps[piece] = [block[0] for block in (await steps_of(checker, piece, text)).blocks]
            step = span[0], next((stop for start, stop in steps[piece] if start == marker.end()), span[1])
            error = errors.get(_key(text[marker.end() : span[1]]), "")
        found.append(Gap(piece, span, step, site, ordinal, error))
    return tuple(found)


async def sketch(
    checker: CandidateChecker, candidate: Candidate, hole: int, nearest: Nearest | None = None
) -> Sketch:
    """`hole` is the one whose script is being worked on. If no sketch checks, the outcome is the candidate's own."""
    sketcher, given = _Sketcher(checker, hole, nearest), replace(candidate, layouts={})
    candidate, outcome = given, (first := await checker.check(given))
    for _ in range(ROUNDS):
        if not outcome.report.errors:
            break
        if found := await sketcher.renamed(candidate, outcome):
            candidate, outcome = found
        elif (holed := await sketcher.holed(candidate, outcome)) != candidate:
            candidate, outcome = holed, await checker.check(holed)
        else:
            break
    if outcome.errors or (outcome.closes and as_written(candidate) != candidate):
        return Sketch(given, first)
    gaps = await _gaps(checker, candidate, outcome, sketcher.errors)
    return Sketch(candidate, outcome, gaps, tuple(sketcher.mended))
