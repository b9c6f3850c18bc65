"""The commands on a node. Each is an action, or a dialog that leads to one."""

import asyncio
import math
import os
import shlex
from collections.abc import Callable
from functools import partial
from pathlib import Path

from textual.app import SuspendNotSupported

from ...core.board import Card
from ...core.errors import Problem, Refused
from ...core.proposal import ProposalKind
from ..actions.requests import Approve, Cancel, Discard, Drop, GiveHint, Reject, Retry, TryProof
from .changes import ChangeDialog, PlanDialog, RestateDialog
from .consulting import Consultation
from .dialogs import Form
from .field import Field
from .frame import Frame
from .guided import AssumeDialog, SplitDialog

NEEDS_MODEL = "That needs a model: set ANTHROPIC_API_KEY, and start the run without `--model none`."


def number(text: str, what: str) -> float | None:
    """None if the field was left empty."""
    try:
        if math.isfinite(value := float(text.removeprefix("$") or 0)):
            return value if text else None
    except ValueError:
        pass
    raise Refused(f"{what} has to be a number.")


def editor_command(path: Path, line: int) -> list[str]:
    try:
        words = shlex.split(os.environ.get("VISUAL") or os.environ.get("EDITOR") or "") or ["vi"]
    except ValueError as error:
        raise Problem(f"$VISUAL or $EDITOR is not a command: {error}.") from None
    program = Path(words[0]).name
    if program in ("code", "code-insiders", "codium", "cursor"):
        return [*words, "--goto", f"{path}:{line}"]
    return [*words, f"{path}:{line}"] if program in ("subl", "zed", "hx") else [*words, f"+{line}", str(path)]


class Triage:
    def __init__(self, frame: Frame, selected: Callable[[], str]) -> None:
        self._frame, self._selected = frame, selected

    @property
    def _card(self) -> Card:
        if card := self._frame.feed.cards.get(self._selected()):
            return card
        raise Refused("Select a node first.")

    @property
    def _node(self) -> str:
        return self._card.node.name

    def _require_model(self) -> None:
        if not self._frame.feed.has_model:
            raise Problem(NEEDS_MODEL)

    def do_split(self, text: str = "") -> object:
        planner = Triage(self._frame, lambda node=self._node: node)
        return self._frame.push_screen(SplitDialog(self._node, planner.do_plan, text))

    def do_plan(self) -> object:
        self._require_model()
        return self._frame.push_screen(PlanDialog(self._node))

    def do_assume(self) -> object:
        return self._frame.push_screen(AssumeDialog(self._node))

    def do_restate(self) -> object:
        return self._frame.push_screen(RestateDialog(self._node))

    def do_attempt(self, text: str = "") -> object:
        title = "Tactics for its first hole" if len(self._card.node.holes) > 1 else "Tactics"
        field = Field("proof", title, text, "induction n <;> simp", lines=True)
        return self._frame.push_screen(
            ChangeDialog(f"Prove {self._node}", partial(TryProof, self._node), field, self._node)
        )

    def do_hint(self, text: str = "") -> object:
        node = self._node
        about = "A prover that is at work gets it at its next turn, and a stuck node is tried again."
        if not self._frame.feed.has_model:
            about = "It is kept for later: only a model reads hints, and that needs ANTHROPIC_API_KEY."
        field = Field("text", "Hint", text, lines=True)
        return self._frame.push_screen(
            Form(f"Hint for {node}", about, [field], lambda values: GiveHint(node, values["text"]))
        )

    def do_consult(self) -> object:
        own = Triage(self._frame, lambda node=self._node: node)
        screen = Consultation(self._node, own.do_hint, own.do_split, own.do_attempt)
        if not screen.has_history(self._frame.feed.store):
            self._require_model()
        return self._frame.push_screen(screen)

    def do_retry(self) -> object:
        node = self._node
        if not self._frame.feed.has_model:
            return self._frame.act(Retry(node))
        return self._frame.push_screen(
            Form(
                f"Retry {node}",
                "Its failures are forgotten, and so are those of the unfinished nodes under it.",
                [
                    Field("budget", "Budget for each attempt, in dollars", placeholder="as before"),
                    Field("model", "Model", placeholder="as before"),
                ],
                lambda v: Retry(node, budget=number(v["budget"], "The budget"), model=v["model"]),
            )
        )

    def do_cancel(self) -> None:
        self._frame.act(Cancel(self._node))

    def do_approve(self) -> object:
        """A held proof changes no statement, and its diff is on the screen, so one key writes it."""
        waiting = [each.kind for each in self._frame.feed.proposals if each.node == self._node]
        if waiting[:1] == [ProposalKind.PROOF] and not self._card.differences:
            return self._frame.act(Approve(self._node))
        return self._frame.push_screen(
            ChangeDialog(f"Approve {self._node}", lambda _, node=self._node: Approve(node), node=self._node)
        )

    def do_reject(self) -> None:
        self._frame.act(Reject(self._node))

    def do_discard(self) -> object:
        return self._frame.push_screen(
            ChangeDialog(
                f"Discard the plan of {self._node}", lambda _, node=self._node: Discard(node), node=self._node
            )
        )

    def do_drop(self) -> None:
        self._frame.act(Drop(self._node))

    def do_copy(self) -> None:
        self._frame.copy_to_clipboard(self._card.node.text)
        self._frame.tell(f"Copied {self._node}.")

    async def do_edit(self) -> None:
        node = self._card.node
        command = editor_command(
            self._frame.link.location.root / node.file, node.holes[0].line if node.holes else node.line
        )

        async def edit() -> str:
            try:
                await (await asyncio.create_subprocess_exec(*command)).wait()
            except OSError as error:
                return f"Cannot run {command[0]}: {error.strerror}. Set $VISUAL or $EDITOR."
            return ""

        try:
            with self._frame.lending_the_terminal():
                failure = await edit()
        except SuspendNotSupported:
            failure = await edit()
        if failure:
            raise Problem(failure)
