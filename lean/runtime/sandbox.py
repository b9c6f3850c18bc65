"""Confines a command: no network, and of the user's files only those that it is given."""

import json
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ...core.errors import Problem
from .install import Say, cache_folder, install, is_complete
from .toolchain import clean_environment, output_of

# Of a folder that programs are installed in. Its other parts, such as /usr/src, can hold someone's files.
INSTALLED = ("bin", "sbin", "lib", "lib32", "lib64", "libexec", "include")
LINUX = (
    *(f"{prefix}/{part}" for prefix in ("", "/usr", "/usr/local") for part in INSTALLED),
    *("/usr/share", "/nix/store", "/sys/devices/system/cpu"),
    *("/etc/ld.so.cache", "/etc/alternatives", "/etc/localtime"),
)
MACOS = (
    "/usr",
    "/bin",
    "/System",
    "/Library/Developer",
    "/opt/homebrew",
    "/private/var/db",
    # Which shell and which developer tools are chosen, and whether Xcode's licence was accepted.
    "/private/var/select",
    "/Library/Preferences/com.apple.dt.Xcode.plist",
    "/Library/Apple",
    "/dev",
    "/nix/store",
)


@dataclass(frozen=True)
class Sandbox:
    program: str | None
    # Why there is none.
    obstacle: str = ""

    def wrap(
        self, command: Sequence[str], readable: Sequence[Path], writable: Sequence[Path], cwd: Path
    ) -> list[str]:
        if not self.program:
            return list(command)
        if sys.platform == "darwin":
            return [self.program, "-p", seatbelt_profile(readable, writable), *command]
        mounts = [("--ro-bind-try", str(path)) for path in (*LINUX, *readable)]
        mounts += [("--bind", str(path)) for path in writable]
        # A later mount covers an earlier one, so the outer folders go first.
        mounts.sort(key=lambda mount: len(mount[1]))
        return [
            *(self.program, "--unshare-all", "--die-with-parent", "--cap-drop", "ALL"),
            *("--dev", "/dev", "--proc", "/proc"),
            *(word for flag, path in mounts for word in (flag, path, path)),
            *("--remount-ro", "/", "--chdir", str(cwd), "--", *command),
        ]

    def require(self, what: str, unsandboxed: bool) -> None:
        if not self.program and not unsandboxed:
            raise Problem(
                f"{what} can run any code, and no sandbox starts here: {self.obstacle} "
                "To go on without one, set FORMALIZE_UNSANDBOXED=1."
            )


@cache
def developer_tools() -> list[Path]:
    """On macOS, `/usr/bin/git` hands over to the chosen Xcode, which loads frameworks from all of its bundle."""
    if not (chosen := output_of("xcode-select", "--print-path")):
        return []
    folder = Path(chosen).resolve()
    return [next((above for above in folder.parents if above.suffix == ".app"), folder)]


def seatbelt_profile(readable: Sequence[Path], writable: Sequence[Path]) -> str:
    def subpaths(paths: Sequence[Path | str]) -> str:
        return " ".join(f"(subpath {json.dumps(str(path), ensure_ascii=False)})" for path in paths)

    return (
        "(version 1) (deny default) (allow process-fork process-exec sysctl-read file-read-metadata) "
        '(allow signal (target same-sandbox)) (allow file-read* (literal "/")) '
        f"(allow file-read* file-map-executable {subpaths([*MACOS, *developer_tools(), *readable, *writable])}) "
        f'(allow file-write* (literal "/dev/null") {subpaths(writable) if writable else ""})'
    )


# It is on in Ubuntu 24.04, where it stops any bubblewrap, the system's own included.
APPARMOR = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")


def _tried(program: str) -> Sandbox:
    command = Sandbox(program).wrap(["/bin/sh", "-c", ":"], [], [], Path("/"))
    try:
        done = subprocess.run(command, capture_output=True, text=True, input="", env=clean_environment())
    except OSError as error:
        return Sandbox(None, f"{program}: {error.strerror}.")
    if done.returncode == 0:
        return Sandbox(program)
    remedy = " Allow unprivileged user namespaces."
    if APPARMOR.exists() and APPARMOR.read_text().strip() == "1":
        remedy = " AppArmor forbids it: run `sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0`."
    return Sandbox(
        None, f"{done.stderr.strip()[:200].rstrip('.')}.{'' if sys.platform == 'darwin' else remedy}"
    )


def installed() -> Sandbox | None:
    own = cache_folder() / "bubblewrap"
    program = shutil.which("sandbox-exec" if sys.platform == "darwin" else "bwrap")
    program = program or (str(own / "bin" / "bwrap") if is_complete(own) else None)
    return _tried(program) if program else None


async def find(say: Say) -> Sandbox:
    if found := installed():
        return found
    try:
        await install("bubblewrap", cache_folder() / "bubblewrap", say)
    except Problem as problem:
        return Sandbox(None, f"bubblewrap is missing. {problem}.")
    return installed() or Sandbox(None, "bubblewrap is missing.")
