"""Library search, in a dialog."""

from collections.abc import Iterable

from rich.text import Text
from textual.widget import Widget

from ...core.errors import Problem, Refused
from ...core.hit import listed
from ..actions.requests import FindDeclarations
from . import painting
from .dialogs import Dialog
from .field import Field
from .frame import Hint
from .painting import Lines, line, prose

ABOUT = "A part of a name (`add_comm`), a type pattern (`_ ++ [] = _`), or some words."


class SearchDialog(Dialog):
    def __init__(self) -> None:
        super().__init__("Search the library")
        self._field = Field("query")

    def body(self) -> Iterable[Widget]:
        return [self._field, self.page]

    def begin(self) -> None:
        self.page.show(prose(ABOUT, self.frame.colours["muted"]))

    def hints(self) -> Iterable[Hint]:
        return [("open", "search"), ("page_down", "more"), "back"]

    def handlers(self) -> Iterable[object]:
        return self.page, self

    async def _search(self, query: str) -> None:
        colours, lines = self.frame.colours, Lines()
        try:
            hits = await self.frame.send(FindDeclarations(query, 20))
        except (Refused, Problem) as error:
            self.page.show(prose(str(error), colours["refuted"]), afresh=True)
            return
        for hit in hits:
            about = " ".join([hit.module, *hit.doc.split()[:40]])
            lines += [
                *painting.lean(hit.statement, colours),
                line((f"  {about}", colours["muted"])),
                Text(),
            ]
        self.page.show(lines[:-1] or prose(listed(hits)), afresh=True)

    def do_open(self) -> None:
        if query := self._field.text.strip():
            self.page.show(
                prose("Searching… The first search builds the index.", self.frame.colours["proving"])
            )
            self.run_worker(self._search(query), exclusive=True)
