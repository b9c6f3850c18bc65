"""Independent kernels: those that the toolchain bundles, and lean4lean or nanoda on the PATH."""

import json
import shutil
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...core.text import clip
from ..project.graph import ModuleGraph
from ..runtime.launcher import CORES, Access
from ..runtime.program import Undecided
from ..runtime.toolchain import Toolchain

# Each with its program's names. All but a lean4lean of the user's own read an export.
BUNDLED = {"nanoda": "nanoda_bin", "lean4lean": "lean4lean", "con-leche": "con-leche", "con-ron": "con-ron"}
ON_PATH = {"nanoda": ("nanoda_bin", "nanoda"), "lean4lean": ("lean4lean",)}
_EMPTY = {
    "exporter": {"name": "", "version": ""},
    "lean": {"githash": "", "version": ""},
    "format": {"version": "3.1.0"},
}


@dataclass(frozen=True)
class Kernel:
    name: str
    program: Path
    reads_export: bool = True


def find_kernels(toolchain: Toolchain) -> list[Kernel]:
    found = {
        name: Kernel(name, Path(path).resolve(), reads_export=name == "nanoda")
        for name, programs in ON_PATH.items()
        for path in filter(None, map(shutil.which, reversed(programs)))
    }
    bundled = {name: Path(toolchain.program(program)) for name, program in BUNDLED.items()}
    return list(
        (found | {name: Kernel(name, path) for name, path in bundled.items() if path.is_file()}).values()
    )


class SecondOpinions:
    """`folder` is where the judge leaves its exports."""

    def __init__(self, graph: ModuleGraph, folder: Path, deadline: float) -> None:
        self._graph, self.folder, self._deadline = graph, folder, deadline
        self.usable, self.unusable = list[Kernel](), list[Kernel]()
        folder.mkdir()

    async def _run(self, kernel: Kernel, inputs: list[str], built: Sequence[Path] = ()) -> str:
        """What it objects, if anything."""
        if kernel.name == "nanoda":
            # The judge has the say on axioms.
            options = {
                "unsafe_permit_all_axioms": True,
                "unpermitted_axiom_hard_error": False,
                "num_threads": CORES,
            }
            options |= {"nat_extension": True, "string_extension": True}
            (self.folder / "nanoda.json").write_text(json.dumps({"export_file_path": inputs[0], **options}))
            inputs = ["nanoda.json"]
        flags = ["--import"] if kernel.name == "lean4lean" and kernel.reads_export else []
        access = Access(self.folder, [kernel.program], built, env={"LEAN_ABORT_ON_PANIC": "1"})
        done = await self._graph.launcher.run(
            [str(kernel.program), *flags, *inputs], access, self._deadline - time.monotonic()
        )
        if done.code is None:
            raise Undecided(f"{kernel.name} did not finish in time.")
        return (
            ""
            if done.code == 0
            else f"{kernel.name} ended with status {done.code}: {clip(done.output.strip(), 2000)}"
        )

    async def prepare(self) -> None:
        """One of the user's own may have been built for another Lean, so it is first tried on next to nothing."""
        (empty := self.folder / "empty.json").write_text(json.dumps({"meta": _EMPTY}) + "\n")
        toolchain = self._graph.launcher.toolchain
        for kernel in find_kernels(toolchain):
            sample = [str(empty)] if kernel.reads_export else ["Init.Coe"]
            works = kernel.program.is_relative_to(toolchain.prefix) or not await self._run(kernel, sample)
            (self.usable if works else self.unusable).append(kernel)

    @property
    def need_export(self) -> bool:
        return any(kernel.reads_export for kernel in self.usable)

    async def objection(self, built: Path, modules: list[str]) -> str:
        """Empty if every usable kernel accepts all that the judge did."""
        path = [*self._graph.dependencies.lean_path, built]
        for kernel in self.usable:
            exports = [[str(file)] for file in sorted(self.folder.glob("*.ndjson"))]
            for inputs in exports if kernel.reads_export else [modules]:
                if objection := await self._run(kernel, inputs, () if kernel.reads_export else path):
                    return objection
        return ""
