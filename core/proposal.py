"""A change that waits for a person, or for a better moment."""

from dataclasses import dataclass
from enum import StrEnum


class ProposalKind(StrEnum):
    STATEMENT = "statement"
    IMPORT = "import"
    # An agent's statement of a paper's target, to be reviewed.
    TARGET = "target"
    # Writes that are held back.
    PROOF = "proof"
    PLAN = "plan"


class ProposalState(StrEnum):
    WAITING = "waiting"
    APPROVED = "approved"
    REJECTED = "rejected"
    OUTDATED = "outdated"


@dataclass(frozen=True)
class Proposal:
    node: str
    kind: ProposalKind
    author: str
    reason: str
    diff: str
    # The new signature, or the module to import. A held write has its result in its attempt.
    payload: str = ""
    # A hash of what it was made against.
    basis: str = ""
    attempt: int | None = None
    # Whether the operator asked to see it before it is written.
    previewed: bool = False
    state: ProposalState = ProposalState.WAITING
    at: float = 0
    id: int = 0

    @property
    def is_write(self) -> bool:
        return self.kind in (ProposalKind.PROOF, ProposalKind.PLAN)
