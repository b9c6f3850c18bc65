"""An editor's questions about saved files, answered by Lean's language server."""

import asyncio
import os
import tempfile
import threading
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlparse

from lsprotocol import types
from pygls.io_ import run_async
from pygls.lsp.client import LanguageClient
from pygls.protocol import LanguageServerProtocol

from ...core.errors import Problem
from ...core.text import digest
from ..runtime.process import Child
from ..runtime.program import Undecided
from .module import Source
from .workspace import Workspace


class _Quiet(LanguageServerProtocol):
    """Lean sends megabytes of notifications, and turning them into typed objects takes longer than Lean does."""

    def structure_message(self, data: dict[str, Any]) -> Any:
        return None if "jsonrpc" in data and "method" in data else super().structure_message(data)

    def handle_message(self, message: Any) -> None:
        if message is not None:
            super().handle_message(message)


@dataclass(frozen=True)
class _Running:
    key: str
    child: Child
    client: LanguageClient
    listener: asyncio.Task[None]
    document: types.TextDocumentIdentifier


def _key(source: Source) -> str:
    """A definition's line changes with any edit of its module."""
    return digest(source.key, [module.source.content for module in source.visible.values()])


class LanguageServer:
    """Starts on the first question, and again when the file has changed. Lines and columns count from 1."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._running: _Running | None = None
        self._turn = asyncio.Lock()

    @classmethod
    def of(cls, workspace: Workspace) -> "LanguageServer":
        if not isinstance(server := workspace.attached.get("server"), LanguageServer):
            server = workspace.attached["server"] = cls(workspace)
        server._workspace = workspace
        return server

    async def close(self) -> None:
        if running := self._running:
            self._running = None
            running.listener.cancel()
            await running.child.close()

    async def _start(self, source: Source) -> _Running:
        workspace = self._workspace
        imports = await workspace.imports_of(source, "exact")
        copy = workspace.graph.filled_copy(fresh=True).folder
        place = workspace.access(Path(tempfile.mkdtemp(dir=workspace.scratch)), imports)
        sources = [
            *(copy / library.folder for library in workspace.graph.package.libraries),
            *workspace.graph.dependencies.source_path,
        ]
        # Outside the copy's own folder the server finds no lakefile, and so builds nothing.
        env = {**(place.env or {}), "LEAN_SRC_PATH": os.pathsep.join(map(str, sources))}
        options = [f"-D{name}={value}" for name, value in source.unit.options]
        child = await workspace.launcher.start(
            ["lean", "--server", "-Dserver.reportDelayMs=0", *options],
            replace(place, cwd=None, env=env),
            stderr=asyncio.subprocess.DEVNULL,
        )
        client = LanguageClient("formalize", "1", protocol_cls=_Quiet)
        client.protocol.set_writer(child.stdin)
        listener = asyncio.create_task(run_async(threading.Event(), child.stdout, client.protocol))
        uri = (copy / source.unit.file).as_uri()
        self._running = _Running(_key(source), child, client, listener, types.TextDocumentIdentifier(uri))
        await self._request("initialize", types.InitializeParams(types.ClientCapabilities()))
        client.initialized(types.InitializedParams())
        client.text_document_did_open(
            types.DidOpenTextDocumentParams(types.TextDocumentItem(uri, "lean4", 1, source.text))
        )
        await self._request("textDocument/waitForDiagnostics", {"uri": uri, "version": 1})
        return self._running

    async def _request(self, method: str, params: object) -> Any:
        assert self._running
        protocol: Any = self._running.client.protocol
        answer: asyncio.Future[Any] = protocol.send_request_async(method, params)
        seconds = self._workspace.limits.read_seconds
        await asyncio.wait(
            [answer, self._running.listener], timeout=seconds, return_when=asyncio.FIRST_COMPLETED
        )
        if not answer.done() or answer.exception():
            await self.close()
            raise Undecided(f"Lean's language server gave no answer to {method}.")
        return answer.result()

    async def _ask(self, source: Source, method: str, kind: Any, at: tuple[int, int] | None = None) -> Any:
        extra: list[types.Position] = []
        if at:
            lines = source.text.split("\n")
            if not (1 <= at[0] <= len(lines) and 1 <= at[1] <= len(lines[at[0] - 1]) + 1):
                raise Problem(f"{source.unit.file} has no line {at[0]}, column {at[1]}.")
            extra.append(
                types.Position(at[0] - 1, len(lines[at[0] - 1][: at[1] - 1].encode("utf-16-le")) // 2)
            )
        async with self._turn:
            if not (self._running and self._running.key == _key(source) and self._running.child.alive):
                await self.close()
            running = self._running or await self._start(source)
            return await self._request(method, kind(running.document, *extra))

    async def hover(self, source: Source, line: int, column: int) -> str:
        found = await self._ask(source, "textDocument/hover", types.HoverParams, (line, column))
        return found.contents.value if found else ""

    async def goal(self, source: Source, line: int, column: int) -> str:
        at, kind = (line, column), types.TextDocumentPositionParams
        if tactic := await self._ask(source, "$/lean/plainGoal", kind, at):
            return "\n\n".join(tactic.goals) or "no goals"
        term = await self._ask(source, "$/lean/plainTermGoal", kind, at)
        return term.goal if term else ""

    async def definition(self, source: Source, line: int, column: int) -> str:
        links = await self._ask(source, "textDocument/definition", types.DefinitionParams, (line, column))
        copy = self._workspace.graph.copy.folder
        places: list[str] = []
        for link in links or ():
            path = Path(unquote(urlparse(str(link.target_uri)).path))
            shown = path.relative_to(copy) if path.is_relative_to(copy) else path
            places.append(f"{shown}:{link.target_selection_range.start.line + 1}")
        return "\n".join(dict.fromkeys(places))

    async def outline(self, source: Source) -> str:
        def lines(symbols: Any, depth: int) -> list[str]:
            return [
                line
                for symbol in symbols or ()
                for line in (
                    f"{symbol.selection_range.start.line + 1:>5}  {'  ' * depth}{symbol.name}",
                    *lines(symbol.children, depth + 1),
                )
            ]

        return "\n".join(
            lines(await self._ask(source, "textDocument/documentSymbol", types.DocumentSymbolParams), 0)
        )
