"""Lean's verdict on each command of a module, filed under a fingerprint of all that it depends on."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Protocol

from pydantic import TypeAdapter

from ..core.text import digest
from .module import Outline, Reference, Report, Source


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


def fingerprints(source: Source, commands: list[tuple[str, Outline]]) -> Fingerprints:
    """A plain theorem enters a later command's fingerprint only if a word of that command could be its name."""
    plain: dict[Reference, tuple[int, str]] = {}
    by_word: dict[str, str] = {}

    def note(module: str, index: int, outline: Outline) -> None:
        for declaration in outline.report.declarations if outline.report else outline.stated:
            statement = f"{declaration.type_hash} {outline.stubbed}"
            plain[module, declaration.name] = index, statement
            word = _words(f"_ {declaration.name}")[-1]
            by_word[word] = digest(by_word.get(word), declaration.name, statement)

    for module in source.visible.values():
        for command in module.reading.commands:
            if command.outline.plain:
                note(module.name, -1, command.outline)
    context = source.keyed([module.reading.context for module in source.imports])
    contexts: list[str] = []
    keys: list[str] = []
    for index, (text, outline) in enumerate(commands):
        named = [by_word[word] for word in _words(text) if word in by_word]
        contexts.append(context)
        keys.append(digest(context, text, named, outline.naming and outline.naming.name))
        if outline.plain:
            note(source.unit.name, index, outline)
        else:
            declared = outline.report.declarations if outline.report else outline.stated
            context = digest(context, outline.interface(text), [d.type_hash for d in declared])
    interface = digest(source.setting, [outline.interface(text) for text, outline in commands])
    return Fingerprints(contexts, keys, interface, context, plain)
