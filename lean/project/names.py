"""Whether a new name is free in the whole project, and not just in the modules that have been read.

Two modules that declare the same name cannot be imported together, so such a name would break the build.
"""

import re
from collections.abc import Iterable
from functools import lru_cache

from ..checker.module_requests import FindUnknown
from ..runtime.program import Failure
from .graph import ModuleGraph
from .lake import module_path
from .lakefile import name_parts
from .module import Module
from .prose import without_prose

_WORD = re.compile(r"«[^»]*»|[\w'!?]+")


@lru_cache(maxsize=2**14)
def _words(text: str) -> frozenset[str]:
    return frozenset(word.strip("«»") for word in _WORD.findall(without_prose(text)))


def unread_words(graph: ModuleGraph) -> set[str]:
    """Every word of the modules that are out of scope. Only reading those would tell which of them are names."""
    return set[str]().union(*map(_words, graph.unread().values()))


async def undeclared(graph: ModuleGraph, modules: Iterable[str], names: list[str]) -> list[str]:
    """Those of the names that the library's modules do not declare."""
    program = await graph.program("Checker", lean_path=graph.dependencies.lean_path)
    try:
        request = FindUnknown(modules=sorted(modules), names=names, seconds=graph.limits.read_seconds)
        return (await program.ask(request)).names
    finally:
        await program.close()


class NameCheck:
    def __init__(self, graph: ModuleGraph) -> None:
        self._graph = graph
        # Whether some library modules declare a name.
        self._declared: dict[tuple[str, frozenset[str], str], bool] = {}

    async def _in_libraries(self, modules: frozenset[str], names: list[str]) -> set[str]:
        environment = self._graph.environment
        if asked := [name for name in names if (environment, modules, name) not in self._declared]:
            try:
                free = await undeclared(self._graph, modules, asked)
            except Failure:
                # Modules that cannot be loaded together are not, in the build either.
                halves = (sorted(modules)[::2], sorted(modules)[1::2]) if len(modules) > 1 else ()
                taken = [await self._in_libraries(frozenset(half), asked) for half in halves]
                free = set(asked).difference(*taken)
            self._declared |= {(environment, modules, name): name not in free for name in asked}
        return {name for name in names if self._declared[environment, modules, name]}

    async def clashes(self, module: Module, names: list[str]) -> dict[str, str]:
        """Those of the module's new names that are taken where it cannot see, each with the place."""
        graph = self._graph
        if not module.source.unit.in_library:
            return {}
        unread = graph.unread()
        found = {
            name: graph.units[other].file
            for other, text in unread.items()
            for name in names
            if name_parts(name)[-1] in _words(text)
        }
        seen = {
            name for each in (module, *module.source.visible.values()) for name in each.source.header.imports
        }
        folders = [*graph.dependencies.lean_path, graph.launcher.toolchain.prefix / "lib" / "lean"]
        unseen = frozenset(
            name
            for name in await graph.library_imports(graph.texts | unread) - seen
            if any(module_path(folder, name, ".olean").exists() for folder in folders)
        )
        taken = await self._in_libraries(unseen, names) if unseen else ()
        return dict.fromkeys(taken, "a library that another module imports") | found
