"""The one place where Lean processes start: sandboxed, and with nothing of the user's environment."""

import asyncio
import os
import re
import shutil
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..core.errors import Problem
from ..core.text import clip, digest
from . import sandbox, toolchain
from .install import Say, cache_folder, filling
from .process import Child
from .sandbox import INSTALLED, Sandbox
from .toolchain import TESTED, Toolchain

PROGRAMS = Path(__file__).parent / "programs"
CORES = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


@dataclass(frozen=True)
class Place:
    """What a process may touch. It can write to `scratch` alone."""

    scratch: Path
    readable: Sequence[Path] = ()
    lean_path: Sequence[Path] = ()
    cwd: Path | None = None
    env: Mapping[str, str] | None = None


@dataclass(frozen=True)
class Finished:
    # None after a time-out.
    code: int | None
    output: str


class Launcher:
    def __init__(self, chain: Toolchain, box: Sandbox, say: Say) -> None:
        self.toolchain, self.sandbox, self.say = chain, box, say
        sources = [file.read_text(encoding="utf-8") for file in sorted(PROGRAMS.rglob("*.lean"))]
        # Names both the Lean and the programs that judge with it.
        self.identity = digest(chain.version, chain.commit, sources)
        self._compiled = cache_folder() / "programs" / self.identity

    @classmethod
    async def create(cls, folder: Path, say: Say) -> "Launcher":
        return cls(await toolchain.find(folder, say), await sandbox.find(say), say)

    async def start(
        self, command: Sequence[str], place: Place, stderr: int = asyncio.subprocess.STDOUT
    ) -> Child:
        prefix = self.toolchain.prefix
        git = Path(shutil.which("git") or "/usr/bin/git").resolve().parent
        env = {
            "PATH": f"{prefix / 'bin'}:{git}:/usr/bin:/bin",
            "HOME": str(place.scratch),
            "TMPDIR": str(place.scratch),
            "LEAN_SYSROOT": str(prefix),
            "LEAN_PATH": os.pathsep.join(map(str, place.lean_path)),
            "LAKE_NO_CACHE": "1",
            **(place.env or {}),
        }
        cwd = place.cwd or place.scratch
        toolchain_parts = [*(prefix / part for part in (*INSTALLED, "src/lean")), *prefix.glob("*-conda-*")]
        readable = [*toolchain_parts, *place.readable, *place.lean_path]
        command = [self.toolchain.program(command[0]), *command[1:]]
        env = {name: value for name, value in env.items() if value}
        return await Child.start(self.sandbox.wrap(command, readable, [place.scratch], cwd), env, cwd, stderr)

    async def run(self, command: Sequence[str], place: Place, seconds: float | None = 600) -> Finished:
        child = await self.start(command, place)
        child.stdin.close()
        output = bytearray()
        try:
            async with asyncio.timeout(seconds):
                while chunk := await child.stdout.read(2**16):
                    output += chunk
                    del output[2**25 : -(2**25)]
                code = await child.process.wait()
        except TimeoutError:
            code = None
        finally:
            await child.close()
        return Finished(code, output.decode(errors="replace"))

    async def start_program(self, name: str, place: Place) -> Child:
        """Starts `Checker` or `Judge`. The toolchain's modules come before all others of the same name."""
        await self.prepare()
        path = [self._compiled, self.toolchain.prefix / "lib" / "lean", *place.lean_path]
        place = Place(place.scratch, [PROGRAMS, *place.readable], path, place.cwd, place.env)
        return await self.start(["lean", "--run", str(PROGRAMS / f"{name}.lean")], place)

    async def prepare(self) -> None:
        """Compiles the Lean-side programs, once for each toolchain."""
        async with filling(self._compiled) as needed:
            if not needed:
                return
            self.say(
                f"Compiling formalize's checker for Lean {self.toolchain.version}, once (about a minute)."
            )
            slots = asyncio.Semaphore(CORES)
            jobs: dict[Path, asyncio.Future[None]] = {}

            async def compile_(file: Path) -> None:
                text = file.read_text(encoding="utf-8")
                for module in re.findall(r"^import (Formalize\S*)", text, re.MULTILINE):
                    await jobs[PROGRAMS / (module.replace(".", "/") + ".lean")]
                output = (self._compiled / file.relative_to(PROGRAMS)).with_suffix(".olean")
                output.parent.mkdir(parents=True, exist_ok=True)
                place = Place(self._compiled, [PROGRAMS], [self._compiled])
                async with slots:
                    done = await self.run(["lean", "-R", str(PROGRAMS), "-o", str(output), str(file)], place)
                if done.code != 0:
                    raise Problem(
                        f"Lean {self.toolchain.version} is not supported: formalize's checker, which is "
                        f"tested on {TESTED}, does not compile on it.\n{clip(done.output.strip(), 600)}"
                    )

            jobs.update(
                {f: asyncio.ensure_future(compile_(f)) for f in (PROGRAMS / "Formalize").rglob("*.lean")}
            )
            for outcome in await asyncio.gather(*jobs.values(), return_exceptions=True):
                if outcome:
                    raise outcome
