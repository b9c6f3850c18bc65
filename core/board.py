"""The blueprint as people are shown it."""

from dataclasses import dataclass

from .anchor import Difference
from .node import Node, Status


@dataclass(frozen=True)
class Card:
    node: Node
    status: Status
    reason: str = ""
    target: bool = False
    # Empty for a person's own declaration.
    author: str = ""
    # How a target differs from its anchor.
    differences: tuple[Difference, ...] = ()


@dataclass(frozen=True)
class Activity:
    node: str
    rung: str
    attempt: int
    started: float
    model: str = ""


@dataclass(frozen=True)
class Run:
    """The supervisor's state."""

    # `reading`, `running`, `paused`, `idle`, `auditing` or `stopped`.
    phase: str = "stopped"
    message: str = ""
    scope: str = ""
    model: str = ""
    workers: int = 0
    budget: float = 0
    spent: float = 0
    provers: tuple[Activity, ...] = ()
