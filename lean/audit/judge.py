"""Runs the judge on a folder of compiled modules."""

import asyncio
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from ...core.anchor import Anchor, Meaning
from ...core.text import clip, digest
from ..project.graph import ModuleGraph
from ..runtime.program import Acknowledgement, Failure, LeanProgram, LeanRequest, Undecided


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
    # False for one that was only walked for its axioms.
    replayed: bool
    # Whether a target uses it, and whether an excused declaration does.
    serves: bool
    excused: bool
    # The full names of the definitions that its statement reaches.
    definitions: tuple[str, ...]
    needless: tuple[str, ...]
    vacuous: bool


@dataclass(frozen=True)
class PrintedDefinition(Constant):
    text: str


@dataclass(frozen=True)
class Judged:
    finding: Finding
    # What it says now, for a target.
    anchor: Anchor | None
    definitions: tuple[PrintedDefinition, ...]


@dataclass(frozen=True)
class _Form:
    name: str
    form: str
    text: str
    details: tuple[str, ...]
    module: str | None
    reaches: tuple[str, ...]


@dataclass(frozen=True)
class _Findings:
    targets: tuple[Finding, ...]
    meanings: dict[str, _Form]
    definitions: dict[str, PrintedDefinition]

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
            meanings.append(
                Meaning(
                    form.name,
                    digest(form.form),
                    form.text,
                    reaches,
                    form.module or "",
                    details=tuple(clip(each, 6000) for each in form.details),
                )
            )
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
    surveyed: list[str]
    listed: bool
    excused: list[str]
    watched: list[str]
    open: list[str]
    export_to: str | None = None
    axioms: bool
    native: bool


@dataclass(frozen=True, kw_only=True)
class ImportLibraries(LeanRequest[Acknowledgement]):
    """Has the judge import now what it will need."""

    op = "import"
    modules: list[str]


@dataclass(frozen=True)
class Inquiry:
    # Names, as a person writes them, to describe in full.
    targets: Collection[str] = ()
    # The modules all of whose declarations are judged, and those that are only walked for their axioms.
    whole: Collection[str] = ()
    surveyed: Collection[str] = ()
    # Whether to print the statements of all that is judged.
    listed: bool = False
    excused: Collection[str] = ()
    # Names to judge, and not to describe.
    watched: Collection[str] = ()
    # Definitions of which only the types are compared.
    open: Collection[str] = ()
    # A folder in which to leave all that was accepted, for other kernels.
    exports: Path | None = None
    axioms: bool = True
    native: bool = False


class Judge:
    """A process is kept between inquiries, for as long as they are about modules that import the same libraries."""

    def __init__(self, graph: ModuleGraph, readable: Collection[Path]) -> None:
        """The compiled modules have to be in the `readable` folders."""
        self.graph, self._readable = graph, readable
        self._program: LeanProgram | None = None
        self._busy = asyncio.Lock()

    async def _start(self) -> LeanProgram:
        graph, vendored = self.graph, self.graph.vendored()
        library = [each for each in graph.dependencies.lean_path if each not in vendored]
        self._program = await graph.program("Judge", self._readable, library)
        return self._program

    async def close(self) -> None:
        program, self._program = self._program, None
        if program:
            await program.close()

    async def prepare(self, modules: list[str], seconds: float) -> None:
        """Imports the libraries that the modules' headers name. The judge refuses a build that has any others."""
        graph, libraries, seen = self.graph, ["Init"], {"Init"}
        todo = modules[::-1]
        while todo:
            if (name := todo.pop()) not in seen:
                seen.add(name)
                if name in graph.texts:
                    todo += graph.headers[name].imports[::-1]
                else:
                    libraries.append(name)
        async with self._busy:
            with suppress(Failure, Undecided):
                await (await self._start()).ask(ImportLibraries(modules=libraries, seconds=seconds))

    async def _ask(self, request: JudgeBuild, exports: Path | None) -> _Findings:
        used = self._program if self._program and self._program.child.alive else None
        if not used:
            await self.close()
        program = used or await self._start()
        exported = program.scratch / "export.ndjson"
        try:
            reply = await program.ask(replace(request, export_to=str(exported) if exports else None))
        except Failure:
            await self.close()
            if not used:
                raise
            return await self._ask(request, exports)
        if exports:
            exported.rename(exports / f"{digest(request.modules)}.ndjson")
        # It never frees the modules that it has read.
        if program.child.memory() > self.graph.limits.memory / 4:
            await self.close()
        return reply

    async def examine(
        self, folder: Path, modules: list[str], inquiry: Inquiry, seconds: float
    ) -> list[Judged]:
        """Judges `modules` together or, where they declare the same names, apart."""
        graph = self.graph
        request = JudgeBuild(
            seconds=seconds,
            folder=str(folder),
            project=[*modules, *(name for name in graph.texts if graph.units[name].in_library)],
            vendored=list(map(str, graph.vendored())),
            modules=modules,
            targets=list(inquiry.targets),
            whole=list(inquiry.whole),
            surveyed=list(inquiry.surveyed),
            listed=inquiry.listed,
            excused=list(inquiry.excused),
            watched=list(inquiry.watched),
            open=list(inquiry.open),
            axioms=inquiry.axioms,
            native=inquiry.native,
        )
        try:
            async with self._busy:
                reply = await self._ask(request, inquiry.exports)
        except Failure:
            if len(modules) == 1:
                raise
            halves = modules[: len(modules) // 2], modules[len(modules) // 2 :]
            found = [each for half in halves for each in await self.examine(folder, half, inquiry, seconds)]
            return list({(each.finding.module, each.finding.id): each for each in found}.values())
        return [
            Judged(each, reply.anchor(each), tuple(reply.definitions[name] for name in each.definitions))
            for each in reply.targets
        ]
