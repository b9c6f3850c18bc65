import json
import os
import re
import sys
import tomllib
from pathlib import Path

from mcp import Client, StdioServerParameters

TEXT = "theorem big : ∃ n : Nat, n * n = 1522756 := by\n  sorry\n\ntheorem bigger : ∃ n : Nat, n * n = 1525225 := by\n  sorry\n"
# A coding agent that knows one proof. As `codex exec` does, it reads each `-c` as TOML, gives the server little of
# its environment, and calls no tool that needs a person's approval.
AGENT = """
import asyncio, json, os, sys, tomllib
from mcp import Client, StdioServerParameters

async def main():
    task, words = sys.stdin.read(), sys.argv[1:]
    if "theorem big " in task.partition("## To prove")[2]:
        given = tomllib.loads("\\n".join(word for flag, word in zip(words, words[1:]) if flag == "-c"))
        server = given["mcp_servers"]["formalize"]
        assert server["default_tools_approval_mode"] == "approve"
        server = {"command": server["command"], "args": server["args"]}
    else:
        server = json.load(open(words[0]))["mcpServers"]["formalize"]
    async with Client(StdioServerParameters(**server)) as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert "blueprint" not in tools and "node" not in tools["submit"].input_schema["properties"]
        hints = {name: tool.annotations for name, tool in tools.items()}
        asks = {name for name, each in hints.items() if (each.destructive_hint, each.open_world_hint) != (False, False)}
        assert asks == {"ask_partner", "informal_proof"} and not hints["submit"].read_only_hint
        if "theorem big " in task.partition("## To prove")[2]:
            assert not (await client.call_tool("submit", {"proof": "exact ⟨1234, rfl⟩"})).is_error
        else:
            assert (await client.call_tool("submit", {"node": "big", "proof": "exact ⟨1234, rfl⟩"})).is_error
            await client.call_tool("give_up", {"verdict": "proof too hard", "obstacle": "I do not know this square root, and cannot guess it."})

asyncio.run(main())
"""


async def test_a_coding_agent_works_through_the_gate(project):
    project.write("A.lean", TEXT)
    words = ["-m", "formalize.app", "mcp", "A.lean"]
    async with Client(
        StdioServerParameters(command=sys.executable, args=words, cwd=project.root, env=dict(os.environ))
    ) as client:

        async def call(name, **arguments):
            result = await client.call_tool(name, arguments)
            return result.is_error, result.content[0].text

        names = {tool.name for tool in (await client.list_tools()).tools}
        assert {"search", "informal_proof", "ask_partner", "submit"} <= names
        assert (await call("approve", node="big"))[0]
        assert "0 of 2 targets proved" in (await call("blueprint"))[1]
        assert "⊢ ∃ n, n * n = 1522756" in (await call("task", node="big"))[1]
        assert "1522756" in (await call("editor", question="goal", file="A.lean", line=2, column=3))[1]
        assert (await call("search", query="Nat.add_com"))[1].startswith(
            "No declaration is named `Nat.add_com`."
        )
        assert "  -- rw [" in (await call("search_goal", node="big"))[1]
        assert await call("ask_partner", node="big", question="?") == (
            True,
            "That needs a model: set ANTHROPIC_API_KEY.",
        )
        assert (await call("submit", node="big", proof="exact ⟨1234, by native_decide⟩"))[0]
        assert await call("submit", node="big", proof="exact ⟨1234, rfl⟩") == (
            False,
            "It is proved, and written into the file.",
        )
        assert project.status().statuses == {"big": "proved", "bigger": "open"}
    assert project.read("A.lean") == TEXT.replace("sorry", "exact ⟨1234, rfl⟩", 1)


def test_a_command_serves_as_the_prover(project, config):
    project.write("A.lean", TEXT)
    project.env["FORMALIZE_SEARCH_SECONDS"] = "0"
    (config / "agent.py").write_text(AGENT, encoding="utf-8")
    manual = (Path(__file__).parents[2] / "docs" / "other-tools.md").read_text(encoding="utf-8")
    codex = tomllib.loads(re.search(r'prover_command = \[\s*"codex".*?\n\]', manual, re.DOTALL)[0])
    command = [sys.executable, str(config / "agent.py"), "{mcp_config}", *codex["prover_command"][1:]]
    (config / "config.toml").write_text('prover_command = ["echo", "user cancelled MCP tool call"]')
    refused = project.run("prove", "A.lean", code=2, FORMALIZE_AUTOMATION_SECONDS="0.3")
    assert "without calling a tool" in refused.err and "user cancelled" in refused.err
    (config / "config.toml").write_text(f"prover_command = {json.dumps(command)}")
    done = project.run("prove", "A.lean", "--json", code=1, FORMALIZE_AUTOMATION_SECONDS="0.3")
    assert done.statuses == {"big": "proved", "bigger": "stuck"}
    assert "cannot guess it" in done.nodes["bigger"]["reason"]
