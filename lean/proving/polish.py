"""Turns a candidate that checks into the short proof that a person would have written."""

import re
import time
from dataclasses import replace

from ..checker.reports import Span, characters, covered
from ..checker.requests import ListShortenings
from ..runtime.program import Failure, Undecided
from .candidates import CandidateChecker, CheckResult, within
from .helpers import mentions, steps_of
from .splice import HELPERS, Candidate, excerpt, layouts, splice
from .style import Marked, cures

SHORTENING_SECONDS = 30


class _Polisher:
    def __init__(
        self, checker: CandidateChecker, candidate: Candidate, outcome: CheckResult, seconds: float
    ) -> None:
        self.checker, self.candidate, self.outcome = checker, candidate, outcome
        self.deadline = time.monotonic() + seconds
        self._tried: set[tuple[int, int, str, str]] = set()

    def text(self, piece: int) -> str:
        return self.candidate.text(piece)

    async def adopt(self, candidate: Candidate, patient: bool = False, warned: bool = False) -> bool:
        """Takes a variant if it is no worse. One that is much slower is worse, unless `patient`."""
        outcome = await self.checker.check(candidate, None if patient else 1 + 3 * self.outcome.seconds)
        if better := outcome.closes and (warned or len(outcome.warnings) <= len(self.outcome.warnings)):
            self.candidate, self.outcome = candidate, outcome
        return better

    async def improve(self, candidate: Candidate) -> bool:
        """Takes a variant if it has fewer warnings."""
        outcome = await self.checker.check(candidate)
        if better := outcome.closes and len(outcome.warnings) < len(self.outcome.warnings):
            self.candidate, self.outcome = candidate, outcome
        return better

    async def possible_edits(self, piece: int) -> tuple[list[tuple[Span, Span, bool]], list[Span]]:
        text = self.text(piece)
        reply = await self.checker.ask(
            ListShortenings(text=text, own=len(text.encode()) if piece == HELPERS else 0)
        )
        edits = [(characters(text, e.span), characters(text, e.keep), e.needed) for e in reply.edits]
        return edits, [characters(text, span) for span in reply.searches]

    def marked(self, piece: int, kind: str = "") -> list[Span]:
        """Where the piece has warnings, or those of one kind."""
        remarks = [each for each in self.outcome.remarks if kind in ("", each.kind)]
        places = filter(None, (self.outcome.spliced.locate(self.candidate, each.span) for each in remarks))
        return sorted({span for where, span in places if where == piece})

    async def drop_unused_arguments(self, piece: int) -> None:
        """All at once, since a check of a long proof takes seconds."""
        text = self.text(piece)
        for start, stop in reversed(self.marked(piece, "linter.unusedSimpArgs")):
            before, after = text[:start], text[stop:]
            text = (
                before + after[1:].lstrip()
                if after.startswith(",")
                else before.rstrip().removesuffix(",") + after
            )
        if text != self.text(piece):
            await self.improve(self.candidate.with_text(piece, text))

    async def named_helpers(self) -> list[Span]:
        """It takes no check to know that these have to stay."""
        text, scripts = self.text(HELPERS), " ".join(self.candidate.proofs.values())
        listed = (await steps_of(self.checker, HELPERS, text)).helpers
        return [span for name, span in listed if mentions(f"{text[span[1] :]} {scripts}", name)]

    async def shorten(self, piece: int, only_needed: bool) -> None:
        """Works from the end, so that what was tried in vain keeps its place."""
        changed = True
        while changed:
            text, changed = self.text(piece), False
            edits, _ = await self.possible_edits(piece)
            warned, named = self.marked(piece), await self.named_helpers() if piece == HELPERS else []
            for span, keep, needed in sorted(edits, key=lambda edit: (-edit[0][0], -edit[0][1])):
                kept = excerpt(text, keep)
                key = piece, span[0], text[span[0] : span[1]], kept
                late = time.monotonic() > self.deadline and not any(_is_near(span, each) for each in warned)
                if key in self._tried or span in named or (not needed and (only_needed or late)):
                    continue
                self._tried.add(key)
                if changed := await self.adopt(self.candidate.rewritten(piece, span, kept)):
                    break

    async def resolve_searches(self, piece: int) -> str | None:
        """Replaces `exact?` and the like by what they found. Returns one that has to stay."""
        while searches := (await self.possible_edits(piece))[1]:
            spliced = self.outcome.spliced
            place = (0, spliced.own) if piece == HELPERS else spliced.spans[piece]
            messages = [
                m for m in self.outcome.report.messages if m.severity == "info" and within(m.span, [place])
            ]
            text = self.text(piece)[slice(*searches[0])]
            found = [each for m in sorted(messages, key=lambda m: m.span) for each in _suggestions(m.text)]
            for suggestion in [*found[:4], text.replace("?", "", 1)]:
                if "?" not in suggestion.split()[0] and await self.adopt(
                    self.candidate.rewritten(piece, searches[0], suggestion), patient=True, warned=True
                ):
                    break
            else:
                return text.split()[0]
        return None

    async def unchain(self, piece: int) -> None:
        """Batteries warns of a `<;>` after a tactic that leaves one goal."""
        for chain in reversed(list(re.finditer(" <;>", self.text(piece)))):
            if self.outcome.warnings:
                await self.improve(self.candidate.rewritten(piece, chain.span(), ";"))

    async def cure(self, piece: int, span: Span, new: str) -> bool:
        """A search that it brings in, such as `simp?`, has to give way to its result."""
        before = self.candidate, self.outcome
        if not await self.improve(self.candidate.rewritten(piece, span, new)):
            return False
        if await self.resolve_searches(piece) or len(self.outcome.warnings) >= len(before[1].warnings):
            self.candidate, self.outcome = before
        return self.candidate != before[0]

    async def heed_warnings(self) -> None:
        tried: set[tuple[int, str]] = set()
        while remarks := [m for m in self.outcome.remarks if (m.span[0], m.text) not in tried]:
            message = min(remarks, key=lambda each: each.span)
            tried.add((message.span[0], message.text))
            if not (place := self.outcome.spliced.locate(self.candidate, message.span)):
                continue
            piece, text = place[0], self.text(place[0])
            marked = Marked(text, place[1], message.text, (await steps_of(self.checker, piece, text)).blocks)
            for span, new in cures(message.kind, marked):
                if await self.cure(piece, span, new):
                    break

    async def mention_unused(self) -> None:
        """Once the last `sorry` is gone, Lean warns of each hypothesis that the proof did not need."""
        for message in self.outcome.provoked:
            word = covered(self.outcome.spliced.text, message.span)
            if message.kind == "linter.unusedSectionVars":
                unused = re.findall(r"^  (\S.*)$", message.text.partition("\nconsider")[0], re.MULTILINE)
                terms = [
                    f"‹{each[1:-1].rpartition(' : ')[2]}›" if each.startswith("[") else each
                    for each in unused
                ]
            else:
                terms = [word] if message.kind == "linter.unusedVariables" else []
            for hole, script in self.candidate.proofs.items() if terms else ():
                variant = self.candidate.with_proof(hole, "".join(f"have _ := {t}\n" for t in terms) + script)
                outcome = await self.checker.check(variant)
                if outcome.acceptable and len(outcome.provoked) < len(self.outcome.provoked):
                    self.candidate, self.outcome = variant, outcome
                    break

    async def lay_out(self) -> None:
        best = self.candidate.in_layout(0)
        if best == self.candidate or await self.adopt(best, True):
            return
        for hole, script in self.candidate.proofs.items():
            for layout in range(len(layouts(self.checker.skeleton, hole, script)) - 1):
                if await self.adopt(
                    replace(self.candidate, layouts=self.candidate.layouts | {hole: layout}), True
                ):
                    break


