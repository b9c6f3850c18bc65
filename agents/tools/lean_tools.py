"""The Lean tools for one node, for the built-in prover and for any outside agent."""

import math
import re
import textwrap
from collections.abc import Awaitable, Callable, Collection
from dataclasses import replace
from typing import Any

from ...core.calls import adapter
from ...core.errors import Refused
from ...core.note import NoteKind
from ...core.text import clip
from ...lean.proving import automation, helpers
from ...lean.proving.candidates import CandidateChecker, CheckResult
from ...lean.proving.mending import Mender
from ...lean.proving.polish import polish
from ...lean.proving.sketch import UNKNOWN, Sketch, as_written, sketch, unstopped
from ...lean.proving.splice import Candidate, tidied
from ..job import Job, Unfinished
from ..link import Link
from ..loop import Done, Tool
from ..protocol import KeepNote, OfferDisproof, RequestImport
from .arguments import (
    ARGUMENTS,
    Amend,
    AtHole,
    Automate,
    Check,
    Disprove,
    Goal,
    ProposeImport,
    Replacement,
    Submit,
    TryTactics,
)
from .feedback import describe, falsehood, unfinished
from .library import LibraryTools, is_library_name, missing_name


def _leaving_goals(*steps: str) -> str:
    return "focus\n" + textwrap.indent(
        "\n".join([*filter(None, map(tidied, steps)), "all_goals sorry"]), "  "
    )


def _changed(draft: Sketch, changes: list[Replacement]) -> Candidate:
    """Steps are replaced from the end, so that the others keep their places."""
    candidate = draft.candidate
    for number, new in sorted({each.step: each.new for each in changes if each.step}.items(), reverse=True):
        if not 0 < number <= len(draft.gaps):
            raise Refused(f"There is no open step {number}. Nothing was changed.")
        gap, new = draft.gaps[number - 1], tidied(new) or "skip"
        candidate = candidate.rewritten(
            gap.piece, gap.step, new if gap.site.tactic else f"(by\n{textwrap.indent(new, '  ')})"
        )
    candidate = as_written(candidate)
    for change in (each for each in changes if not each.step):
        # Lean may have laid the lines out anew.
        pattern = re.compile(r"\s+".join(map(re.escape, change.old.split())))
        found = [
            (piece, m.span()) for piece in candidate.pieces for m in pattern.finditer(candidate.text(piece))
        ]
        if len(found) != 1:
            text = "\n\n".join(map(candidate.text, candidate.pieces))
            raise Refused(
                f"`{change.old}` stands there {len(found)} times, so nothing was changed. The proof is:\n{text}"
            )
        (piece, (start, stop)), text = found[0], candidate.text(found[0][0])
        candidate = candidate.with_text(piece, text[:start] + change.new.strip() + text[stop:])
    return candidate


