"""The actions from the command line, and on their way to a supervisor. The dashboard's tests do the rest."""

import asyncio
import json

import pytest

from formalize.app.actions import ACTIONS, Answer, queue
from formalize.app.run.loop import supervising
from formalize.app.run.scope import Scope
from formalize.core.errors import Problem, Refused
from formalize.store.tables import Attempt, Request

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
    async with opened("A.lean") as loaded, supervising(loaded, Scope(), paused=True) as supervisor:

        async def do(action, **arguments):
            return await queue.perform(supervisor, action, arguments)

        async def save(old, new):
            project.edit("A.lean", old, new)
            async with loaded.lock:
                await loaded.refresh()

        await save("n / 2 < n", "n / 2 ≤ n")
        early = await do("approve", every=True, dry=True)
        await save("1 < 2", "1 < 3")
        with pytest.raises(Refused, match="changed since it was shown"):
            await do("approve", every=True, **early.data["pin"])
        shown = await do("approve", every=True, dry=True)
        assert "-theorem b : 1 < 2\n+theorem b : 1 < 3" in shown.diff
        assert loaded.targets.changed() == ["a", "b"]
        await do("approve", every=True, **shown.data["pin"])
        assert not loaded.targets.changed()
        await do("undo")
        assert loaded.targets.changed() == ["a", "b"]
        await do("redo")
        assert not loaded.targets.changed()

        for action, arguments, told in (
            ("attempt", {"proof": "decide", "hole": 2}, "has 1 hole"),
            ("attempt", {"proof": "sorry"}, "Goal left"),
            ("restate", {"signature": ": 1 < true"}, "does not elaborate"),
            ("restate", {"signature": ": 1 < 3"}, "as it stands"),
            ("split", {"lemmas": ["theorem a : True"]}, "taken"),
            ("hint", {"text": " "}, "between 1 and"),
            ("approve", {}, "Nothing waits"),
            ("reject", {}, "No proposal"),
            ("cancel", {}, "No prover"),
            ("discard", {}, "no planned lemmas"),
        ):
            with pytest.raises(Refused, match=told):
                await do(action, node="b", **arguments)

        hostile = "(h : by run_tac (pure () : Lean.Elab.Tactic.TacticM Unit); exact True)"
        failed = Attempt(
            node="a", rung="prover", question=loaded.blueprint["a"].question, surroundings="", outcome=""
        )
        lead = "theorem step (n : Nat) : n / 2 ≤ n"
        loaded.history.save(
            failed, outcome="failed", diagnosis="It needs `(hn : 0 < n)`.", leads=json.dumps([lead])
        )
        offered = (await do("suggest", node="a")).data
        assert (offered["lemmas"], offered["hypotheses"]) == ([lead], ["hn : 0 < n"])
        assert (await do("weigh", node="a", guess="hn : 0 < n")).data == {
            "binder": "(hn : 0 < n)",
            "still_false": False,
        }
        with pytest.raises(Refused, match="Refused"):
            await do("weigh", node="a", guess=hostile)


async def test_an_abandoned_or_faulty_action_harms_neither_the_next_nor_the_run(project, opened, monkeypatch):
    project.write("A.lean", TWO.encode())
    started, go = asyncio.Event(), asyncio.Event()

    async def echo(_, text):
        started.set()
        await go.wait()
        return Answer(text)

    monkeypatch.setitem(ACTIONS, "echo", echo)
    async with opened("A.lean") as loaded, supervising(loaded, Scope(), paused=True):

        def send(**arguments):
            return asyncio.create_task(queue.send(loaded.store, lambda: True, "echo", **arguments))

        abandoned = send(text="old")
        await started.wait()
        abandoned.cancel()
        await asyncio.gather(abandoned, return_exceptions=True)
        wanted = send(text="new")
        go.set()
        assert (await wanted).text == "new"
        with pytest.raises(Problem, match="fault in formalize"):
            await send(no_such="argument")
        assert (await send(text="still there")).text == "still there"
        with pytest.raises(Problem, match="The budget: input should be greater"):
            await queue.send(loaded.store, lambda: True, "configure", workers=9, budget=-1)
        assert loaded.settings.workers != 9
        assert not loaded.store.rows(Request)
