"""Tries candidates for one command's holes, at the command's own place in its file."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ...core.calls import Answer
from ...core.errors import Refused
from ...core.node import SORRY, Policy
from ...core.text import CONTROLS
from ..checker.reports import CommandReport, Message, Site, Skeleton, Span
from ..checker.requests import CheckerClient, CheckText, CommandRequest, GateScript
from ..runtime.program import Failure, Undecided
from .splice import Candidate, Splice, splice

MAX_CANDIDATE_CHARACTERS = 200_000
_ADMITTED = "A goal was admitted and not proved."


@dataclass(frozen=True)
class Constraints:
    """What a proof has to keep to."""

    policy: Policy = field(default_factory=Policy)
    # Theorems that it may not use, each with the reason.
    banned: dict[str, str] = field(default_factory=dict[str, str])
    seconds: float = 60


@dataclass(frozen=True)
class CheckResult:
    spliced: Splice
    report: CommandReport = field(default_factory=CommandReport)
    # Any of these rules the candidate out.
    errors: tuple[str, ...] = ()
    # Of each `sorry` in the candidate's own text.
    goals: tuple[str, ...] = ()
    # New warnings: those about the candidate's text, and those that it provokes in the person's.
    remarks: tuple[Message, ...] = ()
    provoked: tuple[Message, ...] = ()
    # Why Lean gave no answer, if it did not.
    undecided: str = ""
    seconds: float = 0

    def own_holes(self) -> list[tuple[int, Site]]:
        """Each `sorry` of the candidate's own text, with its ordinal among all of the text's holes."""
        return [
            (i, site) for i, site in enumerate(self.report.holes) if within(site.span, self.spliced.foreign)
        ]

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(_quoted(self.spliced.text, message) for message in self.remarks)

    @property
    def closes(self) -> bool:
        return not (self.errors or self.goals)

    @property
    def acceptable(self) -> bool:
        return self.closes and not self.warnings


def within(span: Span, spans: Sequence[Span]) -> bool:
    return any(start <= span[0] < stop for start, stop in spans)


def unfit(text: str) -> str | None:
    """Why a model's text is not even shown to Lean."""
    if len(text) > MAX_CANDIDATE_CHARACTERS:
        return f"it is longer than {MAX_CANDIDATE_CHARACTERS:,} characters"
    found = CONTROLS.search(text)
    return f"it holds the control character {found[0]!a}" if found else None


def _quoted(text: str, message: Message) -> str:
    data = text.encode()
    line = data[data.rfind(b"\n", 0, message.span[0]) + 1 :].partition(b"\n")[0].decode(errors="ignore")
    return f"at `{line.strip()[:160]}`: {message.text}"


def _new_warnings(baseline: CommandReport, report: CommandReport, spliced: Splice) -> list[Message]:
    """One that the command had before excuses one with the same words, and first one about the person's text."""
    known, new = Counter(message.text for message in baseline.messages), list[Message]()
    for message in sorted(report.messages, key=lambda each: within(each.span, spliced.foreign)):
        known[message.text] -= 1
        if message.severity == "warning" and not message.placeholder and known[message.text] < 0:
            new.append(message)
    return new


