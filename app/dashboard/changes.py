"""Dialogs for what changes a file. Lean checks it first, and the person sees the diff before it applies."""

from collections.abc import Callable, Coroutine, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from rich.text import Text
from textual.widget import Widget

from ...core.errors import Problem, Refused
from ..actions.requests import Approve, AskPlanner, Change, ChangeAction, Restate, Suggest
from . import painting
from .dialogs import Confirmation, Dialog
from .field import Field
from .frame import Hint
from .painting import Lines, line, prose


class ChangeDialog(Dialog):
    """With no field it is checked at once. Enter applies exactly what was last checked."""

    def __init__(
        self,
        title: str,
        action: Callable[[str], ChangeAction[Change]],
        field: Field | None = None,
        node: str = "",
    ) -> None:
        """`action` makes the request from the field's text."""
        super().__init__(title)
        self._action, self.field, self.node = action, field, node
        # The request that was checked, and what Lean said to it.
        self.checked: tuple[ChangeAction[Change], Change] | None = None
        self._busy = False

    def body(self) -> Iterable[Widget]:
        return [self.field, self.page] if self.field else [self.page]

    def begin(self) -> None:
        if self.field:
            self.page.show(self.about())
        else:
            self.do_open()

    def about(self) -> Lines:
        """The node's trouble and its goals, to look at while typing."""
        colours, card = self.frame.colours, self.frame.feed.cards.get(self.node)
        if card is None:
            return []
        lines = [
            line(
                painting.mark(card, colours),
                (card.status, colours[card.status]),
                " ",
                card.reason.partition("\n")[0][:300],
            )
        ]
        for hole in card.node.holes[:1]:
            lines += [each for goal in hole.goals for each in (Text(), *painting.goal(goal, colours))]
        return lines if card.node.holes else [*lines, Text(), *painting.lean(card.node.text, colours)]

    def request(self) -> ChangeAction[Change]:
        return self._action(self.field.text.strip() if self.field else "")

    @property
    def answer(self) -> Change | None:
        """What Lean said to the text as it now stands."""
        return self.checked[1] if self.checked and self.checked[0] == self.request() else None

    def hints(self) -> Iterable[Hint]:
        first: list[Hint] = [] if self._busy else [("open", "apply" if self.answer else "check")]
        scrolls = self.page.max_scroll_y > 0
        return [*first, *self.own_hints(), *([("page_down", "more")] if scrolls else []), "back"]

    def own_hints(self) -> Iterable[Hint]:
        return ["newline"] if self.field and self.field.takes_lines else []

    def on_text_area_changed(self) -> None:
        self.redraw()

    def work(self, notice: str, work: Coroutine[Any, Any, None]) -> None:
        async def guarded() -> None:
            try:
                await work
            except (Refused, Problem) as error:
                self.checked = None
                self.page.show(
                    [*prose(str(error), self.frame.colours["refuted"]), Text(), *self.about()], afresh=True
                )
            finally:
                self._busy = False

        self._busy = True
        self.page.show([line((notice, self.frame.colours["proving"])), Text(), *self.about()], afresh=True)
        self.spawn(guarded())

    async def check(self) -> None:
        request, colours = self.request(), self.frame.colours
        answer = await self.frame.send(replace(request, dry=True))
        self.checked = request, answer
        told = prose(
            answer.text or "Lean accepts it, and it reopens nothing.",
            colours["stuck" if answer.doubtful else "proved"],
        )
        self.page.show(
            [*told, Text(), *painting.diff(answer.diff, colours)] if answer.diff else told, afresh=True
        )

    async def _apply(self, request: ChangeAction[Change]) -> None:
        way = (await self.frame.send(request)).way_back
        self.close()
        self.frame.tell(f"Done. To take it back, use {way} ({self.frame.keymap.spelt(way)}).")

    def do_open(self) -> object:
        if self._busy or (self.field and not self.field.text.strip()):
            return None
        if not (answer := self.answer):
            return self.work("Lean is checking…", self.check())
        request = self.request().confirmed(answer)
        if not answer.needs_approval:
            return self.work("Applying…", self._apply(request))
        text = "This changes what a target says. The audit report will show the old statement beside the new one."
        return self.frame.push_screen(
            Confirmation(
                "Change a target?",
                text,
                "approve",
                lambda: self.work("Applying…", self._apply(request)),
            )
        )


class RestateDialog(ChangeDialog):
    def __init__(self, node: str) -> None:
        self.entry = Field("signature", "Binders and type", lines=True)
        super().__init__(f"Edit the statement of {node}", partial(Restate, node), self.entry, node)

    def begin(self) -> None:
        super().begin()
        self.work("Reading the statement…", self._read())

    async def _read(self) -> None:
        signature = (await self.frame.send(Suggest(self.node))).signature
        if not self.entry.text:
            self.entry.fill(signature)
        self.page.show(self.about())


class PlanDialog(ChangeDialog):
    """The planner's lemmas are held, so that they are seen before they are written."""

    def __init__(self, node: str) -> None:
        super().__init__(f"Plan {node}", lambda _: Approve(node), node=node)
        self._asked = False

    def begin(self) -> None:
        text = f"The planner, {self.frame.feed.run.model}, will propose lemmas. This is paid for out of the budget."
        self.page.show([*prose(text), Text(), *self.about()])

    def hints(self) -> Iterable[Hint]:
        return super().hints() if self._asked else [("open", "ask the planner"), "back"]

    async def _ask(self) -> None:
        try:
            await self.frame.send(AskPlanner(self.node, hold=True))
        except (Refused, Problem):
            self._asked = False
            raise
        await self.check()

    def do_open(self) -> object:
        if self._asked:
            return super().do_open()
        self._asked = True
        return self.work(
            "The planner is at work. If you leave, its plan will wait in the inbox.", self._ask()
        )
