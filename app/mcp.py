"""The MCP server. It passes each call to the project's supervisor, and is one itself if there is none."""

import asyncio
import contextlib
from typing import Any, Literal

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from pydantic import Field, ValidationError

from ..agents.loop import Arguments, tool_schema
from ..agents.roles import prover
from ..agents.tools import arguments
from ..core.calls import Answer
from ..core.errors import Problem, Refused
from ..lean.project.location import Location
from ..lean.runtime.install import Say
from ..store.store import Store
from .actions import queue
from .actions.opening import open_project
from .actions.outside import ADVISERS
from .actions.requests import Action, AskServer, FindDeclarations, FindForGoal, ShowBoard, UseTool
from .actions.supervising import supervising
from .project.board import Board
from .project.lock import Supervised, is_supervised
from .project.settings import Settings
from .reports import views
from .run.loop import RunLoop

INSTRUCTIONS = (
    "Fills the `sorry`s of a Lean 4 project. Start with `blueprint`, read a node's `task`, and `submit` its proof: "
    "formalize checks it and writes the file. Statements are fixed, and only the operator can approve a change."
)


class ShowBlueprint(Arguments):
    """Lists the targets and the nodes under them, each with its status."""


class ShowTask(Arguments):
    """Shows a node's declaration and goals, with the definitions, lemmas and hints for it."""


class SearchLibrary(Arguments):
    """Searches the project and its libraries by name fragment, in Loogle's syntax, or in plain language."""

    query: str
    limit: int = Field(10, ge=1, le=200)


class SearchFromGoal(Arguments):
    """Finds theorems of the project and its libraries that Lean can apply or rewrite with at a node's goal."""

    node: str
    """Its Lean name."""
    hole: int = Field(1, ge=1)
    """Which `sorry`, counted from 1."""
    limit: int = Field(10, ge=1, le=200)


class AskEditor(Arguments):
    """Asks Lean's language server about a saved file."""

    question: Literal["outline", "hover", "definition", "goal"]
    file: str
    """Its path from the project's root."""
    line: int = 1
    column: int = 1


AT_NODE: dict[str, type[Arguments]] = {"task": ShowTask, **arguments.ARGUMENTS, **prover.ARGUMENTS}
GENERAL: dict[str, type[Arguments]] = {
    "blueprint": ShowBlueprint,
    "search": SearchLibrary,
    "search_goal": SearchFromGoal,
    "editor": AskEditor,
}

# The tools that change nothing. The others can be undone.
READING = {"task", "check", "goal", "try_tactics", "automate", "lookup", *GENERAL}


def _hints(name: str) -> types.ToolAnnotations:
    """Codex asks a person before it calls a tool that has none, and `codex exec` has nobody to ask."""
    return types.ToolAnnotations(
        read_only_hint=name in READING, destructive_hint=False, open_world_hint=name in ADVISERS
    )


def _listing(node: str) -> list[types.Tool]:
    tools = {name: tool_schema(name, arguments) for name, arguments in AT_NODE.items()}
    if not node:
        for tool in tools.values():
            schema = tool["input_schema"]
            schema["properties"] = {
                "node": {"type": "string", "description": "Its Lean name."},
                **schema["properties"],
            }
            schema["required"] = ["node", *schema.get("required", [])]
        tools |= {name: tool_schema(name, arguments) for name, arguments in GENERAL.items()}
    return [types.Tool(**tool, annotations=_hints(name)) for name, tool in tools.items()]


class _Bridge:
    def __init__(self, location: Location, settings: Settings, node: str, say: Say) -> None:
        self._location, self._settings, self._node, self._say = location, settings, node, say
        self.hosting: asyncio.Task[None] | None = None

    async def _host(self, ready: asyncio.Event) -> None:
        """Paused, so that it starts no prover and spends nothing of itself. A dashboard can join it."""
        async with (
            open_project(self._location, self._settings, self._say, supervising=True) as opened,
            supervising(opened, paused=True) as supervisor,
        ):
            ready.set()
            await RunLoop(supervisor, attached=True).run()

    async def _send(self, action: Action[Answer]) -> Answer:
        while not (is_supervised(self._location) and Store.exists(self._location.state)):
            if self._node:
                raise Problem("The run that started this agent has ended.")
            ready = asyncio.Event()
            self.hosting, waiting = asyncio.create_task(self._host(ready)), asyncio.create_task(ready.wait())
            await asyncio.wait([self.hosting, waiting], return_when=asyncio.FIRST_COMPLETED)
            waiting.cancel()
            if self.hosting.done():
                with contextlib.suppress(Supervised):
                    self.hosting.result()
        with contextlib.closing(Store(self._location.state)) as store:
            return await queue.send(store, lambda: is_supervised(self._location), action)

    async def _general(self, asked: Arguments) -> str:
        if isinstance(asked, SearchLibrary):
            return (await self._send(FindDeclarations(asked.query, asked.limit))).text
        if isinstance(asked, SearchFromGoal):
            return (await self._send(FindForGoal(asked.node, asked.hole, asked.limit))).text
        if isinstance(asked, AskEditor):
            return (await self._send(AskServer(asked.question, asked.file, asked.line, asked.column))).text
        await self._send(ShowBoard())
        with contextlib.closing(Store(self._location.state)) as store:
            (board := Board()).follow(store)
            return views.status_text(store, board)

    async def _answer(self, name: str, given: dict[str, Any]) -> str:
        if name in GENERAL and not self._node:
            return await self._general(GENERAL[name].model_validate(given))
        if name not in AT_NODE:
            raise Refused(f"There is no tool `{name}`.")
        node = self._node or str(given.pop("node", ""))
        return (await self._send(UseTool(name, node, given))).text

    async def list_tools(self, *_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=_listing(self._node))

    async def call_tool(self, _: object, call: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            text, failed = await self._answer(call.name, dict(call.arguments or {})), False
        except (Refused, Problem, ValidationError) as error:
            text, failed = str(error), True
        return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=failed)


async def serve(location: Location, settings: Settings, node: str, say: Say) -> None:
    bridge = _Bridge(location, settings, node, say)
    server = Server(
        "formalize",
        instructions=None if node else INSTRUCTIONS,
        on_list_tools=bridge.list_tools,
        on_call_tool=bridge.call_tool,
    )
    try:
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())
    finally:
        if bridge.hosting:
            bridge.hosting.cancel()
            await asyncio.gather(bridge.hosting, return_exceptions=True)
