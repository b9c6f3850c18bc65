"""The Lean tools for one node, for the built-in prover and for any outside agent."""

import re
import textwrap
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any

from pydantic import Field

from ...core.errors import Refused
from ...core.text import clip
from ...lean.checker.requests import PrintSignatures
from ...lean.proving import automation
from ...lean.proving.candidates import CandidateChecker, CheckResult
from ...lean.proving.polish import polish
from ...lean.proving.splice import Candidate, tidied
from ...lean.runtime.program import Failure, Undecided
from ..job import Job
from ..link import Link
from ..loop import Arguments, Done, Tool
from ..protocol import FindInLibrary, FindNearest, OfferDisproof, RequestImport

_UNKNOWN = re.compile(
    r"(?:[Uu]nknown (?:identifier|constant)|environment does not contain) [`']([^`\s]+)[`']"
)


class _AtHole(Arguments):
    hole: int = Field(1, ge=1)
    """Which `sorry`, counted from 1."""
    helpers: str = ""
    """Complete, proved `theorem`s to put before the declaration. Send them again with each call that needs them."""


class Check(_AtHole):
    """Runs tactics in place of a `sorry`, and gives Lean's errors and the goal of each `sorry` in them."""

    proof: str
    """Tactics, as they would follow `by`. They may contain `sorry`."""


class Goal(_AtHole):
    """Shows the goals that are left after some tactics."""

    tactics: str = ""


class TryTactics(_AtHole):
    """Tries several tactics separately on the same goal, and shows what each leaves."""

    tactics: list[str] = Field(min_length=1, max_length=12)
    after: str = ""
    """Tactics to run first."""


class Automate(_AtHole):
    """Searches for a proof of each `sorry` in a sketch, with induction, case splits, `simp`, `omega`, `grind`
    and the like. It costs nothing, so leave routine steps to it."""

    sketch: str = "sorry"


class Lookup(Arguments):
    """Shows the statements of declarations, by exact name."""

    names: list[str] = Field(min_length=1, max_length=30)


class Search(Arguments):
    """Searches the project and its libraries, imported or not. A query is a part of a name (`length_map`),
    plain language, or Loogle's syntax (`List.length (List.map _ _)`, `Nat.gcd, "comm"`, `⊢ _ ∣ _ → _ ∣ _`)."""

    query: str
    limit: int = Field(10, ge=1, le=30)


class ProposeImport(Arguments):
    """Asks the operator to add an import to the file. It takes effect only after approval, in a later attempt."""

    module: str
    reason: str


class Submit(_AtHole):
    """Hands in the proof of a hole. It is checked first, so there is no need to `check` it before."""

    proof: str


class Disprove(Arguments):
    """Hands in a proof that the whole statement is false. The goal is `¬ ∀ (all its binders), conclusion`;
    start with `intro h` and apply `h` to a counterexample. With no proof, it shows that goal."""

    proof: str = ""
    counterexample: str = ""
    """The values, such as `n = 0, xs = []`."""


ARGUMENTS: dict[str, type[Arguments]] = {
    "check": Check,
    "goal": Goal,
    "try_tactics": TryTactics,
    "automate": Automate,
    "lookup": Lookup,
    "search": Search,
    "propose_import": ProposeImport,
    "submit": Submit,
    "disprove": Disprove,
}


def _listed(title: str, items: tuple[str, ...] | list[str], most: int = 6) -> str:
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


def _leaving_goals(*steps: str) -> str:
    return "focus\n" + textwrap.indent(
        "\n".join([*filter(None, map(tidied, steps)), "all_goals sorry"]), "  "
    )


