"""From a build and the judge's findings to a verdict on each target."""

import hashlib
import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise
from pathlib import Path

from ...core.anchor import Anchor, Meaning, excerpt
from ...core.audit import Audit, Definition, Expectation, Forbidden, Judgement, Step
from ...core.node import SORRY, STANDARD_AXIOMS, Policy
from ...core.text import clip
from ..project.graph import ModuleGraph
from ..project.lake import ProjectCopy
from ..runtime.program import Failure
from .build import Build, build, state_equations
from .judge import Axiom, Constant, Finding, Inquiry, judge

# What Lean derives from an inductive type. These are compared like any definition, and nobody need read them.
DERIVED = re.compile(
    r"\.(casesOn|recOn|brecOn|below|ctorIdx|ctorElim|ctorElimType|noConfusion|noConfusionType)(_\d+)?(\.go)?$"
)


def permitted(axiom: Axiom, policy: Policy) -> bool:
    named = axiom.name in policy.extra and axiom.name not in (SORRY, *STANDARD_AXIOMS)
    return (
        (axiom.standard and axiom.name not in policy.refused) or named or (policy.native and axiom.evaluated)
    )


class _Places:
    def __init__(self, graph: ModuleGraph, built: Build) -> None:
        self._graph = graph
        self.lines = cache(built.lines)

    def step(self, name: str, module: str, full: str = "") -> Step:
        if module not in self._graph.units:
            return Step(name)
        lines = self.lines(module)
        # A generated constant is where its declaration is.
        stems = [
            ".".join(parts[:n]) for parts in ((full or name).split("."),) for n in range(len(parts), 0, -1)
        ]
        private = (line for other, line in lines.items() if other.endswith(f".0.{name}"))
        line = next((lines[stem] for stem in stems if stem in lines), 0) or next(private, 0)
        return Step(name, self._graph.units[module].file, line)

    def source(self, meaning: Meaning) -> str:
        if meaning.module not in self._graph.texts or DERIVED.search(meaning.name):
            return ""
        return excerpt(self._graph.texts[meaning.module], self.step(meaning.name, meaning.module).line)

    def chain(self, constants: Sequence[Constant]) -> tuple[Step, ...]:
        """A generated constant is part of the step before it."""
        steps = [self.of(constant) for constant in constants]
        inner = [now for was, now in pairwise(steps[:-1]) if not now.name.startswith(f"{was.name}._")]
        return (*steps[:-1][:1], *inner, *steps[-1:])

    def of(self, constant: Constant) -> Step:
        return self.step(constant.name, constant.module if constant.own else "", constant.id)


def _judgement(
    finding: Finding, now: Anchor | None, anchor: Anchor | None, policy: Policy, places: _Places
) -> Judgement:
    if finding.refused:
        return Judgement(places.of(finding), anchored=anchor is not None, refused=clip(finding.refused, 2000))
    now = now and now.with_sources(places.source)
    return Judgement(
        places.of(finding),
        finding.statement,
        anchored=anchor is not None,
        axioms=tuple(sorted(axiom.name for axiom in finding.axioms)),
        differences=tuple(anchor.differences(now or Anchor("", anchor.meanings[:1]))) if anchor else (),
        forbidden=tuple(
            Forbidden(axiom.name, places.chain(axiom.chain))
            for axiom in finding.axioms
            if not permitted(axiom, policy)
        ),
        holes=tuple(map(places.of, finding.holes)),
        definitions=tuple(
            Definition(places.step(m.name, m.module), m.text, m.source)
            for m in (now.meanings[1:] if now else ())
            if not DERIVED.search(m.name)
        ),
    )


async def audit(
    graph: ModuleGraph,
    scratch: Path,
    modules: list[str],
    targets: Sequence[Expectation] | None,
    policy: Policy,
    seconds: float,
    rewritten: Mapping[str, str],
) -> Audit:
    """Builds `modules` and judges `targets` or, with None, all that the modules and their imports declare.

    `rewritten` has the texts in which examples have been given names. Raises `Undecided` after `seconds`.
    """
    deadline = time.monotonic() + seconds
    texts = {name: graph.texts[name] for name in graph.closure(modules)}
    copy = ProjectCopy(graph.location, scratch / "build", graph.launcher)
    built = await build(graph, copy, modules, texts | dict(rewritten), deadline)
    outcome = Audit(
        policy,
        graph.launcher.toolchain.version,
        graph.launcher.sandbox.program is not None,
        {graph.units[name].file: hashlib.sha256(text.encode()).hexdigest() for name, text in texts.items()},
        whole=targets is None,
        built=built.succeeded,
    )
    if not built.succeeded:
        errors = tuple(built.errors())
        return replace(outcome, build_errors=errors, obstacle="" if errors else clip(built.log.strip(), 3000))
    judged = list(texts)
    if policy.native:
        judged += await state_equations(graph, copy, built, judged, deadline - time.monotonic())
    inquiry = Inquiry([target.name for target in targets or ()], whole=targets is None, native=policy.native)
    try:
        found = await judge(graph, built.folder, judged, inquiry, deadline - time.monotonic())
    except Failure as failure:
        return replace(
            outcome, obstacle=f"The judge cannot load the build: {str(failure).removeprefix('clash: ')}"
        )
    places = _Places(graph, built)
    if targets is None:
        # A program claims nothing, and may well use a library, such as Lake, that has axioms of its own.
        programs = {name for name in texts if graph.units[name].program}
        found = [each for each in found if each[0].kind == "theorem" or each[0].module not in programs]
        return replace(
            outcome, judgements=_whole(found, policy, places), placeholders=tuple(built.placeholders())
        )
    by_name: dict[str, list[tuple[Finding, Anchor | None]]] = {}
    for each in found:
        by_name.setdefault(each[0].name, []).append(each)
    judgements: list[Judgement] = []
    for target in targets:
        named = by_name.get(target.name, [])
        # If the name means several declarations, each of them has to pass.
        named = [each for each in named if each[0].module == target.module] or named
        each = [_judgement(finding, now, target.anchor, policy, places) for finding, now in named]
        missing = Judgement(Step(target.name), anchored=target.anchor is not None, missing=True)
        judgements.append(min(each, key=lambda judgement: judgement.passed, default=missing))
    return replace(outcome, judgements=tuple(judgements))


def _whole(
    found: list[tuple[Finding, Anchor | None]], policy: Policy, places: _Places
) -> tuple[Judgement, ...]:
    """What a person wrote is listed. A generated constant is listed only if it alone fails."""
    written: list[Judgement] = []
    generated: list[Judgement] = []
    for finding, _ in found:
        if finding.kind != "axiom":
            is_written = finding.id in places.lines(finding.module)
            if is_written or finding.refused or not all(permitted(axiom, policy) for axiom in finding.axioms):
                (written if is_written else generated).append(_judgement(finding, None, None, policy, places))
    listed = written + (generated if all(judgement.passed for judgement in written) else [])
    return tuple(
        sorted(listed, key=lambda judgement: (judgement.step.file, judgement.step.line, judgement.step.name))
    )
