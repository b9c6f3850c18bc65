"""The changes that wait: agents' proposals, held writes, and targets to review."""

from dataclasses import replace

from ...core.anchor import Difference
from ...core.attempt import Rung
from ...core.columns import side_by_side
from ...core.node import Node
from ...core.paper import Citation
from ...core.proposal import Proposal, ProposalKind, ProposalState
from ...core.target import Review
from ..project import first_format
from ..project.project import Project
from .rewrite import Rewrite


def comparison(project: Project, name: str) -> str:
    """A target as a person reviews it: the source beside the Lean, then what was found out about it."""
    blueprint, cited = project.blueprint, project.store.papers.citation(name) or Citation(name, "", "", "")
    definitions = [node.text for node in blueprint.ordered(blueprint.definitions(name))]
    lean = "\n\n".join([*definitions, blueprint[name].statement])
    found = {"The Lean, as a model read it without the source": cited.reading, "Probes": cited.probes}
    beside = side_by_side(Difference(name, cited.origin, lean), ("source", "Lean"))
    return "\n\n".join([beside, *(f"{title}:\n{text}" for title, text in found.items() if text)])


def basis(node: Node, kind: ProposalKind) -> str:
    """A hash of what a proposal for the node is made against."""
    if kind == ProposalKind.TARGET:
        return ""
    return node.state_hash if kind in (ProposalKind.PROOF, ProposalKind.PLAN) else node.meaning


class Proposals:
    def __init__(self, project: Project) -> None:
        self._project, self._store = project, project.store.proposals
        self.waiting = self._store.waiting()

    def at(self, name: str) -> list[Proposal]:
        return [each for each in self.waiting if each.node == name]

    def propose(
        self,
        rewrite: Rewrite,
        kind: ProposalKind,
        reason: str,
        attempt: int,
        payload: str = "",
        previewed: bool = False,
    ) -> None:
        """It takes the place of any earlier one of its kind at the node."""
        name = rewrite.node
        against = basis(rewrite.before.blueprint[name], kind)
        with self._project.store.transaction():
            for old in self.at(name):
                if old.kind == kind:
                    self.close(old, ProposalState.OUTDATED)
            proposal = Proposal(
                name, kind, rewrite.author, reason, rewrite.diff, payload, against, attempt, previewed
            )
            self.waiting.append(self._store.add(proposal))
        self._project.say(f"{name}: its {kind} waits for `formalize approve` ({reason})")

    def close(self, proposal: Proposal, state: ProposalState) -> None:
        self.waiting = [each for each in self.waiting if each.id != proposal.id]
        self._store.update(replace(proposal, state=state))

    def follow(self) -> None:
        """Closes those whose node has changed. Just the targets that wait for a review have a proposal for that."""
        project = self._project
        for proposal in list(self.waiting):
            node = project.blueprint.nodes.get(proposal.node)
            if proposal.kind == ProposalKind.TARGET:
                row = project.targets.rows.get(proposal.node)
                if row and (row.dropped or row.review != Review.PENDING):
                    self.close(proposal, ProposalState.REJECTED if row.dropped else ProposalState.APPROVED)
            elif node is None and proposal.is_write and not project.location.file:
                # Its attempt keeps the result, in case the node comes back.
                self.close(proposal, ProposalState.OUTDATED)
            elif node and not node.errors and (now := basis(node, proposal.kind)) != proposal.basis:
                if proposal.basis == first_format.basis(project.snapshot, node, proposal):
                    self.waiting[self.waiting.index(proposal)] = proposal = replace(proposal, basis=now)
                    self._store.update(proposal)
                else:
                    self.close(proposal, ProposalState.OUTDATED)
        asked = {each.node for each in self.waiting if each.kind == ProposalKind.TARGET}
        for name in project.targets.pending() if project.targets.resting else ():
            if name not in asked:
                reason, shown = "compare its Lean with the source", comparison(project, name)
                self.waiting.append(
                    self._store.add(Proposal(name, ProposalKind.TARGET, Rung.BLUEPRINTER, reason, shown))
                )
