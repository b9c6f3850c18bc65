"""Library search, in a dialog."""

from collections.abc import Iterable

from rich.text import Text
from textual.widget import Widget

from ...core.errors import Problem, Refused
from ...core.hit import Findings
from ...core.node import Node
from ..actions.requests import Action, FindDeclarations, FindForGoal
from . import painting
from .dialogs import Dialog
from .field import Field
from .frame import Hint
from .painting import Lines, line, prose

ABOUT = "A part of a name (`add_comm`), Loogle's syntax (`_ ++ [] = _`), or some words."
MOST_HITS = 20


class SearchDialog(Dialog):
    def __init__(self, node: Node | None) -> None:
        """`node` is the one that was selected."""
        super().__init__("Search the library")
        self._node, self._hole = node, 0
        self._field = Field("query")

    def body(self) -> Iterable[Widget]:
        return [self._field, self.page]

    def begin(self) -> None:
        self.page.show(prose(ABOUT, self.frame.colours["muted"]))

    def hints(self) -> Iterable[Hint]:
        goal: list[Hint] = ["from_goal"] if self._node and self._node.holes else []
        return [("open", "search"), *goal, ("page_down", "more"), "back"]

    def handlers(self) -> Iterable[object]:
        return self.page, self

    async def _search(self, action: Action[Findings], about: str) -> None:
        colours = self.frame.colours
        try:
            found = await self.frame.send(action)
        except (Refused, Problem) as error:
            self.page.show(prose(str(error), colours["refuted"]), afresh=True)
            return
        lines = Lines()
        for text, role in ((about, "muted"), (found.heading, "stuck")):
            lines += [*prose(text, colours[role]), Text()] if text else []
        for hit in found.hits:
            place = " ".join([hit.module, *hit.doc.split()[:40]])
            lines += [*painting.lean(hit.statement, colours), line((f"  {place}", colours["muted"]))]
            lines += [line((f"  {hit.tactic}", colours["accent"]))] if hit.tactic else []
            lines.append(Text())
        self.page.show(lines[:-1], afresh=True)

    def _start(self, action: Action[Findings], about: str = "") -> None:
        self.page.show(prose("Searching… The first search builds the index.", self.frame.colours["proving"]))
        self.run_worker(self._search(action, about), exclusive=True)

    def do_open(self) -> None:
        if query := self._field.text.strip():
            self._start(FindDeclarations(query, MOST_HITS))

    def do_from_goal(self) -> None:
        """Each press takes the node's next hole."""
        if not (node := self._node):
            raise Refused("Select a node first.")
        self._hole = self._hole % max(len(node.holes), 1) + 1
        which = f", hole {self._hole} of {len(node.holes)}" if len(node.holes) > 1 else ""
        self._start(FindForGoal(node.name, self._hole, MOST_HITS), f"For the goal of {node.name}{which}:")
