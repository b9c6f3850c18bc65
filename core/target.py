"""A declaration that is to be proved as it stands."""

from dataclasses import dataclass
from enum import StrEnum

from .anchor import Anchor


class Review(StrEnum):
    """Whether a person has read a statement that an agent wrote."""

    NEEDLESS = ""
    PENDING = "pending"
    APPROVED = "approved"
    WAIVED = "waived"


@dataclass(frozen=True)
class Target:
    name: str
    module: str
    file: str
    # None until its statement compiles.
    anchor: Anchor | None = None
    dropped: bool = False
    review: Review = Review.NEEDLESS
    # The words that its declaration starts with, by which git's history can be searched for it.
    heading: str = ""
    since: float = 0

    @property
    def lean_name(self) -> str:
        return self.name.removesuffix(f"@{self.module}")


@dataclass(frozen=True)
class Amendment:
    """An approved change of a target's anchor."""

    target: str
    before: Anchor | None
    after: Anchor
    reason: str = ""
    undone: bool = False
    at: float = 0
    id: int = 0
