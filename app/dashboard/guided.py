"""The changes that come with suggestions: a hypothesis, and a split."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from rich.text import Text
from textual.widget import Widget

from ...core.errors import Problem, Refused
from ..actions.requests import Assume, Change, ChangeAction, Split, Suggest, Weigh
from .changes import ChangeDialog
from .field import Field
from .frame import Hint
from .painting import line, spread
from .panes import Rows


@dataclass(frozen=True)
class Offer:
    text: str
    remark: str = ""
    role: str = "muted"
    # What taking it does, if that is not to put its text into the field.
    instead: Callable[[], object] | None = None
    testing: bool = False


class Guided(ChangeDialog):
    """A change with suggestions under its field."""

    def __init__(
        self, title: str, action: Callable[[str], ChangeAction[Change]], field: Field, node: str
    ) -> None:
        super().__init__(title, action, field, node)
        self.entry = field
        self.offers = Rows[Offer]("offers", self._paint, lambda offer: offer.text)
        self.offers.entitle("Suggestions")
        self.offers.empty = "Looking…"

    def body(self) -> Iterable[Widget]:
        return [self.entry, self.offers, self.page]

    def _paint(self, offer: Offer, width: int) -> Text:
        return spread(
            line(" ".join(offer.text.split())), line((offer.remark, self.frame.colours[offer.role])), width
        )

    def begin(self) -> None:
        super().begin()
        self.spawn(self._suggest())

    async def _suggest(self) -> None:
        try:
            offers, self.offers.empty = await self.suggestions(), "There are none."
        except (Refused, Problem) as error:
            offers, self.offers.empty = [], str(error)
        self.offers.show(offers)
        if not self.offers.has_focus:
            self.offers.point(0)

    async def suggestions(self) -> list[Offer]:
        raise NotImplementedError

    def take(self, offer: Offer) -> None:
        self.entry.fill(offer.text)

    def redraw(self) -> None:
        # The diff needs their room.
        if self.offers.display != (wanted := self.answer is None):
            self.offers.display = wanted
        super().redraw()

    def hints(self) -> Iterable[Hint]:
        return [("open", "take"), "next_pane", "back"] if self.offers.has_focus else super().hints()

    def own_hints(self) -> Iterable[Hint]:
        return [
            *([("next_pane", "suggestions")] if self.offers.rows and not self.answer else []),
            *super().own_hints(),
        ]

    def do_open(self) -> object:
        if self.focused is not self.offers:
            return super().do_open()
        if (offer := self.offers.current) and offer.instead:
            self.close()
            return offer.instead()
        if offer:
            self.take(offer)
        return self.set_focus(self.entry)


class AssumeDialog(Guided):
    def __init__(self, node: str) -> None:
        field = Field("binder", "Hypothesis", placeholder="(h : 0 < n)")
        super().__init__(
            f"Add a hypothesis to {node}", lambda text: Assume(node, text, repair=self._repair), field, node
        )
        self._repair = False

    async def suggestions(self) -> list[Offer]:
        """They are tested one by one, until the person has one checked. The first good one fills an empty field."""
        guesses = list((await self.frame.send(Suggest(self.node))).hypotheses)
        good, bad = list[Offer](), list[Offer]()
        while guesses and not (self._busy or self.checked):
            self.offers.show([*good, *(Offer(guess, "testing…", testing=True) for guess in guesses), *bad])
            try:
                found = await self.frame.send(Weigh(self.node, guesses.pop(0)))
            except Refused:
                continue
            if found.still_false:
                bad.append(Offer(found.binder, "still false", "stuck"))
            else:
                good.append(Offer(found.binder, "no counterexample found", "proved"))
                if not self.entry.text:
                    self.entry.fill(found.binder)
        return good + bad

    def take(self, offer: Offer) -> None:
        if offer.testing:
            raise Refused("That one is still being tested.")
        super().take(offer)

    def own_hints(self) -> Iterable[Hint]:
        if self._repair:
            return [("repair", "leave callers")]
        return ["repair"] if self.answer and self.answer.broken else super().own_hints()

    def do_repair(self) -> None:
        if not self._busy:
            self._repair = not self._repair
            self.set_focus(self.entry)
            self.do_open()


def statements_in(text: str) -> list[str]:
    """Each starts at the left margin, with its docstring or its keyword."""
    found: list[str] = []
    for piece in re.split(r"^(?=/--|(?:theorem|lemma|def)\s)", text, flags=re.MULTILINE):
        if found and found[-1].startswith("/--") and found[-1].rstrip().endswith("-/"):
            found[-1] += piece
        elif piece.strip():
            found.append(piece)
    return [each.strip() for each in found]


class SplitDialog(Guided):
    def __init__(self, node: str, plan: Callable[[], object], text: str = "") -> None:
        field = Field("lemmas", "Lemmas", text, "theorem name (n : Nat) : …", lines=True)
        super().__init__(f"Split {node}", lambda text: Split(node, tuple(statements_in(text))), field, node)
        self._plan = plan

    async def suggestions(self) -> list[Offer]:
        leads = (await self.frame.send(Suggest(self.node))).lemmas
        planner = Offer(
            "Ask the planner", "" if self.frame.feed.has_model else "needs a model", instead=self._plan
        )
        return [*(Offer(lead, "an open goal") for lead in leads), planner]

    def take(self, offer: Offer) -> None:
        self.entry.fill(f"{self.entry.text.strip()}\n{offer.text}".strip())
