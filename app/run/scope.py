"""The part of the blueprint that a run works on."""

from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from ...core.audit import Coverage
from ...core.errors import Problem
from ..project.project import Project


@dataclass(frozen=True)
class Scope:
    # Names of nodes, and files relative to the root.
    only: frozenset[str] = frozenset()
    skip: frozenset[str] = frozenset()

    @classmethod
    def parse(cls, project: Project, only: list[str], skip: list[str]) -> "Scope":
        root = project.location.root
        files = {module.file for module in project.snapshot.modules.values()}

        def one(text: str) -> str:
            if not text.endswith(".lean") or text in project.blueprint:
                return project.resolve(text)
            paths = [path.resolve() for path in (Path(text), root / text)]
            found = [path.relative_to(root).as_posix() for path in paths if path.is_relative_to(root)]
            if file := next((file for file in found if file in files), None):
                return file
            raise Problem(f"{text} is not among the project's files that were read.")

        return cls(frozenset(map(one, only)), frozenset(map(one, skip)))

    def nodes(self, project: Project) -> set[str]:
        blueprint, targets = project.blueprint, project.targets.present
        dropped = project.targets.resting
        # A file's lemmas are work even if only other files use them.
        wanted = blueprint.under(
            [*(targets.keys() - dropped), *(blueprint.unfinished - blueprint.under(dropped))]
        )
        if self.only:
            named = blueprint.under(self.only - set(project.targets.pending()))
            wanted = named | {name for name in wanted if blueprint[name].file in self.only}
        file = project.location.file
        skipped = {name for name in wanted if name in self.skip or blueprint[name].file in self.skip}
        kept = blueprint.under(name for name in wanted - blueprint.under(skipped)) if skipped else wanted
        return {name for name in (kept & wanted) - skipped if file in (None, blueprint[name].file)}

    def work(self, project: Project) -> frozenset[str]:
        """The nodes in scope that rest on a hole."""
        blueprint, file = project.blueprint, project.location.file
        if self.only or self.skip or project.targets.resting:
            return blueprint.unfinished & self.nodes(project)
        if not file:
            return blueprint.unfinished
        owning = [name for name, module in project.snapshot.modules.items() if module.file == file]
        return blueprint.unfinished.intersection(chain(*map(project.snapshot.names.__getitem__, owning)))

    def goals(self, project: Project, worked: set[str]) -> list[str]:
        """The targets in scope, and whatever else was `worked` on that none of those uses."""
        blueprint, nodes = project.blueprint, self.nodes(project)
        targets = [name for name in project.targets.present if name in nodes]
        rest = ((worked | self.only) & nodes) - blueprint.under(targets)
        tops = [
            name
            for name in rest
            if not rest.intersection(blueprint.affected([name]) - blueprint.under([name]))
        ]
        return [node.name for node in blueprint.ordered([*targets, *tops])]

    def within(self, project: Project, coverage: Coverage) -> Coverage:
        """Narrows what a verdict is on to this scope."""
        nodes = project.blueprint.nodes
        excused = {nodes[name].lean_name for name in self.skip if name in nodes}
        files = self.only.difference(nodes) if self.only else coverage.files
        return Coverage(files, self.skip.difference(nodes), coverage.excused | excused)

    def describe(self, project: Project) -> str:
        parts = [project.location.file or "the whole project"]
        parts += [f"only {', '.join(sorted(self.only))}"] if self.only else []
        parts += [f"without {', '.join(sorted(self.skip))}"] if self.skip else []
        return ", ".join(parts)
