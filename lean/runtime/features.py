"""The parts of the Lean-side programs that reading, checking and the audit can do without.

A feature is a module in `Formalize/Features/`, whose docstring is its title. The rest of a program reaches optional
code only through such a module, so a stand-in can take the place of one that does not compile.
"""

import re
from collections.abc import Mapping

FOLDER = "Formalize/Features/"


def imports(text: str) -> list[str]:
    """The paths of those that are ours."""
    return [module.replace(".", "/") for module in re.findall(r"^import (Formalize\S*)", text, re.MULTILINE)]


def essential(texts: Mapping[str, str]) -> set[str]:
    """The modules that have to compile: the programs, and what they import other than through a feature."""
    found, todo = set[str](), [name for name in texts if "/" not in name]
    while todo:
        if (name := todo.pop()) not in found and not name.startswith(FOLDER):
            found.add(name)
            todo += imports(texts[name])
    return found


def title(text: str) -> str:
    return re.findall(r"^/-! (.*) -/$", text, re.MULTILINE)[0]


def stand_in(name: str, texts: Mapping[str, str], why: str) -> str:
    """A module with the feature's definitions, each of which fails and says `why`."""
    kept = essential(texts)
    return "\n".join(
        [
            *(f"import {other.replace('/', '.')}" for other in imports(texts[name]) if other in kept),
            "namespace Formalize.Features\nopen Lean",
            *(
                f'{head} unavailable "{why}"'
                for head in re.findall(r"^def .*?:=", texts[name], re.MULTILINE | re.DOTALL)
            ),
        ]
    )
