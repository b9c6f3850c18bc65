"""The one agent loop. A role is a prompt file, some tools and what they finish with."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from pydantic import BaseModel, ConfigDict, ValidationError

from ..core.errors import Refused
from ..core.text import clip, digest
from ..lean.runtime.program import Failure, Undecided
from .job import Job
from .link import Link
from .models.client import Block, ChatMessage, Prompt, Rejected, TooLong, request, size
from .protocol import TakeHints

MAX_RESULT_CHARACTERS = 12_000
# The API adds its own text about tools to a prompt.
OVERHEAD_TOKENS = 1000
PAGE_TOKENS = 8000


class Arguments(BaseModel):
    """A tool's arguments. The docstring of a subclass is the tool's description."""

    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


def tool_schema(name: str, arguments: type[Arguments]) -> Block:
    schema = arguments.model_json_schema()
    return {"name": name, "description": schema.pop("description"), "input_schema": schema}


@dataclass(frozen=True)
class Done:
    """Returned by a tool, it ends the conversation with `value`."""

    value: Any


@dataclass(frozen=True)
class Tool:
    name: str
    arguments: type[Arguments]
    run: Callable[[Any], Awaitable[str | Done]]

    async def call(self, given: object) -> tuple[str | Done, bool]:
        """The result, and whether it is an error."""
        try:
            return await self.run(self.arguments.model_validate(given)), False
        except ValidationError as error:
            faults = "; ".join(f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
            return f"The arguments are not valid: {faults}", True
        except (Refused, Failure) as error:
            return str(error), True
        except Undecided as error:
            return f"Undecided: {error}", True


@cache
def _templates() -> jinja2.Environment:
    loader = jinja2.FileSystemLoader(Path(__file__).parent / "prompts")
    return jinja2.Environment(
        loader=loader, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )


def render(prompt: str, **variables: object) -> tuple[str, str]:
    """A prompt file's two blocks: `system`, which is the same for every node, and `opening`."""
    template = _templates().get_template(f"{prompt}.md.jinja")
    system, opening = (
        "".join(template.blocks[name](template.new_context(variables))) for name in ("system", "opening")
    )
    return system.strip(), opening.strip()


def _text(text: str) -> Block:
    return {"type": "text", "text": text}


def _shown(arguments: Any) -> str:
    if hasattr(arguments, "items"):
        return "\n".join(
            f"{key}: {_shown(value)}" for key, value in arguments.items() if value not in ("", [])
        )
    return (
        "".join(f"\n- {_shown(item)}" for item in arguments)
        if hasattr(arguments, "append")
        else str(arguments)
    )


class Agent:
    def __init__(self, link: Link, job: Job) -> None:
        self.link, self.job = link, job
        self._begun: Counter[str] = Counter()

    async def converse(
        self,
        role: str,
        prompt: str,
        tools: Sequence[Tool] = (),
        turns: int = 3,
        **variables: object,
    ) -> Any:
        """What a tool finished with or, without tools, the reply's text. None if the turns run out."""
        system, opening = render(prompt, brief=self.job.brief, **variables)
        name = digest(prompt, opening)[:12]
        self._begun[name] += 1
        pdf = {"type": "base64", "media_type": "application/pdf", "data": self.job.brief.pdf}
        attached = (
            [{"type": "document", "source": pdf}]
            if pdf["data"] and prompt in ("blueprinter", "reviewer")
            else []
        )
        conversation = _Conversation(self, role, system, [*attached, _text(opening)], tools)
        return await conversation.run(f"{name}.{self._begun[name]}", turns)


