"""Two texts beside each other."""

from itertools import zip_longest

from rich.cells import cell_len, chop_cells

from .anchor import Difference
from .text import visible

COLUMN = 46


def side_by_side(difference: Difference, titles: tuple[str, str] = ("original", "now")) -> str:
    def column(title: str, text: str) -> list[str]:
        lines = visible(text or "(not there)").split("\n")
        return [title, *(piece for line in lines for piece in chop_cells(line, COLUMN) or [""])]

    rows = zip_longest(
        column(titles[0], difference.before), column(titles[1], difference.after), fillvalue=""
    )
    return "\n".join(f"{left}{' ' * (COLUMN - cell_len(left))} │ {right}".rstrip() for left, right in rows)
