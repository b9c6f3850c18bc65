"""One tiny request, to see whether a model can serve its role."""

import asyncio

from ..job import Model
from .client import Block, Fatal, Prompt, Rejected, TooLong, Transient, client_for
from .meter import Meter

# The most that it can take.
PROMPT_TOKENS, REPLY_TOKENS, SECONDS = 1000, 1024, 90
_TOOL: Block = {
    "name": "ready",
    "description": "Says that you are ready.",
    "input_schema": {"type": "object", "properties": {"word": {"type": "string"}}},
}


async def fault_of(model: Model, meter: Meter) -> str:
    """Empty if all is well. It is not tried again."""
    task = "Call the tool `ready`." if model.tools else "Answer with the one word `ready`."
    opening = {"role": "user", "content": [{"type": "text", "text": task}]}
    prompt = Prompt("This is a test of the connection.", [_TOOL] if model.tools else [], [opening])
    try:
        async with asyncio.timeout(SECONDS):
            content, stop = await client_for(model).stream(prompt, REPLY_TOKENS, meter)
    except (Fatal, Rejected, TooLong, Transient) as error:
        return str(error) or "The endpoint says that even this request is too long."
    except TimeoutError:
        return f"There was no reply within {SECONDS} s."
    if model.tools and stop != "max_tokens" and not any(block["type"] == "tool_use" for block in content):
        return "It answered without calling the tool. If it cannot call tools, give its endpoint `tools = false`."
    return ""
