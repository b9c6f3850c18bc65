"""A build of a copy of the project, in the sandbox."""

import contextlib
import json
import logging
import re
import tempfile
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ...core.calls import adapter
from ...core.errors import Problem
from ...core.text import clip
from ..project.graph import ModuleGraph
from ..project.lake import ProjectCopy, module_path
from ..runtime.launcher import Access, Finished
from ..runtime.program import Acknowledgement, Failure, LeanProgram, LeanRequest, Undecided
from .apart import NeedsLake, SeparateBuild
from .recipes import Recipe, recipes, written_in
from .reuse import Reuse

log = logging.getLogger(__name__)
EQUATIONS = "FormalizeEquations"


@dataclass(frozen=True, kw_only=True)
class StateEquations(LeanRequest[Acknowledgement]):
    """Writes a module with the unfolding equations of the project's definitions."""

    op = "state"
    modules: list[str]
    project: list[str]
    module: str
    path: str


@dataclass(frozen=True)
class Build:
    folder: Path
    succeeded: bool
    log: str
    # How many modules were taken from earlier audits.
    reused: int = 0

    def errors(self) -> list[tuple[str, int, str]]:
        """File, line and first line of each error, as Lean or Lake prints it."""
        found = re.findall(
            r"^(?:error: (.+?\.lean):(\d+):\d+: (.*)|(.+?\.lean):(\d+):\d+: error\S* (.*))", self.log, re.M
        )
        return [((a or d).removeprefix("./"), int(b or e), c or f) for a, b, c, d, e, f in found]

    def placeholders(self) -> list[tuple[str, int]]:
        """The file and line of each warning of a `sorry`."""
        pattern = r"^(?:warning: )?(?:\./)*(.+?\.lean):(\d+):\d+: (?:warning: )?declaration uses .sorry."
        return list(
            dict.fromkeys((file, int(line)) for file, line in re.findall(pattern, self.log, re.MULTILINE))
        )

    def lines(self, module: str) -> dict[str, int]:
        """Where each declaration is written, by the build's own account. Nothing is judged by this."""
        file = module_path(self.folder, module, ".ilean")
        with contextlib.suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            if written_in(self.folder, file):
                references = json.loads(file.read_bytes())["references"].items()
                return {
                    json.loads(key)["c"]["n"]: int(found["definition"][0]) + 1
                    for key, found in references
                    if found["definition"]
                }
        return {}


def _fill(graph: ModuleGraph, copy: ProjectCopy, texts: Mapping[str, str]) -> None:
    copy.fill(None if graph.location.is_lake else [graph.units[name].file for name in texts])
    for name, text in texts.items():
        (copy.folder / graph.units[name].file).write_bytes(text.encode())


async def _built_apart(
    graph: ModuleGraph, copy: ProjectCopy, folder: Path, members: list[str], reuse: Reuse, deadline: float
) -> Build:
    """Raises `NeedsLake` unless all goes well, so that only Lake ever says that a project does not build."""
    with tempfile.TemporaryDirectory(dir=copy.folder.parent) as name:
        apart, form = SeparateBuild(graph, copy.folder, folder, Path(name), reuse), adapter(dict[str, Recipe])
        question = apart.shared, sorted(graph.units), [(each, graph.headers[each].key) for each in members]
        if answer := reuse.answer(*question):
            found = form.validate_json(answer)
        elif found := await recipes(copy, folder, members, Path(name), deadline - time.monotonic()):
            reuse.keep_answer(form.dump_json(found).decode(), *question)
        else:
            raise NeedsLake("It does more than call Lean.")
        built = Build(folder, True, await apart.run(found, deadline), apart.reused)
    if built.errors():
        raise NeedsLake(built.log)
    return built


async def build(
    graph: ModuleGraph,
    copy: ProjectCopy,
    modules: list[str],
    texts: Mapping[str, str],
    deadline: float,
    reuse: Reuse | None,
) -> Build:
    """`texts` holds the modules and their imports as they are to be judged. Without `reuse`, Lake builds them all."""
    _fill(graph, copy, texts)
    folder = (copy.folder / graph.package.build_folder / "lib" / "lean").resolve()
    if not folder.is_relative_to(copy.folder):
        raise Problem("The lakefile's `buildDir` lies outside the project, where an audit cannot build.")
    strays = [graph.units[name] for name in modules if not graph.units[name].in_library]
    members = [name for name in graph.closure(modules) if graph.units[name].in_library]
    try:
        apart = (
            await _built_apart(graph, copy, folder, members, reuse, deadline) if reuse and members else None
        )
    except NeedsLake as cause:
        log.info("Lake builds the project as a whole: %s", clip(str(cause), 1000))
        apart = None
        _fill(graph, copy, texts)
    for unit in strays:
        module_path(folder, unit.name, "").parent.mkdir(parents=True, exist_ok=True)
    runs = [Finished(0, apart.log)] if apart else []
    if members and not apart:
        runs.append(
            await copy.lake("build", *(f"+{name}" for name in members), seconds=deadline - time.monotonic())
        )
    for unit in strays:
        olean, ilean = (str(module_path(folder, unit.name, suffix)) for suffix in (".olean", ".ilean"))
        options = [f"-D{name}={value}" for name, value in unit.options]
        place = Access(
            copy.folder, copy.readable, [*graph.dependencies.lean_path, *([folder] if members else [])]
        )
        command = ["lean", *options, "-o", olean, "-i", ilean, f"./{unit.file}"]
        runs.append(await graph.launcher.run(command, place, deadline - time.monotonic()))
    if any(run.code is None for run in runs):
        raise Undecided("The build did not finish in time.")
    output = "\n".join(run.output for run in runs)
    return Build(folder, all(run.code == 0 for run in runs), output, apart.reused if apart else 0)


async def state_equations(
    graph: ModuleGraph, copy: ProjectCopy, built: Build, modules: list[str], seconds: float
) -> list[str]:
    """Adds the module from which the judge compiles recursive definitions, if it can be made."""
    place = Access(copy.folder, copy.readable, [*graph.dependencies.lean_path, built.folder])
    child = await graph.launcher.start_program("Unfolder", place)
    try:
        path = str(module_path(built.folder, EQUATIONS, ".olean"))
        await LeanProgram(child, copy.folder, graph.limits.memory).ask(
            StateEquations(
                modules=modules, project=list(graph.texts), module=EQUATIONS, path=path, seconds=seconds
            )
        )
    except Failure:
        return []
    finally:
        await child.close()
    return [EQUATIONS]
