"""Requests to a model: each is reserved before it starts, streamed, and settled whatever becomes of it."""

import asyncio
import contextlib
import json
import os
from dataclasses import dataclass, replace
from functools import cache, partial
from importlib.util import find_spec
from typing import Any, Protocol

from ...core.budget import SHORTEST_REPLY, Payer
from ..job import Model
from ..link import Link
from ..protocol import Grant, Reserve, Settle, SlowDown, TopUp
from .meter import Meter

Block = dict[str, Any]
ChatMessage = dict[str, Any]
# For each API but Anthropic's own: the extra that it needs, and a module of that.
EXTRAS = {"openai": "pydantic_ai", "bedrock": "boto3", "vertex": "google.auth"}
# No reply is given less room than this to make it fit a context.
NARROWEST_REPLY = 1024
# How long a stream may run on while the supervisor decides whether there is money for it.
TOP_UP_SECONDS = 5


class Fatal(Exception):
    """No request can succeed until the user has mended something."""


class Transient(Exception):
    def __init__(self, cause: str, wait: float = 0) -> None:
        super().__init__(cause)
        self.wait = wait


class TooLong(Exception):
    """The conversation does not fit the model's context."""


class NoRoom(TooLong):
    """The room that was asked for the reply is more than the model gives."""


class Rejected(Exception):
    """The endpoint will not take this conversation, though it may take others."""


class StaleThinking(Rejected):
    """The endpoint no longer accepts the thinking of the conversation's earlier replies."""


class OutOfMoney(Exception):
    """A request does not fit a budget, or the attempt has been told to make no more."""

    def __init__(self, payer: Payer) -> None:
        whose = {
            Payer.NODE: "its budget ran out",
            Payer.COMMAND: "the command's budget or token limit is too small",
        }
        super().__init__(whose.get(payer, "it was paused, or the run's budget is spent"))
        self.payer = payer


class _CacheMissed(Exception):
    """The prompt was not in the cache, and the budget has no room for both it and the reply."""


@dataclass
class Prompt:
    """In the Messages API's terms, whichever API it goes to."""

    system: str
    tools: list[Block]
    messages: list[ChatMessage]
    # A document that goes before the first message's text, in base 64.
    pdf: str = ""

    def estimate(self) -> int:
        """The tokens of its text, on the high side."""
        return size([self.system, self.tools, self.messages]) // 2


class ModelClient(Protocol):
    async def stream(self, prompt: Prompt, max_tokens: int, meter: Meter) -> tuple[list[Block], str]:
        """The reply's content, and why it stopped."""
        ...


def key_of(model: Model) -> str | None:
    """A provider's usual key goes only to that provider's usual endpoint. `none` is for one that takes no key."""
    if model.key_variable:
        return os.environ.get(model.key_variable) or None
    if model.base_url or model.api in ("bedrock", "vertex"):
        return "none"
    if model.api == "openai":
        return os.environ.get("OPENAI_API_KEY") or None
    return os.environ.get("ANTHROPIC_API_KEY") or os.environ.get("ANTHROPIC_AUTH_TOKEN") or None


def credentials_of(model: Model) -> str:
    """Where a person should look if the key is refused."""
    clouds = {"bedrock": "your AWS credentials", "vertex": "your Google Cloud credentials"}
    usual = "OPENAI_API_KEY" if model.api == "openai" else "ANTHROPIC_API_KEY"
    own = "the endpoint's `key_variable`" if model.base_url else usual
    return model.key_variable or clouds.get(model.api, own)


def _is_installed(module: str) -> bool:
    try:
        return bool(find_spec(module))
    except ModuleNotFoundError:
        return False


@cache
def client_for(model: Model) -> ModelClient:
    if not key_of(model):
        raise Fatal(f"There is no key for {model.name}: set {credentials_of(model)}.")
    if model.api in EXTRAS and not _is_installed(EXTRAS[model.api]):
        raise Fatal(f"{model.name} needs more packages: install formalize with its `{model.api}` extra.")
    if model.api == "openai":
        from .other_apis import OtherClient

        return OtherClient(model)
    from .messages_api import MessagesClient

    return MessagesClient(model)


class Requester:
    """Makes the requests of one conversation."""

    def __init__(self, link: Link, role: str, model: Model) -> None:
        self._link, self._role, self._model = link, role, model
        # How much of the next prompt should be in the cache, and the most room that the endpoint gives a reply.
        self._cached, self._room = 0, model.reply_tokens

    def start_afresh(self) -> None:
        """The next prompt does not continue the last one."""
        self._cached, self._room = 0, self._model.reply_tokens

    async def request(self, turn: str, prompt: Prompt, tokens: int, sent: dict[str, Any]) -> ChatMessage:
        """The reply's `content`, `stop_reason` and `tokens`. `tokens` is the most that the prompt can take.

        The reply is stored under `turn`, along with `sent`. An outage is waited out, however long it lasts.
        """
        link, model = self._link, self._model
        while True:
            room = self._room
            if not model.claude_version:
                # Other servers refuse a request whose prompt and reply might not fit together.
                left = model.context_tokens - min(tokens, prompt.estimate())
                room = min(room, max(left, NARROWEST_REPLY))
            least = min(room, model.reply_tokens // 4 if model.effort else SHORTEST_REPLY)
            grant = await link.call(Reserve(self._role, model, tokens, room, least, self._cached))
            if isinstance(grant, Payer):
                raise OutOfMoney(grant)
            try:
                return await self._paid(grant, turn, prompt, sent)
            except Transient as error:
                link.note("note", f"{error} Waiting, then trying again.")
                await link.call(SlowDown(model.name, error.wait, str(error)))
            except NoRoom:
                if grant.reply_tokens <= NARROWEST_REPLY:
                    raise
                self._room = max(grant.reply_tokens // 2, NARROWEST_REPLY)
            except _CacheMissed:
                link.note("note", "The prompt was no longer cached, so its reply has to be reserved again.")
                self._cached = 0

    async def _paid(self, grant: Grant, turn: str, prompt: Prompt, sent: dict[str, Any]) -> ChatMessage:
        meter = Meter(self._link.note, self._role, partial(self._began, grant))
        reply: ChatMessage = {}
        try:
            content, stop = await client_for(self._model).stream(prompt, grant.reply_tokens, meter)
            if stop == "model_context_window_exceeded":
                raise TooLong
            reply = {"content": content, "stop_reason": stop, "tokens": meter.usage.tokens}
        finally:
            meter.flush()
            usage = meter.usage
            if not meter.reported:
                usage = replace(usage, output_tokens=min(meter.estimate(), grant.reply_tokens))
            await self._link.call(Settle(grant.spend, usage, turn, reply | {"sent": sent} if reply else None))
        # Only Anthropic's own API both says at once what was cached, and stops billing when it is hung up on.
        if self._model.api == "anthropic" and not self._model.base_url:
            self._cached = usage.cache_read_tokens + usage.cache_write_tokens
        return reply

    async def _began(self, grant: Grant, cached: int) -> None:
        if cached < self._cached:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(TOP_UP_SECONDS):
                    if await self._link.call(TopUp(grant.spend)):
                        return
            raise _CacheMissed


def size(value: object) -> int:
    """No text takes more tokens than it has bytes."""
    return len(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
