"""Mends a proof that fails: gaps go where its steps fail, and automation closes those that it can."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace

from ..checker.reports import Skeleton
from ..checker.requests import SampleGoal
from ..runtime.program import Failure, Undecided
from . import helpers
from .automation import Lemmas, search
from .candidates import CandidateChecker
from .polish import polish
from .sketch import Gap, Nearest, Sketch, sketch
from .splice import HELPERS, SAFE, Candidate, splice

MOST_GAPS = 12
# A gap gets this many times as long as a hole's first try, since the alternative is to pay for it.
PATIENCE = 2.5


def _filled(candidate: Candidate, scripts: Mapping[Gap, str], layout: int) -> Candidate:
    for piece in candidate.pieces:
        text, own = candidate.text(piece), [gap for gap in scripts if gap.piece == piece]
        sites = [
            replace(
                gap.site,
                span=(len(text[: gap.span[0]].encode()), len(text[: gap.span[1]].encode())),
                unrun=None,
            )
            for gap in own
        ]
        filling = Candidate(dict(enumerate(map(scripts.__getitem__, own)))).in_layout(layout)
        candidate = candidate.with_text(piece, splice(Skeleton(text, tuple(sites)), filling).text)
    return candidate


@dataclass
class Mender:
    checker: CandidateChecker
    lemmas: Lemmas
    # The time of a hole's first try.
    seconds: float
    nearest: Nearest | None = None
    # The goals that it has tried in vain, each with the values at which tests find it false, if any.
    _futile: dict[tuple[str, ...], str | None] = field(default_factory=dict[tuple[str, ...], str | None])

    async def _offered(self, candidate: Candidate) -> Lemmas:
        """An unproved helper only moves the gap, and a false one would hide it."""
        named = await helpers.by_name(self.checker, candidate.helpers)
        unproved = helpers.unproved(named)
        proved = [name for name in named if name not in unproved]
        return Lemmas((*proved, *self.lemmas.pending, *self.lemmas.proved))

    async def _close(self, draft: Sketch, gap: Gap, offered: Lemmas) -> str | None:
        if gap.site.goals in self._futile or gap.site.data:
            return None
        self._futile[gap.site.goals] = None
        checker = self.checker
        with suppress(Failure, Undecided):
            tested = await checker.ask_of(draft.outcome.spliced, SampleGoal(hole=gap.ordinal), 2)
            if tested.counterexample is not None:
                self._futile[gap.site.goals] = tested.counterexample
                return None
            seconds = self.seconds * PATIENCE
            if script := (await search(checker, draft.candidate, gap.ordinal, offered, seconds, [])).proof:
                del self._futile[gap.site.goals]
                return script
        return None

    async def _automated(self, draft: Sketch, hole: int) -> Sketch:
        if not draft.gaps:
            return draft
        offered = await self._offered(draft.candidate)
        scripts = {
            gap: script
            for gap in draft.gaps[:MOST_GAPS]
            if (script := await self._close(draft, gap, offered))
        }
        for layout in (0, SAFE) if scripts else ():
            after = await sketch(self.checker, _filled(draft.candidate, scripts, layout), hole)
            if not after.outcome.errors and len(after.gaps) < len(draft.gaps):
                errors = {draft.step(gap): gap.error for gap in draft.gaps}
                return replace(
                    after,
                    gaps=tuple(
                        replace(gap, error=errors.get(after.step(gap)) or gap.error) for gap in after.gaps
                    ),
                    mended=(*draft.mended, *((draft.step(gap), script) for gap, script in scripts.items())),
                )
        return draft

    async def _without_idle_helpers(self, draft: Sketch, hole: int) -> Sketch:
        if not draft.gaps or any(gap.piece != HELPERS for gap in draft.gaps):
            return draft
        candidate = draft.candidate
        named = await helpers.by_name(self.checker, candidate.helpers)
        if len(kept := helpers.wanted(named, candidate.proofs.values())) == len(named):
            return draft
        after = await sketch(self.checker, replace(candidate, helpers="\n\n".join(kept.values())), hole)
        return replace(after, mended=draft.mended) if after.outcome.closes else draft

    async def mend(self, candidate: Candidate, hole: int, polished: bool = True) -> Sketch:
        """Its outcome says whether it may be written. `hole` is the one whose script is being worked on."""
        draft = await sketch(self.checker, candidate, hole, self.nearest)
        draft = await self._without_idle_helpers(await self._automated(draft, hole), hole)
        if draft.outcome.closes and polished:
            candidate, outcome = await polish(self.checker, draft.candidate, checked=draft.outcome)
            return replace(draft, candidate=candidate, outcome=outcome)
        gaps = tuple(replace(gap, counterexample=self._futile.get(gap.site.goals)) for gap in draft.gaps)
        return replace(draft, gaps=gaps)
