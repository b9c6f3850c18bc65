"""Turns what Lean reported of the modules into the blueprint's nodes."""

import re
import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby

from ..core.blueprint import Blueprint
from ..core.errors import Problem
from ..core.node import Hole, Node
from ..core.paper import Guide
from ..core.text import digest
from .lakefile import name_parts
from .module import Command, Declaration, Message, Module, Reading, Reference, Site, characters, covered
from .nodes import Snapshot, comments, declared

MAX_NODES = 500_000


class _Names:
    """Finds the node that a reference of Lean's, or a name in a placeholder, means."""

    def __init__(self, module: Module, owners: Mapping[str, list[str]]) -> None:
        self._module, self._owners = module, owners

    def of(self, module: str, name: str) -> str:
        return name if len(self._owners.get(name, ())) < 2 else f"{name}@{module}"

    def _find(self, name: str, home: str) -> str | None:
        owners = self._owners.get(name, [])
        seen = [m for m in owners if m == home] or [m for m in owners if m in self._module.source.visible]
        return self.of(seen[-1], name) if seen else None

    def resolve(self, references: tuple[Reference, ...]) -> tuple[str, ...]:
        found: set[str] = set()
        for module, name in references:
            # A constructor or an equation lemma stands for its declaration.
            while name and not (node := self._find(name, module)):
                name = name.rpartition(".")[0]
            if name and (node := self._find(name, module)):
                found.add(node)
        return tuple(sorted(found))

    def listed(self, name: str, user: str) -> str | None:
        scopes = [".".join(user.split(".")[:depth]) for depth in range(len(name_parts(user)) - 1, 0, -1)]
        candidates = [*(f"{scope}.{name}" for scope in scopes), name]
        found = next(
            filter(None, (self._find(candidate, self._module.name) for candidate in candidates)), None
        )
        ends = (
            ()
            if found
            else (self._find(o, self._module.name) for o in self._owners if o.endswith(f".{name}"))
        )
        return found or next(filter(None, ends), None)


def _prose(command: Command) -> str:
    span = command.outline.docstring
    text = covered(command.text, span).removeprefix("/--").removesuffix("-/") if span else ""
    first, _, rest = text.strip().partition("\n")
    return f"{first}\n{textwrap.dedent(rest)}".strip()


def _guide(command: Command, sites: list[Site], given: Guide) -> Guide:
    """Adds what LeanArchitect's attribute and `sorry_using` say."""
    options = command.outline.architect
    statement, proof = (
        "".join(options.get(key, ())).removesuffix("-/").strip() for key in ("statement", "proof")
    )
    using = [
        name
        for site in sites
        for name in re.findall(r"[^\s,\[\]]+", covered(command.text, site.span).partition("[")[2])
    ]
    uses = (*given.uses, *options.get("uses", ()), *options.get("proofUses", ()), *using)
    return Guide(statement or given.prose, proof or given.sketch, uses)


def _nodes(
    module: Module, names: _Names, guides: Mapping[str, Guide], faults: list[str]
) -> Iterator[tuple[Node, int]]:
    text, line, done = module.source.text, 1, 0
    seen: set[str] = set()
    unread = {names.of(module.name, d.name) for command in module.reading.commands for d in declared(command)}
    for index, command in enumerate(module.reading.commands):
        line += text.count("\n", done, command.start) - text.count("\n", command.start, done)
        done, outline = command.start, command.outline

        def line_of(offset: int, command: Command = command, line: int = line) -> int:
            return line + text[command.start : command.start + offset].encode()[:offset].count(b"\n")

        def described(messages: list[Message] | tuple[Message, ...]) -> tuple[str, ...]:
            return tuple(f"{module.file}:{line_of(m.span[0])}: {m.text}" for m in messages)

        declarations = [d for d in declared(command) if d.name not in seen]
        errors = described(command.report.errors)
        if command.report.refusal:
            errors = (f"{module.file}:{line}: {command.report.refusal}",)
        if outline.incomplete:
            errors = (*described(outline.syntax_errors), *errors)
        else:
            faults += described(outline.syntax_errors)
        # `#print` shows the proofs that were left out, so only the real build can judge it.
        if not declarations and "#print" not in command.text:
            faults += errors
        after_prose = outline.docstring[1] if outline.docstring else 0
        statement = covered(command.text, (after_prose, outline.body[0] if outline.body else outline.length))
        for declaration in declarations:
            seen.add(declaration.name)
            sites = [site for site in command.report.holes if _owner(site, declarations) is declaration]
            listed = [
                names.listed(name.strip(), declaration.name)
                for site in sites
                for found in comments(text, command.start + characters(command.text, site.span)[1])
                for name in (found["line"] or found["block"] or "").split(",")
            ]
            guide = _guide(command, sites, guides.get(declaration.name, Guide()))
            # A blueprint may list what the file declares only later, where no proof can use it.
            guided = [names.listed(name, declaration.name) for name in guide.uses] if sites else []
            listed += [name for name in guided if name not in unread]
            # A witness inside a proof is no data: any that works gives the same theorem.
            proof_from = outline.body[0] if outline.body and declaration.kind == "theorem" else outline.length
            node = Node(
                name=names.of(module.name, declaration.name),
                kind="example" if outline.example else declaration.kind,
                module=module.name,
                file=module.file,
                line=line_of(outline.length - len(command.text.encode()[after_prose:].lstrip())),
                text=command.text,
                statement=statement.strip(),
                prose=_prose(command) or guide.prose,
                sketch=guide.sketch,
                uses=names.resolve(declaration.uses),
                listed=tuple(dict.fromkeys(filter(None, listed))),
                about=names.resolve(declaration.about),
                holes=tuple(
                    Hole(line_of(s.span[0]), s.goals, s.data and s.span[0] < proof_from) for s in sites
                ),
                axioms=declaration.axioms,
                errors=errors,
                type_hash=declaration.type_hash if outline.stubbed or not errors else "",
                question=covered(command.text, (after_prose, outline.length)) if sites else "",
                surroundings=command.context,
            )
            yield node, index
        unread -= {names.of(module.name, declaration.name) for declaration in declarations}


