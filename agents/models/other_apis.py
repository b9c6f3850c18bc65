"""Every API but the Messages API, through pydantic-ai's model layer, which knows what each provider needs."""

import json
import warnings

import httpx2
import openai
from pydantic_ai import exceptions, messages
from pydantic_ai.direct import model_request_stream
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.models.openai import OpenAIResponsesModel, OpenAIResponsesModelSettings
from pydantic_ai.tools import ToolDefinition

from ...core.budget import Usage
from ..job import Model
from .client import Block, ChatMessage, Fatal, Prompt, Rejected, Transient
from .meter import Meter
from .providers import served
from .refusals import broken, classify

STOPS = {"length": "max_tokens", "content_filter": "refusal", "tool_call": "tool_use"}
_STORED = messages.ModelMessagesTypeAdapter
# A provider does without a setting that it cannot honour, and says itself when a model is gone.
for _kind in (exceptions.UnsupportedSettingWarning, exceptions.DeprecatedModelWarning):
    warnings.filterwarnings("ignore", category=_kind)


def _arguments(call: messages.ToolCallPart) -> object:
    try:
        return json.loads(call.args_as_json_str())
    except ValueError:
        return {"malformed": call.args}


def _blocks(response: messages.ModelResponse) -> list[Block]:
    """Its thinking block holds the whole response, since each provider wants other parts of that sent back."""
    whole = _STORED.dump_python([response], mode="json")[0]
    blocks: list[Block] = [{"type": "thinking", "signature": whole}]
    for part in response.parts:
        if isinstance(part, messages.TextPart):
            blocks.append({"type": "text", "text": part.content})
        elif isinstance(part, messages.ToolCallPart):
            call = {"id": part.tool_call_id, "name": part.tool_name, "input": _arguments(part)}
            blocks.append({"type": "tool_use"} | call)
    return blocks


def _response(blocks: list[Block]) -> messages.ModelResponse:
    """The response as it came, unless the loop has had to change it."""
    for block in blocks:
        if block["type"] == "thinking":
            whole = _STORED.validate_python([block["signature"]])[0]
            assert isinstance(whole, messages.ModelResponse)
            if blocks[1:] == [b for b in _blocks(whole)[1:] if b["type"] != "text" or b["text"].strip()]:
                return whole
    return messages.ModelResponse(
        [
            messages.TextPart(block["text"])
            if block["type"] == "text"
            else messages.ToolCallPart(block["name"], block["input"], block["id"])
            for block in blocks
            if block["type"] in ("text", "tool_use")
        ]
    )


def _history(system: str, chat: list[ChatMessage]) -> list[messages.ModelMessage]:
    names = {b["id"]: b["name"] for message in chat for b in message["content"] if b["type"] == "tool_use"}
    history: list[messages.ModelMessage] = []
    for message in chat:
        blocks: list[Block] = message["content"]
        if message["role"] == "assistant":
            history.append(_response(blocks))
            continue
        parts: list[messages.ModelRequestPart] = [] if history else [messages.SystemPromptPart(system)]
        parts += [
            messages.ToolReturnPart(names[block["tool_use_id"]], block["content"], block["tool_use_id"])
            for block in blocks
            if block["type"] == "tool_result"
        ]
        if text := "\n\n".join(block["text"] for block in blocks if block["type"] == "text"):
            parts.append(messages.UserPromptPart(text))
        history.append(messages.ModelRequest(parts))
    return history


def _follow(event: messages.ModelResponseStreamEvent, meter: Meter) -> None:
    if isinstance(event, messages.PartStartEvent):
        part = event.part
        meter.thinking(isinstance(part, messages.ThinkingPart))
        if isinstance(part, messages.TextPart | messages.ThinkingPart):
            meter.streamed(part.content, "says" if isinstance(part, messages.TextPart) else "thinks")
        elif isinstance(part, messages.ToolCallPart):
            meter.streamed(str(part.args or ""))
    elif isinstance(event, messages.PartDeltaEvent):
        delta = event.delta
        if isinstance(delta, messages.TextPartDelta | messages.ThinkingPartDelta):
            verb = "says" if isinstance(delta, messages.TextPartDelta) else "thinks"
            meter.streamed(delta.content_delta or "", verb)
        elif isinstance(delta, messages.ToolCallPartDelta):
            meter.streamed(str(delta.args_delta or ""))


class OtherClient:
    def __init__(self, model: Model) -> None:
        self._model, self._served = model, served(model)
        self._summaries = isinstance(self._served, OpenAIResponsesModel)

    def _settings(self, max_tokens: int) -> OpenAIResponsesModelSettings:
        settings = OpenAIResponsesModelSettings(max_tokens=max_tokens, max_retries=0)
        if self._model.effort:
            settings["thinking"] = self._model.effort
        if isinstance(self._served, OpenAIResponsesModel):
            settings["openai_store"] = False
        if self._summaries:
            settings["thinking_summary"] = True
        return settings

    async def _response(self, prompt: Prompt, max_tokens: int, meter: Meter) -> messages.ModelResponse:
        tools = [
            ToolDefinition(
                name=tool["name"],
                description=tool["description"],
                parameters_json_schema=tool["input_schema"],
                strict=False,
            )
            for tool in prompt.tools
        ]
        settings = self._settings(max_tokens)
        # Some providers send nothing at all until the thinking is done.
        meter.thinking(True)
        try:
            async with model_request_stream(
                self._served,
                _history(prompt.system, prompt.messages),
                model_settings=settings,
                model_request_parameters=ModelRequestParameters(function_tools=tools),
                instrument=False,
            ) as stream:
                # These APIs report usage only at the end, if at all.
                meter.usage.input_tokens = prompt.estimate()
                async for event in stream:
                    _follow(event, meter)
                return stream.get()
        finally:
            # A request that got no stream is not billed.
            meter.reported = not meter.usage.input_tokens

    async def stream(self, prompt: Prompt, max_tokens: int, meter: Meter) -> tuple[list[Block], str]:
        summaries = self._summaries
        try:
            response = await self._response(prompt, max_tokens, meter)
        except exceptions.ModelHTTPError as error:
            # OpenAI shows its summaries to verified organisations alone.
            if summaries and "reasoning summaries" in str(error.body):
                self._summaries = False
                return await self.stream(prompt, max_tokens, meter)
            raise classify(error.status_code, error.body, error.retry_after or 0, self._model) from None
        except exceptions.ContentFilterError as error:
            raise Rejected(f"The endpoint rejected the request ({error.message[:300]}).") from None
        except exceptions.UserError as error:
            raise Fatal(f"{self._model.name} cannot be used ({error.message[:300]}).") from None
        except (exceptions.ModelRequestRejectedError, exceptions.ModelQuotaExceededError) as error:
            raise classify(400, error.body or error.message, 0, self._model) from None
        except (exceptions.AgentRunError, openai.APIError, httpx2.HTTPError, ValueError) as error:
            raise broken(error, self._model) from None
        if response.finish_reason in (None, "error") or response.state != "complete":
            raise Transient("The reply broke off.")
        if (used := response.usage).input_tokens:
            read, written = used.cache_read_tokens, used.cache_write_tokens
            meter.usage = Usage(used.input_tokens - read - written, used.output_tokens, read, written)
            meter.reported = True
        return _blocks(response), STOPS.get(response.finish_reason or "", "end_turn")
