"""Runs the judge on a folder of compiled modules."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from ...core.anchor import Anchor, Meaning
from ...core.text import digest
from ..project.graph import ModuleGraph
from ..runtime.program import Failure, LeanRequest


@dataclass(frozen=True)
class Constant:
    # Its full name, with any private prefix.
    id: str
    name: str
    module: str
    own: bool


@dataclass(frozen=True)
class Axiom:
    name: str
    # One of Lean's own three, and not just named like it.
    standard: bool
    # It claims `e = true`, and the judge's own evaluation of `e` agrees.
    evaluated: bool
    # A shortest way from the target to it.
    chain: tuple[Constant, ...]


@dataclass(frozen=True)
class Finding(Constant):
    kind: str
    statement: str
    axioms: tuple[Axiom, ...]
    holes: tuple[Constant, ...]
    # Why the kernel does not accept it.
    refused: str | None


@dataclass(frozen=True)
class _Form:
    name: str
    form: str
    text: str
    module: str | None
    reaches: tuple[str, ...]


@dataclass(frozen=True)
class _Findings:
    targets: tuple[Finding, ...]
    meanings: dict[str, _Form]

    def anchor(self, finding: Finding) -> Anchor | None:
        if finding.id not in self.meanings:
            return None
        order = {finding.id: 0}
        queue = [finding.id]
        meanings: list[Meaning] = []
        for name in queue:
            form = self.meanings[name]
            for other in form.reaches:
                if other not in order:
                    order[other] = len(queue)
                    queue.append(other)
            reaches = tuple(order[other] for other in form.reaches)
            meanings.append(Meaning(form.name, digest(form.form), form.text, reaches, form.module or ""))
        return Anchor(finding.kind, tuple(meanings))


@dataclass(frozen=True, kw_only=True)
class JudgeBuild(LeanRequest[_Findings]):
    """Has the kernel check the targets again, and asks what they rest on."""

    op = "judge"
    folder: str
    project: list[str]
    vendored: list[str]
    modules: list[str]
    targets: list[str]
    whole: list[str]
    axioms: bool
    native: bool


@dataclass(frozen=True)
class Inquiry:
    # Names, as a person writes them, to describe in full.
    targets: Collection[str] = ()
    # Whether every declaration of the modules is a target.
    whole: bool = False
    axioms: bool = True
    native: bool = False


async def judge(
    graph: ModuleGraph,
    folder: Path,
    modules: list[str],
    inquiry: Inquiry,
    seconds: float,
    readable: Collection[Path] = (),
) -> list[tuple[Finding, Anchor | None]]:
    """Judges `modules` together or, where they declare the same names, apart."""
    vendored = graph.vendored()
    library = [each for each in graph.dependencies.lean_path if each not in vendored]
    program = await graph.program("Judge", [folder, *readable], library)
    try:
        reply = await program.ask(
            JudgeBuild(
                seconds=seconds,
                folder=str(folder),
                project=[*modules, *(name for name in graph.texts if graph.units[name].in_library)],
                vendored=list(map(str, vendored)),
                modules=modules,
                targets=list(inquiry.targets),
                whole=modules if inquiry.whole else [],
                axioms=inquiry.axioms,
                native=inquiry.native,
            )
        )
    except Failure:
        if len(modules) == 1:
            raise
        reply = None
    finally:
        await program.close()
    if reply is None:
        halves = modules[: len(modules) // 2], modules[len(modules) // 2 :]
        found = [
            each for half in halves for each in await judge(graph, folder, half, inquiry, seconds, readable)
        ]
        return list({(finding.module, finding.id): (finding, anchor) for finding, anchor in found}.values())
    return [(finding, reply.anchor(finding)) for finding in reply.targets]
