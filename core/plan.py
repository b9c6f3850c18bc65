"""A draft of lemmas for a node, and the checks of it that need no Lean."""

import re
import textwrap
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import networkx as nx

from .note import Note
from .text import digest

MAX_LEMMAS = 300


@dataclass(frozen=True)
class Lemma:
    # A theorem up to but without its `:=`, or a whole definition.
    lean: str
    prose: str = ""
    sketch: str = ""
    uses: tuple[str, ...] = ()
    # The label of the paper's statement that it is.
    source: str = ""
    # Tactics that its author hopes will prove it.
    proof: str = ""


@dataclass(frozen=True)
class Draft:
    """Each lemma is added, or replaces the one of its name."""

    lemmas: tuple[Lemma, ...] = ()
    # New parents for nodes that are there already. This reopens them.
    uses: tuple[tuple[str, tuple[str, ...]], ...] = ()
    reason: str = ""
    # Tactics that may prove the plan's target from its parents.
    proof: str = ""

    @property
    def fingerprint(self) -> str:
        lemmas = sorted((lemma.lean.split(), sorted(lemma.uses)) for lemma in self.lemmas)
        return digest(lemmas, sorted((name, sorted(parents)) for name, parents in self.uses))


def placeholder_comment(parents: Collection[str], ends_line: bool = True) -> str:
    if not parents:
        return ""
    return f" -- uses: {', '.join(parents)}" if ends_line else f" /- uses: {', '.join(parents)} -/"


def cited(prose: str, names: Collection[str]) -> set[str]:
    """Those of `names` that the prose has in backticks, in full or by their ends."""
    words = set(re.findall(r"`([^`\s]+)[^`]*`", prose))
    return {name for name in names if any(f".{name}".endswith(f".{word}") for word in words)}


def citing(sketch: str, parents: Collection[str]) -> str:
    """Adds the parents that the sketch does not name yet."""
    missing = [f"`{name}`" for name in parents if not cited(sketch, [name])]
    return f"{sketch.strip()} It uses {', '.join(missing)}.".strip() if missing else sketch


def docstring(lemma: Lemma) -> str:
    paragraphs = [lemma.prose, f"Proof sketch: {lemma.sketch}" if lemma.sketch.strip() else ""]
    # Neither can stand in a comment without opening or closing one.
    safe = [
        " ".join(text.split()).replace("/-", "/ -").replace("-/", "- /")
        for text in paragraphs
        if text.strip()
    ]
    if not safe:
        return ""
    safe[0], safe[-1] = f"/-- {safe[0]}", f"{'/-- ' if len(safe) == 1 else ''}{safe[-1]}\u00a0-/"
    lines = "\n\n".join(
        textwrap.fill(text, 100, break_long_words=False, break_on_hyphens=False) for text in safe
    )
    return lines.removesuffix("\u00a0-/") + " -/\n"


def complaints(root: str, parents: Mapping[str, Collection[str]], drafted: Collection[str]) -> list[str]:
    """`parents` is the graph as the draft would leave it, and `drafted` the lemmas that it brings."""
    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.add_nodes_from([root, *parents])
    graph.add_edges_from((name, parent) for name, listed in parents.items() for parent in listed)
    found: list[str] = []
    for group in nx.strongly_connected_components(graph):
        if len(group) > 1 or any(graph.has_edge(name, name) for name in group):
            found.append(f"These form a cycle, each resting on the others: {', '.join(sorted(group))}.")
    needed = set(nx.dfs_preorder_nodes(graph, root))
    found += [
        f"`{name}` is an orphan: nothing on the way to `{root}` lists it. List it as a parent, or leave it out."
        for name in drafted
        if name not in needed
    ]
    return found


@dataclass(frozen=True)
class Plan:
    """A draft, and the notes that are kept once it is written."""

    draft: Draft
    notes: tuple[Note, ...] = ()


@dataclass(frozen=True)
class PaperDraft:
    """A draft for a paper. Its `uses` name the targets."""

    draft: Draft
    # Each a node, and what the paper skips or gets wrong there.
    gaps: tuple[tuple[str, str], ...] = ()
    # Each the label of a target that is left out, and the theory that the library lacks for it.
    missing: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class StatedTarget:
    """A paper's target as its reviewer sees it."""

    name: str
    source: str
    prose: str
    lean: str
    # The statement without its name.
    blind: str
    definitions: str
    probes: str
