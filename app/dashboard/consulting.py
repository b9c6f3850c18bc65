"""The conversation with the discussion partner about one node."""

from collections.abc import Callable, Iterable

from rich.text import Text
from textual.app import ComposeResult

from ...core.attempt import Rung
from ...core.errors import Problem, Refused
from ...core.note import Note, NoteKind
from ...store.store import Store
from ..actions.answers import QUESTION, lemmas_in, proof_in
from ..actions.requests import Consult
from . import painting
from .bars import Footer, TopBar
from .field import Field
from .frame import BaseScreen, Hint
from .painting import Lines, heading, prose
from .panes import Page

Use = Callable[[str], object]


class Consultation(BaseScreen):
    offers_help = False

    def __init__(self, node: str, hint: Use, split: Use, attempt: Use) -> None:
        super().__init__()
        self._node, self._hint, self._split, self._attempt = node, hint, split, attempt
        self._page, self._bars = Page("conversation", follows=True), (TopBar(), Footer())
        self._page.entitle(f"Consult · {node}")
        self._page.can_focus = False
        self._field = Field("question", "Question", placeholder=QUESTION, lines=True)
        self._answer = self._asking = self._failure = ""
        # The attempt that is streaming, the last piece that has been read of it, and its text so far.
        self._stream = (0, 0, "")
        self._drawn: object = None

    def compose(self) -> ComposeResult:
        yield from (self._bars[0], self._page, self._field, self._bars[1])

    def _notes(self, store: Store) -> list[Note]:
        return store.notes.of(self._node, NoteKind.QUESTION, NoteKind.ADVICE, last=40)

    def has_history(self, store: Store) -> bool:
        return bool(self._notes(store))

    def _streamed(self) -> str | None:
        """None unless the partner is answering."""
        feed = self.frame.feed
        live = [
            each.attempt for each in feed.run.provers if (each.node, each.rung) == (self._node, Rung.PARTNER)
        ]
        if not live:
            return None
        _, last, text = self._stream if self._stream[0] == live[-1] else (0, 0, "")
        rows = [each for each in feed.store.traces.of(live[-1], after=last) if each.kind == "partner says"]
        self._stream = live[-1], rows[-1].id if rows else last, text + "".join(row.text for row in rows)
        return self._stream[2]

    def _lines(self, notes: list[Note], streamed: str | None) -> Lines:
        colours, card = self.frame.colours, self.frame.feed.cards.get(self._node)
        lines = painting.lean(card.node.text, colours) if card else []
        for note in notes:
            if note.kind == NoteKind.QUESTION:
                lines += [*heading("You", colours), *prose(note.text)]
            else:
                lines += [*heading("Partner", colours, "conditional"), *painting.answer(note.text, colours)]
        # The store has the whole answer a moment before the attempt ends.
        is_kept = bool(streamed) and self._answer.startswith((streamed or "").strip())
        if (self._asking or streamed is not None) and not is_kept:
            lines += [*heading("You", colours), *prose(self._asking)] if self._asking else []
            lines += [
                *heading("Partner", colours, "conditional"),
                *painting.answer(f"{streamed or ''} …", colours),
            ]
        return lines + ([Text(), *prose(self._failure, colours["refuted"])] if self._failure else [])

    def redraw(self) -> None:
        notes, streamed = self._notes(self.frame.feed.store), self._streamed()
        self._answer = next((note.text for note in reversed(notes) if note.kind == NoteKind.ADVICE), "")
        state = [note.id for note in notes], streamed, self._asking, self._failure, self.frame.colours
        if state != self._drawn:
            self._drawn = state
            self._page.show(self._lines(notes, streamed))
        for bar in self._bars:
            bar.redraw()

    def hints(self) -> Iterable[Hint]:
        uses = {
            "as_hint": self._answer,
            "as_split": lemmas_in(self._answer),
            "as_proof": proof_in(self._answer),
        }
        ask: list[Hint] = [] if self._asking else [("open", "ask")]
        return [
            *ask,
            *(name for name, found in uses.items() if found),
            "back",
            ("page_up", "earlier"),
            "newline",
        ]

    def handlers(self) -> Iterable[object]:
        return self._page, self, self.frame

    async def _ask(self, question: str) -> None:
        try:
            await self.frame.send(Consult(self._node, question))
        except (Refused, Problem) as error:
            self._failure = str(error)
            self._field.fill(self._field.text or question)
        finally:
            self._asking = ""

    def do_open(self) -> None:
        if not self._asking:
            self._asking, self._failure = self._field.text.strip() or QUESTION, ""
            self._field.fill("")
            self._page.do_last()
            self.spawn(self._ask(self._asking))

    def _use(self, use: Use, text: str, what: str) -> object:
        if not text:
            raise Refused(f"The last answer holds no {what}." if self._answer else "There is no answer yet.")
        return use(text)

    def do_as_hint(self) -> object:
        return self._use(self._hint, self._answer, "text")

    def do_as_split(self) -> object:
        return self._use(self._split, "\n".join(lemmas_in(self._answer)), "lemma")

    def do_as_proof(self) -> object:
        return self._use(self._attempt, proof_in(self._answer), "proof")
