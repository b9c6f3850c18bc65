"""What has been said about a node."""

from dataclasses import dataclass
from enum import StrEnum


class NoteKind(StrEnum):
    HINT = "hint"
    # A conversation with the partner.
    QUESTION = "question"
    ADVICE = "advice"
    # An informal proof to follow.
    SOURCE = "source"
    # How a plan proves the node, that plan's fingerprint, and a list of parents that formalize wrote.
    SKETCH = "sketch"
    PLAN = "plan"
    COMMENT = "comment"
    # The notebook that conversations share, and a proof that an attempt left unfinished, as JSON.
    UNKNOWN_NAME = "unknown name"
    FINDING = "finding"
    UNFINISHED = "unfinished"
    # Why a plan was revised, or could not be made.
    DRIFT = "drift"
    SOURCE_GAP = "source gap"
    TOO_HARD = "too hard"
    MISSING = "missing prerequisite"


REVISION_REASONS = (NoteKind.DRIFT, NoteKind.SOURCE_GAP, NoteKind.TOO_HARD)


@dataclass(frozen=True)
class Note:
    node: str
    kind: NoteKind
    text: str
    undone: bool = False
    at: float = 0
    id: int = 0
