"""Puts tactic scripts in place of a command's holes, laid out as a person would."""

import re
import textwrap
from dataclasses import dataclass, field, replace

from ...core.patch import Edit, apply
from ..checker.reports import Skeleton, Span, characters, covered

WIDTH = 100
# What a whole term can follow.
OPENERS = (":=", "=>", "↦", "⟨", "(", "[", ",", "<|", "exact", "from", "then", "else")
# The layout that means the same in every place. The others are tried for their looks.
SAFE = -1
# A piece of a candidate is one of its scripts or its helpers. This stands for those where a hole's ordinal would.
HELPERS = -1
_BREAK = re.compile(r"(,| →| ∨| ∧| :=(?! by))(?= )")
_WORD = re.compile(r"\S(?= )")


@dataclass(frozen=True)
class Candidate:
    # Tactic scripts, by the ordinal of their hole in the command.
    proofs: dict[int, str]
    # Theorems that go before the command.
    helpers: str = ""
    layouts: dict[int, int] = field(default_factory=dict[int, int])

    def with_proof(self, hole: int, script: str) -> "Candidate":
        return replace(self, proofs=self.proofs | {hole: script})

    def in_layout(self, layout: int) -> "Candidate":
        return replace(self, layouts=dict.fromkeys(self.proofs, layout))

    @property
    def pieces(self) -> list[int]:
        return [*([HELPERS] if self.helpers else []), *sorted(self.proofs)]

    def text(self, piece: int) -> str:
        return self.helpers if piece == HELPERS else self.proofs[piece]

    def with_text(self, piece: int, text: str) -> "Candidate":
        if piece == HELPERS:
            return replace(self, helpers=re.sub(r"\n{3,}", "\n\n", text).strip())
        return self.with_proof(piece, text)

    def rewritten(self, piece: int, span: Span, new: str) -> "Candidate":
        """`new` takes the place of some characters, and its further lines start in their column."""
        text = self.text(piece)
        return self.with_text(
            piece, text[: span[0]] + _aligned(new.split("\n"), column_of(text, span[0])) + text[span[1] :]
        )


@dataclass(frozen=True)
class Splice:
    text: str
    # Of the command, in characters. The helpers are not among them.
    edits: list[Edit]
    helpers: str
    # Where each script lies in `text`, in bytes.
    spans: dict[int, Span]

    @property
    def own(self) -> int:
        return len(self.helpers.encode())

    @property
    def foreign(self) -> tuple[Span, ...]:
        return (0, self.own), *self.spans.values()

    def locate(self, candidate: Candidate, span: Span) -> tuple[int, Span] | None:
        """The piece in which a span of Lean's starts, and the span in the characters of that piece."""
        places = {HELPERS: (0, self.own), **self.spans}
        piece = next((each for each, (start, stop) in places.items() if start <= span[0] < stop), None)
        if piece is None:
            return None
        # The piece's lines stand there as they are, with the same margin before all but the first.
        lines, start = candidate.text(piece).split("\n"), characters(self.text, places[piece])[0]
        origin = max(self.text.find(lines[0], start), start)
        margin = len(self.helpers.rpartition("\n")[2]) if piece == HELPERS else column_of(self.text, origin)

        def offset(at: int) -> int:
            row = min(self.text.count("\n", origin, at), len(lines) - 1)
            column = column_of(self.text, at) - margin if row else at - origin
            return sum(len(line) + 1 for line in lines[:row]) + min(max(column, 0), len(lines[row]))

        first, last = characters(self.text, span)
        return piece, (offset(first), offset(last))


def column_of(text: str, offset: int) -> int:
    return offset - text.rfind("\n", 0, offset) - 1


def excerpt(text: str, span: Span) -> str:
    """With its further lines as they stand to its first."""
    return textwrap.dedent(" " * column_of(text, span[0]) + text[slice(*span)])


def tidied(script: str) -> str:
    """A script as models and people write it, with or without `by`, as lines from column 0."""
    text = textwrap.dedent(script.replace("\r\n", "\n")).strip("\n")
    if text.split(None, 1)[:1] == ["by"]:
        first, _, rest = text.lstrip().removeprefix("by").partition("\n")
        text = f"{first.strip()}\n{textwrap.dedent(rest)}".strip("\n")
    return "\n".join(line.rstrip() for line in text.rstrip().split("\n"))


def _aligned(lines: list[str], column: int) -> str:
    return "\n".join([lines[0], *(" " * column + line if line else "" for line in lines[1:])])


