"""The Lean process that has imported the whole library."""

import asyncio
import re
import tempfile
from pathlib import Path

from ...core.text import digest
from ..lakefile import module_name
from ..resident import Failure, Reply, Resident
from ..workspace import Workspace

# The toolchain's other libraries are Lean's own implementation.
CORE = ("Init", "Std")
# Two programs in one package both declare `main`, for one.
_CULPRIT = re.compile(r"import (\S+) failed|of module (\S+) does not exist")


def built_modules(workspace: Workspace) -> tuple[list[str], str]:
    """The library's modules, and a key that changes whenever a dependency is built again."""
    chain = workspace.launcher.toolchain
    files = {
        module_name(file.relative_to(folder).with_suffix("").parts): file.stat()
        for folder in workspace.survey.dependencies.lean_path
        for file in folder.rglob("*.olean")
    }
    home = chain.prefix / "lib" / "lean"
    core = [file for root in CORE for file in [home / f"{root}.olean", *(home / root).rglob("*.olean")]]
    names = {module_name(file.relative_to(home).with_suffix("").parts) for file in core} | files.keys()
    stamps = sorted((name, stat.st_size, stat.st_mtime_ns) for name, stat in files.items())
    return sorted(names), digest(chain.version, chain.commit, stamps)


def _without(culprit: str, imports: dict[str, list[str]]) -> dict[str, list[str]]:
    gone = {culprit}
    while more := {name for name, used in imports.items() if name not in gone and gone.intersection(used)}:
        gone |= more
    return {name: used for name, used in imports.items() if name not in gone}


class Librarian:
    def __init__(self, workspace: Workspace, modules: list[str]) -> None:
        self._workspace = workspace
        self.modules: list[str] = modules
        self._resident: Resident | None = None
        self._busy = asyncio.Lock()

    async def _start(self) -> Resident:
        await self.close()
        workspace = self._workspace
        scratch = Path(tempfile.mkdtemp(prefix="librarian-", dir=workspace.scratch))
        child = await workspace.launcher.start_program("Librarian", workspace.place(scratch, {}))
        self._resident = Resident(child, scratch, workspace.limits.memory)
        return self._resident

    async def _open(self) -> Resident:
        """Leaves out each module that cannot be imported with the others, and those that import it."""
        seconds, dynlibs = self._workspace.limits.read_seconds, self._workspace.survey.dependencies.dynlibs
        imports: dict[str, list[str]] = {}
        while True:
            resident = await self._start()
            try:
                await resident.ask("open", seconds, names=self.modules, dynlibs=dynlibs)
                return resident
            except Failure as failure:
                if not imports:
                    reply = await (await self._start()).ask("imports", seconds, names=self.modules)
                    imports = dict[str, list[str]](zip(self.modules, reply["imports"], strict=True))
                await self.close()
                culprit = _CULPRIT.search(str(failure))
                imports = _without(culprit[1] or culprit[2], imports) if culprit else imports
                if len(imports) == len(self.modules):
                    raise
                self.modules = list(imports)

    async def ask(self, op: str, seconds: float = 60, **arguments: object) -> Reply:
        async with self._busy:
            resident = self._resident if self._resident and self._resident.child.alive else await self._open()
            return await resident.ask(op, seconds + 5, ms=int(seconds * 1000), **arguments)

    async def close(self) -> None:
        resident, self._resident = self._resident, None
        if resident:
            await resident.close()