class _Conversation:
    def __init__(
        self, agent: Agent, role: str, system: str, opening: list[Block], tools: Sequence[Tool]
    ) -> None:
        self.link, self.role, self.model = agent.link, role, agent.job.models[role]
        self.opening, self.tools = opening, {tool.name: tool for tool in tools}
        self.prompt = Prompt(
            system,
            [tool_schema(tool.name, tool.arguments) for tool in tools],
            [{"role": "user", "content": [*opening]}],
        )
        # Each call so far with its result, for when the history has to be shortened.
        self.tried: list[str] = []
        # The size of the first `counted` messages, as the API reported it.
        self.tokens = self.counted = 0
        # A PDF is paid for by the page, not by the byte.
        brief = agent.job.brief
        self.attached = brief.pages * PAGE_TOKENS - len(brief.pdf) if opening[0]["type"] == "document" else 0

    def bound(self) -> int:
        fixed = self.tokens or size([self.prompt.system, self.prompt.tools]) + OVERHEAD_TOKENS
        return fixed + size(self.prompt.messages[self.counted :]) + (0 if self.counted else self.attached)

    def compact(self, room: int) -> None:
        each = max(200, min(3000, room // max(1, len(self.tried))))
        record = (
            "\n\n".join(clip(entry, each) for entry in self.tried[:-2])
            + "\n\n"
            + "\n\n".join(self.tried[-2:])
        )
        summary = (
            f"The conversation was shortened. You have tried these, oldest first:\n\n{clip(record, room)}"
        )
        self.prompt.messages[:] = [{"role": "user", "content": [*self.opening, _text(summary)]}]
        self.tokens = self.counted = 0
        self.link.note("note", "The conversation was shortened to fit the context.")

    async def ask(self, turn: str) -> ChatMessage:
        if self.tokens > self.model.context_tokens * 0.6:
            self.compact(self.model.context_tokens // 2)
        for room in (self.model.context_tokens // 4, self.model.context_tokens // 20, 0):
            try:
                reply = await request(
                    self.link, self.role, self.model, f"{turn}.{room}", self.prompt, self.bound()
                )
                if reply["stop_reason"] != "model_context_window_exceeded":
                    return reply
            except TooLong:
                pass
            if not self.tried:
                break
            self.compact(room)
        raise Rejected("The task does not fit the model's context.")

    async def use(self, call: Block) -> Block | Done:
        name, given = call["name"], call.get("input")
        self.link.note("call", f"{name}\n{_shown(given)}")
        if tool := self.tools.get(name):
            result, failed = await tool.call(given)
        else:
            result, failed = f"There is no tool `{name}`. The tools are: {', '.join(self.tools)}.", True
        if isinstance(result, Done):
            return result
        result = clip(result, MAX_RESULT_CHARACTERS)
        self.link.note("error" if failed else "result", result)
        self.tried.append(f"{name}\n{_shown(given)}\n→ {result}")
        return {"type": "tool_result", "tool_use_id": call["id"], "content": result, "is_error": failed}

    async def run(self, name: str, turns: int) -> Any:
        messages = self.prompt.messages
        for turn in range(turns):
            reply = await self.ask(f"{name}.{turn}")
            stop = reply["stop_reason"]
            if stop == "refusal":
                raise Rejected("The model declined to answer.")
            # A call that was cut off is not run, and must not stay in the history without a result.
            content = [
                block
                for block in reply["content"]
                if (block["type"] != "tool_use" or stop != "max_tokens")
                and (block["type"] != "text" or block["text"].strip())
                and (block["type"] != "thinking" or block.get("signature"))
            ]
            said = "".join(block["text"] for block in content if block["type"] == "text")
            if not self.tools and said and stop != "pause_turn":
                return said
            if not any(block["type"] in ("text", "tool_use") for block in content):
                content.append(_text("…"))
            messages.append({"role": "assistant", "content": content})
            self.tokens, self.counted = reply["tokens"], len(messages)
            answers: list[Block] = []
            for call in (block for block in content if block["type"] == "tool_use"):
                if isinstance(answer := await self.use(call), Done):
                    return answer.value
                answers.append(answer)
            remarks = (
                [] if answers else [_NUDGES.get(stop, "Go on by calling a tool." if self.tools else "Go on.")]
            )
            if self.role == "prover" and not self.link.replaying:
                remarks += [f"A hint from the operator: {hint}" for hint in await self.link.call(TakeHints())]
                self.tried += remarks[not answers :]
            if turn == turns - 2 and turns > 3:
                remarks.append("This is your last turn. Finish now, with the tool that ends your task.")
            messages.append({"role": "user", "content": [*answers, *map(_text, remarks)]})
        return None


_NUDGES = {
    "max_tokens": "Your reply was cut off at its length limit, and no tool ran. Take a smaller step.",
    "schema_enforcement_failed": "Your reply did not fit a tool's schema. Call the tool again.",
}


async def together(*work: Awaitable[Any]) -> list[Any]:
    """Lets every request that has started be settled before a failure is raised."""
    found = await asyncio.gather(*work, return_exceptions=True)
    for each in found:
        if isinstance(each, BaseException):
            raise each
    return found
