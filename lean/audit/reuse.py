"""Says which of the things that audits have kept belong to the toolchain and the dependencies of this one."""

import os
from pathlib import Path

from ..project.lake import ProjectCopy
from ..project.lakefile import lakefile
from ..project.location import Location
from ..runtime.launcher import Launcher
from ..runtime.stamps import file_hash, stamps
from .kept import KeptBuilds, whole_hash


class Reuse:
    def __init__(self, kept: KeptBuilds, location: Location, launcher: Launcher, settings: Path) -> None:
        self.kept, chain = kept, launcher.toolchain
        # It is never filled, and only says what a build would be shown.
        copy = ProjectCopy(location, Path(os.devnull), launcher)
        self._surroundings = whole_hash(
            # Another formalize may build in another way.
            [file_hash(file) for file in sorted(Path(__file__).parent.glob("*.py"))],
            (chain.version, chain.commit),
            [stamps(chain.prefix / part, deep=False) for part in ("bin", "lib/lean")],
            copy.manifest and copy.manifest.text(),
            [stamps(folder) for folder in copy.readable],
            file_hash(settings),
        )
        # A `lakefile.lean` is a program, whose answers could depend on any of the project's files.
        self._keeps_answers = settings.suffix == ".toml"

    @classmethod
    def of(cls, location: Location, launcher: Launcher, most_bytes: int) -> "Reuse | None":
        """None where nothing is to be kept or reused, as without a sandbox."""
        if most_bytes and launcher.sandbox.program and (settings := lakefile(location.root)):
            return cls(KeptBuilds(most_bytes), location, launcher, settings)
        return None

    def key(self, *inputs: object) -> str:
        return whole_hash(self._surroundings, *inputs)

    def answer(self, *question: object) -> str | None:
        """What Lake said to that before."""
        return self.kept.recall(self.key(*question)) if self._keeps_answers else None

    def keep_answer(self, answer: str, *question: object) -> None:
        if self._keeps_answers:
            self.kept.remember(self.key(*question), answer)
