"""The statements of a paper, as `plan --paper --dry-run` lists them."""

from collections.abc import Sequence
from pathlib import PurePath

from ...core.paper import Statement

FIRST_WORDS = 72
MAX_LABEL_COLUMN = 32


def _first_words(statement: Statement) -> str:
    words = " ".join(statement.text[:2000].split())
    words = words if len(words) <= FIRST_WORDS else f"{words[:FIRST_WORDS].rsplit(' ', 1)[0]} …"
    title = " ".join(statement.title.split())
    return f"({title[:FIRST_WORDS]}) {words}" if title and title not in words else words


def statements_text(statements: Sequence[Statement]) -> str:
    rows = [(each.label, each.kind, PurePath(each.place).name, _first_words(each)) for each in statements]
    widths = [min(MAX_LABEL_COLUMN, max((len(row[at]) for row in rows), default=0)) for at in range(3)]
    return "\n".join("  ".join(map(str.ljust, row, [*widths, 0])).rstrip() for row in rows)
