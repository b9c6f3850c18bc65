"""All that an audit report says, whatever its format."""

from dataclasses import dataclass

from .anchor import Difference
from .audit import Audit, Judgement
from .node import SORRY
from .text import counted


@dataclass(frozen=True)
class Amended:
    target: str
    date: str
    differences: tuple[Difference, ...]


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
    since: str = ""
    newly_proved: tuple[str, ...] = ()
    # From here on it is the project's history speaking, not the judge.
    amendments: tuple[Amended, ...] = ()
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
        if not audit.judgements:
            return f"{self.verdict}: nothing in {self.project} could be judged"
        passed = sum(judgement.passed for judgement in audit.judgements)
        total = counted(len(audit.judgements), "declaration" if audit.whole else "target")
        left = f", and {counted(len(audit.placeholders), 'sorry warning')}" if audit.placeholders else ""
        return f"{self.verdict}: {passed:,} of {total} proved in {self.project}{left}"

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
            found.append(f"The operator approved a changed statement of {amended}.")
        if self.unreviewed:
            found.append(
                f"No person reviewed the statements of {', '.join(self.unreviewed)}, which a model wrote."
            )
        if self.elsewhere:
            found.append(f"Left out as targets of another git branch: {', '.join(self.elsewhere)}.")
        if loose := [
            each.step.name for each in self.audit.judgements if not each.anchored and not each.missing
        ]:
            whose = (
                "Statements were"
                if self.audit.whole
                else f"{', '.join(loose[:5])}{' and others' * (len(loose) > 5)}:"
            )
            found.append(f"{whose} not compared with an original.")
        if not self.audit.sandboxed:
            found.append("The build ran without a sandbox.")
        return found

    @property
    def detailed(self) -> list[Judgement]:
        """Failures first. An audit of a whole project gives its passing declarations in JSON and HTML alone."""
        shown = [each for each in self.audit.judgements if not (self.audit.whole and each.passed)]
        return sorted(shown, key=lambda each: each.passed)

    @property
    def facts(self) -> list[tuple[str, str]]:
        commit = f"{self.commit}{', with changes' if self.modified else ''}" if self.commit else "none"
        compared = self.against or (
            "the anchors" if any(each.anchored for each in self.audit.judgements) else "nothing"
        )
        return [
            ("Lean", self.audit.lean),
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
