"""The Chat Completions API, through the `openai` SDK. The loop's own messages are the Messages API's."""

import json
from typing import Any

import httpx2
import openai

from ..job import Model
from .client import Block, ChatMessage, Meter, Prompt, Transient, classify, key_of

STOPS = {"length": "max_tokens", "content_filter": "refusal", "tool_calls": "tool_use"}


def _converted(message: ChatMessage) -> list[ChatMessage]:
    blocks: list[Block] = message["content"]
    text = "\n\n".join(block["text"] for block in blocks if block["type"] == "text")
    if message["role"] == "assistant":
        calls = [
            {
                "id": b["id"],
                "type": "function",
                "function": {"name": b["name"], "arguments": json.dumps(b["input"])},
            }
            for b in blocks
            if b["type"] == "tool_use"
        ]
        return [{"role": "assistant", "content": text, **({"tool_calls": calls} if calls else {})}]
    results = [b for b in blocks if b["type"] == "tool_result"]
    answers = [{"role": "tool", "tool_call_id": b["tool_use_id"], "content": b["content"]} for b in results]
    return answers + ([{"role": "user", "content": text}] if text else [])


def _arguments(text: str) -> object:
    try:
        return json.loads(text or "{}")
    except ValueError:
        return {"malformed": text}


class ChatEndpoint:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._client: Any = openai.AsyncOpenAI(api_key=key_of(model), base_url=model.base_url, max_retries=0)

    async def stream(self, prompt: Prompt, max_tokens: int, meter: Meter) -> tuple[list[Block], str]:
        messages = [
            {"role": "system", "content": prompt.system},
            *(m for each in prompt.messages for m in _converted(each)),
        ]
        tools = [
            {
                "type": "function",
                "function": {
                    "name": t["name"],
                    "description": t["description"],
                    "parameters": t["input_schema"],
                },
            }
            for t in prompt.tools
        ]
        text, finish = "", None
        calls: dict[int, dict[str, str]] = {}
        try:
            chunks = await self._client.chat.completions.create(
                model=self._model.name,
                messages=messages,
                max_completion_tokens=max_tokens,
                stream=True,
                stream_options={"include_usage": True},
                **({"tools": tools} if tools else {}),
            )
            # This API reports usage only at the end, if at all.
            meter.usage.input_tokens = len(json.dumps([messages, tools], ensure_ascii=False)) // 2
            async for chunk in chunks:
                for choice in chunk.choices:
                    finish = choice.finish_reason or finish
                    text += (piece := choice.delta.content or "")
                    meter.streamed(piece, shown=True)
                    for part in choice.delta.tool_calls or ():
                        call = calls.setdefault(part.index, {"id": "", "name": "", "arguments": ""})
                        call["id"] = part.id or call["id"]
                        call["name"] += (part.function and part.function.name) or ""
                        call["arguments"] += (piece := (part.function and part.function.arguments) or "")
                        meter.streamed(piece, shown=False)
                if usage := chunk.usage:
                    cached = (usage.prompt_tokens_details and usage.prompt_tokens_details.cached_tokens) or 0
                    meter.usage.input_tokens, meter.usage.cache_read_tokens = (
                        usage.prompt_tokens - cached,
                        cached,
                    )
                    meter.usage.output_tokens = usage.completion_tokens
        except openai.APIStatusError as error:
            raise classify(
                error.status_code, error.message[:300], error.response.headers.get("retry-after"), self._model
            ) from None
        except (openai.APIError, httpx2.HTTPError, ValueError) as error:
            raise Transient(f"The reply broke off ({str(error)[:200]}).") from None
        if finish is None:
            raise Transient("The reply broke off.")
        used = [
            {"type": "tool_use", "id": c["id"], "name": c["name"], "input": _arguments(c["arguments"])}
            for c in calls.values()
        ]
        return [{"type": "text", "text": text}, *used], STOPS.get(finish, "end_turn")
