"""What the judge cannot see, and a checker can: examples, which leave no constant, and modules that are not built.

Nothing here can make an audit pass. Reading a module takes about as long as building it, so words choose the modules.
"""

import re
from dataclasses import replace
from typing import Protocol

from ...core import patch
from ...core.audit import Forbidden, Judgement, Step
from ...core.blueprint import Blueprint
from ...core.errors import Problem
from ...core.node import SORRY, Policy
from ...core.patch import Edit
from ...core.standings import Standings
from ..checker.pool import Limits
from ..checker.reports import characters
from ..project import source
from ..project.assembly import Assembler
from ..project.graph import ModuleGraph
from ..project.location import Location, Unit
from ..project.module import Cache, Command, Module
from ..project.reader import ADMITTING, Reader
from ..project.verdicts import VerdictStore
from ..project.workspace import Workspace, temporary_workspace
from ..runtime.install import Say
from ..runtime.launcher import Launcher
from ..runtime.scratch import NoCache

_EXAMPLE = re.compile(
    r"(?:^|\bin\b|\]|-/)[ \t]*(?:(?:private|noncomputable|unsafe|meta)\s+)*example\b\s*[:({\[⦃\w]", re.M
)
_AXIOM = re.compile(
    r"^[ \t]*(?:\S+[ \t]+)?axiom\s+\S+[^\n]*(?::|\n\s)|native_decide|bv_decide|\+native", re.M
)
_SILENCING = re.compile(r"warn\.sorry|#guard_msgs")
_EXTENDING = re.compile(r"\b(?:macro|macro_rules|elab|elab_rules|notation|axiom)\b")


class Memo(Cache, VerdictStore, Protocol):
    """Where readings and verdicts are kept from one command to the next."""


def _may_hide(graph: ModuleGraph, name: str) -> bool:
    """Whether an example in the module could be unfinished, and the build not warn of it."""
    text = graph.texts[name]
    if not _EXAMPLE.search(text):
        return False
    if _SILENCING.search(text) or any("warn.sorry" in option for option, _ in graph.units[name].options):
        return True
    return any(
        _AXIOM.search(graph.texts[other]) or "warn.sorry" in graph.texts[other]
        for other in graph.closure([name])
    )


def _judgement(module: Module, command: Command, blueprint: Blueprint, policy: Policy) -> Judgement:
    report, start = command.report, command.start + max(command.text.find("example"), 0)
    step = Step("example", module.file, 1 + module.source.text.count("\n", 0, start))
    axioms = {axiom for each in report.declarations for axiom in each.axioms} | (
        {SORRY} if report.holes else set[str]()
    )
    used = blueprint.under(name for each in report.declarations for _, name in each.uses)
    axioms |= {axiom for name in used for axiom in blueprint[name].axioms}
    return Judgement(
        step, forbidden=tuple(Forbidden(a, (step, Step(a))) for a in sorted(axioms) if not policy.permits(a))
    )


async def read_examples(
    workspace: Workspace, modules: list[str], names: set[str], policy: Policy, say: Say
) -> tuple[dict[str, str], list[Judgement]]:
    """The texts in which the examples among `names` have those names, and the other examples that do not pass."""
    graph, reader = workspace.graph, Reader(workspace, NoCache(), say)
    naming = any(name.startswith("_example_") for name in names)
    reader.by_source = {
        name for name in modules if (naming and "example" in graph.texts[name]) or _may_hide(graph, name)
    }
    read = await reader.read(
        {name: graph.texts[name] for name in graph.closure(reader.by_source)}, {}, strict=True
    )
    blueprint = Assembler().snapshot(read).blueprint
    rewritten, failing = dict[str, str](), list[Judgement]()
    for module in map(read.__getitem__, sorted(reader.by_source)):
        edits: list[Edit] = []
        for command in module.reading.commands:
            if (named := command.outline.naming) and named.name in names:
                start, stop = characters(command.text, named.head)
                edits.append(
                    Edit(command.start + start, command.start + stop, named.replacement(command.text))
                )
            elif command.outline.example or (
                not command.report.declarations and _EXAMPLE.search(command.text)
            ):
                failing += [
                    each for each in [_judgement(module, command, blueprint, policy)] if not each.passed
                ]
        if edits:
            rewritten[module.name] = patch.apply(module.source.raw, source.in_raw(module.source.raw, edits))
    return rewritten, failing


async def unfinished_in(
    units: list[Unit],
    location: Location,
    launcher: Launcher,
    limits: Limits,
    policy: Policy,
    cache: Memo,
    say: Say,
) -> list[Step]:
    """The declarations of those modules that are not proved. Raises `Problem` if they cannot be read."""
    if not units:
        return []
    async with temporary_workspace(replace(location, file=None), launcher, limits, (), cache) as workspace:
        graph, files = workspace.graph, {unit.file for unit in units}
        marked = {name for name, text in graph.texts.items() if ADMITTING.search(text) or _AXIOM.search(text)}
        # A macro or an axiom can be used under any name.
        lending = {name for name in marked if _EXTENDING.search(graph.texts[name])}
        wanted = [
            unit.name
            for unit in units
            if unit.name in marked or (lending and not lending.isdisjoint(graph.closure([unit.name])))
        ]
        reader = Reader(workspace, cache, say)
        modules = await reader.read({name: graph.texts[name] for name in graph.closure(wanted)}, {})
        reader.save(modules)
    blueprint = Assembler().snapshot(modules).blueprint
    if faults := [f"{each.file}: {each.reading.fault}" for each in modules.values() if each.reading.fault]:
        raise Problem(faults[0])
    nodes = blueprint.ordered(Standings(blueprint, policy, {}).unproved)
    return [
        Step(node.lean_name, node.file, node.line)
        for node in nodes
        if node.file in files and node.kind != "axiom"
    ]
