"""Expands a main file, and reports what looks like a theorem and was not read."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ....core.text import counted
from ..sources import PaperFiles
from . import inputs, kinds
from .definitions import constant
from .environments import kind_of
from .expander import Expander, FileSetting
from .meanings import Begun, Ended, Piece
from .tokens import characters_of

# Importing a module of commands is what makes them known.
__all__ = ["Typeset", "inputs", "typeset"]

# The first two alternatives step over escaped characters and comments.
_BEGIN = re.compile(r"\\[%\\]|%.*|\\begin\s*\{([^{}\\#\n]{1,60})\}")
_HEADING = re.compile(
    r"\\[%\\]|%.*|(?:^|\\noindent)[ \t{]*(\\(?:textbf|textsc|bf|bfseries|sc|proclaim|paragraph))\b[ \t{]*"
    r"(?:Main )?(?:Theorem|Lemma|Proposition|Corollary)\b(?![ ~]*\\\w*ref)",
    re.MULTILINE,
)
_DISPLAYED = re.compile(
    f"{kinds.NUMBERED.pattern}|math|center|quot|box|frame|page|tikz|tabular|verbatim|minted|descr|appendi",
    re.I,
)


@dataclass(frozen=True)
class Typeset:
    pieces: list[Piece]
    warnings: list[str]
    faults: list[str]
    # The options of each package.
    packages: dict[str, tuple[str, ...]]


def _at(path: str, lines: list[int]) -> str:
    others = ", ".join(map(str, lines[1:20])) + (", …" if len(lines) > 20 else "")
    return f"{path}:{lines[0]}" + (f" (and {others})" if others else "")


def _left_out(tex: Expander) -> Iterator[str]:
    @cache
    def is_statement(environment: str) -> bool:
        return kinds.looks_like_theorem(environment) or kind_of(tex, environment) not in ("", "proof")

    for path, file in tex.texts.items():
        lines = [
            file.line(found.start())
            for found in _BEGIN.finditer(file.text)
            if found[1] and (path, found.start()) not in tex.accounted
            if is_statement(found[1])
        ]
        if lines:
            yield (
                f"{_at(path, lines)}: left out {counted(len(lines), 'statement')} that LaTeX would not typeset, "
                "as in a false conditional or a `comment`."
            )
        starts = [found.start(1) for found in _HEADING.finditer(file.text) if found[1]]
        if lines := [file.line(start) for start in starts if (path, start) not in tex.accounted]:
            yield f"{_at(path, lines)}: this looks like a theorem's heading, but is no environment and was not read."


def _with_proofs(pieces: list[Piece]) -> set[str]:
    """The environments that a proof follows at once."""
    marks = [each for each in pieces if not isinstance(each, str) or each.strip()]
    # The text of the `\\end` and of the `\\begin` lies between them.
    return {
        ended.environment
        for ended, begun in zip(marks, marks[3:], strict=False)
        if isinstance(ended, Ended) and isinstance(begun, Begun) and begun.kind == "proof"
        if not _DISPLAYED.search(ended.environment)
    }


def _undeclared(tex: Expander) -> Iterator[str]:
    """An environment that only wraps a statement was read with it."""
    openings, proved = [each for each in tex.pieces if isinstance(each, Begun)], _with_proofs(tex.pieces)
    places: dict[str, list[str]] = {}
    for opening, following in zip(openings, [*openings[1:], None], strict=False):
        name = opening.environment
        known = tex.meaning(f"\\{name}") is not None
        wraps = known and following and following.kind and following.place == opening.place
        if (
            not opening.kind
            and not wraps
            and (kinds.looks_like_theorem(name) or (name in proved and not known))
        ):
            places.setdefault(name, []).append(opening.place)
    for name, (first, *others) in places.items():
        also = f" (and {len(others)} more)" if others else ""
        yield (
            f"{first}{also}: `{name}` looks like a theorem and was not read. "
            f"If it is one, declare it with `\\newtheorem{{{name}}}{{Theorem}}`."
        )


def typeset(sources: PaperFiles, main: str, blueprint: bool) -> Typeset:
    tex = Expander(sources, blueprint)
    prelude = Path(__file__).with_name("prelude.tex").read_text(encoding="utf-8")
    tex.enter("prelude.tex", prelude + "\\plastextrue" * blueprint, FileSetting(library="cls"))
    tex.run()
    tex.define("\\jobname", constant(characters_of(Path(main).stem)))
    tex.enter(main, sources.text(main), FileSetting())
    tex.run()
    # A caption may be a macro, and expanding one needs a file to be open.
    tex.enter(main, "", FileSetting(library="cls"))
    warnings = [*tex.warnings, *_undeclared(tex), *_left_out(tex)]
    return Typeset(tex.pieces, list(dict.fromkeys(warnings)), tex.faults, tex.loaded)
