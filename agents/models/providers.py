"""Which of pydantic-ai's models serves an endpoint with `api = "openai"`, told by its address and the model's name."""

import re

import httpx2
import openai
from pydantic_ai import models
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers.deepseek import DeepSeekProvider
from pydantic_ai.providers.openai import OpenAIProvider
from pydantic_ai.providers.vllm import VLLMProvider

from ..job import Model
from .client import key_of
from .refusals import require_stream

_MISTRAL = re.compile(r"(labs-)?(mi|magi|mini|dev|code|lean)stral-[\w.-]+$")
_OPENAI = re.compile(r"(ft:)?(gpt-\d|o\d|chatgpt|codex)")


def served(model: Model) -> models.Model:
    async def check(response: httpx2.Response) -> None:
        require_stream(response, model)

    name, key = model.name, key_of(model)
    http = openai.DefaultAsyncHttpxClient(event_hooks={"response": [check]})
    # Each try has to be reserved, so the SDK must not retry by itself.
    client = openai.AsyncOpenAI(api_key=key, base_url=model.base_url, max_retries=0, http_client=http)
    host, address = client.base_url.host, str(client.base_url).rstrip("/")
    if address.endswith("/v1") and (host.endswith(".mistral.ai") or _MISTRAL.match(name)):
        from pydantic_ai.models.mistral import MistralModel
        from pydantic_ai.providers.mistral import MistralProvider

        mistral = MistralProvider(api_key=key, base_url=address.removesuffix("/v1"), http_client=http)
        return MistralModel(name, provider=mistral)
    # Without this, a stream that just ends would count as a whole reply.
    profile = OpenAIModelProfile(openai_chat_streaming_requires_finish_reason=True)
    if name.startswith("gemini"):
        profile["supports_thinking"] = not name.startswith(("gemini-1", "gemini-2.0"))
        profile["openai_reasoning_efforts"] = frozenset({"low", "medium", "high"})
        return OpenAIChatModel(name, provider=OpenAIProvider(openai_client=client), profile=profile)
    if host == "api.openai.com" or _OPENAI.match(name):
        provider = OpenAIProvider(openai_client=client)
        # A gateway may have Chat Completions alone, so it gets those unless the model needs more.
        needs_more = (provider.model_profile(name) or {}).get(
            "openai_chat_function_tools_require_reasoning_off"
        )
        if host == "api.openai.com" or needs_more:
            return OpenAIResponsesModel(name, provider=provider)
        return OpenAIChatModel(name, provider=provider, profile=profile)
    if host == "api.deepseek.com" or re.match(r"deepseek-[\w.-]+$", name):
        return OpenAIChatModel(name, provider=DeepSeekProvider(openai_client=client), profile=profile)
    return OpenAIChatModel(name, provider=VLLMProvider(openai_client=client), profile=profile)
