"""A change in the making: its new texts as Lean reads them, and what is to be recorded with it."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from ...core import patch
from ...core.errors import Refused
from ...core.node import Node, Status
from ...core.patch import Edit
from ...core.revision import Records, Revision, RevisionKind
from ...core.text import counted
from ...lean.project import source
from ...lean.project.snapshot import Snapshot
from ..project.project import Project


@dataclass
class Rewrite:
    """It is made inside `Editor.apply`, which alone can write it."""

    project: Project
    author: str
    kind: RevisionKind
    node: str
    summary: str
    # Nodes whose statements it may change, or which it may remove.
    restated: set[str] = field(default_factory=set[str])
    # Whether it may leave a person's proofs broken.
    may_break: bool = False
    records: Records = field(default_factory=Records)
    # The revision that it takes back. Such a change restores old text, and is not validated.
    reverses: int | None = None
    # Whether it is only shown or proposed. Otherwise it ends with its revision.
    dry: bool = False
    revision: Revision | None = None
    # For a plan: the tactics that its author hopes will prove each node.
    proofs: dict[str, str] = field(default_factory=dict[str, str])
    texts: dict[str, str] = field(default_factory=dict[str, str])

    def __post_init__(self) -> None:
        self.before: Snapshot = self.project.snapshot
        self.after: Snapshot = self.before

    async def edit(self, edits: Iterable[tuple[str, Edit]]) -> None:
        """Makes edits to modules of `after`, in the text that Lean reads, and has Lean read the result."""
        by_module: dict[str, list[Edit]] = {}
        for module, edit in edits:
            by_module.setdefault(module, []).append(edit)
        raws = {module: self.after.modules[module].source.raw for module in by_module}
        await self.replace(
            {m: patch.apply(raws[m], source.in_raw(raws[m], each)) for m, each in by_module.items()}
        )

    async def replace(self, texts: Mapping[str, str]) -> None:
        if not texts:
            return
        self.texts |= texts

        def imports(text: str) -> list[str]:
            return (
                re.findall(r"^.*\b(?:import|module|prelude)\b.*", text, re.MULTILINE)
                if "import" in text
                else []
            )

        # Only a hint of whether the header has to be parsed again. Lean does the parsing.
        header = any(
            imports(text) != imports(self.before.modules[m].source.raw) for m, text in self.texts.items()
        )
        self.after = await self.project.preview(self.texts, bool(self.restated), header)

    @property
    def files(self) -> dict[str, tuple[str, str]]:
        modules = self.before.modules
        return {
            modules[m].file: (modules[m].source.raw, new)
            for m, new in self.texts.items()
            if new != modules[m].source.raw
        }

    @property
    def diff(self) -> str:
        return patch.diff(self.files)

    def changed(self) -> list[Node]:
        """At least the nodes of `after` that are new or altered."""
        return self.after.blueprint.ordered(self.after.blueprint.changed(self.before.blueprint))

    def broken(self) -> list[str]:
        old = self.before.blueprint
        return [n.name for n in self.changed() if n.errors and not (n.name in old and old[n.name].errors)]

    def reopens(self) -> list[str]:
        """The nodes that had a proof, and would have none."""
        before, after = self.project.standings(of=self.before), self.project.standings(of=self.after)
        done = (Status.PROVED, Status.CONDITIONAL)
        names = [node.name for node in after.blueprint.ordered(after.since(before))]
        return [n for n in names if n in before and before[n].status in done and after[n].status not in done]

    def consequences(self) -> list[str]:
        """What it reopens and breaks, for a person to read."""
        broken = self.broken()
        reopened = [name for name in self.reopens() if name not in broken]
        found = {"Reopens": reopened, "Breaks": broken}
        return [
            f"{verb} {counted(len(names), 'node')}: {', '.join(names)}"
            for verb, names in found.items()
            if names
        ]

    def touched(self) -> list[Node]:
        """The nodes whose text it adds or changes."""
        old = self.before.blueprint
        return [node for node in self.changed() if node.name not in old or old[node.name].text != node.text]

    async def validate(self) -> None:
        """Raises `Refused` if anything but what it meant to change is different."""
        old, new = self.before.blueprint, self.after.blueprint
        faults = [new[name].errors[0] for name in self.broken() if not self.may_break]
        faults += new.faults[-1:] if len(new.faults) > len(old.faults) else ()
        added = [node for node in self.changed() if node.name not in old]
        faults += [
            f"The name `{node.lean_name}` is taken."
            for node in added
            if node.lean_name in old or "@" in node.name
        ]
        for was in old.ordered(new.changed(old)):
            name, now = was.name, new.nodes.get(was.name)
            if name in self.restated or was.errors or faults:
                continue
            if now is None:
                faults.append(f"It would remove `{name}`.")
            # A new name can capture a word of a later declaration. A `sorry` term holds its own line number.
            elif added and name != self.node and not now.errors and "sorry" not in was.statement:
                if now.type_hash != was.type_hash or (
                    now.kind != "theorem" and not all(map(old.__contains__, now.about))
                ):
                    faults.append(f"A new name would change what `{name}` says. Choose another.")
        for module in {node.module for node in added} if not faults else ():
            names = [node.lean_name for node in added if node.module == module and node.kind != "example"]
            clashes = await self.project.names.clashes(self.after.modules[module], names)
            faults += [
                f"The name `{name}` is in use in {place}. Choose another." for name, place in clashes.items()
            ]
        if faults:
            raise Refused("\n".join(faults[:6]))
