"""Finds the statements and proofs in what a LaTeX source typesets."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

from ...core.errors import Problem
from ...core.paper import Paper, Statement
from .sources import FolderFiles, PaperFiles
from .tex.document import typeset
from .tex.kinds import NUMBERED
from .tex.meanings import Begun, Ended, Marking, Piece
from .tex.tokens import joined

# A proof that follows one of these belongs to the statement before it.
ASIDES = ("remark", "note", "notation")
LABEL = re.compile(r"\\label\{[^}]*\}")
NOT_UTF_8 = "\ufffd"
Marks = tuple[tuple[str, str], ...]


@dataclass(eq=False)
class _Block:
    """A statement or a proof."""

    opening: Begun
    # Where its text starts among the pieces.
    start: int
    # For a proof: the statement before it, and the same if asides count, as they do for leanblueprint.
    follows: "_Block | None" = None
    adjoins: "_Block | None" = None
    text: str = ""
    labels: list[str] = field(default_factory=list[str])
    marks: dict[str, Marks] = field(default_factory=dict[str, Marks])


def _text(pieces: list[Piece]) -> str:
    text = joined(each for each in pieces if isinstance(each, str))
    return re.sub(r"\n(?:[ \t]*\n)+", "\n\n", text).strip()


def _mark(mark: Marking, around: list[tuple[str, _Block | None]]) -> None:
    for environment, block in reversed(around):
        if block and mark.command == "label":
            block.labels += mark.names
        elif block:
            # As in leanblueprint, a second `\uses` replaces the first.
            earlier = () if mark.command == "uses" else block.marks.get(mark.command, ())
            block.marks[mark.command] = (*earlier, *((name, mark.place) for name in mark.names))
        if block or (mark.command != "lean" and NUMBERED.search(environment)):
            return


def _blocks(pieces: list[Piece]) -> list[_Block]:
    found: list[_Block] = []
    around: list[tuple[str, _Block | None]] = []
    # The last statement directly inside each block, or inside none.
    latest: dict[_Block | None, _Block] = {}
    latest_result: dict[_Block | None, _Block] = {}
    for at, piece in enumerate(pieces):
        if isinstance(piece, Begun):
            block = _Block(piece, at) if piece.kind else None
            if block:
                outer = next((each for _, each in reversed(around) if each), None)
                found.append(block)
                if piece.kind == "proof":
                    inside = outer if outer and outer.opening.kind != "proof" else None
                    block.follows, block.adjoins = latest_result.get(outer, inside), latest.get(outer)
                else:
                    latest[outer] = block
                    if piece.kind not in ASIDES:
                        latest_result[outer] = block
            around.append((piece.environment, block))
        elif isinstance(piece, Marking):
            _mark(piece, around)
        elif isinstance(piece, Ended) and any(name == piece.environment for name, _ in around):
            name = None
            while name != piece.environment:
                name, block = around.pop()
                if block:
                    block.text = LABEL.sub("", _text(pieces[block.start : at])).strip()
    for _, block in around:
        if block:
            raise Problem(f"{block.opening.place}: this {block.opening.kind} is never ended.")
    return found


def _names(stated: list[_Block]) -> dict[_Block, str]:
    """Its first label, or else its kind and number. A name that is taken gets a suffix."""
    labels = {label for block in stated for label in block.labels}
    counts, repeats = Counter[str](), Counter[str]()
    names: dict[_Block, str] = {}
    for block in stated:
        counts[kind := block.opening.kind] += 1
        name = wanted = block.labels[0] if block.labels else f"{kind.replace(' ', '-')}-{counts[kind]}"
        repeats[wanted] += 1
        if repeats[wanted] > 1 or (name in labels and not block.labels):
            repeats[wanted] = next(n for n in count(max(2, repeats[wanted])) if f"{wanted}-{n}" not in labels)
            name = f"{wanted}-{repeats[wanted]}"
        names[block] = name
    return names


def _statements(blocks: list[_Block]) -> Iterator[Statement]:
    stated = [block for block in blocks if block.opening.kind != "proof"]
    names = _names(stated)
    by_label = {label: block for block in reversed(stated) for label in block.labels}
    proofs: dict[_Block | None, list[str]] = {}
    # leanblueprint draws the edges of a statement's last proof.
    drawn: dict[_Block | None, _Block] = {}
    for proof in (block for block in blocks if block.opening.kind == "proof"):
        proves = [by_label[name] for name, _ in proof.marks.get("proves", ()) if name in by_label]
        cited = re.findall(r"ref\*?\s*\{([^}]*)\}", proof.opening.title)
        proved = [*proves, *(by_label[name] for name in cited if name in by_label), proof.follows][0]
        proofs.setdefault(proved, []).append(proof.text)
        drawn[[*proves, proof.adjoins][0]] = proof

    def uses(user: _Block | None) -> Marks:
        """A statement can have several labels."""
        marks = user.marks.get("uses", ()) if user else ()
        return tuple((names[by_label[name]] if name in by_label else name, place) for name, place in marks)

    for block in stated:
        repeats = block.labels and names[block] != block.labels[0]
        yield Statement(
            names[block],
            block.opening.kind,
            block.opening.place,
            block.text,
            block.opening.title,
            "\n\n".join(proofs.get(block, ())),
            block.marks.get("lean", ()),
            uses(block),
            uses(drawn.get(block)),
            block.opening.environment,
            by_label[block.labels[0]].opening.place if repeats else "",
        )


def _stale(pieces: list[Piece]) -> list[str]:
    marks = [each for each in pieces if isinstance(each, Marking)]
    labels = {name for mark in marks if mark.command == "label" for name in mark.names}
    return [
        f"{mark.place}: `\\{mark.command}` names `{name}`, and nothing has that label."
        for mark in marks
        if mark.command in ("uses", "proves")
        for name in mark.names
        if name not in labels
    ]


def read_source(sources: PaperFiles, main: str, blueprint: bool = False) -> Paper:
    source = typeset(sources, main, blueprint)
    text, statements = _text(source.pieces), tuple(_statements(_blocks(source.pieces)))
    warnings, faults = [*source.warnings, *_stale(source.pieces)], list(source.faults)
    for each in statements:
        if each.repeats:
            warnings.append(
                f"{each.place}: {each.repeats} has the same label, so this one is `{each.label}`."
            )
        if NOT_UTF_8 in each.text:
            faults.append(f"{each.place}: this {each.kind} is not UTF-8. Save the file as UTF-8.")
    if NOT_UTF_8 in text and len(faults) == len(source.faults):
        warnings.append(f"{main}: some of its text is not UTF-8, and is read as `{NOT_UTF_8}`.")
    paper = Paper(main, text, statements, warnings=tuple(warnings), faults=tuple(faults))
    for key, _, value in (option.partition("=") for option in source.packages.get("blueprint", ())):
        if key.strip() == "thms":
            paper = replace(paper, drawn=tuple(name.strip(" \n{}") for name in value.split("+")))
    return paper


def read(path: Path, project: Path | None = None) -> Paper:
    """A paper reads only its own folder. A project's blueprint, which is the user's own, reads the project."""
    return read_source(FolderFiles(path.parent, project or path.parent), str(path), blueprint=bool(project))
