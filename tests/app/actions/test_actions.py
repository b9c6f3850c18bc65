"""The actions from the command line, and on their way to a supervisor. The dashboard's tests do the rest."""

import asyncio
from functools import partial

import pytest

from formalize.agents.job import Result
from formalize.app.actions import queue
from formalize.app.actions.handlers import HANDLERS, perform
from formalize.app.actions.requests import (
    Approve,
    Assume,
    Cancel,
    Configure,
    Discard,
    GiveHint,
    Redo,
    Reject,
    Response,
    Restate,
    Retry,
    Split,
    Suggest,
    TryProof,
    Undo,
    Weigh,
    Weighed,
)
from formalize.app.actions.supervising import supervising
from formalize.core.attempt import Attempt, Outcome, Rung
from formalize.core.errors import Problem, Refused

TWO = "theorem a (n : Nat) : n / 2 < n := by\r\n  sorry\r\n\r\ntheorem b : 1 < 2 := by\r\n  sorry\r\n"


def test_a_target_takes_a_hypothesis_only_with_approval_and_undo_restores_every_byte(project):
    project.write("A.lean", TWO.encode())
    project.run("init", "A.lean")
    assert "needs `--approve`" in project.run("assume", "a", "(0 : Nat) < n", code=1).err
    assert project.read("A.lean") == TWO
    project.run("assume", "a", "(0 : Nat) < n", "--approve")
    assert project.read("A.lean") == TWO.replace("(n : Nat)", "(n : Nat) (h : (0 : Nat) < n)")
    project.run("undo")
    assert project.read("A.lean") == TWO


async def test_a_pulls_changed_targets_are_approved_as_they_were_shown_and_undone_together(project, opened):
    project.write("A.lean", TWO.encode())
    async with opened("A.lean") as loaded, supervising(loaded, paused=True) as supervisor:
        do = partial(perform, supervisor)

        async def save(old, new):
            project.edit("A.lean", old, new)
            await loaded.refresh()

        await save("n / 2 < n", "n / 2 ≤ n")
        early = await do(Approve(every=True, dry=True))
        await save("1 < 2", "1 < 3")
        with pytest.raises(Refused, match="changed since it was shown"):
            await do(Approve(every=True).confirmed(early))
        shown = await do(Approve(every=True, dry=True))
        assert "-theorem b : 1 < 2\n+theorem b : 1 < 3" in shown.diff
        assert loaded.targets.changed() == ["a", "b"]
        await do(Approve(every=True).confirmed(shown))
        assert not loaded.targets.changed()
        await do(Undo())
        assert loaded.targets.changed() == ["a", "b"]
        await do(Redo())
        assert not loaded.targets.changed()

        for action, told in (
            (TryProof("b", "decide", hole=2), "has 1 hole"),
            (TryProof("b", "sorry"), "Goal left"),
            (Restate("b", ": 1 < true"), "does not elaborate"),
            (Restate("b", ": 1 < 3"), "as it stands"),
            (Assume("b", "(h : 0 < misspelt)"), "Unknown identifier `misspelt`"),
            (Split("b", ("theorem a : True",)), "taken"),
            (GiveHint("b", " "), "between 1 and"),
            (Approve("b"), "Nothing waits"),
            (Reject("b"), "No proposal"),
            (Cancel("b"), "No prover"),
            (Discard("b"), "no planned lemmas"),
            (Retry(every=True), "No node is stuck"),
        ):
            with pytest.raises(Refused, match=told):
                await do(action)

        hostile = "(h : by run_tac (pure () : Lean.Elab.Tactic.TacticM Unit); exact True)"
        failed = loaded.attempts.begin(Attempt("a", Rung.PROVER, loaded.blueprint["a"].goal_hash))
        lead = "theorem step (n : Nat) : n / 2 ≤ n"
        loaded.attempts.conclude(failed.id, Result(Outcome.FAILED, "It needs `(hn : 0 < n)`.", (lead,)))
        offered = await do(Suggest("a"))
        assert (offered.lemmas, offered.hypotheses) == ((lead,), ("hn : 0 < n",))
        assert await do(Weigh("a", "hn : 0 < n")) == Weighed("(hn : 0 < n)", still_false=False)
        with pytest.raises(Refused, match="Refused"):
            await do(Weigh("a", hostile))


async def test_an_abandoned_or_faulty_action_harms_neither_the_next_nor_the_run(project, opened, monkeypatch):
    project.write("A.lean", TWO.encode())
    started, go = asyncio.Event(), asyncio.Event()

    async def echo(_, asked):
        started.set()
        await go.wait()
        return Response(asked.text if asked.node else 1 / 0)

    monkeypatch.setitem(HANDLERS, GiveHint, echo)
    monkeypatch.setenv("ANTHROPIC_API_KEY", key := "a-dummy-key-of-some-length")
    async with opened("A.lean") as loaded, supervising(loaded, paused=True):

        def send(text, node="a"):
            return asyncio.create_task(queue.send(loaded.store, lambda: True, GiveHint(node, text)))

        abandoned = send(text="old")
        await started.wait()
        abandoned.cancel()
        await asyncio.gather(abandoned, return_exceptions=True)
        wanted = send(text="new")
        go.set()
        assert (await wanted).text == "new"
        with pytest.raises(Problem, match="fault in formalize"):
            await send(key, node="")
        assert (await send(text="still there")).text == "still there"
        with pytest.raises(Problem, match="The budget: input should be greater"):
            await queue.send(loaded.store, lambda: True, Configure(workers=9, budget=-1))
        assert loaded.settings.workers != 9
        assert not any(map(loaded.store.queue.get, range(9)))
    log = project.read(".formalize/formalize.log")
    assert "Traceback" in log and "ZeroDivisionError" in log and "Lean 4." in log
    assert key not in log and "text='[key]'" in log
