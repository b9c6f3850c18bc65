"""`lake-manifest.json`: where a project's dependencies are."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ...core.errors import Problem
from ..runtime.files import read_text
from .lakefile import lakefile


def _checked_out(folder: Path) -> str:
    """The commit that Lake left a dependency at, or nothing. Git itself may refuse a folder of another owner."""
    head = folder / ".git" / "HEAD"
    text = read_text(head).strip() if head.is_file() else ""
    if text.startswith("ref: "):
        branch = folder / ".git" / text.removeprefix("ref: ")
        return read_text(branch).strip() if branch.is_file() else ""
    return text


@dataclass(frozen=True)
class Manifest:
    # Each entry has the absolute path of its package as `dir`.
    table: dict[str, Any]
    packages_folder: str
    folders: tuple[Path, ...]
    # Each dependency, with its commit or, if it has none, its folder as the manifest gives it.
    revisions: tuple[tuple[str, str], ...] = ()

    @classmethod
    def read(cls, root: Path) -> "Manifest | None":
        if not (file := root / "lake-manifest.json").is_file():
            return None
        remedy = f"Run `lake build` in {root} first."
        try:
            table = json.loads(read_text(file))
            store = table.get("packagesDir") or ".lake/packages"
            folders, revisions = list[Path](), list[tuple[str, str]]()
            for entry in table.setdefault("packages", []):
                name = entry["name"].strip("«»")
                revisions.append(
                    (name, entry["rev"] if entry["type"] == "git" else f"the folder {entry['dir']}")
                )
                folder = (root / (entry["dir"] if entry["type"] == "path" else f"{store}/{name}")).resolve()
                entry["dir"] = str(package := folder / (entry.get("subDir") or ""))
                if not lakefile(package):
                    raise Problem(f"The dependency {name} is not in {folder}. {remedy}")
                if entry["type"] == "git" and _checked_out(folder) not in ("", entry["rev"]):
                    raise Problem(
                        f"The dependency {name} is not at the revision that {file.name} pins. {remedy}"
                    )
                folders.append(folder)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise Problem(f"{file} is not valid: {error}. `lake update` writes it anew.") from None
        return cls(table, store, tuple(folders), tuple(revisions))

    @property
    def packages(self) -> list[tuple[Path, Path]]:
        """Each dependency's folder, and the one at or below it that has its lakefile."""
        return [
            (folder, Path(entry["dir"]))
            for folder, entry in zip(self.folders, self.table["packages"], strict=True)
        ]

    def moved(self, places: Mapping[Path, Path]) -> "Manifest":
        """With other folders in the place of some dependencies'."""
        entries = [
            entry | {"dir": str(places.get(folder, folder) / package.relative_to(folder))}
            for entry, (folder, package) in zip(self.table["packages"], self.packages, strict=True)
        ]
        folders = tuple(places.get(folder, folder) for folder in self.folders)
        return replace(self, table=self.table | {"packages": entries}, folders=folders)

    def text(self) -> str:
        """For a copy of the project.

        Every dependency is a plain folder there. Lake deletes and clones again a git dependency in which git fails.
        """
        packages = [entry | {"type": "path"} for entry in self.table["packages"]]
        return json.dumps(self.table | {"packages": packages})
