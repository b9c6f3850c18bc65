"""Outside agents at work on nodes, with the built-in prover's own tools."""

import asyncio
import json
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

from ...agents.job import Result
from ...agents.link import Link
from ...agents.loop import Agent, Done, Tool, render
from ...agents.protocol import TakeHints
from ...agents.roles.prover import Prover, tools_for
from ...core.attempt import Outcome
from ...core.errors import Problem
from ...lean.runtime.process import Child
from .service import ProverService

ENDINGS = {
    Outcome.WRITTEN: "It is proved, and written into the file.",
    Outcome.FOUND: "It is kept, and its write waits.",
    Outcome.REFUTED: "Lean has checked the disproof.",
}


class OutsideAgent:
    def __init__(self, service: ProverService) -> None:
        self.service, self._link = service, Link(service)
        agent = Agent(self._link, service.job)
        self._lean = tools_for(agent)
        tools = *self._lean.tools(), *Prover(agent, self._lean).own_tools(advisers=True)
        self.tools: dict[str, Tool] = {tool.name: tool for tool in tools}
        # Its diagnosis, if it gave up.
        self.result: Result | None = None
        self._used_tools = False

    def task(self) -> tuple[str, str]:
        job = self.service.job
        return render("prover", brief=job.brief, skeleton=job.skeleton, unfinished=self._lean.unfinished)

    async def use(self, name: str, arguments: dict[str, Any]) -> tuple[str, bool]:
        """The result, and whether it is an error."""
        self._used_tools = True
        self._link.note("call", f"{name}\n{json.dumps(arguments, ensure_ascii=False, indent=1)}")
        result, failed = await self.tools[name].call(arguments)
        if isinstance(result, Done):
            self.result = result.value if isinstance(result.value, Result) else None
            result = "The diagnosis is recorded." if self.result else ENDINGS[Outcome(result.value)]
        result += "".join(
            f"\n\nA hint from the operator: {hint}" for hint in await self._link.call(TakeHints())
        )
        self._link.note("error" if failed else "result", result)
        return result, failed

    async def by_command(self) -> Result:
        """Runs the user's `prover_command` in an empty folder, with the task on its standard input."""
        project, name = self.service.project, self.service.attempt.node
        words = ["-P", "-m", "formalize.app", "mcp", str(project.location.root), "--node", name]
        ours = {
            key: value for key, value in os.environ.items() if key in ("FORMALIZE_CONFIG", "FORMALIZE_CACHE")
        }
        server = {"command": sys.executable, "args": words, "env": ours}
        with tempfile.TemporaryDirectory(prefix="formalize-agent-") as folder:
            (config := Path(folder, "mcp.json")).write_text(json.dumps({"mcpServers": {"formalize": server}}))
            holes = {
                "{mcp_config}": str(config),
                # Codex reads these as TOML, which has no surrogate pairs.
                "{mcp_command}": json.dumps(sys.executable, ensure_ascii=False),
                "{mcp_args}": json.dumps(words, ensure_ascii=False),
            }
            command = list(project.settings.prover_command)
            for hole, value in holes.items():
                command = [word.replace(hole, value) for word in command]
            child = await Child.start(command, os.environ, Path(folder))
            child.stdin.write(
                "\n\n".join([*self.task(), "Use the tools of the MCP server `formalize`."]).encode()
            )
            child.stdin.close()
            last = ""
            try:
                async with asyncio.timeout(project.settings.command_seconds):
                    while line := await child.stdout.readline():
                        self._link.note("agent says", last := line.decode(errors="replace"))
                    code = await child.process.wait()
            except TimeoutError:
                return Result(
                    Outcome.FAILED, f"proof too hard: no proof in {project.settings.command_seconds:.0f} s"
                )
            finally:
                await child.close()
        # An agent that is not allowed to call the tools says so, and ends as if all were well.
        if (code or not self._used_tools) and not self.result and self.service.outcome == Outcome.RUNNING:
            how = f"with status {code}" if code else "without calling a tool; check that it may"
            told = project.settings.without_secrets(last.strip())
            raise Problem(f"`prover_command` ({command[0]}) ended {how}: {told}")
        return self.result or Result(
            Outcome.FAILED, "proof too hard: the agent ended without a proof or a diagnosis"
        )
