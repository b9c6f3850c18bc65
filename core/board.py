"""The blueprint as people are shown it."""

from dataclasses import dataclass
from enum import StrEnum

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


class Phase(StrEnum):
    READING = "reading"
    RUNNING = "running"
    PAUSED = "paused"
    IDLE = "idle"
    AUDITING = "auditing"
    STOPPED = "stopped"


@dataclass(frozen=True)
class Run:
    """The supervisor's state."""

    phase: Phase = Phase.STOPPED
    # Why it cannot go on.
    message: str = ""
    scope: str = ""
    model: str = ""
    workers: int = 0
    budget: float = 0
    spent: float = 0
    provers: tuple[Activity, ...] = ()
    out_of_money: bool = False
    # The last thing that it said which a person should not miss.
    alert: str = ""
    # Which model's endpoint it is waiting for, and why.
    outage: str = ""
