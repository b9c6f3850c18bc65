"""Lean's verdict on each command of a module, filed under a fingerprint of all that it depends on."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Protocol

from pydantic import TypeAdapter

from ..core.text import digest
from .module import Module, Outline, Reference, Report, Source


class Ledger(Protocol):
    def verdicts(self, fingerprints: list[str]) -> dict[str, str]: ...
    def file_verdicts(self, verdicts: dict[str, str]) -> None: ...


@dataclass(frozen=True)
class Verdict:
    report: Report
    # The statements of the plain theorems that it uses. A search tactic need not name them.
    rests_on: tuple[tuple[Reference, str], ...] = ()


VERDICT = TypeAdapter(Verdict)


@lru_cache(maxsize=2**16)
def _words(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(re.findall(r"[\w'!?]+", text)))


@dataclass(frozen=True)
class Fingerprints:
    contexts: list[str]
    commands: list[str]
    interface: str
    context: str
    # Each plain theorem: the index of its command (-1 if imported), and its statement.
    plain: dict[Reference, tuple[int, str]]

    def holds(self, index: int, verdict: Verdict) -> bool:
        found = [(self.plain.get(used, (index, "")), statement) for used, statement in verdict.rests_on]
        return all(place < index and now == statement for (place, now), statement in found)

    def verdict(self, index: int, report: Report) -> Verdict:
        uses = {
            used for declaration in report.declarations for used in declaration.uses if used in self.plain
        }
        return Verdict(report, tuple((u, self.plain[u][1]) for u in sorted(uses) if self.plain[u][0] < index))


@dataclass
class Plain:
    """The plain theorems of one module."""

    statements: dict[Reference, tuple[int, str]] = field(default_factory=dict[Reference, tuple[int, str]])
    # A fingerprint of those whose names end in each word.
    by_word: dict[str, str] = field(default_factory=dict[str, str])

    def note(self, module: str, index: int, outline: Outline) -> None:
        for declaration in outline.declarations:
            statement = f"{declaration.type_hash} {outline.stubbed}"
            self.statements[module, declaration.name] = index, statement
            word = _words(f"_ {declaration.name}")[-1]
            self.by_word[word] = digest(self.by_word.get(word), declaration.name, statement)

    @classmethod
    def of(cls, module: Module) -> "Plain":
        """As an importing module sees them."""
        found = cls()
        for command in module.reading.commands:
            if command.outline.plain:
                found.note(module.name, -1, command.outline)
        return found


def fingerprints(source: Source, commands: list[tuple[str, Outline]], imported: list[Plain]) -> Fingerprints:
    """A plain theorem enters a later command's fingerprint only if a word of that command could be its name."""
    plain, words = Plain(), {word for text, _ in commands for word in _words(text)}
    for each in imported:
        plain.statements |= each.statements
        plain.by_word |= {
            w: digest(plain.by_word.get(w), each.by_word[w]) for w in each.by_word.keys() & words
        }
    from_imports = dict(plain.by_word)
    context = source.context
    contexts: list[str] = []
    keys: list[str] = []
    interfaces: list[object] = []
    for index, (text, outline) in enumerate(commands):
        named = [plain.by_word[word] for word in _words(text) if word in plain.by_word]
        contexts.append(context)
        keys.append(digest(context, text, named, outline.naming and outline.naming.name))
        seen = outline.interface(text)
        reached = [from_imports[word] for word in _words(seen) if word in from_imports]
        # A tactic inside a definition can find a theorem that the text does not name.
        used = [plain.statements.get(u, (0, ""))[1] for d in outline.declarations for u in d.uses]
        interfaces.append((seen, reached, used))
        if outline.plain:
            plain.note(source.unit.name, index, outline)
        else:
            context = digest(context, seen, [d.type_hash for d in outline.declarations])
    return Fingerprints(contexts, keys, digest(source.context, interfaces), context, plain.statements)
