"""Effort, the cache, money and faults, against the strict loopback server."""

import asyncio
import json
import socket
from contextlib import closing
from dataclasses import replace
from itertools import pairwise

import anthropic
import pytest
from loopback import Reply, calls, relay, says, totals
from talk import FINISH, OPUS, STEP, scripted

from formalize.agents.job import Model
from formalize.agents.loop import together
from formalize.agents.models.client import Fatal, OutOfMoney, Rejected
from formalize.app.project.settings import Settings
from formalize.core.budget import Payer

RATES = {
    "input_tokens": 4,
    "cache_creation_input_tokens": 5,
    "cache_read_input_tokens": 0.2,
    "output_tokens": 20,
}


def billed(talk):
    """What the server charged, at Opus's prices."""
    used = [each.usage for each in talk.server.requests if each.usage]
    return sum(RATES[kind] * count for usage in used for kind, count in usage.items()) / 1e6


@pytest.mark.parametrize("changed", ["system", "tools", "messages"])
def test_the_server_refuses_a_changed_prefix_before_thinking(talk, changed):
    talk.server.answer = lambda _: says("Yes.", thinking="Hidden.")
    tool = {"name": "t", "description": "Old", "input_schema": {"type": "object"}}
    asked = {"system": "Old", "tools": [tool], "messages": [{"role": "user", "content": "Old"}]}

    def reply(asked):
        with anthropic.Anthropic().messages.stream(model=OPUS.name, max_tokens=999, **asked) as stream:
            return stream.get_final_message()

    thinking = (first := reply(asked)).content[0]
    assert (thinking.thinking, first.usage.output_tokens > 40) == ("", True)
    asked["messages"] += [
        {"role": "assistant", "content": [thinking.to_dict(), {"type": "text", "text": "Yes."}]},
        {"role": "user", "content": "More."},
    ]
    reply(asked)
    with pytest.raises(anthropic.BadRequestError, match="bound to a different conversation"):
        reply(asked | {changed: json.loads(json.dumps(asked[changed]).replace("Old", "New"))})


async def test_the_relay_logs_each_requests_tokens(talk, tmp_path, monkeypatch):
    (tmp_path / "001.reply.json").write_text(json.dumps([{"thinking": "x" * 3000}, *STEP.blocks]))
    (tmp_path / "002.reply.json").write_text(json.dumps(FINISH.blocks))
    with closing(relay(tmp_path)) as server:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
        await talk.converse()
    found = totals(tmp_path)
    assert "Result 1." in (tmp_path / "002.request.md").read_text()
    assert (found["requests"], found["tokens"]) == (2, talk.store.spending.by_role()["prover"].tokens)
    assert found["cache_read"] > 1000 < found["reply"]


@pytest.mark.parametrize(
    ("name", "effort", "sent", "room"),
    [
        ("claude-opus-5-6", "low", "low", 16_000),
        ("claude-opus-5-6", "max", "max", 64_000),
        ("claude-opus-5-6", None, None, 32_000),
        ("claude-haiku-4-5-20251001", "high", None, 32_000),
        ("claude-sonnet-4-20250514", "high", None, 32_000),
        ("served-by-llama.cpp", "high", None, 32_000),
    ],
)
async def test_effort_goes_to_the_models_that_take_it_and_their_thinking_into_the_trace(
    talk, name, effort, sent, room
):
    await talk.converse(replace(FINISH, thinking="By induction on n."), model=Model(name, effort=effort))
    request = talk.server.requests[0]
    assert (request.effort, request.body["max_tokens"]) == (sent, room)
    assert talk.trace("prover thinks") == ("By induction on n." if sent else "")


async def test_each_turn_reads_the_last_from_the_cache_even_after_many_calls(talk):
    await talk.converse(STEP, Reply(STEP.blocks * 15), FINISH)
    used = [each.usage for each in talk.server.requests]
    for before, after in pairwise(used):
        assert after["cache_read_input_tokens"] == sum(before.values()) - before["output_tokens"]
    assert talk.budget.run.spent == pytest.approx(billed(talk))


async def test_reviewers_that_start_together_write_the_pdf_into_the_cache_once(talk):
    talk.brief, talk.server.answer = replace(talk.brief, pdf="JVBERi0=", pages=1), lambda _: FINISH
    agent = talk.agent()
    await together(
        *(agent.converse("check", "reviewer", talk.tools, opening=f"Target {n}") for n in range(3))
    )
    assert [each.usage["cache_creation_input_tokens"] > 3000 for each in talk.server.requests] == [
        True,
        False,
        False,
    ]
    assert "JVBERi0=" not in json.dumps(talk.store.attempts.replies(talk.attempt.id))


async def test_the_default_budgets_buy_the_default_turns_at_8000_tokens_each(talk):
    talk.server.answer = lambda _: replace(STEP, thinking_tokens=8000)
    assert await talk.converse(turns=talk.settings.turns) is None
    assert len(talk.server.requests) == talk.settings.turns
    assert 0.7 * talk.settings.node_budget < billed(talk) < talk.settings.node_budget < talk.settings.budget


async def test_a_cached_prompt_reserves_its_cached_price(talk):
    talk.opening, held = "x" * 300_000, []

    def answer(request):
        held.append(talk.budget.run.held - request.body["max_tokens"] * 20 / 1e6)
        return FINISH if request.turn else STEP

    talk.server.answer = answer
    await talk.converse()
    assert held[1] < 1.2 * 0.2 * talk.server.requests[1].usage["cache_read_input_tokens"] / 1e6


