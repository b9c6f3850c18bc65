"""What a dashboard tells the supervisor that it starts. It needs no Textual."""

from dataclasses import dataclass, field
from typing import Any

from ...lean.project.location import Location

# What that supervisor prints once it has read the project, and what it is told before the dashboard leaves it running.
READY, DETACH = b"ready\n", b"detach\n"


@dataclass(frozen=True)
class RunOptions:
    location: Location
    flags: dict[str, Any] = field(default_factory=dict[str, Any])
    only: list[str] = field(default_factory=list[str])
    skip: list[str] = field(default_factory=list[str])
    paused: bool = False