class CandidateChecker:
    def __init__(
        self,
        client: CheckerClient,
        skeleton: Skeleton,
        constraints: Constraints,
        invented: bool = False,
        after: bool = False,
    ) -> None:
        """The command may be `invented` by a model, or stand `after` the client's own."""
        self.client, self.skeleton, self.constraints = client, skeleton, constraints
        self._invented, self._after = invented, after
        self._baseline: CommandReport | None = None
        self._passed: set[str] = set()

    @classmethod
    async def for_text(
        cls,
        client: CheckerClient,
        text: str,
        constraints: Constraints,
        invented: bool = False,
        after: bool = False,
    ) -> "CandidateChecker":
        """For a command that is not in the file. Raises `Refused` unless it elaborates."""
        checker = cls(client, Skeleton(text, ()), constraints, invented, after)
        if reason := unfit(text):
            raise Refused(f"Refused: {reason}.")
        report = await checker.baseline()
        if report.refusal or report.errors:
            raise Refused(
                f"Refused: {report.refusal}." if report.refusal else _quoted(text, report.errors[0])
            )
        checker.skeleton = Skeleton(text, report.holes)
        return checker

    async def ask(self, request: CommandRequest[Answer], seconds: float | None = None) -> Answer:
        constraints = self.constraints
        return await self.client(
            replace(
                request,
                seconds=seconds or constraints.seconds,
                native=constraints.policy.native,
                invented=self._invented,
                after=self._after,
            )
        )

    async def ask_of(
        self, spliced: Splice, request: CommandRequest[Answer], seconds: float | None = None
    ) -> Answer:
        return await self.ask(
            replace(request, text=spliced.text, foreign=spliced.foreign, own=spliced.own), seconds
        )

    async def baseline(self) -> CommandReport:
        if self._baseline is None:
            self._baseline = await self.ask(CheckText(text=self.skeleton.text, shape=True))
        return self._baseline

    async def refusal(self, candidate: Candidate) -> str | None:
        """The gate: why the candidate's text may not even be elaborated. The checker gates helpers itself."""
        if reason := unfit("".join([candidate.helpers, *candidate.proofs.values()])):
            return reason
        for hole, script in candidate.proofs.items():
            if not 0 <= hole < len(self.skeleton.holes):
                return f"there is no hole {hole + 1}"
            if not script.strip():
                return "the proof is empty"
            if script not in self._passed:
                if reason := (await self.ask(GateScript(text=script))).refusal:
                    return reason
                self._passed.add(script)
        return None

    async def check(self, candidate: Candidate, seconds: float | None = None) -> CheckResult:
        spliced = splice(self.skeleton, Candidate({}))
        try:
            if reason := await self.refusal(candidate):
                return CheckResult(spliced, errors=(f"Refused: {reason}.",))
            baseline = await self.baseline()
            spliced = splice(self.skeleton, candidate)
            began = time.monotonic()
            report = await self.ask_of(spliced, CheckText(shape=True), seconds)
        except (Failure, Undecided) as error:
            return CheckResult(spliced, errors=(f"Undecided: {error}",), undecided=str(error))
        if report.refusal:
            return CheckResult(spliced, errors=(f"Refused: {report.refusal}.",))
        own = [site for site in report.holes if within(site.span, spliced.foreign)]
        errors = [_quoted(spliced.text, message) for message in report.errors]
        new = _new_warnings(baseline, report, spliced)
        if any(within(span, spliced.foreign) for span in report.admitted):
            errors.append(_ADMITTED)
        return CheckResult(
            spliced,
            report,
            tuple(errors or self._breaches(baseline, report, len(candidate.proofs), len(own))),
            tuple(goal for site in own for goal in site.goals),
            tuple(m for m in new if within(m.span, spliced.foreign)),
            tuple(m for m in new if not within(m.span, spliced.foreign)),
            seconds=time.monotonic() - began,
        )

    def _breaches(
        self, baseline: CommandReport, report: CommandReport, filled: int, opened: int
    ) -> list[str]:
        """What is wrong with a text that Lean accepts."""
        found: list[str] = []
        after = {declaration.name: declaration for declaration in report.declarations}
        for before in baseline.declarations:
            if before.name not in after or after[before.name].shape != before.shape:
                found.append(
                    f"The proof changes what `{before.name}` declares, as using a further section variable does."
                )
        if len(report.holes) - opened != len(baseline.holes) - filled:
            found.append("The proof swallows text that follows its hole.")
        axioms = {axiom for declaration in baseline.declarations for axiom in declaration.axioms} - {SORRY}
        uses = {name for declaration in baseline.declarations for _, name in declaration.uses}
        for declaration in report.declarations:
            for axiom in declaration.axioms:
                if axiom == SORRY and not report.holes:
                    found.append(_ADMITTED)
                elif axiom != SORRY and axiom not in axioms and not self.constraints.policy.permits(axiom):
                    found.append(f"It rests on the axiom `{axiom}`, which is not permitted.")
            for _, name in declaration.uses:
                if name.startswith("_example_") or (name in self.constraints.banned and name not in uses):
                    found.append(
                        f"It uses `{name}`, which {self.constraints.banned.get(name, 'is an example')}."
                    )
        return list(dict.fromkeys(found))
