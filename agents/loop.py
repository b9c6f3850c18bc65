"""The one agent loop. A role is a prompt file, some tools and what they finish with."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal

import jinja2
from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.json_schema import GenerateJsonSchema

from ..core.errors import Refused
from ..core.text import clip, digest
from ..lean.runtime.program import Failure, Undecided
from .job import Job, Model
from .link import Link, replaying
from .models.client import Block, ChatMessage, Fatal, Prompt, Rejected, Requester, StaleThinking, TooLong
from .protocol import TakeHints
from .transcript import Transcript, text_block

MAX_RESULT_CHARACTERS = 12_000
# Whether this task is inside a tool. It is `rebuilding` if the tool's result is stored, and only its state is needed.
_in_tool: ContextVar[Literal["no", "running", "rebuilding"]] = ContextVar("in_tool", default="no")


class Arguments(BaseModel):
    """A tool's arguments. The docstring of a subclass is the tool's description."""

    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class _Brief(GenerateJsonSchema):
    """Leaves out what tells a model nothing, since a schema is paid for with every request."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def model_schema(self, schema: Any) -> dict[str, Any]:
        found = super().model_schema(schema)
        for field in found["properties"].values():
            if not field.get("default"):
                field.pop("default", None)
        return {key: value for key, value in found.items() if key not in ("title", "additionalProperties")}


def tool_schema(name: str, arguments: type[Arguments]) -> Block:
    schema = arguments.model_json_schema(schema_generator=_Brief)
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
        self._heard = tuple(
            hint for reply in link.replies.values() for hint in reply.get("sent", {}).get("hints", ())
        )
        # For each prompt that comes with the PDF: whether a first conversation has put that into the cache.
        self._cached: dict[str, asyncio.Event] = {}

    async def converse(
        self,
        role: str,
        prompt: str,
        tools: Sequence[Tool] = (),
        turns: int = 3,
        *,
        model: Model | None = None,
        until: Callable[[], bool] = bool,
        **variables: object,
    ) -> Any:
        """What a tool finished with or, without tools, the reply's text. None if the turns run out.

        It also ends with None once `until`, which is asked after each turn, holds.
        `model` takes the place of the role's own. A resumed attempt finds a conversation's replies by its prompt,
        its model and how many like it began before, and also by its opening if a tool began it.
        """
        brief, model = self.job.brief, model or self.job.models[role]
        if tools and not model.tools:
            raise Rejected(f"The {role} needs tools, and {model.name} has none.")
        system, opening = render(prompt, brief=brief, **variables)
        name = f"{prompt} {model.name}" + ("" if _in_tool.get() == "no" else f" {digest(opening)[:12]}")
        self._begun[name] += 1
        pdf = brief.pdf if prompt in ("blueprinter", "reviewer") and model.api != "openai" else ""
        schemas = [tool_schema(tool.name, tool.arguments) for tool in tools]
        first = Prompt(system, schemas, [{"role": "user", "content": [text_block(opening)]}], pdf)
        transcript = Transcript(first, brief.pages if pdf else 0)
        conversation = _Conversation(self, role, model, f"{name}.{self._begun[name]}", transcript, tools)
        if not pdf:
            return await conversation.run(turns, until)
        # Requests that start together would each pay to write the same PDF into the cache.
        if (cached := self._cached.setdefault(prompt, own := asyncio.Event())) is not own:
            await cached.wait()
        try:
            return await conversation.run(turns, until)
        finally:
            cached.set()

    async def hints(self) -> list[str]:
        heard, self._heard = self._heard, ()
        return await self.link.call(TakeHints(heard))


