"""From a build and the judge's findings to a verdict on each target."""

import asyncio
import hashlib
import re
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from pathlib import Path

from ...core.anchor import Anchor, excerpt
from ...core.audit import Audit, Coverage, Definition, Expectation, Forbidden, Judgement, Step
from ...core.node import SORRY, STANDARD_AXIOMS, Policy
from ...core.text import clip
from ..project.graph import ModuleGraph
from ..project.lake import ProjectCopy
from ..runtime.program import Failure
from .build import Build, build, state_equations
from .judge import Axiom, Constant, Finding, Inquiry, Judge, Judged
from .kernels import SecondOpinions
from .reuse import Reuse

# What Lean derives from an inductive type. These are compared like any definition, and nobody need read them.
DERIVED = re.compile(
    r"\.(casesOn|recOn|brecOn|below|ctorIdx|ctorElim|ctorElimType|noConfusion|noConfusionType)(_\d+)?(\.go)?$"
)


def permitted(axiom: Axiom, policy: Policy) -> bool:
    named = axiom.name in policy.extra and axiom.name not in (SORRY, *STANDARD_AXIOMS)
    return (
        (axiom.standard and axiom.name not in policy.refused) or named or (policy.native and axiom.evaluated)
    )


def _forbidden(finding: Finding, policy: Policy) -> list[Axiom]:
    """Outside the scope no claim is evaluated, so there an axiom goes by its name."""
    return [
        axiom
        for axiom in finding.axioms
        if not (permitted(axiom, policy) if finding.replayed else policy.permits(axiom.name))
    ]


def _place(step: Step) -> tuple[str, int, str]:
    return step.file, step.line, step.name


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

    def source(self, name: str, module: str) -> str:
        """Empty unless the build says where that very declaration is."""
        step = self.step(name, module)
        written = step.line and any(f".{each}".endswith(f".{name}") for each in self.lines(module))
        return (
            excerpt(self._graph.texts[module], step.line) if written and module in self._graph.texts else ""
        )

    def chain(self, constants: Sequence[Constant]) -> tuple[Step, ...]:
        """A generated constant is part of the step before it."""
        steps = [self.of(constant) for constant in constants]
        inner = [now for was, now in pairwise(steps[:-1]) if not now.name.startswith(f"{was.name}._")]
        return (*steps[:-1][:1], *inner, *steps[-1:])

    def of(self, constant: Constant) -> Step:
        return self.step(constant.name, constant.module if constant.own else "", constant.id)


def _judgement(judged: Judged, anchor: Anchor | None, policy: Policy, places: _Places) -> Judgement:
    finding = judged.finding
    if finding.refused:
        return Judgement(places.of(finding), anchored=anchor is not None, refused=clip(finding.refused, 2000))
    now = judged.anchor and judged.anchor.with_sources(
        lambda meaning: places.source(meaning.name, meaning.module)
    )
    forbidden = _forbidden(finding, policy)
    return Judgement(
        places.of(finding),
        finding.statement,
        anchored=anchor is not None,
        axioms=tuple(sorted(axiom.name for axiom in finding.axioms)),
        differences=tuple(anchor.differences(now or Anchor("", anchor.meanings[:1]))) if anchor else (),
        forbidden=tuple(Forbidden(axiom.name, places.chain(axiom.chain)) for axiom in forbidden),
        holes=tuple(sorted({places.of(hole) for hole in finding.holes}, key=_place)),
        definitions=tuple(
            Definition(places.of(each), each.text, places.source(each.name, each.module))
            for each in judged.definitions
            if not DERIVED.search(each.name)
        ),
        # An unfinished proof has not used its hypotheses yet.
        needless=() if forbidden else finding.needless,
        vacuous=finding.vacuous,
    )


@dataclass(frozen=True)
class Docket:
    """What one build is judged for."""

    modules: list[str]
    # None to list every declaration.
    targets: Sequence[Expectation] | None
    coverage: Coverage
    # The texts in which examples have been given names, and the other examples that do not pass.
    rewritten: Mapping[str, str]
    examples: Sequence[Judgement] = ()
    # Declarations that are looked at for the report, and not for the verdict.
    watched: Sequence[str] = ()
    chosen: Sequence[str] = ()


def _listed(found: Iterable[Judged], policy: Policy, places: _Places) -> list[Judgement]:
    """What a person wrote is listed. A generated constant is listed only if it alone fails."""
    written: list[Judgement] = []
    generated: list[Judgement] = []
    for each in found:
        finding = each.finding
        fails, is_written = (
            finding.refused or _forbidden(finding, policy),
            finding.id in places.lines(finding.module),
        )
        if finding.kind != "axiom" and (fails or (is_written and finding.replayed)):
            (written if is_written else generated).append(_judgement(each, None, policy, places))
    listed = written + (generated if all(judgement.passed for judgement in written) else [])
    return sorted(listed, key=lambda judgement: _place(judgement.step))


def _targets(
    targets: Sequence[Expectation], found: list[Judged], policy: Policy, places: _Places
) -> list[Judgement]:
    by_name: dict[str, list[Judged]] = {}
    for each in found:
        by_name.setdefault(each.finding.name, []).append(each)
    judgements: list[Judgement] = []
    for target in targets:
        named = by_name.get(target.name, [])
        # If the name means several declarations, each of them has to pass.
        named = [each for each in named if each.finding.module == target.module] or named
        missing = Judgement(Step(target.name), anchored=target.anchor is not None, missing=True)
        judged = (_judgement(each, target.anchor, policy, places) for each in named)
        judgements.append(min(judged, key=lambda judgement: judgement.passed, default=missing))
    return judgements


