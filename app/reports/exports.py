"""The blueprint for other tools: leanblueprint's LaTeX, DOT, and a page with its graph."""

import re

from ...core.board import Card
from ...core.node import Status
from ...core.report import Vertex
from ...core.text import digest, visible
from ..project.board import Board
from . import views
from .drawing import colour, draw
from .formats import render

MARK = "% Written by `formalize export`, which may write it again.\n"
# What `leanblueprint web` needs around the content, for a project that has no blueprint yet.
SCAFFOLDING = {
    "web.tex": r"""\documentclass{report}
\usepackage{amsmath, amssymb, amsthm}
\usepackage{hyperref}
\usepackage[showmore, dep_graph]{blueprint}
\newtheorem{theorem}{Theorem}
\newtheorem{lemma}[theorem]{Lemma}
\newtheorem{definition}[theorem]{Definition}
\title{Blueprint}
\begin{document}
\maketitle
\input{content.tex}
\end{document}
""",
    "plastex.cfg": """[general]
renderer=HTML5
plugins=plastexdepgraph plastexshowmore leanblueprint

[files]
directory=../web/
split-level=0
""",
}
_ESCAPES = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "[": "{[}",
    "]": "{]}",
}


def _escaped(text: str) -> str:
    return re.sub(r"[\\{}$&#%_~^\[\]]", lambda found: _ESCAPES.get(found[0], f"\\{found[0]}"), visible(text))


def _label(name: str) -> str:
    plain = re.sub(r"[^A-Za-z0-9_.]+", "-", name)
    return name if plain == name else f"{plain.strip('-')}-{digest(name)[:6]}"


def _cards(board: Board) -> list[Card]:
    """With no target and no hole, the whole project is the blueprint."""
    blueprint = board.blueprint()
    return [
        card
        for card in views.relevant(board) or map(board.cards.__getitem__, blueprint.nodes)
        if card.node.text
    ]


def _vertices(board: Board) -> list[Vertex]:
    blueprint = board.blueprint()
    return [
        Vertex(c.node.name, c.node.kind, c.status, c.target, tuple(blueprint.parents(c.node.name)))
        for c in _cards(board)
    ]


def leanblueprint(board: Board) -> str:
    """A statement is `\\leanok` if it compiles, and a proof if it checks and has no hole of its own."""
    blueprint, lines, file = board.blueprint(), [MARK], ""

    def uses(names: list[str]) -> list[str]:
        return [f"  \\uses{{{', '.join(map(_label, names))}}}"] if names else []

    for card in _cards(board):
        node, parents = card.node, blueprint.parents(card.node.name)
        if node.file != file:
            lines.append(f"\\chapter{{{_escaped(file := node.file)}}}\n")
        is_result = node.kind in ("theorem", "example")
        kind = ("theorem" if card.target else "lemma") if is_result else "definition"
        done = card.status in (Status.PROVED, Status.CONDITIONAL)
        stated = (bool(node.type_hash) if is_result else done) and not card.differences
        prose, _, sketch = node.prose.partition("\n\nProof sketch:")
        lines += [f"\\begin{{{kind}}}[{{{_escaped(node.name)}}}]", f"  \\label{{{_label(node.name)}}}"]
        lines += (
            [f"  \\lean{{{node.lean_name}}}"]
            if node.kind != "example" and re.fullmatch(r"[\w.'!?]+", node.lean_name)
            else []
        )
        lines += ["  \\leanok"] if stated else []
        lines += uses([parent for parent in parents if parent in node.about or not is_result])
        lines += [f"  {_escaped(prose)}\n"] if prose else []
        lines += [f"  \\texttt{{{_escaped(' '.join(node.statement.split()))}}}", f"\\end{{{kind}}}\n"]
        if is_result:
            lines += ["\\begin{proof}", *(["  \\leanok"] if done and stated else [])]
            lines += uses([parent for parent in parents if parent not in node.about])
            told = (sketch or node.sketch).strip() or ("See the Lean proof." if done else "Not yet proved.")
            lines += [f"  {_escaped(told)}", "\\end{proof}\n"]
    return "\n".join(lines)


def dot(board: Board) -> str:
    def quoted(text: str) -> str:
        return '"' + visible(text).replace("\\", "\\\\").replace('"', '\\"') + '"'

    lines = ["digraph blueprint {", "  node [style=filled];"]
    for vertex in _vertices(board):
        shape = "ellipse" if vertex.kind in ("theorem", "example") else "box"
        looks = f'shape={shape}, fillcolor="{colour(vertex)}", penwidth={3 if vertex.target else 1}'
        looks += f', tooltip="{vertex.status}"'
        lines += [
            f"  {quoted(vertex.name)} [{looks}];",
            *(f"  {quoted(parent)} -> {quoted(vertex.name)};" for parent in vertex.parents),
        ]
    return "\n".join([*lines, "}\n"])


def html(board: Board) -> str:
    cards = _cards(board)
    return render(
        "blueprint.html.jinja", cards=cards, tally=views.tally(cards), drawing=draw(_vertices(board))
    )