class LeanTools(LibraryTools):
    def __init__(
        self, link: Link, job: Job, checker: CandidateChecker, deliver: Callable[[Candidate], Awaitable[Any]]
    ) -> None:
        """`deliver` takes the finished proof, or raises `Refused`."""
        super().__init__(link, checker)
        self.job, self.deliver = job, deliver
        self._mender = Mender(checker, job.lemmas, job.seconds, self.nearest)
        # The holes that are closed so far, and the helpers that every candidate gets.
        self.kept = Candidate({})
        self.failures: list[str] = []
        # The last sketch that checked.
        self.sketch: Candidate | None = None
        # The last proof that was handed in and not accepted, here or by an earlier attempt.
        self.unfinished = job.brief.unfinished
        self._draft: Sketch | None = None
        # The open holes and steps after each such proof. One that does not check has more steps than any that does.
        self.open_steps: list[tuple[int, float]] = []
        self.findings: list[str] = []

    def tools(self, names: Collection[str] = tuple(ARGUMENTS)) -> list[Tool]:
        return [Tool(name, ARGUMENTS[name], getattr(self, name)) for name in names]

    async def _with_helpers(self, old: dict[str, str], given: str) -> str:
        new = await helpers.by_name(self.checker, textwrap.dedent(given.replace("\r\n", "\n")).strip())
        return helpers.merged(await helpers.by_name(self.checker, self.kept.helpers) | old, new)

    async def _candidate(self, at: AtHole, script: str) -> Candidate:
        """It gets the last proof's helpers too, if they are proved or it names them."""
        last = await helpers.by_name(self.checker, self.unfinished.sound if self.unfinished else "")
        wanted = {name: unstopped(text) for name, text in helpers.wanted(last, [script, at.helpers]).items()}
        text = await self._with_helpers(wanted, at.helpers)
        return Candidate(self.kept.proofs | {at.hole - 1: tidied(script)}, text)

    async def _find(self, finding: str, kind: NoteKind = NoteKind.FINDING) -> None:
        if finding not in self.findings:
            self.findings.append(finding)
            await self.link.call(KeepNote(kind, finding))

    async def _with_names(self, text: str) -> str:
        """Adds the real names that are nearest to those that it says are unknown."""
        hints = {name: await self.instead_of(name) for name in list(dict.fromkeys(UNKNOWN.findall(text)))[:3]}
        for name in (name for name, hint in hints.items() if hint and is_library_name(name)):
            await self._find(missing_name(name, await self.nearest(name)), NoteKind.UNKNOWN_NAME)
        return "\n\n".join(filter(None, [text, *hints.values()]))

    async def _explained(self, outcome: CheckResult) -> str:
        return await self._with_names(describe(outcome))

    async def check(self, arguments: Check) -> str:
        outcome = await self.checker.check(candidate := await self._candidate(arguments, arguments.proof))
        if outcome.errors:
            self.failures.append(f"{arguments.proof}\n→ {clip(outcome.errors[0], 800)}")
        elif outcome.goals:
            self.sketch = candidate
        return await self._explained(outcome)

    async def goal(self, arguments: Goal) -> str:
        candidate = await self._candidate(arguments, _leaving_goals(arguments.tactics))
        return await self._explained(await self.checker.check(candidate))

    async def try_tactics(self, arguments: TryTactics) -> str:
        found: list[str] = []
        for tactic in arguments.tactics:
            candidate = await self._candidate(arguments, _leaving_goals(arguments.after, tactic))
            outcome = await self.checker.check(candidate, min(20, self.checker.constraints.seconds))
            found.append(
                f"## {tactic}\n{clip(await self._explained(outcome), 10_000 // len(arguments.tactics))}"
            )
        return "\n\n".join(found)

    async def automate(self, arguments: Automate) -> str:
        candidate = await self._candidate(arguments, arguments.sketch)
        outcome = await self.checker.check(candidate)
        if outcome.errors or not outcome.goals:
            return await self._explained(outcome)
        names = await helpers.by_name(self.checker, candidate.helpers)
        lemmas = automation.Lemmas((*names, *self.job.lemmas.pending, *self.job.lemmas.proved))
        found: list[str] = []
        for number, (index, site) in enumerate(outcome.own_holes()[:8], 1):
            script = (
                await automation.search(self.checker, candidate, index, lemmas, self.job.seconds, [])
            ).proof
            result = f"is closed by:\n{script}" if script else f"was not closed:\n{clip(site.goals[0], 1200)}"
            found.append(f"`sorry` {number} {result}")
        return "\n\n".join(found)

    async def propose_import(self, arguments: ProposeImport) -> str:
        await self.link.call(RequestImport(arguments.module, arguments.reason))
        return "The operator has been asked. Go on without that import if you can, and otherwise give up."

    async def _turned_down(self, draft: Sketch, hole: int) -> str:
        left = unfinished(self.checker.skeleton, draft, hole, self.unfinished)
        self._draft, self.unfinished = draft, left
        holes = len(self.checker.skeleton.holes) - len(self.kept.proofs)
        self.open_steps.append((holes, len(draft.gaps) or math.inf))
        self.failures.append(f"{clip(left.text, 1500)}\n→ {clip(left.told, 1500)}")
        self.sketch = draft.candidate if draft.gaps else self.sketch
        for gap in (gap for gap in draft.gaps if gap.counterexample is not None):
            target = " ".join(gap.site.goals[0].rpartition("⊢")[2].split())
            await self._find(falsehood(gap, f"the step `{clip(target, 300)}`"))
        return await self._with_names(f"Not accepted. {left.told}")

    async def _hand_in(self, candidate: Candidate, hole: int) -> str | Done:
        left = [each + 1 for each in range(len(self.checker.skeleton.holes)) if each not in candidate.proofs]
        draft = await self._mender.mend(candidate, hole, polished=not left)
        if not (draft.outcome.closes if left else draft.outcome.acceptable):
            raise Refused(await self._turned_down(draft, hole))
        if not left:
            return Done(await self.deliver(draft.candidate))
        self.kept, self._draft, self.unfinished = draft.candidate, None, None
        return (
            f"Hole {hole + 1} is closed, and its helpers are kept. Still open: {', '.join(map(str, left))}."
        )

    async def submit(self, arguments: Submit) -> str | Done:
        return await self._hand_in(await self._candidate(arguments, arguments.proof), arguments.hole - 1)

    async def amend(self, arguments: Amend) -> str | Done:
        if not (last := self.unfinished):
            raise Refused("There is no proof to amend. `submit` one.")
        changed = _changed(
            self._draft or await sketch(self.checker, last.candidate, last.hole), arguments.changes
        )
        text = await self._with_helpers(
            await helpers.by_name(self.checker, changed.helpers), arguments.helpers
        )
        return await self._hand_in(Candidate(self.kept.proofs | changed.proofs, text), last.hole)

    async def leave(self) -> None:
        """Has the closed holes written, and the unfinished proof kept for whoever comes next."""
        if self.kept.proofs and (partial := await polish(self.checker, self.kept))[1].acceptable:
            await self.deliver(partial[0])
        elif self._draft:
            await self.link.call(
                KeepNote(NoteKind.UNFINISHED, adapter(Unfinished).dump_json(self.unfinished).decode())
            )

    async def disprove(self, arguments: Disprove) -> str | Done:
        if not self.job.negation:
            raise Refused("Only the statement of a theorem can be disproved.")
        constraints = replace(self.checker.constraints, banned=self.job.unproved)
        checker = await CandidateChecker.for_text(self.link.call, self.job.negation, constraints, after=True)
        candidate = Candidate({0: tidied(arguments.proof) or "sorry"})
        if not (outcome := await checker.check(candidate)).closes:
            return describe(outcome)
        return Done(await self.link.call(OfferDisproof(candidate, arguments.counterexample)))
