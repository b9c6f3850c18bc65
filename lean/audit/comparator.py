"""A configuration of `comparator`, as an audit's files, targets and axioms."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict, ValidationError

from ...core.errors import Problem
from ...core.node import STANDARD_AXIOMS
from ..project.lakefile import name_parts
from ..project.location import Location
from ..runtime.files import read_text


class Comparison(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    challenge_module: str
    solution_module: str
    theorem_names: list[str]
    # The definitions whose values the challenge leaves open.
    definition_names: list[str] | None = None
    permitted_axioms: list[str]
    enable_nanoda: bool | None = None

    @classmethod
    def read(cls, file: Path) -> "Comparison":
        try:
            found = cls.model_validate_json(read_text(file, lean=False))
        except ValidationError as error:
            first = error.errors()[0]
            key = ".".join(map(str, first["loc"]))
            if first["type"] == "extra_forbidden":
                raise Problem(f"{file} has the key `{key}`, which formalize does not implement.") from None
            raise Problem(f"{file} is not a comparator configuration: {key} {first['msg']}.") from None
        if not (found.theorem_names or found.definition_names):
            raise Problem(f"{file} names no theorem and no definition.")
        return found

    @property
    def permitted(self) -> list[str]:
        return sorted(set(self.permitted_axioms) - STANDARD_AXIOMS)

    @property
    def refused(self) -> list[str]:
        return sorted(STANDARD_AXIOMS - set(self.permitted_axioms))


def module_file(location: Location, module: str) -> Path:

    ending = "/".join(name_parts(str(module))) + ".lean"
    found = [file for file in location.files() if file == ending or file.endswith(f"/{ending}")]
    if not found:
        raise Problem(f"The comparator configuration names the module {module}, which {location.root} lacks.")
    return location.root / min(found, key=len)
