"""Other ways to write what a warning marks. They are guesses, and only Lean says which one is right."""

import re
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ..checker.reports import Span
from .splice import excerpt, wrapped

# A part of the text, and what takes its place. Its further lines start in that part's column.
Cure = tuple[Span, str]
_NAMED = re.compile(
    r"\w+' (?P<subject>.+?)(?: with (?P<names>.+?))?(?P<general> generalizing .+)?", re.DOTALL
)
_HOLE = re.compile(r"(?<![\w?'.])_(?![\w'])")


@dataclass(frozen=True)
class Marked:
    """A warning about a script, or about helper theorems."""

    text: str
    span: Span
    message: str
    # Each block of tactics, as the spans of its steps.
    blocks: list[list[Span]]

    def part(self, span: Span) -> str:
        return excerpt(self.text, span)

    @property
    def own(self) -> str:
        return self.part(self.span)

    @property
    def onward(self) -> list[Span]:
        """The marked step, and those after it in its block."""
        start = self.span[0]
        block = next((each for each in self.blocks if any(step[0] == start for step in each)), list[Span]())
        return [step for step in block if step[0] >= start]


def _quoted(at: Marked) -> Iterator[Cure]:
    """Most warnings quote what to write instead: for all that they mark, for its first word, or for a name."""
    quoted = re.findall(r"^ *\[apply\] (.+)|`([^`\n]+)`", at.message.partition("\nNote:")[0], re.MULTILINE)
    words = [each for pair in quoted if (each := "".join(pair)) and each != at.own][:4]
    head = at.span[0], at.span[0] + len(re.split(r"\s", at.own, maxsplit=1)[0])
    yield from ((span, word) for word in words for span in (at.span, head))
    yield from ((at.span, word.rpartition(".")[2]) for word in words)
    yield from [(at.span, "_")] * (head == at.span)


def _swapped(old: str, new: str) -> Callable[[Marked], Iterator[Cure]]:
    return lambda at: iter([(at.span, re.sub(old, new, at.own, count=1))])


def _bullet(at: Marked) -> Iterator[Cure]:
    lone = re.match(r"[·.]\s*", at.text[at.span[0] :])
    yield from [((at.span[0], at.span[0] + lone.end()), "· ")] if lone else []
    yield at.span, "·"


def _focused(at: Marked) -> Iterator[Cure]:
    """A bullet checks only if it ends where its goal does."""
    for _, stop in at.onward:
        yield (span := (at.span[0], stop)), "·" + textwrap.indent(at.part(span), "  ")[1:]


def _refined(at: Marked) -> Iterator[Cure]:
    """Only the last few holes may be goals."""
    term = at.own.removeprefix("refine'")
    for first in _HOLE.finditer(term):
        yield at.span, f"refine{term[: first.start()]}{_HOLE.sub('?_', term[first.start() :])}"
    yield from [(at.span, f"refine{term}"), (at.span, f"apply{term}")]


def _cases(at: Marked) -> Iterator[Cure]:
    if not (found := _NAMED.fullmatch(at.own)):
        return
    names = (found["names"] or "").split()
    fields = f"⟨{', '.join(names)}⟩" if len(names) > 1 else "".join(names)
    yield at.span, f"cases {found['subject']}"
    for pattern in (fields, " | ".join(names), f"_ | {fields}") if names else ():
        yield at.span, f"rcases {found['subject']} with {pattern}"


def _induction(at: Marked) -> Iterator[Cure]:
    if not (found := _NAMED.fullmatch(at.own)):
        return
    plain, naming = f"induction {found['subject']}{found['general'] or ''}", f"rename_i {found['names']}"
    yield from ((at.span, plain + more) for more in ("", f"\non_goal 2 => {naming}", f"\n{naming}"))


def _obtained(at: Marked) -> Iterator[Cure]:
    for start, stop in at.onward[1:2]:
        proof = at.part((start, stop))
        yield (at.span[0], stop), f"{at.own} := by\n{' ' + proof[1:] if proof[0] == '·' else '  ' + proof}"


def _spaced(at: Marked) -> Iterator[Cure]:
    """The two quotations start at the same word, and one may go further."""
    if quoted := re.search(r"'(.+)'\nshould be written as\n *'(.+)'", at.message, re.DOTALL):
        pairs = zip(*("".join(each.split()) for each in quoted.groups()), strict=False)
        pattern = re.compile(r"\s*".join(re.escape(a) for a, b in pairs if a == b))
        old, new = pattern.search(at.text, max(0, at.span[0] - len(quoted[1]))), pattern.search(quoted[2])
        yield from [(old.span(), new[0])] if old and new else []


def _lines(change: Callable[[list[str]], list[str]]) -> Callable[[Marked], Iterator[Cure]]:
    return lambda at: iter([((0, len(at.text)), "\n".join(change(at.text.split("\n"))))])


def _unbroken(lines: list[str]) -> list[str]:
    """Less the empty lines, but for those between two helpers."""
    pairs = zip(lines, [*lines[1:], ""], strict=True)
    return [line for line, later in pairs if line or re.match(r"theorem|lemma|private|/--", later)]


# Mathlib's linters that do not quote a replacement.
_BY_LINTER: dict[str, Callable[[Marked], Iterator[Cure]]] = {
    "flexible": _swapped(r"^\w+", r"\g<0>?"),
    "oldObtain": _obtained,
    "style.cases": _cases,
    "style.cdot": _bullet,
    "style.dollarSyntax": _swapped(r"\$(?=\s)", "<|"),
    "style.emptyLine": _lines(_unbroken),
    "style.induction": _induction,
    "style.lambdaSyntax": _swapped("λ", "fun"),
    "style.longLine": _lines(lambda lines: wrapped(lines, 4)),
    "style.multiGoal": _focused,
    "style.refine": _refined,
    "style.whitespace": _spaced,
}


def cures(linter: str, at: Marked) -> list[Cure]:
    found = dict.fromkeys(_BY_LINTER.get(linter.removeprefix("linter."), _quoted)(at))
    return [(span, new) for span, new in found if new != at.part(span)]
