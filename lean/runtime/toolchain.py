"""Finds the Lean that a project asks for."""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from ...core.errors import Problem
from .elan import Elan
from .files import read_text
from .install import Say, cache_folder, install, is_complete, newest

TESTED = "4.33.0"
# The releases that formalize installs where none is pinned. It takes the newest.
NEWEST = "4.33.*"
OLDEST = (4, 24)


@dataclass(frozen=True)
class Toolchain:
    prefix: Path
    version: str
    commit: str
    origin: str

    def program(self, name: str) -> str:
        return str(self.prefix / "bin" / name)


_identified: dict[object, Toolchain] = {}


def clean_environment() -> dict[str, str]:
    return {name: os.environ[name] for name in ("PATH", "HOME", "ELAN_HOME") if name in os.environ}


def output_of(*command: str) -> str | None:
    try:
        done = subprocess.run(
            command, capture_output=True, text=True, timeout=60, env=clean_environment(), cwd="/", input=""
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    return done.stdout.strip() if done.returncode == 0 else None


def _identify(origin: str, lean: str) -> Toolchain | None:
    """Asks each program once, unless it only leads to another, as a script may do to a different one each time."""
    program = Path(lean).resolve()
    key = origin, program, program.exists() and program.stat().st_ctime_ns
    found = _identified.get(key) or _asked(origin, lean)
    if found and program == Path(found.program("lean")):
        _identified[key] = found
    return found


def _asked(origin: str, lean: str) -> Toolchain | None:
    found = re.search(r"version (\d+\.\d+\.\d+[^,)]*)(?:.*commit (\w+))?", output_of(lean, "--version") or "")
    if not found:
        return None
    _require_supported(found[1])
    prefix = output_of(lean, "--print-prefix")
    return Toolchain(Path(prefix).resolve(), found[1], found[2] or "", origin) if prefix else None


def _release(text: str) -> str | None:
    found = re.search(r"\d+\.\d+\.\d+", text)
    return found[0] if found else None


def _require_supported(version: str) -> None:
    if tuple(map(int, version.split(".")[:2])) < OLDEST:
        raise Problem(
            f"Lean {version} is not supported: formalize needs {OLDEST[0]}.{OLDEST[1]} or later "
            f"and is tested on {TESTED}. Move the project to a later toolchain."
        )


def pinned(folder: Path) -> str | None:
    """The toolchain that elan would take for a folder, short of its default. Without elan, only files count."""
    elan = Elan.find()
    if elan and (named := os.environ.get("ELAN_TOOLCHAIN")):
        return named
    for place in (folder, *folder.parents):
        if elan and (named := elan.overrides.get(str(place))):
            return named
        if (file := place / "lean-toolchain").is_file():
            named = read_text(file).strip().partition("\n")[0].strip()
            # elan takes a path too. The program there would be the project's own, and start outside the sandbox.
            if named and not re.fullmatch(r"(\w[\w.-]*/[\w.-]+:)?\w[\w.+-]*", named):
                raise Problem(
                    f"`lean-toolchain` does not name a toolchain: {named[:80]!r}. To use a build of Lean that "
                    "you trust, name it with `elan toolchain link` and `elan override set`."
                )
            return named or None
    return None


def _own_prefix(release: str) -> Path:
    return cache_folder() / f"lean-{release}"


def installed(folder: Path) -> Toolchain | None:
    """The project's toolchain if the machine has it, or None if conda-forge might."""
    pin = pinned(folder)
    release = _release(pin or "")
    if elan := Elan.find():
        prefix = elan.prefix(name) if (name := pin or elan.default) else None
        if prefix and (found := _identify("elan", str(prefix / "bin" / "lean"))):
            return found
    if release:
        _require_supported(release)
    if elan:
        if pin:
            raise Problem(
                f"The project's toolchain {pin} is not installed. Run `elan toolchain install {pin}`."
            )
    elif pin and not release:
        raise Problem(f"The project's toolchain {pin} is not installed. Install elan, which can fetch it.")
    elif (lean := shutil.which("lean")) and (found := _identify("PATH", lean)):
        # Without elan, a release stands in for its own release candidates.
        if release in (None, _release(found.version)):
            return found
    own = (
        each.name.removeprefix("lean-") for each in cache_folder().glob(f"lean-{NEWEST}") if is_complete(each)
    )
    prefix = _own_prefix(release or max(own, key=lambda each: int(each.rpartition(".")[2]), default=TESTED))
    return _identify("conda-forge", str(prefix / "bin" / "lean")) if is_complete(prefix) else None


async def find(folder: Path, say: Say) -> Toolchain:
    if found := installed(folder):
        return found
    pin = pinned(folder)
    try:
        release = _release(pin or "") or await newest("lean4", NEWEST)
        await install(f"lean4=={release}", _own_prefix(release), say)
    except Problem as problem:
        wanted = f"The project's toolchain {pin} is not installed" if pin else "No Lean is installed"
        raise Problem(f"{wanted}. Install elan, and with it that toolchain. ({problem})") from None
    if found := installed(folder):
        return found
    raise Problem(f"The Lean in {_own_prefix(release)} does not start. Delete that folder, or install elan.")
