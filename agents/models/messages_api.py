"""The Messages API, through the `anthropic` SDK."""

import os
from typing import Any

import anthropic
import httpx2

from ..job import Model
from .client import Block, Meter, Prompt, Transient, classify, key_of

CACHED = {"cache_control": {"type": "ephemeral"}}


class MessagesEndpoint:
    def __init__(self, model: Model) -> None:
        self._model = model
        bearer = not (model.base_url or model.key_variable or os.environ.get("ANTHROPIC_API_KEY"))
        # Each try has to be reserved, so the SDK must not retry by itself.
        self._client = anthropic.AsyncAnthropic(
            api_key=None if bearer else key_of(model),
            auth_token=key_of(model) if bearer else None,
            base_url=model.base_url,
            max_retries=0,
        )

    async def stream(self, prompt: Prompt, max_tokens: int, meter: Meter) -> tuple[list[Block], str]:
        # The tools and the system prompt are the same for every node, and a conversation only grows.
        *earlier, last = prompt.messages
        marked = {**last, "content": [*last["content"][:-1], last["content"][-1] | CACHED]}
        arguments: dict[str, Any] = {
            "system": [{"type": "text", "text": prompt.system} | CACHED],
            "messages": [*earlier, marked],
            **({"tools": prompt.tools} if prompt.tools else {}),
        }
        try:
            async with self._client.messages.stream(
                model=self._model.name, max_tokens=max_tokens, **arguments
            ) as stream:
                async for event in stream:
                    if event.type == "message_start":
                        _count(meter, event.message.usage)
                    elif event.type == "text":
                        meter.streamed(event.text, shown=True)
                    elif event.type == "thinking":
                        meter.streamed(event.thinking, shown=False)
                    elif event.type == "input_json":
                        meter.streamed(event.partial_json, shown=False)
                final = await stream.get_final_message()
        except anthropic.APIStatusError as error:
            body: Any = error.body
            told = (
                str(body["error"].get("message"))
                if hasattr(body, "get") and hasattr(body.get("error"), "get")
                else ""
            )
            retry_after = error.response.headers.get("retry-after")
            raise classify(
                error.status_code, (told or error.message)[:300], retry_after, self._model
            ) from None
        except (anthropic.APIError, httpx2.HTTPError, AssertionError, ValueError, RuntimeError) as error:
            raise Transient(f"The reply broke off ({str(error)[:200] or type(error).__name__}).") from None
        if final.stop_reason is None:
            raise Transient("The reply broke off.")
        _count(meter, final.usage)
        blocks = [block.to_dict(exclude_none=True, warnings=False) for block in final.content]
        return [
            {k: v for k, v in block.items() if k != "parsed_output"} for block in blocks
        ], final.stop_reason


def _count(meter: Meter, usage: anthropic.types.Usage) -> None:
    meter.usage.input_tokens, meter.usage.output_tokens = usage.input_tokens, usage.output_tokens
    meter.usage.cache_read_tokens = usage.cache_read_input_tokens or 0
    meter.usage.cache_write_tokens = usage.cache_creation_input_tokens or 0
