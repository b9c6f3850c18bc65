"""A change to the files, and what is recorded with it."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal

from .attempt import Write
from .note import Note
from .paper import Citation
from .patch import Hunk
from .target import Amendment, Target

# The authors of a save in the editor, and of a proof's removal by the audit.
PERSON, AUDIT = "person", "audit"
# Each file's text before and after.
Texts = dict[str, tuple[str, str]]
# What a revision did besides changing files, so that `undo` can switch it off: a kind of record, and its key.
Effect = tuple[Literal["note", "drop", "amendment", "revision"], int | str]


class RevisionKind(StrEnum):
    SAVE = "save"
    PROOF = "proof"
    PLAN = "plan"
    REFINEMENT = "refinement"
    BLUEPRINT = "blueprint"
    SPLIT = "split"
    DISCARD = "discard"
    STATEMENT = "statement"
    HYPOTHESIS = "hypothesis"
    IMPORT = "import"
    HINT = "hint"
    APPROVAL = "approval"
    DROP = "drop"
    UNDO = "undo"
    REDO = "redo"
    REVERT = "revert"


class RevisionState(StrEnum):
    PENDING = "pending"
    APPLIED = "applied"
    UNDONE = "undone"


@dataclass(frozen=True)
class Authorship:
    """A text of a declaration that is not the person's own."""

    name: str
    digest: str
    author: str


@dataclass
class Records:
    """What the store takes in with a revision: all of it once the files are written, and none if they are not."""

    notes: list[Note] = field(default_factory=list[Note])
    authorships: list[Authorship] = field(default_factory=list[Authorship])
    write: Write | None = None
    # The nodes whose failed attempts no longer count.
    reopened: set[str] = field(default_factory=set[str])
    amendments: list[Amendment] = field(default_factory=list[Amendment])
    dropped: list[str] = field(default_factory=list[str])
    # A paper's name and text, and the nodes that state it.
    paper: tuple[str, str] | None = None
    citations: list[Citation] = field(default_factory=list[Citation])
    targets: list[Target] = field(default_factory=list[Target])
    # The revisions that it takes back, newest first.
    undone: list[int] = field(default_factory=list[int])


@dataclass(frozen=True)
class Pending:
    """What finishes a write that a crash interrupted."""

    texts: Texts
    records: Records = field(default_factory=Records)


@dataclass(frozen=True)
class Revision:
    author: str
    kind: RevisionKind
    summary: str
    node: str = ""
    diff: str = ""
    patches: dict[str, list[Hunk]] = field(default_factory=dict[str, list[Hunk]])
    state: RevisionState = RevisionState.APPLIED
    pending: Pending | None = None
    reverses: int | None = None
    # The nodes whose text it changed.
    touched: tuple[str, ...] = ()
    effects: tuple[Effect, ...] = ()
    # Each node's status afterwards, where it differs from before. Empty for one that is gone.
    statuses: dict[str, str] = field(default_factory=dict[str, str])
    at: float = 0
    id: int = 0
