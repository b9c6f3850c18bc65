"""What a target says, recorded so that any later change shows."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import takewhile, zip_longest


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
    # The text with more and more of what printing leaves out.
    details: tuple[str, ...] = ()


@dataclass(frozen=True)
class Difference:
    name: str
    before: str
    after: str


def _told_apart(old: Meaning, new: Meaning) -> Difference:
    """The plainest two texts that differ. An anchor that has no details is shown as it is."""
    for before, after in zip_longest((old.text, *old.details), (new.text, *new.details)):
        if (before := before or old.text) != (after := after or new.text):
            return Difference(new.name, before, after)
    return Difference(
        new.name, *(f"{each.text}\n(in a form with the hash {each.form[:8]})" for each in (old, new))
    )


def _difference(name: str, old: Meaning | None, new: Meaning | None) -> Difference:
    """The sources are easier to read, but the same source can come to mean something else."""
    if old and new and (not old.source or not new.source or old.source.split() == new.source.split()):
        return _told_apart(old, new)
    return Difference(name, old.source or old.text if old else "", new.source or new.text if new else "")


# A line at the left margin begins another command, unless it is one of these.
_CONTINUES = re.compile(r"\s|$|[|)\]}⟩]|(?:deriving(?! instance)|where|with|termination_by|decreasing_by)\b")


def excerpt(text: str, line: int) -> str:
    """The command that starts at a line, as far as its layout tells."""
    if not (lines := text.replace("\r\n", "\n").split("\n")[line - 1 :] if line else []):
        return ""
    margin = len(lines[0]) - len(lines[0].lstrip())
    rest = takewhile(lambda each: not each[:margin].strip() and _CONTINUES.match(each[margin:]), lines[1:])
    return "\n".join([lines[0], *rest]).rstrip()


@dataclass(frozen=True)
class Anchor:
    kind: str
    # The statement, then every definition of the project that it reaches, breadth first.
    meanings: tuple[Meaning, ...]

    @property
    def essence(self) -> tuple[object, ...]:
        """All of it that is compared."""
        return self.kind, *((each.form, each.reaches) for each in self.meanings)

    def with_sources(self, source: Callable[[Meaning], str]) -> "Anchor":
        return replace(
            self, meanings=(self.meanings[0], *(replace(m, source=source(m)) for m in self.meanings[1:]))
        )

    def differences(self, now: "Anchor") -> list[Difference]:
        """Empty exactly when `now` says the same."""
        if self.essence == now.essence:
            return []
        old, new = ({m.name: m for m in anchor.meanings[1:]} for anchor in (self, now))
        first, second = self.meanings[0], now.meanings[0]
        found = [
            _difference(name, old.get(name), new.get(name))
            for name in old | new
            if name not in old or name not in new or old[name].form != new[name].form
        ]
        if first.form != second.form or not found:
            found.insert(0, _told_apart(first, second))
        return found
