"""Reads modules, asking Lean only about what has changed."""

import asyncio
import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import accumulate, pairwise
from operator import itemgetter

from pydantic import TypeAdapter

from ...core.text import checksum, counted, digest
from ..checker.module_requests import DescribeBuilt, ListCommands, OutlineCommands
from ..checker.pool import Checker
from ..checker.reports import CommandReport, Declaration, Message, Outline
from ..checker.requests import CheckText
from ..runtime.install import Say
from ..runtime.program import Failure, Undecided
from .module import Command, Module, Reading, Source
from .prose import without_prose
from .verdicts import VERDICT, Commands, Exports, Fingerprints, Verdict, VerdictStore
from .workspace import Workspace

_READING = TypeAdapter(Reading)
# A further checker has to load the module first, which pays only if it then checks this many proofs.
SHARE = 60


# The words by which Lean and the common libraries admit a goal. Some are common names too, as in `r.stop`.
ADMITTING = re.compile(
    r"sorry|\badmit\b|\b(?:apply|rw)\?|\bby\s+(?:stop|hint|plausible)\b"
    r"|(?<![.\w])(?:stop|hint|plausible)\b(?![ ]*[:)⟩,.≤<=])"
)


def may_have_holes(text: str) -> bool:
    """An `example` leaves nothing in a compiled file, so only a text without these words is read from one."""

    def suspect(words: str) -> bool:
        return "sorry" in words or "admit" in words or ("example" in words and bool(ADMITTING.search(words)))

    return suspect(text) and suspect(without_prose(text))


def _carried(old: Module | None, source: Source) -> Reading | None:
    if old is None:
        return None
    # A built module is older than the lemmas that its imports gain, so those cannot change what it says.
    interface = digest(source.context, source.content) if old.reading.compiled else source.key
    context = old.reading.context if old.source.context == source.context else source.key
    return replace(old.reading, interface=interface, context=context, settled=False)


def _namespaces(module: Module) -> set[str]:
    names = (each.name for command in module.reading.commands for each in command.outline.declarations)
    return {name.rpartition(".")[0] for name in names} - {""}


