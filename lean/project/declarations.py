"""Makes nodes of what Lean reported of a module's commands."""

import re
import textwrap
from collections.abc import Collection, Iterable, Iterator, Mapping

from ...core.node import Hole, Node
from ...core.paper import Guide
from ..checker.reports import Declaration, Message, Reference, Site, characters, covered
from .lakefile import name_parts
from .module import Command, Module
from .snapshot import comments, declared


class Names:
    """Finds the node that a reference of Lean's, or a name in a placeholder, means."""

    def __init__(self, module: Module, owners: Mapping[str, list[str]]) -> None:
        self._module, self._owners = module, owners

    def of(self, module: str, name: str) -> str:
        return name if len(self._owners.get(name, ())) < 2 else f"{name}@{module}"

    def _find(self, name: str, owner: str) -> str | None:
        owners = self._owners.get(name, [])
        seen = [m for m in owners if m == owner] or [m for m in owners if m in self._module.source.visible]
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


def _guide(command: Command, sites: list[Site], name: str, guides: Mapping[str, Guide]) -> Guide:
    """Adds what LeanArchitect's attribute and `sorry_using` say to what the LaTeX blueprint does."""
    options, given = command.outline.architect, guides.get(name, Guide())
    statement, proof = (
        "".join(options.get(key, ())).removesuffix("-/").strip() for key in ("statement", "proof")
    )
    using = [
        name
        for site in sites
        for name in re.findall(r"[^\s,\[\]]+", covered(command.text, site.span).partition("[")[2])
    ]
    # A label that no declaration has comes in its quotes, and may be that of a statement in LaTeX.
    listed = [
        used
        for each in (*options.get("uses", ()), *options.get("proofUses", ()))
        for used in (guides.get(each, Guide()).uses if each.startswith('"') else (each,))
    ]
    uses = (*given.uses, *listed, *using)
    return Guide(statement or given.prose, proof or given.sketch, uses)


def _owner(site: Site, declarations: list[Declaration]) -> Declaration:
    owners = [d for d in declarations if f"{site.owner}.".startswith(f"{d.name}.")]
    return max(owners, key=lambda d: len(d.name), default=declarations[0])


def _located(module: Module, command: Command, line: int, messages: Iterable[Message]) -> tuple[str, ...]:
    """A syntax error can lie past the end of its command."""

    def line_of(offset: int) -> int:
        return line + module.source.text[command.start : command.start + offset].encode()[:offset].count(
            b"\n"
        )

    return tuple(dict.fromkeys(f"{module.file}:{line_of(m.span[0])}: {m.text}" for m in messages))


def _errors(module: Module, command: Command, line: int) -> tuple[str, ...]:
    report, outline = command.report, command.outline
    errors = (
        (f"{module.file}:{line}: {report.refusal}",)
        if report.refusal
        else _located(module, command, line, report.errors)
    )
    return (
        (*_located(module, command, line, outline.syntax_errors), *errors) if outline.incomplete else errors
    )


def _axioms(module: Module, declaration: Declaration) -> tuple[str, ...]:
    """A program claims nothing, and may well use Lake, which has axioms of its own."""
    excused = module.source.unit.program and declaration.kind != "theorem"
    return tuple(axiom for axiom in declaration.axioms if not (excused and axiom.startswith("Lake.")))


def of_command(
    module: Module,
    command: Command,
    line: int,
    declarations: list[Declaration],
    names: Names,
    guides: Mapping[str, Guide],
    unread: Collection[str] = (),
) -> Iterator[Node]:
    """`unread` has the nodes of this command and of those below it."""
    text, outline, errors = module.source.text, command.outline, _errors(module, command, line)
    data = command.text.encode()

    def line_of(offset: int) -> int:
        return line + data.count(b"\n", 0, offset)

    after_prose = outline.docstring[1] if outline.docstring else 0
    statement = covered(command.text, (after_prose, outline.body[0] if outline.body else outline.length))
    for declaration in declarations:
        sites = [site for site in command.report.holes if _owner(site, declarations) is declaration]
        listed = [
            names.listed(name.strip(), declaration.name)
            for site in sites
            for found in comments(text, command.start + characters(command.text, site.span)[1])
            for name in (found["line"] or found["block"] or "").split(",")
        ]
        guide = _guide(command, sites, declaration.name, guides)
        # A blueprint may list what the file declares only later, where no proof can use it.
        guided = [names.listed(name, declaration.name) for name in guide.uses] if sites else []
        listed += [name for name in guided if name not in unread]
        # A witness inside a proof is no data: any that works gives the same theorem.
        proof_from = outline.body[0] if outline.body and declaration.kind == "theorem" else outline.length
        yield Node(
            name=names.of(module.name, declaration.name),
            kind="example" if outline.example else declaration.kind,
            module=module.name,
            file=module.file,
            line=line_of(outline.length - len(data[after_prose:].lstrip())),
            text=command.text,
            statement=statement.strip(),
            prose=_prose(command) or guide.prose,
            sketch=guide.sketch,
            uses=names.resolve(declaration.uses),
            listed=tuple(dict.fromkeys(filter(None, listed))),
            about=names.resolve(declaration.about),
            holes=tuple(Hole(line_of(s.span[0]), s.goals, s.data and s.span[0] < proof_from) for s in sites),
            axioms=_axioms(module, declaration),
            errors=errors,
            type_hash=declaration.type_hash if outline.stubbed or not errors else "",
            meaning=declaration.meaning,
            means=names.resolve(declaration.means),
            upstream_hash=command.context,
        )


def of_module(
    module: Module, names: Names, guides: Mapping[str, Guide], faults: list[str]
) -> Iterator[tuple[Node, int]]:
    """Each with the number of its command. The errors that belong to no node go to `faults`."""
    text, line, done = module.source.text, 1, 0
    seen: set[str] = set()
    unread = {names.of(module.name, d.name) for command in module.reading.commands for d in declared(command)}
    for index, command in enumerate(module.reading.commands):
        line += text.count("\n", done, command.start) - text.count("\n", command.start, done)
        done, outline = command.start, command.outline
        declarations = [d for d in declared(command) if d.name not in seen]
        seen.update(declaration.name for declaration in declarations)
        if not outline.incomplete:
            faults += _located(module, command, line, outline.syntax_errors)
        # `#print` shows the proofs that were left out, so only the real build can judge it.
        if not declarations and "#print" not in command.text:
            faults += _errors(module, command, line)
        yield from (
            (node, index) for node in of_command(module, command, line, declarations, names, guides, unread)
        )
        unread -= {names.of(module.name, declaration.name) for declaration in declarations}