class _Conversation:
    def __init__(
        self, agent: Agent, role: str, model: Model, name: str, transcript: Transcript, tools: Sequence[Tool]
    ) -> None:
        self.agent, self.link, self.role, self.model, self.name = agent, agent.link, role, model, name
        self.transcript, self.tools = transcript, {tool.name: tool for tool in tools}
        self.requester = Requester(agent.link, role, model)

    def compact(self, room: int) -> None:
        self.transcript.compact(room)
        self.requester.start_afresh()
        self.link.note("note", "The conversation was shortened to fit the context.")

    async def ask(self, turn: str) -> ChatMessage:
        transcript, context = self.transcript, self.model.context_tokens
        if stored := self.link.replies.pop(turn, None):
            replaying.set(True)
            # Earlier store formats kept the replies alone.
            if "sent" in stored:
                transcript.restore(stored["sent"])
            return stored
        if _in_tool.get() == "rebuilding":
            raise Refused("This was answered before the attempt was interrupted.")
        replaying.set(False)
        if transcript.tokens > context * 0.6:
            self.compact(context // 2)
        rooms = [context // 4, context // 20] if transcript.tried else []
        while True:
            try:
                reply = await self.requester.request(
                    turn, transcript.prompt, transcript.bound(), transcript.unstored()
                )
                transcript.mark_stored()
                return reply
            except StaleThinking:
                if not transcript.drop_thinking():
                    raise
                self.requester.start_afresh()
                self.link.note("note", "The endpoint refused the earlier thinking, so it is left out.")
            except TooLong:
                if not rooms:
                    raise Rejected("The task does not fit the model's context.") from None
                self.compact(rooms.pop(0))

    async def use(self, call: Block, rebuilding: bool) -> Block | Done:
        name, given = call["name"], call.get("input")
        self.link.note("call", f"{name}\n{_shown(given)}")
        if tool := self.tools.get(name):
            outside = _in_tool.set("rebuilding" if rebuilding else "running")
            try:
                result, failed = await tool.call(given)
            finally:
                _in_tool.reset(outside)
        else:
            result, failed = f"There is no tool `{name}`. The tools are: {', '.join(self.tools)}.", True
        if isinstance(result, Done):
            return result
        result = clip(result, MAX_RESULT_CHARACTERS)
        self.link.note("error" if failed else "result", result)
        self.transcript.tried.append(f"{name}\n{_shown(given)}\n→ {result}")
        return {"type": "tool_result", "tool_use_id": call["id"], "content": result, "is_error": failed}

    async def run(self, turns: int, until: Callable[[], bool]) -> Any:
        transcript = self.transcript
        for turn in range(turns):
            reply = await self.ask(f"{self.name}.{turn}")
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
                content.append(text_block("…"))
            transcript.add_reply(content, reply["tokens"])
            # With the next reply stored, so is what it answered. The tools then run only for their own state.
            rebuilding = f"{self.name}.{turn + 1}" in self.link.replies or _in_tool.get() == "rebuilding"
            answers: list[Block] = []
            for call in (block for block in content if block["type"] == "tool_use"):
                if isinstance(answer := await self.use(call, rebuilding), Done):
                    return answer.value
                answers.append(answer)
            if until():
                return None
            remarks = (
                [] if answers else [_NUDGES.get(stop, "Go on by calling a tool." if self.tools else "Go on.")]
            )
            if self.role == "prover" and not rebuilding and turn < turns - 1:
                transcript.hints = await self.agent.hints()
                remarks += (hints := [f"A hint from the operator: {hint}" for hint in transcript.hints])
                transcript.tried += hints
            if turn == turns - 2 and turns > 3:
                remarks.append("This is your last turn. Finish now, with the tool that ends your task.")
            transcript.prompt.messages.append(
                {"role": "user", "content": [*answers, *map(text_block, remarks)]}
            )
        return None


_NUDGES = {
    "max_tokens": "Your reply was cut off at its length limit, and no tool ran. Take a smaller step.",
    "schema_enforcement_failed": "Your reply did not fit a tool's schema. Call the tool again.",
}


def raise_gravest(results: Sequence[object]) -> None:
    """Raises one of the failures among them, if there is any: one that stops the run before one that marks a node."""
    if failures := [each for each in results if isinstance(each, BaseException)]:
        raise min(failures, key=lambda each: not isinstance(each, Fatal))


async def together(*work: Awaitable[Any]) -> list[Any]:
    """Lets every request that has started be settled before a failure is raised."""
    raise_gravest(found := await asyncio.gather(*work, return_exceptions=True))
    return found