class Reader:
    def __init__(self, workspace: Workspace, verdict_store: VerdictStore, say: Say) -> None:
        self._workspace, self._verdict_store, self._say = workspace, verdict_store, say
        # Modules to read from their source even if they are built.
        self.by_source: set[str] = set()
        self._readings: dict[str, dict[str, Reading]] = {}
        # Each module as it was last read.
        self._last: dict[str, Module] = {}
        self._prints: dict[str, Fingerprints] = {}
        self._exports: dict[str, Exports] = {}
        # The modules that have been read since they were saved, and the reading that the cache has of each.
        self._unsaved: set[str] = set()
        self._saved: dict[str, Reading] = {}
        # Each module's commands, by the checker's key for a text and its outline.
        self._outlines: dict[str, dict[str, tuple[str, Outline]]] = {}
        self._verdicts: dict[str, Verdict] = {}
        self._undecided: set[str] = set()
        self._described: dict[str, tuple[str, list[Declaration]]] | None = None
        self._describing = asyncio.Lock()

    def inherit(self, earlier: "Reader") -> None:
        """Takes what a reader of the same project has learnt, less whatever Lean has to be asked again."""
        self._readings = {
            name: {
                key: each
                for key, each in recent.items()
                if each.settled and not (each.fault or each.compiled)
            }
            for name, recent in earlier._readings.items()
        }
        self._last, self._exports, self._outlines = earlier._last, earlier._exports, earlier._outlines
        if not earlier._undecided:
            self._prints, self._verdicts = earlier._prints, earlier._verdicts

    async def read(
        self, texts: Mapping[str, str], trusted: Mapping[str, Module], strict: bool = False
    ) -> dict[str, Module]:
        """`texts` are the module graph's, perhaps with changes below the imports.

        The `trusted` modules are not read again for a change upstream. The audit's build still covers them.
        With `strict`, a check that Lean leaves undecided raises `Undecided`, where it would show as an error.
        """
        graph = self._workspace.graph
        tasks: dict[str, asyncio.Task[Module]] = {}

        async def one(name: str) -> Module:
            imports = tuple([await tasks[other] for other in graph.imports(name)])
            last, raw = self._last.get(name), texts[name]
            content = last.source.content if last and last.source.raw == raw else checksum(raw)
            source = Source(
                graph.units[name], raw, content, graph.headers[name], imports, graph.environment_of(name)
            )
            recent = self._readings.setdefault(name, {})
            reading = (
                recent.pop(source.key, None)
                or self._unaffected(source)
                or _carried(trusted.get(name), source)
                or await self._reading(source, strict)
            )
            recent[source.key] = reading
            if len(recent) > 3:
                del recent[next(iter(recent))]
            self._last[name] = module = Module(source, reading)
            return module

        tasks.update({name: asyncio.create_task(one(name)) for name in texts})
        try:
            return dict(zip(tasks, await asyncio.gather(*tasks.values()), strict=True))
        finally:
            for task in tasks.values():
                task.cancel()
            await asyncio.gather(*tasks.values(), return_exceptions=True)

    def save(self, modules: Mapping[str, Module]) -> None:
        cache = self._workspace.cache
        for name, module in modules.items():
            slot, key, reading = f"module {name}", module.source.key, module.reading
            if reading.settled and not reading.fault and self._saved.get(name) is not reading:
                if name in self._unsaved or not cache.recall(slot, key):
                    cache.remember(slot, key, _READING.dump_json(reading, exclude_defaults=True).decode())
                self._unsaved.discard(name)
                self._saved[name] = reading

    async def _reading(self, source: Source, strict: bool) -> Reading:
        name = source.unit.name
        if stored := self._workspace.cache.recall(f"module {name}", source.key):
            reading = _READING.validate_json(stored)
            if not (reading.compiled and name in self.by_source):
                return reading
        try:
            if broken := [module.file for module in source.imports if module.reading.fault]:
                raise Failure(f"it imports {broken[0]}, which cannot be read")
            reading = await self._from_compiled(source) or await self._from_source(source, strict)
        except (Failure, Undecided) as error:
            if strict and isinstance(error, Undecided):
                raise
            fault = str(error).partition("\n\nNo directory")[0]
            reading = Reading((), digest(source.key, "fault"), "", fault=fault)
        self._unsaved.add(name)
        return reading

    async def _from_compiled(self, source: Source) -> Reading | None:
        name = source.unit.name
        if name in self.by_source or may_have_holes(source.raw) or not await self._workspace.is_built(source):
            return None
        async with self._describing:
            if self._described is None:
                self._described = await self._describe_built()
        raw, declarations = self._described.pop(name, ("", []))
        if raw != source.raw or any("sorryAx" in declaration.axioms for declaration in declarations):
            return None
        lines = source.text.split("\n")
        starts = [0, *accumulate(len(line) + 1 for line in lines)]
        commands: list[Command] = []
        for declaration in declarations:
            first, last = (min(max(line, 1), len(lines)) for line in declaration.lines)
            text = "\n".join(lines[first - 1 : last])
            report = CommandReport(declarations=(declaration,))
            commands.append(Command(starts[first - 1], text, Outline(len(text.encode())), report, source.key))
        return Reading(tuple(commands), source.key, source.key, compiled=True)

    async def _describe_built(self) -> dict[str, tuple[str, list[Declaration]]]:
        workspace, graph = self._workspace, self._workspace.graph
        folder, texts = workspace.artifacts.users_folder, graph.texts
        found: dict[str, tuple[str, list[Declaration]]] = {}

        async def describe(names: list[str]) -> None:
            program = await graph.program("Checker", lean_path=[*graph.dependencies.lean_path, folder])
            try:
                reply = await program.ask(
                    DescribeBuilt(modules=names, project=list(texts), seconds=workspace.limits.read_seconds)
                )
            except (Failure, Undecided):
                reply = None
            finally:
                await program.close()
            if reply:
                described = zip(names, reply.modules, strict=True)
                found.update({name: (texts[name], each) for name, each in described})
            elif len(names) > 1:
                # Two modules that declare the same name cannot be loaded together.
                await describe(names[: len(names) // 2])
                await describe(names[len(names) // 2 :])

        names = [
            name
            for name, text in texts.items()
            if not may_have_holes(text)
            and await workspace.artifacts.is_built(
                name, {other: texts[other] for other in graph.closure([name])}
            )
        ]
        self._say(f"Reading {counted(len(names), 'built module')}")
        await describe(names)
        return found

    async def _outline(self, checker: Checker, source: Source) -> tuple[list[int], Commands]:
        seconds = self._workspace.limits.read_seconds
        reply = await checker.ask(ListCommands(seconds=seconds))
        keys, offsets = reply.keys, reply.starts
        known = self._outlines.get(source.unit.name, {})
        missing = [index for index, key in enumerate(keys) if key not in known]
        fetched = (await checker.ask(OutlineCommands(indices=missing, seconds=seconds))).commands
        data = source.text.encode()
        for index, outline in zip(missing, fetched, strict=True):
            known[keys[index]] = data[offsets[index] : offsets[index] + outline.length].decode(), outline
        commands = list(map(known.__getitem__, keys))
        self._outlines[source.unit.name] = dict(zip(keys, commands, strict=True))
        return list(accumulate([len(data[a:b].decode()) for a, b in pairwise([0, *offsets])])), commands

    def _fingerprints(self, source: Source, commands: Commands) -> Fingerprints:
        last = self._prints.get(source.unit.name)
        if not (found := last and last.for_other_proofs(source, commands)):
            for name, module in source.visible.items():
                if name not in self._exports or self._exports[name].interface != module.reading.interface:
                    self._exports[name] = Exports(module)
            found = Fingerprints(source, commands, [self._exports[name] for name in source.visible])
        self._prints[source.unit.name] = found
        return found

    def _unaffected(self, source: Source) -> Reading | None:
        """Its last reading, if the imports have changed only in plain theorems that are nothing to it."""
        last = self._last.get(source.unit.name)
        if not last or (last.source.content, last.source.context) != (source.content, source.context):
            return None
        reading = last.reading
        if reading.compiled or reading.fault or not reading.settled:
            return None
        commands = [(command.text, command.outline) for command in reading.commands]
        # What failed may work now, and an `open` fails once its namespace has lost its last theorem.
        if any(outline.report and outline.report.errors for _, outline in commands) or any(
            not _namespaces(was) <= _namespaces(now)
            for was, now in zip(last.source.visible.values(), source.visible.values(), strict=True)
            if was.reading.interface != now.reading.interface
        ):
            return None
        prints = self._fingerprints(source, commands)
        if prints.interface != reading.interface or self._unjudged(prints):
            return None
        reading = self._judged([command.start for command in reading.commands], commands, prints)
        self._unsaved.add(source.unit.name)
        return reading

    async def _from_source(self, source: Source, strict: bool) -> Reading:
        workspace = self._workspace
        # Making these can take a checker, so it has to happen before this module holds one.
        await workspace.imports_of(source)
        async with workspace.checker(source, urgent=True) as checker:
            if source.unit.name not in self._outlines:
                self._say(f"Reading {source.unit.file}")
            starts, commands = await self._outline(checker, source)
            prints = self._fingerprints(source, commands)
            place = await workspace.place_for(Module(source, Reading((), prints.interface, prints.context)))
            if not place.exists():
                await workspace.artifacts.export(checker, place, workspace.limits.read_seconds)
            todo = self._unjudged(prints)
            if len(todo) < SHARE:
                await self._judge(checker, commands, prints, todo, strict)

        async def share() -> None:
            while todo:
                async with workspace.checker(source, urgent=True) as checker:
                    await self._judge(checker, commands, prints, todo, strict)

        shares = [share() for _ in range(min(workspace.limits.checkers, 1 + len(todo) // SHARE))]
        for failure in await asyncio.gather(*shares, return_exceptions=True):
            if failure:
                raise failure
        return self._judged(starts, commands, prints)

    def _judged(self, starts: list[int], commands: Commands, prints: Fingerprints) -> Reading:
        for index in prints.in_doubt:
            prints.reports[index] = self._verdicts[prints.commands[index]].report
        texts, outlines = map(itemgetter(0), commands), map(itemgetter(1), commands)
        found = tuple(map(Command, starts, texts, outlines, prints.reports, prints.contexts))
        return Reading(
            found, prints.interface, prints.context, settled=self._undecided.isdisjoint(prints.commands)
        )

    def _unjudged(self, prints: Fingerprints) -> list[int]:
        keys = {index: prints.commands[index] for index in prints.in_doubt}
        stored = self._verdict_store.verdicts([key for key in keys.values() if key not in self._verdicts])
        self._verdicts |= {key: VERDICT.validate_json(text) for key, text in stored.items()}
        for index, key in keys.items():
            if key in self._verdicts:
                prints.confirm(index, self._verdicts[key])
        return sorted(prints.in_doubt, reverse=True)

    async def _judge(
        self, checker: Checker, commands: Commands, prints: Fingerprints, todo: list[int], strict: bool
    ) -> None:
        """Works through `todo` for as long as the checker lives."""
        fresh: dict[str, str] = {}
        try:
            while todo and checker.program.child.alive:
                index = todo.pop()
                (text, outline), key = commands[index], prints.commands[index]
                try:
                    seconds = self._workspace.limits.read_seconds
                    verdict = prints.verdict(
                        index, await checker.ask(CheckText(index=index, text=text, seconds=seconds))
                    )
                    fresh[key] = VERDICT.dump_json(verdict, exclude_defaults=True).decode()
                except (Failure, Undecided) as error:
                    if strict and isinstance(error, Undecided):
                        raise
                    verdict = Verdict(
                        CommandReport((Message("error", f"undecided: {error}", (0, 0)),), outline.stated)
                    )
                    self._undecided.add(key)
                self._verdicts[key] = verdict
        finally:
            self._verdict_store.file_verdicts(fresh)
