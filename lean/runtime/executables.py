"""Builds the Lean-side programs, once for each toolchain.

They are linked against the toolchain's own shared library. Run by the interpreter instead, as they are where
there is no C compiler, each would hold a second copy of Lean's modules: two gigabytes more, and slower.
"""

import asyncio
import re
import shutil
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...core.calls import adapter
from ...core.errors import Problem
from ...core.text import clip, digest
from . import features
from .install import filling
from .toolchain import TESTED, Toolchain

PROGRAMS = Path(__file__).parent.parent / "programs"
LOST = "lost-features.json"
# Runs a program of the toolchain in a folder, with further folders to read. Gives its output if it fails.
RunCommand = Callable[[Sequence[str], Path, Sequence[Path]], Awaitable[str | None]]


def sources() -> dict[str, str]:
    """By path, without the ending."""
    files = sorted(PROGRAMS.rglob("*.lean"))
    return {
        file.relative_to(PROGRAMS).with_suffix("").as_posix(): file.read_text(encoding="utf-8")
        for file in files
    }


@dataclass(frozen=True)
class LostFeature:
    """A feature that does not compile on a toolchain."""

    why: str
    # Lean's first complaint.
    error: str


class _Incompatible(Exception):
    """Lean has found an error in a module."""


def lost_features(folder: Path) -> list[LostFeature]:
    """Of the programs that were built in `folder`."""
    return adapter(list[LostFeature]).validate_json((folder / LOST).read_bytes())


async def build(
    toolchain: Toolchain, texts: dict[str, str], folder: Path, run: RunCommand, cores: int
) -> None:
    """Each module is kept under a hash of its own, so an upgrade compiles only what it changed."""
    slots = asyncio.Semaphore(cores)
    jobs: dict[str, asyncio.Future[dict[str, Path]]] = {}
    lost: dict[str, LostFeature] = {}

    async def compiled(name: str, text: str) -> dict[str, Path]:
        """Where the module and all that it imports are kept."""
        closure: dict[str, Path] = {}
        for module in features.imports(text):
            closure |= await jobs[module]
        key = digest(
            toolchain.version, toolchain.commit, name, text, [path.name for path in closure.values()]
        )
        kept = closure[name] = folder.parent / "modules" / key
        async with filling(kept) as needed:
            if needed:
                async with slots:
                    await _compile(name, text, kept, folder, run)
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(kept / "m.olean", folder / f"{name}.olean")
        return closure

    async def compiled_or_replaced(name: str) -> dict[str, Path]:
        try:
            return await compiled(name, texts[name])
        except _Incompatible as error:
            if not name.startswith(features.FOLDER):
                raise
            why = f"{features.title(texts[name])} is unavailable: it does not compile on Lean {toolchain.version}."
            lost[name] = LostFeature(why, str(error))
            return await compiled(name, features.stand_in(name, texts, why))

    jobs.update({name: asyncio.ensure_future(compiled_or_replaced(name)) for name in texts})
    await asyncio.gather(*jobs.values(), return_exceptions=True)
    for name, job in jobs.items():
        if (error := job.exception()) and not isinstance(error, _Incompatible):
            raise error
        if error and "/" not in name:
            raise Problem(
                f"Lean {toolchain.version} is not supported: formalize's checker, which is tested on "
                f"{TESTED}, does not compile on it.\n{error}"
            )
    (folder / LOST).write_bytes(adapter(list[LostFeature]).dump_json([lost[name] for name in sorted(lost)]))
    await _link(toolchain, {name: jobs[name].result() for name in texts if "/" not in name}, folder, run)


async def _compile(name: str, text: str, kept: Path, imports: Path, run: RunCommand) -> None:
    source = kept / f"{name}.lean"
    source.parent.mkdir(parents=True, exist_ok=True)
    source.write_text(text, encoding="utf-8")
    if failure := await run(["lean", "-o", "m.olean", "-c", "m.c", f"{name}.lean"], kept, [imports]):
        if error := re.search(r"^\S+\.lean:\d+:\d+: error.*", failure, re.MULTILINE | re.DOTALL):
            raise _Incompatible(clip(error[0].strip(), 600))
        # Lean was stopped, as for want of memory. That must not cost a feature for good.
        raise Problem(f"Lean could not compile formalize's checker. Try again.\n{clip(failure.strip(), 600)}")
    await run(["leanc", "-O1", "-DNDEBUG", "-c", "m.c", "-o", "m.o"], kept, [])
    (kept / "m.c").unlink()


async def _link(
    toolchain: Toolchain, programs: dict[str, dict[str, Path]], folder: Path, run: RunCommand
) -> None:
    libraries = toolchain.prefix / "lib" / "lean"
    shared = sorted(
        f"-l{file.stem[3:]}" for file in libraries.glob("lib*shared*.*") if "Lake" not in file.name
    )
    for name, modules in programs.items():
        parts = list(modules.values())
        command = [
            "leanc",
            "-leanshared",
            *(str(part / "m.o") for part in parts),
            *shared,
            f"-Wl,-rpath,{libraries}",
        ]
        # With no request, a program that works ends at once.
        if await run([*command, "-o", name], folder, parts) or await run([str(folder / name)], folder, []):
            (folder / name).unlink(missing_ok=True)
