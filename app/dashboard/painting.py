"""Lean, goals, diffs and prose as coloured lines. Whatever they hold is shown, and never read as markup."""

from functools import cache, lru_cache

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name  # pyright: ignore[reportUnknownVariableType]
from pygments.token import Comment, Generic, Keyword, Literal, Operator
from rich.style import Style
from rich.text import Text

from ...core.anchor import Difference
from ...core.board import Card
from ...core.text import clip, visible
from ..reports.views import GLYPHS
from .colours import Colours

Lines = list[Text]
MAX_CHARACTERS = 30_000
_ROLES = (
    (Comment, "comment"),
    (Generic.Error, "stuck"),
    (Keyword, "keyword"),
    (Literal, "literal"),
    (Operator, "operator"),
)


def _safe(text: str, limit: int = MAX_CHARACTERS) -> str:
    return visible(clip(text, limit)).expandtabs(2)


def line(*parts: str | tuple[str, Style]) -> Text:
    text = Text(end="")
    for part in parts:
        words, style = (part, None) if isinstance(part, str) else part
        text.append(_safe(words).replace("\n", " "), style)
    return text


def prose(text: str, style: Style | None = None, indent: str = "", limit: int = MAX_CHARACTERS) -> Lines:
    return [Text.assemble(indent, (each, style or "")) for each in _safe(text, limit).splitlines()]


def heading(title: str, colours: Colours, role: str = "accent") -> Lines:
    return [Text(), line((title, colours.bold(role)))]


@cache
def _lexer() -> Lexer:
    return get_lexer_by_name("lean4", stripnl=False, ensurenl=False)


@lru_cache(maxsize=64)
def _highlighted(text: str, colours: Colours) -> tuple[Text, ...]:
    lines = [Text()]
    for token, words in _lexer().get_tokens(_safe(text)):
        role = next((role for kind, role in _ROLES if token in kind), None)
        for index, piece in enumerate(words.split("\n")):
            lines += [Text()] if index else []
            lines[-1].append(piece, colours[role] if role else None)
    return tuple(lines)


def lean(text: str, colours: Colours) -> Lines:
    return list(_highlighted(text, colours))


def goal(text: str, colours: Colours) -> Lines:
    """As in the infoview."""
    lines = prose(text)
    for each in lines:
        each.highlight_regex(r"^[^\s⊢][^:]*(?= :)", colours["literal"])
        each.highlight_regex(r"^case .*", colours["comment"])
        each.highlight_regex(r"^⊢", colours.bold("accent"))
    return lines


def diff(text: str, colours: Colours) -> Lines:
    lines: Lines = []
    rows = _safe(text, 10 * MAX_CHARACTERS).splitlines()
    for row, following in zip(rows, [*rows[1:], ""], strict=False):
        if row.startswith("--- ") and following == f"+++ {row[4:]}":
            continue
        if row.startswith("+++ ") and following.startswith("@@"):
            lines.append(line((row[4:], colours.bold())))
        else:
            lines.append(
                line((row, colours[{"+": "added", "-": "removed", "@": "muted"}.get(row[:1], "foreground")]))
            )
    return lines


def difference(found: Difference, colours: Colours) -> Lines:
    before = prose(found.before or "(not there)", colours["removed"], "- ")
    return before + prose(found.after or "(not there)", colours["added"], "+ ")


def answer(text: str, colours: Colours) -> Lines:
    """A model's prose, with its code blocks highlighted."""
    lines: Lines = []
    for index, part in enumerate(text.split("```")):
        code = part.partition("\n")[2].rstrip("\n")
        lines += [Text("  ") + each for each in lean(code, colours)] if index % 2 else prose(part.strip("\n"))
    return lines


def mark(card: Card, colours: Colours) -> tuple[str, Style]:
    return f"{GLYPHS[card.status]} ", colours.bold(card.status)


def spread(left: Text, right: Text, width: int) -> Text:
    """`right` stands at the right edge, and `left` is cut short to make room for it."""
    left.truncate(max(width - right.cell_len - bool(right), 1), overflow="ellipsis", pad=True)
    return Text.assemble(left, " " if right else "", right)


def duration(seconds: float) -> str:
    whole = max(int(seconds), 0)
    return f"{whole}s" if whole < 100 else f"{whole // 60}m" if whole < 6000 else f"{whole // 3600}h"


def amount(number: int) -> str:
    return (
        str(number)
        if number < 1000
        else f"{number / 1e3:.0f}k"
        if number < 999_500
        else f"{number / 1e6:.1f}M"
    )