class LeanTools:
    def __init__(
        self,
        link: Link,
        job: Job,
        checker: CandidateChecker,
        deliver: Callable[[Candidate], Awaitable[Any]] | None,
    ) -> None:
        """`deliver` takes the finished proof, or raises `Refused`. A role that only reads has none."""
        self.link, self.job, self.checker, self._deliver = link, job, checker, deliver
        # The holes that are closed so far, and the helpers that every candidate gets.
        self.kept = Candidate({})
        self.failures: list[str] = []
        # The last sketch that checked.
        self.sketch: Candidate | None = None

    def tools(self) -> list[Tool]:
        return [Tool(name, arguments, getattr(self, name)) for name, arguments in ARGUMENTS.items()]

    def _candidate(self, at: _AtHole, script: str) -> Candidate:
        given = textwrap.dedent(at.helpers.replace("\r\n", "\n")).strip()
        helpers = (
            self.kept.helpers if given in self.kept.helpers else f"{self.kept.helpers}\n\n{given}".strip()
        )
        return Candidate(self.kept.proofs | {at.hole - 1: tidied(script)}, helpers)

    async def _known(self, names: list[str]) -> list[str | None]:
        return (await self.checker.ask(PrintSignatures(names=names))).signatures

    async def _nearest(self, name: str) -> str:
        """A hint is not worth failing for, so it is empty if the library cannot be read."""
        try:
            found = await self.link.call(FindNearest(name))
            known = await self._known([each for each, _ in found])
        except (Failure, Undecided):
            return ""
        lines = [
            f"  {clip(text, 300)}" if text else f"  {each} (in {module}, not available here)"
            for (each, module), text in zip(found, known, strict=True)
        ]
        return "\n".join([f"The nearest real names to `{name}`:", *lines]) if lines else ""

    async def _explained(self, outcome: CheckResult) -> str:
        unknown = dict.fromkeys(name for error in outcome.errors for name in _UNKNOWN.findall(error))
        hints = [await self._nearest(name) for name in list(unknown)[:3]]
        return "\n\n".join(filter(None, [describe(outcome), *hints]))

    async def _described(self, candidate: Candidate, hole: int, outcome: CheckResult) -> str:
        text = await self._explained(outcome)
        if outcome.errors:
            self.failures.append(f"{candidate.proofs[hole - 1]}\n→ {clip(outcome.errors[0], 800)}")
        elif outcome.goals and not candidate.proofs[hole - 1].startswith("focus"):
            self.sketch = candidate
        return text

    async def check(self, arguments: Check) -> str:
        candidate = self._candidate(arguments, arguments.proof)
        return await self._described(candidate, arguments.hole, await self.checker.check(candidate))

    async def goal(self, arguments: Goal) -> str:
        candidate = self._candidate(arguments, _leaving_goals(arguments.tactics))
        return await self._explained(await self.checker.check(candidate))

    async def try_tactics(self, arguments: TryTactics) -> str:
        found: list[str] = []
        for tactic in arguments.tactics:
            candidate = self._candidate(arguments, _leaving_goals(arguments.after, tactic))
            outcome = await self.checker.check(candidate, min(20, self.checker.constraints.seconds))
            found.append(
                f"## {tactic}\n{clip(await self._explained(outcome), 10_000 // len(arguments.tactics))}"
            )
        return "\n\n".join(found)

    async def automate(self, arguments: Automate) -> str:
        candidate = self._candidate(arguments, arguments.sketch)
        outcome = await self.checker.check(candidate)
        if outcome.errors or not outcome.goals:
            return await self._explained(outcome)
        names = tuple(
            d.name for d in outcome.report.declarations[: -len((await self.checker.baseline()).declarations)]
        )
        lemmas = automation.Lemmas(
            (*names, *self.job.lemmas.pending, *self.job.lemmas.proved),
            (),
            tuple(self.checker.constraints.banned),
        )
        found: list[str] = []
        for number, (index, site) in enumerate(outcome.own_holes()[:8], 1):
            script = (
                await automation.search(self.checker, candidate, index, lemmas, self.job.seconds, [])
            ).proof
            result = f"is closed by:\n{script}" if script else f"was not closed:\n{clip(site.goals[0], 1200)}"
            found.append(f"`sorry` {number} {result}")
        return "\n\n".join(found)

    async def lookup(self, arguments: Lookup) -> str:
        found = zip(arguments.names, await self._known(arguments.names), strict=True)
        return "\n".join(
            [text or f"`{name}` is unknown here. {await self._nearest(name)}".strip() for name, text in found]
        )

    async def search(self, arguments: Search) -> str:
        try:
            found = await self.link.call(FindInLibrary(arguments.query, arguments.limit))
        except (Failure, Undecided) as error:
            raise Refused(f"The search failed: {error}") from None
        shown: list[str] = []
        for hit, known in zip(found.hits, await self._known([hit.name for hit in found.hits]), strict=True):
            lack = "not available at this place" if hit.own else "not imported; see `propose_import`"
            shown.append(clip(hit.text, 1000) + ("" if known else f" ({lack})"))
        if not shown:
            return found.note or f"No declaration matches `{arguments.query}`."
        heading = found.note or f"The nearest to `{arguments.query}`. If none fits, the library may lack it."
        return "\n\n".join([heading, *shown])

    async def propose_import(self, arguments: ProposeImport) -> str:
        await self.link.call(RequestImport(arguments.module, arguments.reason))
        return "The operator has been asked. Go on without that import if you can, and otherwise give up."

    async def submit(self, arguments: Submit) -> str | Done:
        given = self._candidate(arguments, arguments.proof)
        left = [hole + 1 for hole in range(len(self.checker.skeleton.holes)) if hole not in given.proofs]
        candidate, outcome = (
            (given, await self.checker.check(given)) if left else await polish(self.checker, given)
        )
        if not outcome.acceptable:
            raise Refused(f"Not accepted.\n\n{await self._described(given, arguments.hole, outcome)}")
        if left:
            self.kept = candidate
            still = ", ".join(map(str, left))
            return f"Hole {arguments.hole} is closed, and its helpers are kept. Still open: {still}."
        assert self._deliver
        return Done(await self._deliver(candidate))

    async def disprove(self, arguments: Disprove) -> str | Done:
        if not self.job.negation:
            raise Refused("Only the statement of a theorem can be disproved.")
        constraints = replace(self.checker.constraints, banned=self.job.unproved)
        checker = await CandidateChecker.for_text(self.link.call, self.job.negation, constraints, after=True)
        candidate = Candidate({0: tidied(arguments.proof) or "sorry"})
        if not (outcome := await checker.check(candidate)).closes:
            return describe(outcome)
        return Done(await self.link.call(OfferDisproof(candidate, arguments.counterexample)))
