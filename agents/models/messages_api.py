"""The Messages API, through the `anthropic` SDK: at Anthropic, on Bedrock, on Vertex, or at a look-alike."""

import os
from typing import Any

import anthropic
import httpx2
from anthropic.lib.bedrock import AsyncAnthropicBedrock
from anthropic.lib.streaming import AsyncMessageStream
from anthropic.lib.vertex import AsyncAnthropicVertex

from ..job import Model
from .client import Block, ChatMessage, Fatal, Prompt, Transient, credentials_of, key_of
from .meter import Meter
from .refusals import broken, classify, require_stream

CACHED = {"cache_control": {"type": "ephemeral"}}
# Earlier models take no adaptive thinking.
FIRST_ADAPTIVE = 4, 6
# An error in mid-stream comes with status 200. These are the statuses that it would have had before.
STATUSES = {
    "invalid_request_error": 400,
    "validationException": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
}


def _client(model: Model) -> Any:
    """Each try has to be reserved, so the SDK must not retry by itself."""
    options: dict[str, Any] = {"base_url": model.base_url, "max_retries": 0}
    key = key_of(model)
    if model.api == "bedrock":
        key = key if model.key_variable else None
        return AsyncAnthropicBedrock(api_key=key, aws_region=model.region, **options)
    if model.api == "vertex":
        options |= {"project_id": model.project} if model.project else {}
        key = key if model.key_variable else None
        return AsyncAnthropicVertex(access_token=key, region=model.region or "global", **options)
    bearer = not (model.base_url or model.key_variable or os.environ.get("ANTHROPIC_API_KEY"))
    return anthropic.AsyncAnthropic(
        api_key=None if bearer else key, auth_token=key if bearer else None, **options
    )


def _messages(prompt: Prompt) -> list[ChatMessage]:
    messages = [*prompt.messages]
    # The mark before the last finds the previous request's prefix, however many blocks have come since.
    # A conversation without tools ends with its first reply, so caching it would only cost more.
    for at in range(len(messages) - 1, -1, -2)[:2] if prompt.tools else ():
        *earlier, last = messages[at]["content"]
        messages[at] = messages[at] | {"content": [*earlier, last | CACHED]}
    if prompt.pdf:
        source = {"type": "base64", "media_type": "application/pdf", "data": prompt.pdf}
        document = {"type": "document", "source": source} | CACHED
        messages[0] = messages[0] | {"content": [document, *messages[0]["content"]]}
    return messages


def _count(meter: Meter, usage: anthropic.types.Usage) -> None:
    meter.usage.input_tokens, meter.usage.output_tokens = usage.input_tokens, usage.output_tokens
    meter.usage.cache_read_tokens = usage.cache_read_input_tokens or 0
    meter.usage.cache_write_tokens = usage.cache_creation_input_tokens or 0


async def _follow(events: AsyncMessageStream[None], meter: Meter) -> None:
    async for event in events:
        if event.type == "message_start":
            _count(meter, event.message.usage)
            # Hidden thinking may come before any sign of it.
            meter.thinking(True)
            if meter.began:
                await meter.began(meter.usage.cache_read_tokens)
        elif event.type == "content_block_start":
            meter.thinking(event.content_block.type in ("thinking", "redacted_thinking"))
        elif event.type == "text":
            meter.streamed(event.text, "says")
        elif event.type == "thinking":
            meter.streamed(event.thinking, "thinks")
        elif event.type == "signature":
            # It holds the whole of the thinking, encrypted.
            meter.streamed(event.signature)
        elif event.type == "input_json":
            meter.streamed(event.partial_json)


class MessagesClient:
    def __init__(self, model: Model) -> None:
        self._model = model
        try:
            self._client = _client(model)
        except Exception as error:
            raise self._unusable(error) from None

    def _unusable(self, error: Exception) -> Fatal:
        where = credentials_of(self._model)
        return Fatal(
            f"{self._model.name} cannot be used ({str(error)[:300]}). Check its endpoint, and {where}."
        )

    def _refusal(self, error: anthropic.APIStatusError) -> Exception:
        status = error.status_code
        if status == 200:
            status = next((code for kind, code in STATUSES.items() if kind in str(error.body)), status)
        after = error.response.headers.get("retry-after", "")
        wait = float(after) if after.replace(".", "", 1).isdigit() else 0
        return classify(status, error.body or error.message, wait, self._model)

    async def _open(self, prompt: Prompt, max_tokens: int) -> Any:
        model = self._model
        arguments: dict[str, Any] = {"tools": prompt.tools} if prompt.tools else {}
        if model.effort and model.claude_version >= FIRST_ADAPTIVE:
            arguments["thinking"] = {"type": "adaptive", "display": "summarized"}
            arguments["output_config"] = {"effort": model.effort}
        try:
            return await self._client.messages.stream(
                model=model.name,
                max_tokens=max_tokens,
                system=[{"type": "text", "text": prompt.system} | CACHED],
                messages=_messages(prompt),
                **arguments,
            ).__aenter__()
        except anthropic.APIError:
            raise
        except Exception as error:
            # The clouds' own libraries look for credentials here, and each fails in its own way.
            raise self._unusable(error) from None

    async def stream(self, prompt: Prompt, max_tokens: int, meter: Meter) -> tuple[list[Block], str]:
        try:
            async with await self._open(prompt, max_tokens) as stream:
                require_stream(stream.response, self._model)
                await _follow(stream, meter)
                final = await stream.get_final_message()
        except anthropic.APIStatusError as error:
            raise self._refusal(error) from None
        except (anthropic.APIError, httpx2.HTTPError, AssertionError, ValueError, RuntimeError) as error:
            raise broken(error, self._model) from None
        if final.stop_reason is None:
            raise Transient("The reply broke off.")
        _count(meter, final.usage)
        meter.reported = True
        blocks = [block.to_dict(exclude_none=True, warnings=False) for block in final.content]
        return [
            {k: v for k, v in block.items() if k != "parsed_output"} for block in blocks
        ], final.stop_reason
