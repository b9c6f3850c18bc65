"""Chooses a toolchain as elan does, from elan's own files. Asking elan could make it download one."""

import os
import re
import shutil
import tomllib
from dataclasses import dataclass
from pathlib import Path

from ...core.errors import Problem
from .files import read_text

ORIGIN = "leanprover/lean4"
# The releases that each channel stands for.
CHANNELS = {"stable": r"v\d+\.\d+\.\d+", "beta": r"v\d+\.\d+\.\d+-rc\d+", "nightly": r"nightly-.+"}


@dataclass(frozen=True)
class Elan:
    home: Path
    default: str | None
    # What `elan override` has set, by folder.
    overrides: dict[str, str]

    @classmethod
    def find(cls) -> "Elan | None":
        home = Path(os.environ.get("ELAN_HOME") or Path.home() / ".elan")
        if not (shutil.which("elan") or shutil.which("elan", path=home / "bin")):
            return None
        file = home / "settings.toml"
        try:
            settings = tomllib.loads(read_text(file)) if file.is_file() else {}
        except tomllib.TOMLDecodeError as error:
            raise Problem(f"{file} is not valid: {error}.") from None
        return cls(home, settings.get("default_toolchain"), settings.get("overrides", {}))

    def prefix(self, name: str) -> Path | None:
        """Where a toolchain is installed. For a channel that is its newest one here, as for elan when offline."""
        if name.startswith("/"):
            return Path(name)
        origin, _, release = name.rpartition(":")
        toolchains, origin = self.home / "toolchains", origin or ORIGIN
        # One that was linked goes by its bare name. So does any that an elan before 4.0 installed under it.
        if (toolchains / release).is_symlink() or (name == release and (toolchains / release).is_dir()):
            return toolchains / release
        if release.startswith("nightly") and not origin.endswith("-nightly"):
            origin += "-nightly"
        stem = f"{origin.replace('/', '--')}---"
        if (exact := toolchains / f"{stem}{'v' * release[:1].isdigit()}{release}").is_dir():
            return exact
        releases = [folder.name.removeprefix(stem) for folder in toolchains.glob(f"{stem}*")]
        fitting = [each for each in releases if release in CHANNELS and re.fullmatch(CHANNELS[release], each)]
        newest = max(fitting, key=lambda each: list(map(int, re.findall(r"\d+", each))), default=None)
        return toolchains / f"{stem}{newest}" if newest else None
