"""A configuration of `comparator`, as an audit's files, targets and axioms."""

import json
from dataclasses import dataclass
from pathlib import Path

from ...core.errors import Problem
from ...core.node import STANDARD_AXIOMS
from ..project.lakefile import name_parts
from ..project.location import Location
from ..runtime.files import read_text


@dataclass(frozen=True)
class Comparison:
    """A configuration of `comparator`."""

    challenge: str
    solution: str
    theorems: list[str]
    axioms: list[str]

    @classmethod
    def read(cls, file: Path) -> "Comparison":
        try:
            table = json.loads(read_text(file, lean=False))
            found = cls(
                table["challenge_module"],
                table["solution_module"],
                table["theorem_names"],
                table["permitted_axioms"],
            )
            if not found.theorems or not all(type(each) is list for each in (found.theorems, found.axioms)):
                raise TypeError(
                    "`theorem_names` and `permitted_axioms` have to be lists, the first not empty"
                )
        except (ValueError, KeyError, TypeError) as error:
            raise Problem(f"{file} is not a comparator configuration: {error!r}.") from None
        return found

    @property
    def permitted(self) -> list[str]:
        return sorted(set(map(str, self.axioms)) - STANDARD_AXIOMS)

    @property
    def refused(self) -> list[str]:
        return sorted(STANDARD_AXIOMS - set(map(str, self.axioms)))


def module_file(location: Location, module: str) -> Path:

    ending = "/".join(name_parts(str(module))) + ".lean"
    found = [file for file in location.files() if file == ending or file.endswith(f"/{ending}")]
    if not found:
        raise Problem(f"The comparator configuration names the module {module}, which {location.root} lacks.")
    return location.root / min(found, key=len)
