"""The hashes under which attempts are filed. What Lean reads the same gets the same hashes."""

import re
from collections import ChainMap
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import cast

from ...core.node import Node
from ...core.text import digest
from ..checker.reports import Outline
from .module import Module
from .snapshot import declared


@dataclass(frozen=True)
class Background:
    """What a module gives the proofs in the modules that import it."""

    # A hash of its commands, less proofs and plain theorems.
    commands: str
    # A hash of its theorems about each definition.
    lemmas: dict[str, str]


def _contexts(module: Module, imported: list[Background]) -> list[str]:
    """The hash of the commands above each command, and at last that of them all."""
    source = module.source
    found = [
        digest(source.environment, source.unit.options, source.header.key, [b.commands for b in imported])
    ]
    for command in module.reading.commands:
        outline, meanings = command.outline, [(d.name, d.meaning) for d in declared(command)]
        head = outline.head_hash if meanings and outline.head_hash else outline.syntax_hash
        found.append(
            found[-1] if outline.plain or not (head or meanings) else digest(found[-1], head, meanings)
        )
    return found


def _shape(node: Node, outline: Outline) -> object:
    """What a proof has to fit besides the statement's meaning: the text around the holes, and the names at hand."""
    goals = "\n".join(goal for hole in node.holes for goal in hole.goals)
    names = " ".join(re.findall(r"^(?![⊢ ])(.+?) :", goals, re.MULTILINE)).split()
    return outline.body_hash or outline.syntax_hash, names


def with_hashes(
    module: Module, found: list[tuple[Node, int]], earlier: Mapping[str, Node], imported: list[Background]
) -> tuple[list[Node], Background]:
    """Gives the nodes with holes their `goal_hash` and `context_hash`. Each comes with its command's number."""
    known = ChainMap({node.name: node for node, _ in found}, cast("dict[str, Node]", earlier))
    contexts, lemmas, meanings = _contexts(module, imported), dict[str, str](), dict[str, str]()

    def meaning(name: str) -> str:
        if name not in meanings and name in known:
            meanings[name] = ""
            meanings[name] = digest(known[name].meaning, [meaning(other) for other in known[name].means])
        return meanings.get(name, "")

    @cache
    def inherited(subject: str) -> str:
        return digest([each.lemmas[subject] for each in imported if subject and subject in each.lemmas])

    nodes: list[Node] = []
    for node, index in found:
        subjects = node.means or ("",)
        if node.holes:
            listed = [(name, known[name].meaning) for name in node.listed if name in known]
            node = replace(
                node,
                goal_hash=digest(
                    _shape(node, module.reading.commands[index].outline), meaning(node.name), listed
                ),
                context_hash=digest(
                    contexts[index], [(inherited(name), lemmas.get(name)) for name in subjects]
                ),
            )
        nodes.append(node)
        if node.kind == "theorem":
            lemmas |= {name: digest(lemmas.get(name), node.name, node.meaning) for name in subjects}
    return nodes, Background(contexts[-1], lemmas)
