"""All that an audit report says, whatever its format."""

from collections.abc import Sequence
from dataclasses import dataclass

from .anchor import Difference
from .audit import Audit, Judgement
from .node import SORRY
from .releases import mended_in
from .text import counted

# The name of whoever is no agent.
SOMEONE = "a person"


@dataclass(frozen=True)
class Amended:
    target: str
    date: str
    differences: tuple[Difference, ...]
    reason: str = ""


@dataclass(frozen=True)
class Restated:
    """An approved change to a statement that is no target."""

    node: str
    date: str
    diff: str


@dataclass(frozen=True)
class LockChange:
    """How `formalize.lock` differs from the original's for one target."""

    target: str
    what: str
    differences: tuple[Difference, ...] = ()


@dataclass(frozen=True)
class Credit:
    node: str
    stated_by: str
    # Empty while it has a hole.
    proved_by: str
    usd: float
    tokens: int
    requests: int


@dataclass(frozen=True)
class ReportedGap:
    node: str
    kind: str
    text: str


@dataclass(frozen=True)
class Vertex:
    name: str
    kind: str
    status: str
    target: bool
    parents: tuple[str, ...]


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5:,} more" if len(names) > 5 else "")


def _cautions(audit: Audit) -> list[str]:
    """The caveats that come from the audit itself."""
    lists = {
        "Unfinished outside this scope: {}.": [str(each) for each in audit.outside],
        "Not built or judged, as no default target of the lakefile: {}.": audit.left_out,
        "The hypotheses of {} contradict each other.": [
            each.step.name for each in audit.judgements if each.vacuous
        ],
        "A hypothesis of {} is not needed.": [
            each.step.name for each in audit.judgements if each.needless and not each.vacuous
        ],
        "The solution chose the value of {}, which a person has to check.": audit.chosen,
        "Not used, since it does not run with this Lean: {}.": audit.unusable_kernels,
    }
    found = [text.format(_some(names)) for text, names in lists.items() if names]
    found += [f"What is outside this scope could not be read: {audit.unread}"] if audit.unread else []
    found += [] if audit.sandboxed else ["The build ran without a sandbox."]
    if mends := mended_in(audit.lean):
        first = f"{mends[0]} mends some, and " if len(mends) > 1 else ""
        second = (
            f"{' and '.join(audit.kernels)} accepted this too"
            if audit.kernels
            else "No second kernel checked this"
        )
        known = f"Lean {audit.lean} has published faults by which a crafted input proves False"
        found.append(f"{known}: {first}{mends[-1]} mends them all." + f" {second}." * audit.passed)
    return found


