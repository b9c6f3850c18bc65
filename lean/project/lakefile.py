"""A Lake package's configuration: its modules, and the options that each is built with."""

import json
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from ...core.errors import Problem

Table = dict[str, Any]
Parts = tuple[str, ...]


def module_name(parts: Parts) -> str:
    return ".".join(part if re.fullmatch(r"[A-Za-z_][A-Za-z0-9_']*", part) else f"«{part}»" for part in parts)


def name_parts(name: str) -> Parts:
    return tuple(quoted or plain for quoted, plain in re.findall(r"«([^»]*)»|([^.«]+)", name))


def _options(table: Table) -> dict[str, str]:
    def flat(prefix: str, values: Table) -> dict[str, str]:
        found: dict[str, str] = {}
        for key, value in values.items():
            if isinstance(value, dict):
                found |= flat(f"{prefix}{key}.", values[key])
            else:
                found[prefix + key] = value if isinstance(value, str) else json.dumps(value)
        return found

    words = " ".join([*table.get("weakLeanArgs", []), *table.get("moreLeanArgs", [])])
    given: Any = table.get("leanOptions", {})
    options = flat("", given if hasattr(given, "items") else {item["name"]: item["value"] for item in given})
    return dict(re.findall(r"-D\s*([^\s=]+)=(\S+)", words)) | options


@dataclass(frozen=True)
class LakeTarget:
    """A `lean_lib` or a `lean_exe`."""

    name: str
    folder: PurePosixPath
    roots: tuple[Parts, ...]
    globs: tuple[str, ...]
    options: dict[str, str]
    default: bool
    executable: bool

    def parts(self, file: str) -> Parts | None:
        """The name of the module in `file`, if that belongs to this library."""
        path = PurePosixPath(file).with_suffix("")
        if not path.is_relative_to(self.folder):
            return None
        parts = path.relative_to(self.folder).parts
        return parts if self.builds(parts) or any(parts[: len(root)] == root for root in self.roots) else None

    def builds(self, parts: Parts) -> bool:
        """Whether `lake build` makes this module even if nothing imports it."""
        for glob in self.globs:
            stem = name_parts(glob.removesuffix(".*").removesuffix(".+"))
            below = parts[: len(stem)] == stem and len(parts) > len(stem)
            if (below and glob.endswith((".*", ".+"))) or (parts == stem and not glob.endswith(".+")):
                return True
        return False


@dataclass(frozen=True)
class Package:
    libraries: tuple[LakeTarget, ...] = ()
    options: tuple[tuple[str, str], ...] = ()
    build_folder: str = ".lake/build"
    requires: bool = False

    @classmethod
    def parse(cls, toml: str) -> "Package":
        try:
            table = tomllib.loads(toml)
            shared = _options(table)
            defaults = table.get("defaultTargets", [])
            libraries: list[LakeTarget] = []
            for entry in (*table.get("lean_lib", []), *table.get("lean_exe", [])):
                roots = entry.get("roots", [entry.get("root", entry["name"])])
                globs = entry.get("globs", roots)
                libraries.append(
                    LakeTarget(
                        entry["name"],
                        PurePosixPath(table.get("srcDir", "."), entry.get("srcDir", ".")),
                        tuple(map(name_parts, roots)),
                        (globs,) if isinstance(globs, str) else tuple(globs),
                        shared | _options(entry),
                        not defaults or name_parts(entry["name"]) in map(name_parts, defaults),
                        entry in table.get("lean_exe", []),
                    )
                )
        except (tomllib.TOMLDecodeError, KeyError, TypeError, AttributeError) as error:
            raise Problem(f"The lakefile is not valid: {error}.") from None
        return cls(
            tuple(libraries), tuple(shared.items()), table.get("buildDir", ".lake/build"), "require" in table
        )


def lakefile(folder: Path) -> Path | None:
    return next(
        (file for name in ("lakefile.lean", "lakefile.toml") if (file := folder / name).is_file()), None
    )