def _owner(site: Site, declarations: list[Declaration]) -> Declaration:
    owners = [d for d in declarations if f"{site.owner}.".startswith(f"{d.name}.")]
    return max(owners, key=lambda d: len(d.name), default=declarations[0])


@dataclass(frozen=True)
class _Part:
    """One module's share of a snapshot."""

    key: object
    nodes: dict[str, Node]
    names: tuple[str, ...]
    places: dict[str, int]
    groups: list[tuple[str, ...]]
    faults: list[str]
    # A fingerprint of its theorems about each definition.
    lemmas: dict[str, str]


def _fingerprinted(
    nodes: list[Node], earlier: Mapping[str, Node], imported: list[_Part], lemmas: dict[str, str]
) -> Iterator[Node]:
    """Completes `question` and `surroundings` of the nodes with holes, and fills in `lemmas`."""
    known = {node.name: node for node in nodes}
    meanings: dict[str, str] = {}

    def meaning(name: str) -> str:
        if name not in meanings:
            meanings[name] = ""
            if (node := known.get(name) or earlier.get(name)) and node.kind != "theorem":
                meanings[name] = digest(node.type_hash, node.text, [meaning(other) for other in node.about])
        return meanings[name]

    @cache
    def inherited(subject: str) -> str:
        return digest([part.lemmas[subject] for part in imported if subject and subject in part.lemmas])

    for node in nodes:
        subjects = node.about or ("",)
        if node.holes:
            listed = [
                (name, other.type_hash)
                for name in node.listed
                if (other := known.get(name) or earlier.get(name))
            ]
            question = digest(node.question, node.type_hash, listed, [meaning(name) for name in node.about])
            around = digest(node.surroundings, [(inherited(name), lemmas.get(name)) for name in subjects])
            yield replace(node, question=question, surroundings=around)
        else:
            yield node
        if node.kind == "theorem":
            lemmas |= {name: digest(lemmas.get(name), node.name, node.type_hash) for name in subjects}


class Assembler:
    """A node that stays the same stays the same object, from one snapshot to the next."""

    def __init__(self) -> None:
        self._parts: dict[str, _Part] = {}
        self._guides: Mapping[str, Guide] = {}
        self._declared: dict[str, tuple[Reading, tuple[str, ...]]] = {}
        # The modules that declare each name, and the names that have several.
        self._owners: dict[str, list[str]] = {}
        self._shared = frozenset[str]()
        self._blueprint = Blueprint(())

    def guide(self, guides: Mapping[str, Guide]) -> None:
        if guides != self._guides:
            self._guides, self._parts = guides, {}

    def _find_owners(self, modules: Mapping[str, Module]) -> None:
        def names(module: Module) -> tuple[str, ...]:
            if (kept := self._declared.get(module.name)) and kept[0] is module.reading:
                return kept[1]
            return tuple(dict.fromkeys(d.name for each in module.reading.commands for d in declared(each)))

        now = {name: (module.reading, names(module)) for name, module in modules.items()}
        if [(name, each[1]) for name, each in now.items()] != [(n, e[1]) for n, e in self._declared.items()]:
            owners: dict[str, list[str]] = {}
            for home, (_, own) in now.items():
                for name in own:
                    owners.setdefault(name, []).append(home)
            if len(owners) > MAX_NODES:
                raise Problem(
                    f"The project has more than {MAX_NODES:,} declarations. Name one of its files instead."
                )
            self._owners = owners
            self._shared = frozenset(name for name, homes in owners.items() if len(homes) > 1)
        self._declared = now

    def _part(self, module: Module, earlier: Mapping[str, Node]) -> _Part:
        key, old = (module.source.key, module.reading.compiled, self._shared), self._parts.get(module.name)
        if old and old.key == key:
            return old
        faults = [f"{module.file}: {module.reading.fault}"] if module.reading.fault else []
        found = list(_nodes(module, _Names(module, self._owners), self._guides, faults))
        imported, lemmas = [self._parts[name] for name in module.source.visible], dict[str, str]()
        nodes = {
            node.name: was if old and (was := old.nodes.get(node.name)) and was == node else node
            for node in _fingerprinted([node for node, _ in found], earlier, imported, lemmas)
        }
        places = {node.name: index for node, index in found}
        holed = groupby((name for name, node in nodes.items() if node.holes), places.__getitem__)
        groups = [group for _, names in holed if len(group := tuple(names)) > 1]
        return _Part(key, nodes, tuple(nodes), places, groups, faults, lemmas)

    def snapshot(self, modules: Mapping[str, Module]) -> Snapshot:
        self._find_owners(modules)
        nodes: dict[str, Node] = {}
        places: dict[str, int] = {}
        for name, module in modules.items():
            part = self._parts[name] = self._part(module, nodes)
            nodes |= part.nodes
            places |= part.places
        parts = [self._parts[name] for name in modules]
        self._blueprint = self._blueprint.revised(nodes, (fault for part in parts for fault in part.faults))
        names = {name: self._parts[name].names for name in modules}
        return Snapshot(
            modules, self._blueprint, places, names, tuple(g for part in parts for g in part.groups)
        )
