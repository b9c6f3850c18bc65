"""The hashes under which store format 1 filed attempts and proposals.

They take Lean's reading of the files, so the migration only marks them, and their owners replace each when it fits.
"""

from collections.abc import Iterable

from ...core.node import Node
from ...core.proposal import Proposal
from ...core.text import digest
from ...lean.checker.reports import covered
from ...lean.project.snapshot import Snapshot

PREFIX = "1:"


def _goal(snapshot: Snapshot, node: Node) -> str:
    nodes, meanings = snapshot.blueprint.nodes, dict[str, str]()

    def meaning(name: str) -> str:
        if name not in meanings:
            meanings[name] = ""
            if (other := nodes.get(name)) and other.kind != "theorem":
                meanings[name] = digest(other.type_hash, other.text, [meaning(each) for each in other.about])
        return meanings[name]

    if not node.holes:
        return ""
    outline = snapshot.origin(node.name).command.outline
    text = covered(node.text, (outline.docstring[1] if outline.docstring else 0, outline.length))
    listed = [(name, nodes[name].type_hash) for name in node.listed if name in nodes]
    return digest(text, node.type_hash, listed, [meaning(name) for name in node.about])


def goal_hash(snapshot: Snapshot, node: Node) -> str:
    return PREFIX + _goal(snapshot, node)


def refiner_hash(snapshot: Snapshot, failed: Iterable[Node]) -> str:
    return PREFIX + digest(sorted(_goal(snapshot, node) for node in failed))


def basis(snapshot: Snapshot, node: Node, proposal: Proposal) -> str:
    return PREFIX + (
        digest(node.text, _goal(snapshot, node)) if proposal.is_write else digest(node.statement)
    )
