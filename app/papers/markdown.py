"""Reads the statements of a paper in Markdown."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt

from ...core.paper import RESULTS, Paper, Statement
from ...lean.runtime.files import read_text

KINDS = (*RESULTS, "definition")
# These end the statement before them, and are none themselves.
ASIDES = ("remark", "example", "exercise", "conjecture", "notation")
_NUMBER = r"(?:\d+[a-z]?|(?-i:[IVX]+|[A-Z]\d*))(?:\.\d+[a-z]?)*['′]*(?![\w'′]|\.\d)"
_HEAD = re.compile(
    rf"[*_]*(?:main\s+)?(?P<kind>{'|'.join([*KINDS, *ASIDES, 'proof'])})(?![^\W_])"
    rf"(?:(?<=proof)\s+(?:sketch|of\s+(?P<of>{'|'.join(KINDS)})))?\s*(?P<number>{_NUMBER})?"
    r"(?P<closed>\.?[*_]+)?\s*(?:\((?P<round>(?:[^()]|\([^()]*\))*)\)|\[(?P<square>[^\]]*)\](?!\())?"
    r"(?P<end>[*_]*\s*(?:[.:—–]|- |$)|[*_]+)?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class _Head:
    kind: str
    number: str
    title: str
    # Of a proof that says so: the kind of statement that it proves.
    of: str


def _head(text: str, is_heading: bool) -> _Head | None:
    """`**Lemma 2** Every…` starts a statement, and `Lemma 2 says…` does not."""
    text = re.sub(r"^\d[\d.]*\s+", "", text) if is_heading else text
    found = _HEAD.match(text)
    if not found or not (found["end"] is not None or found["closed"] or (is_heading and found["number"])):
        return None
    title = found["round"] or found["square"] or (text[found.end() :].strip(" *_") if is_heading else "")
    return _Head(found["kind"].lower(), found["number"] or "", title, (found["of"] or "").lower())


def read(path: Path) -> Paper:
    """A statement starts with a heading or a paragraph such as `**Lemma 2 (name).**`, and runs to the next."""
    text = re.sub("\r\n?", "\n", read_text(path, lean=False))
    lines = text.split("\n")
    starts = [
        (token.map[0], head)
        for before, token in pairwise(MarkdownIt().parse(text))
        if token.type == "inline" and token.map
        if (head := _head(token.content, before.type == "heading_open")) or before.type == "heading_open"
    ]
    numbered = {f"{head.kind}-{head.number}" for _, head in starts if head and head.number and not head.of}
    counts: Counter[str] = Counter()
    statements: dict[str, Statement] = {}
    proofs: dict[str, list[str]] = {}
    for (line, head), (end, _) in pairwise([*starts, (len(lines), None)]):
        body = "\n".join(lines[line:end]).strip()
        if head and head.kind == "proof":
            label = f"{head.of}-{head.number}" if head.of and head.number else next(reversed(statements), "")
            proofs.setdefault(label, []).append(body)
        elif head and head.kind in KINDS:
            counts[head.kind] += 1
            label = wanted = f"{head.kind}-{head.number or counts[head.kind]}"
            repeat = 1
            while label in statements or (not head.number and label in numbered):
                label = f"{wanted}-{(repeat := repeat + 1)}"
            statements[label] = Statement(label, head.kind, f"{path}:{line + 1}", body, head.title)
    proved = [replace(each, proof="\n\n".join(proofs.get(each.label, []))) for each in statements.values()]
    return Paper(str(path), text, tuple(proved))