@pytest.mark.parametrize("enough", [True, False])
async def test_the_cap_holds_when_the_cache_has_expired(talk, enough):
    """The prompt costs $0.50 to write, $0.02 to read, and a whole reply $0.64."""
    talk.opening, talk.server.messages.cache_seconds = "x" * 300_000, 0

    def answer(request):
        if not request.turn:
            talk.budget.set_budget(5 if enough else 1.25)
        return replace(FINISH, thinking_tokens=32_000) if request.turn else STEP

    talk.server.answer = answer
    if enough:
        await talk.converse()
        assert talk.budget.run.spent == pytest.approx(billed(talk))
    else:
        with pytest.raises(OutOfMoney) as raised:
            await talk.converse()
        assert raised.value.payer == Payer.RUN and "no longer cached" in talk.trace("note")
        # It hung up on a reply that would have passed the cap, and paid for the prompt.
        assert 1 < talk.budget.run.spent < 1.25 < billed(talk)
    assert talk.store.spending.total() == pytest.approx(talk.budget.run.spent)
    assert talk.budget.run.held == pytest.approx(0)


@pytest.mark.parametrize(
    ("broken", "least"),
    [
        (says("half a", fault="drop", thinking_tokens=5000), 5000),
        (says("half a", fault="overloaded", thinking_tokens=5000), 5000),
        (says("half a", fault="drop in thinking", thinking_seconds=0.3), 60),
    ],
)
async def test_hidden_thinking_counts_when_a_stream_breaks_but_not_against_the_node(talk, broken, least):
    await talk.converse(broken, FINISH)
    first, second = (each.usage for each in talk.server.requests)
    lost = talk.budget.run.spent - talk.node.spent
    assert lost >= (least * 20 + first["cache_creation_input_tokens"] * 5) / 1e6
    assert talk.node.spent == pytest.approx(sum(RATES[kind] * count for kind, count in second.items()) / 1e6)


ACCOUNT = [
    (400, "You have reached your specified API usage limits.", "", "spend limit"),
    (429, "Refused.", "enforced_spend_limit_reached", "spend limit"),
    (429, "You exceeded your current quota.", "insufficient_quota", "no credit"),
    (400, "Your credit balance is too low", "", "no credit"),
    (402, "Insufficient Balance", "", "no credit"),
    (401, "invalid x-api-key", "", "LOOPBACK_KEY"),
    (403, "Request not allowed in this region", "", "this region"),
    (404, "model: nothing", "", "does not know the model"),
    (400, "This organization has been disabled.", "", "has been disabled"),
    (400, "API key not valid. Please pass a valid API key.", "", "not valid"),
    (400, "A refusal that nobody has seen before", "", "nobody has seen"),
    (405, "Method Not Allowed", "", "Not Allowed"),
]


@pytest.mark.parametrize("api", ["anthropic", "openai"])
async def test_a_refusal_about_the_account_or_the_endpoint_is_fatal_and_free(talk, api):
    model = talk.at(OPUS.name, api, "") if api == "anthropic" else talk.at("gpt-5.6")
    for status, error, code, told in ACCOUNT:
        with pytest.raises(Fatal, match=told):
            await talk.converse(Reply(status=status, error=error, code=code), model=model)
    with pytest.raises(Fatal, match="web page"):
        await talk.converse(says("Welcome", headers={"Content-Type": "text/html"}), model=model)
    assert talk.store.spending.total() == 0
    for error in ("messages.0.content.0.pdf: not valid", "Invalid prompt: it was flagged"):
        with pytest.raises(Rejected):
            await talk.converse(Reply(status=400, error=error), model=model)


async def test_a_billing_error_in_mid_stream_is_fatal(talk):
    with pytest.raises(Fatal, match="no credit"):
        await talk.converse(says("half a", fault="billing", error="Pay up."))


async def test_an_outage_is_waited_out_however_often_it_fails(talk):
    quota = Reply(
        status=429, error="You exceeded your current quota, please check your plan and billing details."
    )
    seen, answer = [], scripted(*[Reply(status=529, error="Overloaded"), quota] * 15, FINISH)
    talk.server.answer = lambda request: seen.append(talk.budget.outages.describe()) or answer(request)
    assert await talk.converse() == "finished"
    assert not seen[1] and "Waiting for claude-opus-5-6 since" in seen[-1] and "Overloaded" in seen[-2]
    assert not talk.budget.outages.describe()


@pytest.mark.parametrize("api", ["anthropic", "openai"])
async def test_a_server_that_is_down_is_waited_for_at_no_cost_and_holds_up_no_other_model(talk, api):
    # The port is ours, and nothing listens on it.
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        down = Model("gpt-5.2", api, f"http://127.0.0.1:{unused.getsockname()[1]}")
        talk.server.answer, agent = lambda _: FINISH, talk.agent()
        waiting = asyncio.create_task(agent.converse("check", "math", model=down))
        while not (talk.budget.outages.describe() or waiting.done()):
            await asyncio.sleep(0.01)
        assert "cannot be reached" in talk.budget.outages.describe()
        assert await agent.converse("prover", "prover", talk.tools) == "finished"
        waiting.cancel()
        await asyncio.wait([waiting])
    assert talk.store.spending.by_role()["check"].usd == 0


async def test_a_reply_is_not_begun_without_room_for_its_thinking(talk):
    talk.settings = Settings(budget=0.15)
    with pytest.raises(OutOfMoney):
        await talk.converse(calls("finish"))
    assert await talk.converse(model=replace(OPUS, effort="low")) == "finished"
