"""The project at one moment: its nodes, and where each stands in its module."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain

from ...core.blueprint import Blueprint
from ...core.node import Node
from ...core.text import digest
from ..checker.reports import Declaration, Skeleton, characters
from .module import Command, Module

# The comment that may follow a placeholder.
LISTED = re.compile(r"[ \t]*(?:--[ \t]*uses:(?P<line>[^\n]*)|/-\s*uses:(?P<block>.*?)-/)", re.DOTALL)


def comments(text: str, at: int) -> Iterator[re.Match[str]]:
    """The lists of parents that follow the placeholder which ends at `at`."""
    while found := LISTED.match(text, at):
        yield found
        at = found.end()


@dataclass(frozen=True)
class Origin:
    module: Module
    index: int

    @property
    def command(self) -> Command:
        return self.module.reading.commands[self.index]

    @property
    def stop(self) -> int:
        return self.command.start + len(self.command.text)

    @property
    def skeleton(self) -> Skeleton:
        text, start = self.module.source.text, self.command.start
        end = text.find("\n", self.stop)
        lead, trail = (
            text[text.rfind("\n", 0, start) + 1 : start],
            text[self.stop : end if end >= 0 else None],
        )
        return Skeleton(self.command.text, self.command.report.holes, lead, trail)

    def at(self, offset: int) -> int:
        """An offset of Lean's in the command, as one in the module's text."""
        return self.command.start + characters(self.command.text, (offset, offset))[0]


@dataclass(frozen=True)
class Snapshot:
    modules: Mapping[str, Module]
    blueprint: Blueprint
    # Each node's command, by its number in its module.
    places: Mapping[str, int]
    # Each module's nodes.
    names: Mapping[str, tuple[str, ...]]
    # The nodes with holes that share a command.
    groups: tuple[tuple[str, ...], ...]

    def origin(self, name: str) -> Origin:
        return Origin(self.modules[self.blueprint[name].module], self.places[name])

    def declaration(self, name: str) -> Declaration:
        lean_name = self.blueprint[name].lean_name
        return next(each for each in declared(self.origin(name).command) if each.name == lean_name)

    def _up_to(self, name: str, index: int) -> list[str]:
        module = self.modules[self.blueprint[name].module]
        own = self.names[module.name]
        imported = chain.from_iterable(
            self.names[other] for other in self.names if other in module.source.visible
        )
        return [*imported, *own[: bisect_left(own, index, key=self.places.__getitem__)]]

    def earlier(self, name: str) -> list[str]:
        """The nodes that its module imports, and those above its command."""
        return self._up_to(name, self.places[name])

    def within_sight(self, name: str) -> list[str]:
        """The earlier nodes, and its own command's."""
        return self._up_to(name, self.places[name] + 1)

    def visible(self, name: str) -> list[Node]:
        """The nodes that a proof of this one may use."""
        return [node for other in self.earlier(name) if (node := self.blueprint[other]).kind != "example"]


def declared(command: Command) -> tuple[Declaration, ...]:
    """What the command declares or, if it is broken, tries to."""
    outline = command.outline
    if found := command.report.declarations or outline.stated:
        return found
    name = f"_example_{digest(command.text)[:6]}" if outline.example else outline.written_name
    if name and (command.report.errors or outline.incomplete or outline.example):
        return (Declaration(name, "theorem", (), (), (), "", "", (0, 0)),)
    return ()
