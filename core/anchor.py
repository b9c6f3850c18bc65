"""What a target says, recorded so that any later change shows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import takewhile


@dataclass(frozen=True)
class Meaning:
    """One declaration in canonical form."""

    name: str
    form: str
    # How a person would read it. Never compared.
    text: str
    # The places in the anchor of the declarations that it mentions.
    reaches: tuple[int, ...]
    module: str = ""
    # How it is written in its file. Never compared either.
    source: str = ""


@dataclass(frozen=True)
class Difference:
    name: str
    before: str
    after: str


def _difference(name: str, old: Meaning | None, new: Meaning | None) -> Difference:
    """The sources are easier to read, but the same source can come to mean something else."""
    if old and new and (not old.source or not new.source or old.source.split() == new.source.split()):
        return Difference(name, old.text, new.text)
    return Difference(name, old.source or old.text if old else "", new.source or new.text if new else "")


def excerpt(text: str, line: int) -> str:
    """The paragraph of a file that starts at a line."""
    return (
        "\n".join(takewhile(str.strip, text.replace("\r\n", "\n").split("\n")[line - 1 : line + 79]))
        if line
        else ""
    )


@dataclass(frozen=True)
class Anchor:
    kind: str
    # The statement, then every definition of the project that it reaches, breadth first.
    meanings: tuple[Meaning, ...]

    def with_sources(self, source: Callable[[Meaning], str]) -> "Anchor":
        return replace(
            self, meanings=(self.meanings[0], *(replace(m, source=source(m)) for m in self.meanings[1:]))
        )

    def differences(self, now: "Anchor") -> list[Difference]:
        """Empty exactly when `now` says the same."""

        def essence(anchor: Anchor) -> list[object]:
            return [anchor.kind, *((m.form, m.reaches) for m in anchor.meanings)]

        if essence(self) == essence(now):
            return []
        old, new = ({m.name: m for m in anchor.meanings[1:]} for anchor in (self, now))
        first, second = self.meanings[0], now.meanings[0]
        found = [
            _difference(name, old.get(name), new.get(name))
            for name in old | new
            if name not in old or name not in new or old[name].form != new[name].form
        ]
        if first.form != second.form or not found:
            found.insert(0, Difference(first.name, first.text, second.text))
        return found
