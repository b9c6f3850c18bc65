"""A conversation that is taken up again sends what it sent before, whatever has changed meanwhile."""

import json
from dataclasses import replace

import pytest
from driver import until
from loopback import Reply, calls, says
from talk import FINISH, OPUS, STEP, scripted

from formalize.agents.models.client import Fatal

STOP = Reply(status=402, error="no credit")


def unmarked(request):
    """Its system prompt, tools and messages as they went over the wire, less the cache's marks."""
    parts = [request.body.get("system"), request.body["tools"], *request.messages]
    return [json.dumps(part).replace(', "cache_control": {"type": "ephemeral"}', "") for part in parts]


def continues(later, earlier):
    return unmarked(later)[: len(unmarked(earlier))] == unmarked(earlier)


async def interrupted(talk, *replies, **options):
    with pytest.raises(Fatal):
        await talk.converse(*replies, STOP, **options)
    return talk.server.requests[-2]


@pytest.mark.parametrize("name", ["claude-opus-5-6", "gpt-5.6", "deepseek-v4-pro", "gemini-3-pro-preview"])
async def test_results_hints_remarks_and_the_opening_are_sent_as_they_were(talk, name):
    model = OPUS if name == OPUS.name else talk.at(name)
    talk.hints.append("Try 1234.")
    last = await interrupted(talk, STEP, says("Hm."), STEP, STEP, model=model, turns=5)
    assert "Try 1234." in json.dumps(last.body)
    talk.system, talk.opening = "You prove one thing, in new words.", "Begin anew."
    assert await talk.converse(STEP, FINISH, model=model) == "finished"
    resumed = talk.server.requests[-2]
    assert continues(resumed, last) and resumed.turn == 4
    # The three calls ran again for their state, and only the last one's result had not been sent.
    assert (talk.steps, resumed.last) == (7, "Result 6.")
    assert not talk.server.refused
    assert talk.trace("call").count("step") == 4


async def test_a_shortened_conversation_resumes_shortened_and_twice(talk):
    await interrupted(talk, STEP, STEP, Reply(status=400, error="prompt is too long"), STEP, STEP)
    last = await interrupted(talk, STEP, STEP)
    await talk.converse(Reply(status=413), FINISH)
    resumed, shortened = talk.server.requests[-2:]
    assert continues(resumed, last) and "Result 2." in resumed.opening
    assert [f"Result {n}." in shortened.opening for n in (1, 2, 3, 5)] == [True, True, True, False]
    assert not talk.server.refused


async def test_an_adviser_inside_a_tool_is_not_paid_twice_even_if_its_question_changes(talk):
    async def step(_):
        talk.steps += 1
        return await talk.current.converse("check", "math", opening=question())

    talk.step, question = step, lambda: "the same"
    await interrupted(talk, STEP, says("One."), STEP, says("Two."))
    question = lambda: "another" if talk.steps == 3 else "the same"  # noqa: E731
    talk.steps = 2
    await talk.converse(FINISH)
    assert "One." in json.dumps(talk.server.requests[-1].body)
    assert len(talk.server.requests) == 6 and not talk.server.refused


async def test_another_model_starts_afresh_and_another_effort_goes_on(talk):
    await interrupted(talk, STEP)
    talk.server.answer = scripted(FINISH, FINISH)
    for model in (replace(OPUS, name="claude-sonnet-5-6"), replace(OPUS, effort="low")):
        await talk.agent().converse("prover", "prover", talk.tools, model=model)
    assert [(each.body["model"], each.effort, each.turn) for each in talk.server.requests[2:]] == [
        ("claude-sonnet-5-6", "high", 0),
        ("claude-opus-5-6", "low", 1),
    ]


async def test_replies_stored_without_their_prompts_go_on_without_their_thinking(talk):
    await interrupted(talk, STEP, STEP)
    for turn, reply in talk.store.attempts.replies(talk.attempt.id).items():
        talk.store.attempts.keep_reply(talk.attempt.id, turn, {k: v for k, v in reply.items() if k != "sent"})
    last = await interrupted(talk, STEP)
    assert last.turn == 2 and "bound to a different conversation" in talk.server.refused[0][1]
    await talk.converse(FINISH)
    assert continues(talk.server.requests[-1], last) and len(talk.server.refused) == 1


def test_a_run_waits_out_an_outage_stops_at_a_spend_limit_and_resumes_with_its_closed_hole(project, model):
    both = "(∃ n : Nat, n * n = 1522756) ∧ ∃ n : Nat, n * n = 1525225"
    project.write("A.lean", f"theorem big : {both} := by\n  constructor\n  · sorry\n  · sorry\n")
    project.env["FORMALIZE_AUTOMATION_SECONDS"] = "0.1"
    down = [Reply(status=503, error="upstream is down", headers={"Retry-After": "0.2"})]
    first = calls("submit", proof="exact ⟨1234, rfl⟩")
    first.thinking = "The first root is 1234."
    limit = Reply(status=400, error="You have reached your specified API usage limits.")
    later = scripted(first, calls("submit", hole=2, proof="exact ⟨1, rfl⟩"), limit)
    model.answer = lambda request: down[0] if down else later(request)
    process = project.start("prove", "A.lean")
    until(lambda: len(model.requests) > 3)
    until(lambda: "upstream is down" in project.run("status").out)
    project.run("hint", "big", "The second is 1235.")
    down.clear()
    stopped = project.finish(process, 2)
    assert stopped.err.count("! Waiting for claude") == 1 and "spend limit" in stopped.err

    last, count = model.requests[-2], len(model.requests)
    model.answer = scripted(calls("submit", hole=2, proof="exact ⟨1235, rfl⟩"))
    assert project.run("prove", "--json").statuses == {"big": "proved"}
    assert len(model.requests) == count + 1 and continues(model.requests[-1], last)
    assert json.dumps(model.requests[-1].body).count("The second is 1235.") == 1
