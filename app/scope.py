"""The part of the blueprint that a run works on."""

from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from ..core.errors import Problem
from .session import Session


@dataclass(frozen=True)
class Scope:
    # Names of nodes, and files relative to the root.
    only: frozenset[str] = frozenset()
    skip: frozenset[str] = frozenset()

    @classmethod
    def parse(cls, session: Session, only: list[str], skip: list[str]) -> "Scope":
        root = session.location.root
        files = {module.file for module in session.snapshot.modules.values()}

        def one(text: str) -> str:
            if not text.endswith(".lean") or text in session.blueprint:
                return session.resolve(text)
            paths = [path.resolve() for path in (Path(text), root / text)]
            found = [path.relative_to(root).as_posix() for path in paths if path.is_relative_to(root)]
            if file := next((file for file in found if file in files), None):
                return file
            raise Problem(f"{text} is not among the project's files that were read.")

        return cls(frozenset(map(one, only)), frozenset(map(one, skip)))

    def nodes(self, session: Session) -> set[str]:
        blueprint, targets = session.blueprint, session.targets.present
        dropped = session.targets.resting
        # A file's lemmas are work even if only other files use them.
        wanted = blueprint.under(
            [*(targets.keys() - dropped), *(blueprint.unfinished - blueprint.under(dropped))]
        )
        if self.only:
            named = blueprint.under(self.only - set(session.targets.pending()))
            wanted = named | {name for name in wanted if blueprint[name].file in self.only}
        file = session.location.file
        skipped = {name for name in wanted if name in self.skip or blueprint[name].file in self.skip}
        kept = blueprint.under(name for name in wanted - blueprint.under(skipped)) if skipped else wanted
        return {name for name in (kept & wanted) - skipped if file in (None, blueprint[name].file)}

    def work(self, session: Session) -> frozenset[str]:
        """The nodes in scope that rest on a hole."""
        blueprint, file = session.blueprint, session.location.file
        if self.only or self.skip or session.targets.resting:
            return blueprint.unfinished & self.nodes(session)
        if not file:
            return blueprint.unfinished
        homes = [name for name, module in session.snapshot.modules.items() if module.file == file]
        return blueprint.unfinished.intersection(chain(*map(session.snapshot.names.__getitem__, homes)))

    def goals(self, session: Session, worked: set[str]) -> list[str]:
        """The targets in scope, and whatever else was `worked` on that none of those uses."""
        blueprint, nodes = session.blueprint, self.nodes(session)
        targets = [name for name in session.targets.present if name in nodes]
        rest = ((worked | self.only) & nodes) - blueprint.under(targets)
        tops = [
            name
            for name in rest
            if not rest.intersection(blueprint.affected([name]) - blueprint.under([name]))
        ]
        return [node.name for node in blueprint.ordered([*targets, *tops])]

    def describe(self, session: Session) -> str:
        parts = [session.location.file or "the whole project"]
        parts += [f"only {', '.join(sorted(self.only))}"] if self.only else []
        parts += [f"without {', '.join(sorted(self.skip))}"] if self.skip else []
        return ", ".join(parts)