@dataclass(frozen=True)
class Report:
    audit: Audit
    project: str
    date: str
    command: str
    against: str = ""
    commit: str = ""
    # Whether the judged files differ from that commit's.
    modified: bool = False
    # The project's folder within its git repository.
    prefix: str = ""
    since: str = ""
    newly_proved: tuple[str, ...] = ()
    # From here on it is the project's history speaking, not the judge.
    amendments: tuple[Amended, ...] = ()
    restated: tuple[Restated, ...] = ()
    lock_changes: tuple[LockChange, ...] = ()
    # Targets that a model stated and no person reviewed.
    unreviewed: tuple[str, ...] = ()
    # Targets of other git branches, which these files do not have.
    elsewhere: tuple[str, ...] = ()
    credits: tuple[Credit, ...] = ()
    spent_usd: float = 0
    gaps: tuple[ReportedGap, ...] = ()
    graph: tuple[Vertex, ...] = ()

    @property
    def verdict(self) -> str:
        return ("PASS" if self.audit.passed else "FAIL") + (" (amended)" if self.amendments else "")

    @property
    def headline(self) -> str:
        audit = self.audit
        if not audit.built:
            return f"{self.verdict}: {self.project} does not build"
        if audit.obstacle and audit.judgements:
            return f"{self.verdict}: a second kernel does not accept {self.project}"
        if not audit.judgements:
            return f"{self.verdict}: nothing in {self.project} could be judged"
        passed = sum(judgement.passed for judgement in audit.judgements)
        total = counted(len(audit.judgements), "declaration" if audit.whole else "target")
        left = (
            [f"{counted(len(audit.unfinished), 'other declaration')} unfinished"] if audit.unfinished else []
        )
        left += [counted(len(audit.placeholders), "sorry warning")] if audit.placeholders else []
        outside = f"; {len(audit.outside):,} unfinished outside this scope" if audit.outside else ""
        outside += "; not all that is outside this scope could be read" if audit.unread else ""
        rest = "".join(f", and {each}" for each in left)
        return f"{self.verdict}: {passed:,} of {total} proved in {self.project}{rest}{outside}"

    @property
    def caveats(self) -> list[str]:
        """What a reader has to know before anything else."""
        policy, found = self.audit.policy, list[str]()
        if policy.extra:
            found.append(f"Further axioms are permitted: {', '.join(sorted(policy.extra))}.")
        if policy.native:
            found.append(
                "Native evaluation (native_decide, bv_decide) is permitted, so Lean's compiler is trusted."
            )
        if self.amendments:
            amended = ", ".join(dict.fromkeys(amendment.target for amendment in self.amendments))
            found.append(f"A person approved a changed statement of {amended}.")
        if self.unreviewed:
            found.append(
                f"No person reviewed the statements of {', '.join(self.unreviewed)}, which a model wrote."
            )
        if self.elsewhere:
            found.append(f"Left out as targets of another git branch: {', '.join(self.elsewhere)}.")
        if loose := [
            each.step.name for each in self.audit.judgements if not each.anchored and not each.missing
        ]:
            whose = "Statements were" if self.audit.whole else f"{_some(loose)}:"
            found.append(f"{whose} not compared with an original.")
        if self.lock_changes:
            found.append(
                f"formalize.lock has changed for {_some([each.target for each in self.lock_changes])}."
            )
        return found + _cautions(self.audit)

    @property
    def detailed(self) -> list[Judgement]:
        """Failures first. An audit of a whole project gives its passing declarations in JSON and HTML alone."""
        shown = [
            each
            for each in (*self.audit.judgements, *self.audit.unfinished)
            if not (self.audit.whole and each.passed)
        ]
        return sorted(shown, key=lambda each: each.passed)

    @property
    def facts(self) -> list[tuple[str, str]]:
        commit = f"{self.commit}{', with changes' if self.modified else ''}" if self.commit else "none"
        compared = self.against or (
            "the anchors" if any(each.anchored for each in self.audit.judgements) else "nothing"
        )
        reused = f"{self.audit.reused:,} of {counted(len(self.audit.files), 'module')}, from earlier audits' builds"
        return [
            ("Lean", self.audit.lean),
            ("Kernels", ", ".join(["Lean's own", *self.audit.kernels])),
            *((f"Dependency {name}", revision) for name, revision in self.audit.dependencies),
            *([("Reused", reused)] if self.audit.reused else []),
            ("Git commit", commit),
            ("Compared with", compared),
            ("Date", self.date),
            ("Reproduce", self.command),
        ]


def faults(judgement: Judgement) -> list[str]:
    """Why a target fails, a line for each reason."""
    found = ["It does not exist in the build."] if judgement.missing else []
    found += [f"The kernel refuses {judgement.refused}"] if judgement.refused else []
    found += (
        ["Its statement, or a definition that it reaches, differs from the original."]
        if judgement.differences
        else []
    )
    for forbidden in judgement.forbidden:
        what = (
            "a sorry" if forbidden.axiom == SORRY else f"the axiom {forbidden.axiom}, which is not permitted"
        )
        found.append(f"It rests on {what}: {' → '.join(map(str, forbidden.chain))}")
    return found


def doubts(judgement: Judgement) -> list[str]:
    """Why a target may be misstated."""
    if judgement.vacuous:
        return ["Its hypotheses contradict each other, so it says nothing."]
    return [f"Its proof does not need the hypothesis {each}." for each in judgement.needless]
