"""The Chat Completions API, with the demands of the provider that the model's name points to."""

import re

from .exchange import Refusal, arguments, pieces, server_sent, signed, tokens, written

MISTRALS_FIELDS = {"model", "messages", "tools", "tool_choice", "stream", "max_tokens", "reasoning_effort"}
MISTRALS_FIELDS |= {
    "n",
    "top_p",
    "temperature",
    "stop",
    "random_seed",
    "frequency_penalty",
    "presence_penalty",
    "safe_prompt",
    "parallel_tool_calls",
}


def _provider(body):
    prefixes = {"gpt-": "openai", "deepseek-": "deepseek", "gemini-": "gemini", "magistral-": "mistral"}
    return next((name for prefix, name in prefixes.items() if body["model"].startswith(prefix)), "vllm")


def _most(body):
    """DeepSeek ignores the newer of the two names."""
    newer = None if _provider(body) == "deepseek" else body.get("max_completion_tokens")
    return body.get("max_tokens") or newer or 10**6


def _prompt_tokens(body):
    return tokens([body.get("tools", []), body["messages"]])


class Chat:
    def __init__(self):
        # Of the model that vLLM serves.
        self.context_tokens = 32_768

    def check(self, body):
        provider, messages = _provider(body), body["messages"]
        calling = [message for message in messages if message.get("tool_calls")]
        called = [call["id"] for message in calling for call in message["tool_calls"]]
        if called != [message["tool_call_id"] for message in messages if message["role"] == "tool"]:
            raise Refusal("Each of an assistant's 'tool_calls' must be followed by its tool message.")
        if body["model"].startswith("gpt-5.6") and body.get("tools"):
            raise Refusal("Function tools are not supported in /v1/chat/completions. Use /v1/responses.")
        if provider == "openai" and "max_tokens" in body:
            raise Refusal("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
        if body["model"].startswith("gpt-4o") and "reasoning_effort" in body:
            raise Refusal("Unrecognized request argument supplied: reasoning_effort")
        if body["model"].startswith("gpt-4o") and _most(body) > 16_384:
            raise Refusal(f"max_tokens is too large: {_most(body)}. This model supports at most 16384.")
        if provider == "deepseek" and not all(message.get("reasoning_content") for message in calling):
            raise Refusal("The `reasoning_content` in the thinking mode must be passed back to the API.")
        if provider == "gemini":
            for call in (message["tool_calls"][0] for message in calling):
                if call.get("extra_content") != {"google": {"thought_signature": signed(call["id"])}}:
                    raise Refusal("Function call is missing a thought_signature in functionCall parts.")
        if provider == "mistral":
            if extra := set(body) - MISTRALS_FIELDS:
                raise Refusal(f"body.{min(extra)}: Extra inputs are not permitted", 422)
            if "tool user" in " ".join(message["role"] for message in messages):
                raise Refusal("Unexpected role 'user' after role 'tool'")
        if provider == "vllm":
            if body.get("tools") and re.search("Goedel|Kimina", body["model"]):
                raise Refusal('"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser')
            if (prompt := _prompt_tokens(body)) + _most(body) > self.context_tokens:
                raise Refusal(
                    f"This model's maximum context length is {self.context_tokens} tokens. However, you requested "
                    f"{prompt + _most(body)} tokens ({prompt} in the messages, {_most(body)} in the completion)."
                )

    def _deltas(self, provider, reply, number):
        for piece in pieces(reply.thinking or "Hm."):
            if provider == "mistral":
                yield {"content": [{"type": "thinking", "thinking": [{"type": "text", "text": piece}]}]}
            elif provider == "deepseek" or (provider == "vllm" and reply.thinking):
                yield {"reasoning_content": piece}
        calls = 0
        for block in reply.blocks:
            if "tool" not in block:
                for piece in pieces(block["text"], reply.pace):
                    yield {"content": [{"type": "text", "text": piece}] if provider == "mistral" else piece}
                continue
            call = {"index": calls, "id": f"c{number:04}x{calls:03}", "type": "function"}
            call["function"] = {"name": block["tool"], "arguments": arguments(block)}
            if provider == "gemini" and not calls:
                call["extra_content"] = {"google": {"thought_signature": signed(call["id"])}}
            calls += 1
            yield {"tool_calls": [call]}

    def events(self, request, reply, number):
        body, provider = request.body, _provider(request.body)
        prompt, (output, thought) = _prompt_tokens(body), written(reply, _most(body))
        request.usage = {"input_tokens": prompt, "output_tokens": output}
        chunk = {
            "id": f"chat{number}",
            "object": "chat.completion.chunk",
            "created": 1,
            "model": body["model"],
        }
        for delta in self._deltas(provider, reply, number):
            yield chunk | {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]}
        if reply.fault:
            return
        stop = "tool_calls" if any("tool" in block for block in reply.blocks) else "stop"
        stop = {"max_tokens": "length", "refusal": "content_filter"}.get(reply.stop, stop)
        last = chunk | {"choices": [{"index": 0, "delta": {"content": ""}, "finish_reason": stop}]}
        # Gemini counts thinking only in the total.
        shown = output - thought if provider == "gemini" else output
        usage = {"prompt_tokens": prompt, "completion_tokens": shown, "total_tokens": prompt + output}
        if provider == "mistral":
            yield last | {"usage": usage}
            return
        yield last
        if body.get("stream_options", {}).get("include_usage"):
            yield chunk | {"choices": [], "usage": usage}

    def framing(self, _):
        return "text/event-stream", server_sent