def wrapped(lines: list[str], column: int) -> list[str]:
    """Breaks long lines as far outside their brackets as it can, and after a comma or a connective if there is one.

    A long line's comment goes above it.
    """
    found: list[str] = []
    for line in lines:
        if column + len(line) <= WIDTH or '"' in line or "/-" in line:
            found.append(line)
            continue
        line, mark, comment = line.partition("--")
        margin = " " * (len(line) - len(line.lstrip())) + "-- "
        found += textwrap.wrap(
            comment.strip(),
            WIDTH - column,
            initial_indent=margin,
            subsequent_indent=margin,
            break_long_words=False,
        )
        line, hanging = line.rstrip(), " " * (len(line) - len(line.lstrip(" ·|")) + 4)
        while column + len(line) > WIDTH:
            within = len(hanging) + 24, WIDTH - column + 1
            if not (
                places := [
                    m.end() for m in [*_BREAK.finditer(line, *within)] or _WORD.finditer(line, *within)
                ]
            ):
                break
            *_, place = min((line.count("(", 0, end) - line.count(")", 0, end), -end, end) for end in places)
            found.append(line[:place])
            line = hanging + line[place + 1 :]
        found += [line] * bool(line or not mark)
    return found


def layouts(skeleton: Skeleton, hole: int, script: str) -> list[str]:
    """Ways to write the script at the hole, the best-looking first and the safe one last."""
    site = skeleton.holes[hole]
    if site.all_goals:
        script = f"all_goals\n{textwrap.indent(script, '  ')}" if "\n" in script else f"all_goals {script}"
    if site.unrun and covered(skeleton.text, site.unrun) not in ("sorry", "admit"):
        # The tactics after `stop` are a person's text, so they stay, as a comment.
        kept = skeleton.text[slice(*characters(skeleton.text, site.span))].split("\n")
        script += "".join(
            f"\n-- {line}" for line in [kept[0], *textwrap.dedent("\n".join(kept[1:])).splitlines()]
        )
    start, stop = characters(skeleton.text, site.span)
    before = (skeleton.lead + skeleton.text[:start]).rpartition("\n")[2]
    after = (skeleton.text[stop:] + skeleton.trail).partition("\n")[0].strip()
    column, indent = len(before), len(before) - len(before.lstrip(" ·"))
    lines = script.split("\n")
    commented = "--" in lines[-1]
    ends_line = not after or after.startswith("--")
    opening = "(" if site.tactic else "(by "
    safe = opening + _aligned(
        [*lines, ")"] if commented else [*lines[:-1], lines[-1] + ")"], column + len(opening)
    )
    if commented and not ends_line:
        return [safe]
    alone = column == indent
    # As an argument, a term without brackets could still check, and mean something else.
    delimited = (skeleton.lead + skeleton.text[:start]).rstrip().endswith(OPENERS) and (
        ends_line or after[0] in ",⟩)]}:"
    )
    word = "" if site.tactic else "by "
    found: list[str] = []
    simple = "--" not in script and not any(line[:1] in " ·|" for line in lines[1:])
    if not site.tactic and len(lines) == 1 and script.startswith("exact "):
        term = script.removeprefix("exact ")
        found += [term] if delimited or " " not in term else []
        found.append(f"({term})")
    if (len(lines) == 1 or (simple and not alone)) and column + len(word + "; ".join(lines) + after) <= WIDTH:
        found += (
            [word + "; ".join(lines)] if site.step or (len(lines) == 1 if site.tactic else delimited) else []
        )
    if site.step and alone:
        found.append(_aligned(wrapped(lines, column), column))
    elif (site.step and before.rstrip().endswith(("by", "=>"))) or not site.tactic:
        # A statement's further lines are indented by four, and its proof by two.
        hanging = (
            skeleton.text[:start].count("\n")
            and before.rstrip().endswith((":= by", ":="))
            and _is_first(skeleton, start)
        )
        inner = (len(skeleton.lead) if hanging else indent) + 2
        block = _aligned(["", *wrapped(lines, inner)], inner)
        found += [word.strip() + block] if (ends_line if site.tactic else delimited) else []
        found += [] if site.tactic or len(lines) == 1 else [f"(by{block})"]
    if site.step:
        found.append(_aligned(lines, column))
    return [*dict.fromkeys(found), safe]


def _is_first(skeleton: Skeleton, start: int) -> bool:
    """Whether the `:=` before `start` ends the statement, and does not belong to a `have` or a field."""
    head = skeleton.text[:start]
    return head.count(":=") == 1 and not any(word in head.split() for word in ("where", "calc", "|"))


def splice(skeleton: Skeleton, candidate: Candidate) -> Splice:
    indent = skeleton.lead if skeleton.lead.isspace() else ""
    helpers = (
        _aligned([*candidate.helpers.split("\n"), "", ""], len(indent)) + indent if candidate.helpers else ""
    )
    edits: list[Edit] = []
    spans: dict[int, Span] = {}
    shift = len(helpers.encode())
    for hole, script in sorted(candidate.proofs.items()):
        # A save can have left the hole with fewer layouts than the candidate was found with.
        ways = layouts(skeleton, hole, script)
        text = ways[min(candidate.layouts.get(hole, SAFE), len(ways) - 1)]
        start, stop = skeleton.holes[hole].span
        edits.append(Edit(*characters(skeleton.text, (start, stop)), text))
        spans[hole] = start + shift, start + shift + len(text.encode())
        shift += len(text.encode()) - (stop - start)
    return Splice(helpers + apply(skeleton.text, edits), edits, helpers, spans)