def _is_near(edit: Span, warning: Span) -> bool:
    """Whether the edit takes away what the warning marks, and little else."""
    return edit[0] < warning[1] and warning[0] < edit[1] and edit[1] - edit[0] <= warning[1] - warning[0] + 40


def _suggestions(message: str) -> list[str]:
    head, _, rest = message.partition(":")
    if not head.startswith("Try th"):
        return []
    found = [
        each.strip("\n") for each in re.split(r"^ *\[apply\] ", rest, flags=re.MULTILINE) if each.strip()
    ]
    return [re.sub(r"\n {0,2}", "\n", each).strip() for each in found]


async def polish(
    checker: CandidateChecker,
    candidate: Candidate,
    seconds: float = SHORTENING_SECONDS,
    checked: CheckResult | None = None,
) -> tuple[Candidate, CheckResult]:
    """The outcome says whether the result may be written. `checked` is the candidate's own, if the caller has it.

    After `seconds`, only the edits are made that are needed, or that a warning asks for.
    """
    outcome = checked or await checker.check(candidate)
    if not outcome.closes:
        return candidate, outcome
    polisher = _Polisher(checker, candidate, outcome, seconds)
    pieces = [*candidate.proofs, *([HELPERS] if candidate.helpers else [])]
    try:
        for piece in pieces:
            await polisher.shorten(piece, only_needed=True)
            if polisher.text(piece) and (search := await polisher.resolve_searches(piece)):
                error = (
                    f"`{search}` cannot be replaced by its result here. Write out the tactic that it finds."
                )
                return candidate, replace(outcome, errors=(error,))
            await polisher.unchain(piece)
            await polisher.drop_unused_arguments(piece)
            await polisher.shorten(piece, only_needed=False)
        await polisher.heed_warnings()
    except (Failure, Undecided) as error:
        return candidate, CheckResult(
            splice(checker.skeleton, candidate), errors=(f"Undecided: {error}",), undecided=str(error)
        )
    await polisher.mention_unused()
    await polisher.lay_out()
    return polisher.candidate, polisher.outcome
