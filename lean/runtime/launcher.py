"""The one place where Lean processes start: sandboxed, and with nothing of the user's environment."""

import asyncio
import logging
import os
import shutil
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from ...core.errors import Problem
from ...core.text import digest
from . import executables, landlock, sandbox, toolchain
from .executables import PROGRAMS
from .install import Say, cache_folder, filling
from .process import Child
from .sandbox import INSTALLED, Sandbox
from .stamps import stamps
from .toolchain import Toolchain

log = logging.getLogger(__name__)
CORES = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


@dataclass(frozen=True)
class Access:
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
    def __init__(self, chain: Toolchain, box: Sandbox, say: Say, folder: Path) -> None:
        """`folder` is the one that the toolchain was chosen for."""
        self.toolchain, self.sandbox, self.say = chain, box, say
        self._folder, self._pin = folder, toolchain.pinned(folder)
        self._landlocked = not box.program and landlock.is_available()
        # Whether the system itself keeps a process from writing outside its scratch folder.
        self.confines_writes = bool(box.program) or self._landlocked
        self._sources = executables.sources()
        # Names both the Lean and the programs that judge with it.
        self.identity = digest(chain.version, chain.commit, self._sources)
        # Processes that were started under one key can stand in for each other.
        self.key = digest(self.identity, stamps(chain.prefix / "bin", deep=False), box.program)
        self._compiled = cache_folder() / "executables" / digest(self.identity, str(chain.prefix))

    @classmethod
    async def create(cls, folder: Path, say: Say) -> "Launcher":
        return cls(await toolchain.find(folder, say), await sandbox.find(say), say, folder)

    def require_current(self) -> None:
        """The word of a Lean that the project has left says nothing about the project."""
        if toolchain.pinned(self._folder) != self._pin:
            raise Problem(
                "`lean-toolchain` has changed. Start formalize again, so that it uses that toolchain."
            )

    async def start(
        self, command: Sequence[str], access: Access, stderr: int = asyncio.subprocess.STDOUT
    ) -> Child:
        prefix = self.toolchain.prefix
        git = Path(shutil.which("git") or "/usr/bin/git").resolve().parent
        env = {
            "PATH": f"{prefix / 'bin'}:{git}:/usr/bin:/bin",
            "HOME": str(access.scratch),
            "TMPDIR": str(access.scratch),
            "LEAN_SYSROOT": str(prefix),
            "LEAN_PATH": os.pathsep.join(map(str, access.lean_path)),
            "LAKE_NO_CACHE": "1",
            **(access.env or {}),
        }
        cwd = access.cwd or access.scratch
        toolchain_parts = [*(prefix / part for part in (*INSTALLED, "src/lean")), *prefix.glob("*-conda-*")]
        readable = [*toolchain_parts, *access.readable, *access.lean_path]
        command = [self.toolchain.program(command[0]), *command[1:]]
        env = {name: value for name, value in env.items() if value}
        wrapped = self.sandbox.wrap(command, readable, [access.scratch], cwd)
        with landlock.writing_only(access.scratch) if self._landlocked else nullcontext() as restrict:
            return await Child.start(wrapped, env, cwd, stderr, restrict=restrict)

    async def run(self, command: Sequence[str], access: Access, seconds: float | None = 600) -> Finished:
        began, child = time.monotonic(), await self.start(command, access)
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
        log.info(
            "`%s` took %.1f s", " ".join(Path(word).name for word in command[:3]), time.monotonic() - began
        )
        return Finished(code, output.decode(errors="replace"))

    async def start_program(self, name: str, access: Access) -> Child:
        """Starts one of the Lean-side programs. The toolchain's modules come before others of the same name."""
        await self.prepare()
        log.info("Starting the Lean program %s", name)
        native = self._compiled / name
        command = [str(native)] if native.exists() else ["lean", "--run", str(PROGRAMS / f"{name}.lean")]
        path = [
            self.toolchain.prefix / "lib" / "lean",
            *([] if native.exists() else [self._compiled]),
            *access.lean_path,
        ]
        return await self.start(
            command, replace(access, readable=[PROGRAMS, self._compiled, *access.readable], lean_path=path)
        )

    async def prepare(self) -> None:
        async def run(command: Sequence[str], folder: Path, readable: Sequence[Path]) -> str | None:
            done = await self.run(command, Access(folder, [PROGRAMS], readable))
            return None if done.code == 0 else done.output or "It did not finish."

        async with filling(self._compiled) as needed:
            if needed:
                self.say(
                    f"Compiling formalize's checker for Lean {self.toolchain.version}, once (a minute or two)."
                )
                await executables.build(self.toolchain, self._sources, self._compiled, run, CORES)
                for feature in self.lost_features():
                    self.say(f"{feature.why} `formalize doctor` has the error.")

    def lost_features(self) -> list[executables.LostFeature]:
        """Once the programs are prepared."""
        return executables.lost_features(self._compiled)