def _verdict(outcome: Audit, docket: Docket, found: list[Judged], graph: ModuleGraph, built: Build) -> Audit:
    """Sorts what is no target's into what fails the audit, and what lies outside its scope."""
    policy, places, coverage = outcome.policy, _Places(graph, built), docket.coverage
    inside, outside, served = list[Judged](), list[Judged](), list[Judged]()
    for each in found:
        unit = graph.units.get(each.finding.module)
        # A program claims nothing, and may well use a library, such as Lake, that has axioms of its own.
        if unit and (each.finding.kind == "theorem" or not unit.program):
            covered = coverage.has(unit.file) and not each.finding.excused
            (served if each.finding.serves else inside if covered else outside).append(each)
    listed = _listed(inside, policy, places)
    beyond = [each.step for each in _listed(outside, policy, places) if not each.passed]
    beyond += [each.step for each in docket.examples if not coverage.has(each.step.file)]
    listed += [each for each in docket.examples if coverage.has(each.step.file)]
    failing = [each for each in listed if not each.passed]
    known = [
        *beyond,
        *(each.step for each in (*failing, *_listed(served, policy, places)) if not each.passed),
    ]
    explained = {(step.file, step.line) for step in known}
    warned = [Step("sorry", *place) for place in built.placeholders() if place not in explained]
    return replace(
        outcome,
        judgements=tuple(
            listed if docket.targets is None else _targets(docket.targets, found, policy, places)
        ),
        unfinished=() if docket.targets is None else tuple(failing),
        placeholders=tuple(f"{step.file}:{step.line}" for step in warned if coverage.has(step.file)),
        outside=(*beyond, *(step for step in warned if not coverage.has(step.file))),
    )


async def audit(
    graph: ModuleGraph, scratch: Path, docket: Docket, policy: Policy, seconds: float, reuse: Reuse | None
) -> tuple[Audit, list[str]]:
    """Builds the modules and judges them. It also gives the watched declarations that are proved.

    Raises `Undecided` after `seconds`.
    """
    deadline = time.monotonic() + seconds
    (folder := scratch / "build").mkdir()
    judge = Judge(graph, [folder])
    # The libraries are imported while the build runs, if a sandbox keeps that from reaching the judge.
    early = graph.launcher.sandbox.program
    preparing = asyncio.create_task(
        judge.prepare(graph.closure(docket.modules), seconds) if early else asyncio.sleep(0)
    )
    try:
        return await _audited(
            judge, ProjectCopy(graph.location, folder, graph.launcher), docket, policy, deadline, reuse
        )
    finally:
        preparing.cancel()
        await asyncio.gather(preparing, return_exceptions=True)
        await judge.close()


async def _audited(
    judge: Judge, copy: ProjectCopy, docket: Docket, policy: Policy, deadline: float, reuse: Reuse | None
) -> tuple[Audit, list[str]]:
    graph, scratch = judge.graph, copy.folder.parent
    texts = {name: graph.texts[name] for name in graph.closure(docket.modules)}
    built = await build(graph, copy, docket.modules, texts | dict(docket.rewritten), deadline, reuse)
    outcome = Audit(
        policy,
        graph.launcher.toolchain.version,
        graph.launcher.sandbox.program is not None,
        {graph.units[name].file: hashlib.sha256(text.encode()).hexdigest() for name, text in texts.items()},
        whole=docket.targets is None,
        built=built.succeeded,
        dependencies=copy.manifest.revisions if copy.manifest else (),
        chosen=tuple(docket.chosen),
        reused=built.reused,
    )
    if not built.succeeded:
        errors = tuple(built.errors())
        return replace(
            outcome, build_errors=errors, obstacle="" if errors else clip(built.log.strip(), 3000)
        ), []
    judged = list(texts)
    if policy.native:
        judged += await state_equations(graph, copy, built, judged, deadline - time.monotonic())
    await (second := SecondOpinions(graph, scratch / "kernels", deadline)).prepare()
    whole = [name for name in texts if docket.coverage.has(graph.units[name].file)]
    inquiry = Inquiry(
        [target.name for target in docket.targets or ()],
        whole,
        texts.keys() - whole,
        listed=docket.targets is None,
        excused=docket.coverage.excused,
        open=docket.chosen,
        exports=second.folder if second.need_export else None,
        native=policy.native,
        watched=docket.watched,
    )
    try:
        found = await judge.examine(built.folder, judged, inquiry, deadline - time.monotonic())
    except Failure as failure:
        return replace(outcome, obstacle=f"The judge cannot load the build: {failure}"), []
    outcome = _verdict(outcome, docket, found, graph, built)
    outcome = replace(outcome, unusable_kernels=tuple(kernel.name for kernel in second.unusable))
    if outcome.passed:
        objection = await second.objection(built.folder, list(texts))
        outcome = replace(
            outcome, obstacle=objection, kernels=() if objection else tuple(k.name for k in second.usable)
        )
    failed = {each.finding.name for each in found if each.finding.refused or _forbidden(each.finding, policy)}
    failed |= {each.step.name for each in outcome.judgements if not each.passed}
    proved = {each.finding.name for each in found if each.finding.replayed} - failed
    return outcome, [name for name in docket.watched if name in proved]
