"""Each provider's client, against a loopback server that refuses what that provider refuses."""

import json
from dataclasses import replace

import pytest
from loopback import KEY, Reply, says
from talk import FINISH, STEP

from formalize.agents.job import Model
from formalize.agents.models.client import Fatal
from formalize.app.project.settings import Settings
from formalize.app.run.trials import try_models

THOUGHT = "By induction on n."
BOTH = Reply([{"text": "Two steps."}, *STEP.blocks * 2], thinking=THOUGHT, thinking_tokens=500)


@pytest.mark.parametrize(
    ("name", "path", "effort", "shows_thinking"),
    [
        ("gpt-5.6", "/v1/responses", "high", True),
        ("gpt-5.2", "/v1/chat/completions", "high", False),
        ("deepseek-v4-pro", "/v1/chat/completions", "high", True),
        ("gemini-3-pro-preview", "/v1/chat/completions", "high", False),
        ("magistral-medium-latest", "/v1/chat/completions", "high", True),
        ("Qwen/Qwen3-32B", "/v1/chat/completions", "high", True),
    ],
)
async def test_a_conversation_with_calls_a_hint_and_faults(talk, name, path, effort, shows_thinking):
    talk.hints.append("Try 1234.")
    cut_off = Reply([{"tool": "finish", "raw": '{"un', "input": {}}], stop="max_tokens")
    malformed = Reply([{"tool": "step", "raw": "{oops", "input": {}}])
    replies = BOTH, says("half a", fault="drop"), Reply(status=503), cut_off, malformed, STEP, FINISH
    assert await talk.converse(*replies, model=talk.at(name, context_tokens=32_768)) == "finished"
    requests = talk.server.requests
    assert not talk.server.refused
    assert {(each.path, each.effort) for each in requests} == {(path, effort)}
    assert "Try 1234." in requests[1].last and "Result 2." in json.dumps(requests[1].body)
    assert "cut off" in requests[4].last and "not valid" in requests[5].last
    assert (talk.steps, THOUGHT in talk.trace("prover thinks")) == (3, shows_thinking)
    assert "Two steps." in talk.trace("prover says")
    whole = sum(sum(each.usage.values()) for each in (requests[0], *requests[3:]))
    assert talk.store.spending.settled([talk.attempt.id])[talk.attempt.id].tokens == whole
    assert talk.store.spending.by_role()["prover"].tokens > whole
    assert (talk.node.spent > 0) == ("/" not in name)
    assert requests[0].headers["authorization"] == f"Bearer {talk.environment['LOOPBACK_KEY']}"
    assert KEY not in json.dumps(requests[0].headers)


@pytest.mark.parametrize("name", ["gpt-4o", "Qwen/Qwen3-32B"])
async def test_a_server_with_less_room_than_was_asked_for_gets_asked_for_less(talk, name):
    talk.server.chat.context_tokens = 8192
    assert await talk.converse(STEP, FINISH, model=talk.at(name)) == "finished"
    assert talk.server.refused and {request.turn for request, _ in talk.server.refused} == {0}
    assert talk.server.requests[1].turn == 1


async def test_openai_does_without_summaries_where_it_may_not_show_them(talk):
    talk.server.responses.verified = False
    assert await talk.converse(BOTH, FINISH, model=talk.at("gpt-5.6")) == "finished"
    assert len(talk.server.refused) == 1 and talk.server.requests[0].body["store"] is False


@pytest.mark.parametrize(
    ("api", "name", "fields", "path", "dollars"),
    [
        (
            "bedrock",
            "us.anthropic.claude-opus-5-6",
            {"region": "us-east-1"},
            "/model/us.anthropic.claude",
            22,
        ),
        ("bedrock", "global.anthropic.claude-sonnet-5-6", {"region": "eu-west-1"}, "/model/global.", 10),
        (
            "vertex",
            "claude-opus-5-6",
            {"region": "global", "project": "p"},
            "/projects/p/locations/global/",
            20,
        ),
        (
            "vertex",
            "claude-opus-5-6",
            {"region": "us-east5", "project": "p"},
            "/projects/p/locations/us-east5/",
            22,
        ),
    ],
)
async def test_claude_in_a_cloud_has_that_clouds_prices(talk, api, name, fields, path, dollars):
    paid = replace(FINISH, usage={"input_tokens": 0, "output_tokens": 1000})
    free = replace(BOTH, usage={"input_tokens": 0, "output_tokens": 0})
    assert await talk.converse(free, paid, model=talk.at(name, api, "", **fields)) == "finished"
    request = talk.server.requests[1]
    assert request.path.startswith(path) and request.effort == "high" and not talk.server.refused
    assert request.headers["authorization"] == f"Bearer {talk.environment['LOOPBACK_KEY']}"
    assert KEY not in json.dumps(request.headers)
    assert talk.budget.run.spent == pytest.approx(dollars / 1000)


async def test_the_clouds_own_credentials_sign_requests_and_their_lack_stops_the_run(talk, monkeypatch):
    bedrock = Model("us.anthropic.claude-opus-5-6", "bedrock", talk.server.url)
    with pytest.raises(Fatal, match="No AWS region"):
        await talk.converse(FINISH, model=bedrock)
    # The suite points Google's library at an empty file of credentials, so it looks nowhere else.
    with pytest.raises(Fatal, match="Google Cloud credentials"):
        await talk.converse(model=Model("claude-opus-5-6", "vertex", talk.server.url, project="p"))
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "DUMMYID")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "dummy-secret-for-the-loopback")
    await talk.converse(model=replace(bedrock, region="us-east-1"))
    assert talk.server.requests[0].headers["authorization"].startswith("AWS4-HMAC-SHA256 Credential=DUMMYID/")


async def test_a_look_alike_gets_none_of_anthropics_credentials(talk, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", KEY)
    await talk.converse(FINISH, model=Model("local", base_url=talk.server.url))
    assert KEY not in json.dumps(talk.server.requests[0].headers)


def test_doctor_tries_each_roles_model_and_says_what_is_wrong(project, model, config):
    (config / "config.toml").write_text(f"""
        token_limit = 100000
        [endpoints]
        keyless = {{ base_url = "{model.url}", key_variable = "UNSET_KEY" }}
        local = {{ base_url = "{model.url}" }}
        [models]
        planner = "claude-opus-5-9"
        refiner = "keyless:m"
        informal = "local:plain"
    """)
    replies = {"claude-opus-5-9": Reply(status=404, error=f"no such model for {KEY}"), "plain": says("ready")}
    model.answer = lambda request: replies.get(request.body["model"], Reply([{"tool": "ready", "input": {}}]))
    report = project.run("doctor", "--model", code=1).out
    for line in (
        "✓ Prover, blueprinter, reviewer: claude-opus-5-6 at high effort answered, for $",
        "✗ Planner: claude-opus-5-9 at high effort. The endpoint does not know the model",
        "✗ Refiner: m at high effort. There is no key for m: set UNSET_KEY.",
        "✓ Check: claude-sonnet-5-6 at low effort",
        "✗ Informal: plain at high effort. It answered without calling the tool.",
        "✓ Partner: claude-sonnet-5-6 at medium effort",
    ):
        assert line in report
    assert KEY not in report
    assert [request.body["max_tokens"] for request in model.requests] == [1024] * 6


async def test_doctor_keeps_to_the_budget(talk):
    assert (await try_models(Settings(budget=0.01)))["Models"][0] is False
    assert not talk.server.requests
