"""Builds the Lean-side programs, once for each toolchain.

They are linked against the toolchain's own shared library. RunCommand by the interpreter instead, as they are where
there is no C compiler, each would hold a second copy of Lean's modules: two gigabytes more, and slower.
"""

import asyncio
import re
import shutil
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path

from ...core.errors import Problem
from ...core.text import clip, digest
from .install import filling
from .toolchain import TESTED, Toolchain

PROGRAMS = Path(__file__).parent.parent / "programs"
# Runs a program of the toolchain in a folder, with further folders to read. Gives its output if it fails.
RunCommand = Callable[[Sequence[str], Path, Sequence[Path]], Awaitable[str | None]]


def sources() -> dict[str, str]:
    """By path, without the ending."""
    files = sorted(PROGRAMS.rglob("*.lean"))
    return {
        file.relative_to(PROGRAMS).with_suffix("").as_posix(): file.read_text(encoding="utf-8")
        for file in files
    }


async def build(
    toolchain: Toolchain, texts: dict[str, str], folder: Path, run: RunCommand, cores: int
) -> None:
    """Each module is kept under a hash of its own, so an upgrade compiles only what it changed."""
    slots = asyncio.Semaphore(cores)
    jobs: dict[str, asyncio.Future[dict[str, Path]]] = {}

    async def compiled(name: str) -> dict[str, Path]:
        """Where the module and all that it imports are kept."""
        closure: dict[str, Path] = {}
        for module in re.findall(r"^import (Formalize\S*)", texts[name], re.MULTILINE):
            closure |= await jobs[module.replace(".", "/")]
        key = digest(
            toolchain.version, toolchain.commit, name, texts[name], [path.name for path in closure.values()]
        )
        kept = closure[name] = folder.parent / "modules" / key
        async with filling(kept) as needed:
            if needed:
                async with slots:
                    source = str(PROGRAMS / f"{name}.lean")
                    command = ["lean", "-R", str(PROGRAMS), "-o", "m.olean", "-c", "m.c", source]
                    if failure := await run(command, kept, [folder]):
                        raise Problem(
                            f"Lean {toolchain.version} is not supported: formalize's checker, which is tested on "
                            f"{TESTED}, does not compile on it.\n{clip(failure.strip(), 600)}"
                        )
                    await run(["leanc", "-O1", "-DNDEBUG", "-c", "m.c", "-o", "m.o"], kept, [])
                    (kept / "m.c").unlink()
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(kept / "m.olean", folder / f"{name}.olean")
        return closure

    jobs.update({name: asyncio.ensure_future(compiled(name)) for name in texts})
    for outcome in await asyncio.gather(*jobs.values(), return_exceptions=True):
        if isinstance(outcome, BaseException):
            raise outcome
    libraries = toolchain.prefix / "lib" / "lean"
    shared = sorted(
        f"-l{file.stem[3:]}" for file in libraries.glob("lib*shared*.*") if "Lake" not in file.name
    )
    for name in (name for name in texts if "/" not in name):
        parts = list(jobs[name].result().values())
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
