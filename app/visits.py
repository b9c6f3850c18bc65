"""Outside agents at work on nodes, with the built-in prover's own tools."""

import asyncio
import json
import os
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..agents.job import Result
from ..agents.lean_tools import LeanTools
from ..agents.link import Link
from ..agents.loop import Agent, Done, Tool, render
from ..agents.prover import Prover
from ..core.errors import Problem
from ..core.ladder import Outcome
from ..lean.bench import Bench
from ..lean.process import Child
from ..lean.splice import Candidate
from .desk import Desk

ENDINGS = {
    Outcome.WRITTEN: "It is proved, and written into the file.",
    Outcome.FOUND: "It is proved. The write waits for the operator.",
    Outcome.REFUTED: "Lean has checked the disproof.",
}


class _Direct(Link):
    """A line to a desk in the same process."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(len)
        self._desk = desk

    def note(self, kind: str, text: str) -> None:
        if text:
            self._desk.note(kind, self._desk.session.settings.without_secrets(text))

    async def call(self, method: str, /, **arguments: object) -> Any:
        return await self._desk.method(method)(**arguments)


class Visit:
    def __init__(self, desk: Desk) -> None:
        self.desk, self._link = desk, _Direct(desk)
        job, link = desk.job, self._link

        async def deliver(candidate: Candidate) -> str:
            return await link.call("offer", candidate=asdict(candidate))

        prover = Prover(
            Agent(link, job), LeanTools(link, job, Bench(link.desk, job.setting, job.terms), deliver)
        )
        self.tools: dict[str, Tool] = {tool.name: tool for tool in prover.tools(advisers=True)}
        # Its diagnosis, if it gave up.
        self.result: Result | None = None

    def task(self) -> tuple[str, str]:
        job = self.desk.job
        return render("prover", brief=job.brief, setting=job.setting, hint="", direct=False, allowed=0)

    async def use(self, name: str, arguments: dict[str, Any]) -> tuple[str, bool]:
        """The result, and whether it is an error."""
        self._link.note("call", f"{name}\n{json.dumps(arguments, ensure_ascii=False, indent=1)}")
        result, failed = await self.tools[name].call(arguments)
        if isinstance(result, Done):
            self.result = result.value if isinstance(result.value, Result) else None
            result = "The diagnosis is recorded." if self.result else ENDINGS[Outcome(result.value)]
        result += "".join(f"\n\nA hint from the operator: {hint}" for hint in await self.desk.hints())
        self._link.note("error" if failed else "result", result)
        return result, failed

    async def by_command(self) -> Result:
        """Runs the user's `prover_command` in an empty folder, with the task on its standard input."""
        session, name = self.desk.session, self.desk.attempt.node
        words = ["-P", "-m", "formalize.app", "mcp", str(session.location.root), "--node", name]
        ours = {
            key: value for key, value in os.environ.items() if key in ("FORMALIZE_CONFIG", "FORMALIZE_CACHE")
        }
        server = {"command": sys.executable, "args": words, "env": ours}
        with tempfile.TemporaryDirectory(prefix="formalize-agent-") as folder:
            (config := Path(folder, "mcp.json")).write_text(json.dumps({"mcpServers": {"formalize": server}}))
            holes = {
                "{mcp_config}": str(config),
                "{mcp_command}": json.dumps(sys.executable),
                "{mcp_args}": json.dumps(words),
            }
            command = list(session.settings.prover_command)
            for hole, value in holes.items():
                command = [word.replace(hole, value) for word in command]
            child = await Child.start(command, os.environ, Path(folder))
            child.stdin.write(
                "\n\n".join([*self.task(), "Use the tools of the MCP server `formalize`."]).encode()
            )
            child.stdin.close()
            last = ""
            try:
                async with asyncio.timeout(session.settings.command_seconds):
                    while line := await child.stdout.readline():
                        self._link.note("agent says", last := line.decode(errors="replace"))
                    code = await child.process.wait()
            except TimeoutError:
                return Result(
                    Outcome.FAILED, f"proof too hard: no proof in {session.settings.command_seconds:.0f} s"
                )
            finally:
                await child.close()
        if code and not self.result and self.desk.attempt.outcome == Outcome.RUNNING:
            told = session.settings.without_secrets(last.strip())
            raise Problem(f"`prover_command` ({command[0]}) ended with status {code}: {told}")
        return self.result or Result(
            Outcome.FAILED, "proof too hard: the agent ended without a proof or a diagnosis"
        )
