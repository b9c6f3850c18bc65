"""Themes, read from the bundled files and from the user's folder."""

import re
import tomllib
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from typing import Any

from rich.style import Style
from textual.theme import Theme

from ...core.errors import Problem

BUNDLED = Path(str(resources.files("formalize.themes")))


@dataclass(frozen=True, eq=False)
class Colours:
    """A theme. Indexing it by a colour's name, or by a status, gives a style."""

    name: str
    dark: bool
    values: dict[str, str]

    def __getitem__(self, role: str) -> Style:
        return Style.parse(self.values[role])

    def bold(self, role: str = "foreground") -> Style:
        return Style.parse(f"bold {self.values[role]}")

    def behind(self, role: str) -> Style:
        return Style.parse(f"on {self.values[role]}")

    def for_textual(self) -> Theme:
        values = self.values
        return Theme(
            f"formalize-{self.name}",
            primary=values["accent"],
            secondary=values["border"],
            foreground=values["foreground"],
            background=values["background"],
            surface=values["background"],
            panel=values["bar"],
            dark=self.dark,
            variables={"text-muted": values["muted"]},
        )


def _read(file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(file.read_text(encoding="utf-8"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise Problem(f"{file} is not valid TOML: {error}.") from None


def _own(file: Path, bundled: dict[str, Colours]) -> Colours:
    """A user's theme gives only what differs from its `base`."""
    found = _read(file)
    if (base := bundled.get(str(found.pop("base", "dark")))) is None:
        raise Problem(f"`base` in {file} has to be one of {', '.join(bundled)}.")
    dark = bool(found.pop("dark", base.dark))
    for role, value in found.items():
        if role not in base.values:
            raise Problem(f"`{role}` in {file}: there is no such colour. They are {', '.join(base.values)}.")
        if not re.fullmatch("#[0-9a-fA-F]{6}", str(value)):
            raise Problem(f'`{role}` in {file} has to be a colour such as "#1CAC78".')
    return Colours(file.stem, dark, base.values | found)


def load(folder: Path, chosen: str) -> list[Colours]:
    """All themes, with the chosen one first. `folder` holds the user's."""
    files = {file.stem: _read(file) for file in sorted(BUNDLED.glob("*.toml"))}
    bundled = {name: Colours(name, values.pop("dark"), values) for name, values in files.items()}
    themes = bundled | {file.stem: _own(file, bundled) for file in sorted(folder.glob("*.toml"))}
    if chosen not in themes:
        raise Problem(
            f"There is no theme `{chosen}`. Choose from {', '.join(themes)}, or add one to {folder}."
        )
    return [themes.pop(chosen), *themes.values()]
