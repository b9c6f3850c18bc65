"""One request to a model: reserved before it starts, streamed, and settled whatever becomes of it."""

import json
import os
import time
from dataclasses import dataclass, field
from functools import cache
from importlib.util import find_spec
from typing import Any

from ...core.budget import Payer, Usage
from ..job import Model
from ..link import Link
from ..protocol import Reserve, Settle, SlowDown

Block = dict[str, Any]
ChatMessage = dict[str, Any]
REPLY_TOKENS = 32_000
# With the supervisor's waits between them, this is about a quarter of an hour.
TRIES = 20


class Fatal(Exception):
    """No request can succeed until the user has mended something."""


class Transient(Exception):
    def __init__(self, cause: str, wait: float = 0) -> None:
        super().__init__(cause)
        self.wait = wait


class TooLong(Exception):
    """The conversation does not fit the model's context."""


class Rejected(Exception):
    """The endpoint will not take this conversation, though it may take others."""


class OutOfMoney(Exception):
    """A request does not fit a budget, or the attempt has been told to make no more."""

    def __init__(self, payer: Payer) -> None:
        whose = {
            Payer.NODE: "its budget ran out",
            Payer.COMMAND: "the command's budget or token limit is too small",
        }
        super().__init__(whose.get(payer, "it was paused, or the run's budget is spent"))
        self.payer = payer


@dataclass(frozen=True)
class Prompt:
    system: str
    tools: list[Block]
    messages: list[ChatMessage]


@dataclass
class Meter:
    """Follows a stream, so that one that breaks is still paid for and its text is in the trace."""

    link: Link
    role: str
    usage: Usage = field(default_factory=Usage)
    _pending: str = ""
    _flushed: float = field(default_factory=time.monotonic)

    def streamed(self, text: str, shown: bool) -> None:
        self.usage.output_tokens += len(text.encode()) // 2 + 1
        self._pending += text if shown else ""
        # Only whole words leave, so that a key in the text is seen whole and can be struck out.
        if time.monotonic() - self._flushed > 0.3 and (space := max(map(self._pending.rfind, " \n"))) > 0:
            self.flush(space + 1)

    def flush(self, length: int | None = None) -> None:
        self.link.note(f"{self.role} says", self._pending[:length])
        self._pending, self._flushed = self._pending[length or len(self._pending) :], time.monotonic()


def key_of(model: Model) -> str | None:
    """A provider's usual key goes only to that provider's usual endpoint."""
    if model.key_variable:
        return os.environ.get(model.key_variable) or None
    if model.base_url:
        return "none"
    if model.api == "openai":
        return os.environ.get("OPENAI_API_KEY") or None
    return os.environ.get("ANTHROPIC_API_KEY") or os.environ.get("ANTHROPIC_AUTH_TOKEN") or None


def _variable(model: Model) -> str:
    return model.key_variable or ("OPENAI_API_KEY" if model.api == "openai" else "ANTHROPIC_API_KEY")


@cache
def _endpoint(model: Model) -> Any:
    if not key_of(model):
        raise Fatal(f"There is no key for {model.name}: set {_variable(model)}.")
    if model.api == "openai":
        if not find_spec("openai"):
            raise Fatal(
                f"{model.name} needs the `openai` package: install formalize with its `openai` extra."
            )
        from .chat_api import ChatEndpoint

        return ChatEndpoint(model)
    from .messages_api import MessagesEndpoint

    return MessagesEndpoint(model)


async def request(
    link: Link, role: str, model: Model, turn: str, prompt: Prompt, prompt_tokens: int
) -> ChatMessage:
    """The reply's `content`, `stop_reason` and `tokens`. `prompt_tokens` is an upper bound."""
    link.replaying = turn in link.replies
    if link.replaying:
        return link.replies.pop(turn)
    for tries_left in reversed(range(TRIES)):
        grant = await link.call(Reserve(role, model.name, prompt_tokens, REPLY_TOKENS))
        if isinstance(grant, Payer):
            raise OutOfMoney(grant)
        meter = Meter(link, role)
        reply: ChatMessage | None = None
        try:
            content, stop_reason = await _endpoint(model).stream(prompt, grant.reply_tokens, meter)
            reply = {
                "content": content,
                "stop_reason": stop_reason,
                "tokens": meter.usage.tokens,
            }
            return reply
        except Transient as error:
            if not tries_left:
                raise Fatal(f"The model's endpoint keeps failing: {error}") from None
            link.note("note", f"{error} Waiting, then trying again.")
            await link.call(SlowDown(error.wait))
        finally:
            meter.flush()
            meter.usage.output_tokens = (
                min(meter.usage.output_tokens, grant.reply_tokens) if not reply else meter.usage.output_tokens
            )
            await link.call(Settle(grant.spend, meter.usage, turn, reply))
    raise AssertionError("the last try returns or raises")


def size(value: object) -> int:
    """No text takes more tokens than it has bytes."""
    return len(json.dumps(value, ensure_ascii=False).encode(errors="replace"))


def classify(status: int, message: str, retry_after: str | None, model: Model) -> Exception:
    """What an HTTP error means for the run."""
    lowered = message.lower()
    if status in (401, 403):
        return Fatal(f"The endpoint refused the key ({message}). Check {_variable(model)}.")
    if status == 402 or any(
        word in lowered for word in ("credit balance", "spend limit", "insufficient_quota")
    ):
        return Fatal(f"The account has no credit left ({message}).")
    if status == 404:
        return Fatal(f"The endpoint does not know the model {model.name} ({message}).")
    if status == 413 or (status == 400 and ("too long" in lowered or "context" in lowered)):
        return TooLong()
    if status in (200, 408, 409, 429) or status >= 500:
        wait = float(retry_after) if retry_after and retry_after.replace(".", "", 1).isdigit() else 0
        return Transient(f"The endpoint is busy ({message}).", wait)
    return Rejected(f"The endpoint rejected the request ({message}).")
