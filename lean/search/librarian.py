"""The Lean process that has imported the whole library."""

import asyncio
import re
import tempfile
from pathlib import Path

from ...core.calls import Answer
from ...core.text import digest
from ..project.lakefile import module_name
from ..project.workspace import Workspace
from ..runtime.program import Failure, LeanProgram, LeanRequest
from .requests import ListImports, OpenLibrary

# The toolchain's other libraries are Lean's own implementation.
CORE = ("Init", "Std")
# Two programs in one package both declare `main`, for one.
_CULPRIT = re.compile(r"import (\S+) failed|of module (\S+) does not exist")


def built_modules(workspace: Workspace) -> tuple[list[str], str]:
    """The library's modules, and a key that changes whenever a dependency is built again."""
    chain = workspace.launcher.toolchain
    files = {
        module_name(file.relative_to(folder).with_suffix("").parts): file.stat()
        for folder in workspace.graph.dependencies.lean_path
        for file in folder.rglob("*.olean")
    }
    libraries = chain.prefix / "lib" / "lean"
    core = [
        file for root in CORE for file in [libraries / f"{root}.olean", *(libraries / root).rglob("*.olean")]
    ]
    names = {module_name(file.relative_to(libraries).with_suffix("").parts) for file in core} | files.keys()
    stamps = sorted((name, stat.st_size, stat.st_mtime_ns) for name, stat in files.items())
    return sorted(names), digest(chain.version, chain.commit, stamps)


def _without(culprit: str, imports: dict[str, list[str]]) -> dict[str, list[str]]:
    gone = {culprit}
    while more := {name for name, used in imports.items() if name not in gone and gone.intersection(used)}:
        gone |= more
    return {name: used for name, used in imports.items() if name not in gone}


class Librarian:
    def __init__(self, workspace: Workspace, modules: list[str]) -> None:
        self.workspace = workspace
        self.modules: list[str] = modules
        self._program: LeanProgram | None = None
        self._busy = asyncio.Lock()

    async def _start(self) -> LeanProgram:
        await self.close()
        workspace = self.workspace
        scratch = Path(tempfile.mkdtemp(prefix="librarian-", dir=workspace.scratch))
        child = await workspace.launcher.start_program("Librarian", workspace.access(scratch, {}))
        self._program = LeanProgram(child, scratch, workspace.limits.memory)
        return self._program

    async def _open(self) -> LeanProgram:
        """Leaves out each module that cannot be imported with the others, and those that import it."""
        seconds, dynlibs = self.workspace.limits.read_seconds, self.workspace.graph.dependencies.dynlibs
        imports: dict[str, list[str]] = {}
        while True:
            program = await self._start()
            try:
                await program.ask(OpenLibrary(names=self.modules, dynlibs=tuple(dynlibs), seconds=seconds))
                return program
            except Failure as failure:
                if not imports:
                    reply = await (await self._start()).ask(ListImports(names=self.modules, seconds=seconds))
                    imports = dict[str, list[str]](zip(self.modules, reply.imports, strict=True))
                await self.close()
                culprit = _CULPRIT.search(str(failure))
                imports = _without(culprit[1] or culprit[2], imports) if culprit else imports
                if len(imports) == len(self.modules):
                    raise
                self.modules = list(imports)

    async def ask(self, request: LeanRequest[Answer]) -> Answer:
        async with self._busy:
            program = self._program if self._program and self._program.child.alive else await self._open()
            return await program.ask(request)

    async def close(self) -> None:
        program, self._program = self._program, None
        if program:
            await program.close()
