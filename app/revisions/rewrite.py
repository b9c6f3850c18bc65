"""The one path by which the files change: rewrite, let Lean read it, validate, and apply."""

import json
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

from ...core import patch
from ...core.errors import Refused
from ...core.node import Node, Status
from ...core.patch import Edit
from ...lean.project import source
from ...lean.project.snapshot import Snapshot
from ...store.tables import Revision
from ..project.project import Project
from . import journal

# What a revision does besides changing files: a table's name and a row's key.
Effect = tuple[str, int | str]


@dataclass
class Rewrite:
    """A change in the making. The session's lock has to be held from its start until it is applied."""

    project: Project
    author: str
    kind: str
    node: str
    summary: str
    # Nodes whose statements it may change, or which it may remove.
    restated: set[str] = field(default_factory=set[str])
    # Nodes whose failed attempts no longer count once it is applied.
    reopened: set[str] = field(default_factory=set[str])
    # Notes to keep with it: node, kind and text.
    notes: list[tuple[str, str, str]] = field(default_factory=list[tuple[str, str, str]])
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
        return journal.diff(self.files)

    def changed(self) -> list[Node]:
        """At least the nodes of `after` that are new or altered."""
        return self.after.blueprint.ordered(self.after.blueprint.changed(self.before.blueprint))

    def broken(self) -> list[str]:
        old = self.before.blueprint
        return [n.name for n in self.changed() if n.errors and not (n.name in old and old[n.name].errors)]

    def reopens(self) -> list[str]:
        """The nodes that had a proof, and would have none."""
        before, after = self.project.standings(), self.project.standings(of=self.after)
        done = (Status.PROVED, Status.CONDITIONAL)
        names = [node.name for node in after.blueprint.ordered(after.since(before))]
        return [n for n in names if n in before and before[n].status in done and after[n].status not in done]

    def validate(self, may_break: Collection[str] = ()) -> None:
        """Raises `Refused` if anything but what it meant to change is different."""
        old, new = self.before.blueprint, self.after.blueprint
        faults = [new[name].errors[0] for name in self.broken() if name not in may_break]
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
        if faults:
            raise Refused("\n".join(faults[:6]))

    def apply(self, effects: Collection[Effect] = (), reverses: int | None = None) -> Revision:
        """Raises `Stale` if the person has saved one of the files meanwhile."""
        project, old = self.project, self.before.blueprint
        history = project.history
        touched = [
            node for node in self.changed() if node.name not in old or old[node.name].text != node.text
        ]
        revision = Revision(
            author=self.author,
            kind=self.kind,
            node=self.node,
            summary=self.summary,
            patches="",
            diff="",
            state="pending",
            reverses=reverses,
            touched=json.dumps(sorted({self.node, *(node.name for node in touched)} - {""})),
            effects=json.dumps(list(effects)),
        )
        if reverses is None:
            credited = [
                (node, history.author(old[node.name]) if node.name in old else self.author)
                for node in touched
            ]
            history.credit((node, author) for node, author in credited if author)
        for name, kind, text in self.notes:
            history.note(name, kind, text)
        files = self.files
        journal.describe(revision, files, project.standings(), project.standings(of=self.after))
        project.journal.write(revision, files)
        project.adopt(self.after)
        for name in self.reopened:
            history.reopen(name, everything=False)
        return revision
