"""Lean's verdict on each command of a module, filed under a fingerprint of all that it depends on."""

from __future__ import annotations

import copy
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress, count
from operator import ne
from typing import Protocol

from pydantic import TypeAdapter

from ...core.text import digest
from ..checker.reports import CommandReport, Outline, Reference
from .module import Module, Source


class VerdictStore(Protocol):
    def verdicts(self, fingerprints: list[str]) -> dict[str, str]: ...
    def file_verdicts(self, verdicts: dict[str, str]) -> None: ...


@dataclass(frozen=True)
class Verdict:
    report: CommandReport
    # The statements of the plain theorems that it uses. A search tactic need not name them.
    rests_on: tuple[tuple[Reference, str], ...] = ()


VERDICT = TypeAdapter(Verdict)


@lru_cache(maxsize=2**16)
def _words(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(re.findall(r"[\w'!?]+", text)))


Commands = list[tuple[str, Outline]]


def _statements(outline: Outline) -> Iterator[tuple[str, str, str]]:
    """Of each plain theorem: its name, the last word of that, and its statement."""
    for each in outline.declarations if outline.plain else ():
        yield each.name, _words(f"_ {each.name}")[-1], f"{each.type_hash} {outline.stubbed}"


class Exports:
    """A module's plain theorems, as its importers see them."""

    def __init__(self, module: Module) -> None:
        self.interface = module.reading.interface
        self.plain: dict[Reference, tuple[int, str]] = {}
        # A fingerprint of those whose names end in each word.
        self.by_word: dict[str, str] = {}
        for command in module.reading.commands:
            for name, word, statement in _statements(command.outline):
                self.plain[module.name, name] = -1, statement
                self.by_word[word] = digest(self.by_word.get(word), name, statement)


class Fingerprints:
    """A plain theorem enters a later command's fingerprint only if a word of that command could be its name."""

    def __init__(self, source: Source, commands: Commands, imported: list[Exports]) -> None:
        self._checker_key, self._commands, self._imported = source.checker_key, commands, imported
        # Each plain theorem: the index of its command (-1 if imported), and its statement.
        self._plain: dict[Reference, tuple[int, str]] = {}
        for each in imported:
            self._plain |= each.plain
        self._by_word: dict[str, list[tuple[int, str, str]]] = {}
        self.context, self.contexts = source.context, list[str]()
        exported = self._exported({word for text, _ in commands for word in _words(text)})
        interfaces: list[object] = []
        for index, (text, outline) in enumerate(commands):
            self.contexts.append(self.context)
            seen = outline.interface(text)
            # A tactic inside a definition can find a theorem that the text does not name.
            used = [self._plain.get(u, (0, ""))[1] for d in outline.declarations for u in d.uses]
            effect = (
                [d.type_hash for d in outline.declarations],
                bool(outline.report and outline.report.errors),
            )
            # `attribute [simp] foo` makes the statement of `foo` matter to commands that do not name it.
            interfaces.append(whole := (seen, effect, self._named(seen, index, exported), used))
            for name, word, statement in _statements(outline):
                self._plain[source.unit.name, name] = index, statement
                self._by_word.setdefault(word, []).append((index, name, statement))
            if not outline.plain:
                self.context = digest(self.context, whole)
        self.interface = digest(source.context, interfaces)
        self.commands = [self._of(index, exported) for index in range(len(commands))]
        # Each command's report. It counts once a verdict has been found to hold, unless loading gave it.
        self.reports = [outline.report or CommandReport() for _, outline in commands]
        self.in_doubt = {index for index, (_, outline) in enumerate(commands) if not outline.report}

    def _exported(self, words: set[str]) -> dict[str, str]:
        found: dict[str, str] = {}
        for each in self._imported:
            found |= {
                word: digest(found.get(word), each.by_word[word]) for word in each.by_word.keys() & words
            }
        return found

    def _named(self, text: str, index: int, exported: dict[str, str]) -> list[object]:
        own = [each[1:] for word in _words(text) for each in self._by_word.get(word, ()) if each[0] < index]
        return [*(exported[word] for word in _words(text) if word in exported), *own]

    def _of(self, index: int, exported: dict[str, str]) -> str:
        text, outline = self._commands[index]
        named = self._named(text, index, exported)
        return digest(self.contexts[index], text, named, outline.naming and outline.naming.name)

    def for_other_proofs(self, source: Source, commands: Commands) -> Fingerprints | None:
        """The quick way to those of a text that differs in nothing but theorems' bodies."""
        if source.checker_key != self._checker_key or len(commands) != len(self._commands):
            return None

        def seen(text: str, outline: Outline) -> object:
            return outline.interface(text), outline.stated, outline.report, outline.plain, outline.stubbed

        changed = list(compress(count(), map(ne, self._commands, commands)))
        if any(seen(*self._commands[i]) != seen(*commands[i]) for i in changed):
            return None
        new = copy.copy(self)
        new._commands, new.commands = commands, list(self.commands)
        new.reports = list(self.reports)
        new.in_doubt = self.in_doubt.union(index for index in changed if not commands[index][1].report)
        for index in changed:
            new.commands[index] = new._of(index, self._exported(set(_words(commands[index][0]))))
        return new

    def confirm(self, index: int, verdict: Verdict) -> None:
        """Takes the verdict if the theorems that it rests on are still above the command, and say the same."""
        for used, statement in verdict.rests_on:
            place, now = self._plain.get(used, (index, ""))
            if place >= index or now != statement:
                return
        self.reports[index] = verdict.report
        self.in_doubt.remove(index)

    def verdict(self, index: int, report: CommandReport) -> Verdict:
        plain = self._plain
        uses = {used for declaration in report.declarations for used in declaration.uses if used in plain}
        return Verdict(report, tuple((u, plain[u][1]) for u in sorted(uses) if plain[u][0] < index))
