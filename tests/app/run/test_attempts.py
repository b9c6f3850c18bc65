"""How attempts end, what brings a node back, and what is paid for."""

import asyncio
import os
import signal
from dataclasses import replace

import pytest
from driver import git, until
from loopback import Reply, calls, says
from squares import GIVES_UP, QUICK, STOPS, YES, gated, in_process, proves, square, subject
from watched import watched

from formalize.app.actions.handlers import perform
from formalize.app.actions.requests import Retry, Undo
from formalize.app.actions.supervising import supervising
from formalize.app.project.board import Board
from formalize.app.reports.ending import Ending
from formalize.app.run import auditing
from formalize.app.run.auditing import revert_disagreements
from formalize.app.run.loop import RunLoop
from formalize.lean.checker.pool import Checker
from formalize.lean.checker.requests import CheckText, DiscoverLemmas, SearchProof

EASY = "theorem easy (n : Nat) : n ≤ n + 1 := by\n  sorry\n"


def test_an_error_below_a_proof_is_not_blamed_on_it(project, model):
    project.write("A.lean", f"{square('big')}\n#guard 1 = 2\n")
    model.answer = proves
    assert "taken back" not in project.run("prove", "A.lean", code=1, **QUICK).err
    assert "exact ⟨1234, rfl⟩" in project.read("A.lean")


async def test_a_proof_that_the_build_refuses_is_taken_back_and_kept(project, opened):
    project.write("A.lean", EASY)
    async with opened("A.lean") as loaded:
        supervisor = loaded.supervisor(paused=False)
        report = await RunLoop(supervisor).run()
        refused = replace(report, audit=replace(report.audit, build_errors=(("A.lean", 2, "no"),)))
        assert await revert_disagreements(supervisor, refused)
        assert project.read("A.lean") == EASY
        assert [(each.outcome, bool(each.found)) for each in loaded.history.of("easy")] == [("failed", True)]
        await perform(supervisor, Retry("easy"))
        assert (await RunLoop(supervisor).run()).audit.passed
        assert [each.rung for each in loaded.history.of("easy")] == ["automation", "stored"]
        await supervisor.close()


def test_a_commands_budget_and_model_hold_in_a_running_supervisor(project, model):
    project.write("A.lean", square("big") + square("other", 1235))
    gate = gated(model)
    waits = model.answer
    model.answer = lambda request: (
        says("Take the root.")
        if request.role == "partner"
        else STOPS
        if request.role == "planner"
        else waits(request)
    )
    run = project.start("prove", "A.lean", "--only", "other", **QUICK)
    until(lambda: model.requests)
    assert "command's budget" in project.run("plan", "big", "--budget", "0.01", code=1).err
    assert (
        "command's budget or token limit" in project.run("consult", "big", "--token-limit", "10", code=1).err
    )
    assert "--model none" in project.run("plan", "big", "--model", "none", code=2).err
    assert len(model.requests) == 1
    project.run("plan", "big", "--model", "claude-sonnet-5-6", code=1)
    model.answer = lambda _: Reply(status=404, error="no such model")
    assert "does not know" in project.run("consult", "big", "--model", "claude-haiku-4-5", code=2).err
    assert model.asked("planner")[0].body["model"] == "claude-sonnet-5-6"
    gate.set()
    project.finish(run, 0)


def test_what_git_took_away_comes_back_free_and_what_a_person_deleted_waits_for_retry(project, model):
    project.lake(A=square("big"))
    root, step = (
        project.root,
        {"lean": "theorem step : ∃ n : Nat, n * n = 1522756 + 0", "prose": "So.", "sketch": "So."},
    )
    planned = calls("submit_plan", lemmas=[step], target_uses=["step"], target_sketch="The same.")
    model.answer = lambda request: (
        planned
        if request.role == "planner"
        else YES
        if request.role != "prover"
        else proves(request)
        if subject(request) == "step"
        else calls("submit", proof="exact step")
    )
    git(root, "init", "-b", "main")
    git(root, "add", ".")
    git(root, "commit", "-m", "start")
    git(root, "checkout", "-b", "work")
    project.run("plan", "big", **QUICK)
    project.run("prove", **QUICK)
    proved, paid = project.read("P/A.lean"), len(model.requests)
    project.write("P/A.lean", f"{proved}\n{EASY}")
    git(root, "commit", "-am", "proofs, and a further target")
    assert project.status().statuses["easy"] == "open"

    git(root, "checkout", "main")
    assert project.status().statuses == {"big": "open"}
    out = project.run("prove", **QUICK).out
    assert "PASS: 1 of 1" in out and "another git branch: easy" in out
    assert (project.read("P/A.lean"), len(model.requests)) == (proved, paid)
    project.run("audit")

    git(root, "stash")
    assert project.status().statuses == {"big": "open"}
    git(root, "stash", "pop")
    git(root, "commit", "-am", "proofs")
    assert project.status().statuses["big"] == "proved"
    project.write("P/A.lean", square("big"))
    assert "deleted" in project.status().nodes["big"]["reason"]
    assert "Open again: big" in project.run("retry", "P/A.lean").out
    assert "No node is stuck" in project.run("retry", "--all", code=1).err

    # A target that its own branch has lost is still missed.
    git(root, "checkout", "--force", "work")
    project.write("P/A.lean", proved)
    git(root, "commit", "-am", "no further target")
    assert "gone from the files" in project.status().nodes["easy"]["reason"]


def test_a_plan_with_no_lemmas_leads_to_the_full_prover(project, model):
    project.write("A.lean", square("big"))
    empty = calls("submit_plan", lemmas=[], target_uses=[], target_sketch="The root is 1234.")
    model.answer = lambda request: (
        empty if request.role == "planner" else proves(request) if "1234" in request.opening else GIVES_UP
    )
    project.run("prove", "A.lean", **QUICK)
    assert [request.role for request in model.requests] == ["prover", "planner", "prover"]


async def test_a_search_that_the_time_limit_cut_short_is_not_a_failure(project, opened):
    project.write("A.lean", square("big", 987654))
    async with opened("A.lean", automation_seconds=0.3, search_seconds=600) as loaded:
        supervisor = loaded.supervisor(paused=False)
        # The run is always about to end, however long the machine takes.
        supervisor.jobs._seconds_left = lambda: 4
        await RunLoop(supervisor).run()
        await supervisor.close()
        assert [(each.rung, each.outcome) for each in loaded.history.of("big")] == [
            ("automation", "failed"),
            ("search", "interrupted"),
        ]
        assert loaded.standings()["big"].status == "open"
        assert "time limit" in Ending.of(supervisor, None).text()


def crashing(monkeypatch, when):
    """Kills the checker at each request that `when` picks. Returns the list of those."""
    ask, killed = Checker.ask, []

    async def killing(self, request):
        if when(request):
            killed.append(request)
            os.killpg(self.program.child.process.pid, signal.SIGKILL)
        return await ask(self, request)

    monkeypatch.setattr(Checker, "ask", killing)
    return killed


async def test_a_node_whose_searches_are_all_undecided_is_stuck_until_the_next_run(
    project, opened, monkeypatch
):
    project.write("A.lean", EASY)
    with monkeypatch.context() as patched:
        crashing(patched, lambda request: isinstance(request, SearchProof | DiscoverLemmas))
        async with watched(opened("A.lean"), paused=False) as run:
            await run.until(lambda: run.statuses.get("easy") == "stuck")
            assert "undecided" in run.supervisor.board.cards["easy"].reason
            assert [(each.rung, each.outcome) for each in run.loaded.history.of("easy")] == [
                ("automation", "undecided"),
                ("search", "undecided"),
            ]
    assert project.status().statuses == {"easy": "stuck"}
    project.run("prove")


@pytest.mark.parametrize("in_file", [False, True], ids=["on its own", "in the file"])
async def test_a_crash_while_a_stored_proof_is_checked_costs_nothing(
    project, opened, model, monkeypatch, in_file
):
    project.write("A.lean", square("big"))
    model.answer = proves
    async with watched(opened("A.lean", **in_process(model, monkeypatch)), paused=False) as run:
        await run.becomes(big="proved")
        await run.do(Undo(run.loaded.store.revisions.latest()))
        await run.becomes(big="stuck")
        # Another text has no verdict yet.
        project.edit("A.lean", "  sorry", "  -- again\n  sorry")
        await run.until(lambda: "again" in run.loaded.blueprint["big"].text)
        killed = crashing(
            monkeypatch,
            lambda r: isinstance(r, CheckText) and "1234" in r.text and r.shape != in_file and not killed,
        )
        await run.do(Retry("big"))
        await run.becomes(big="proved")
        assert (len(killed), len(model.requests)) == (1, 1)


async def test_the_statuses_are_current_during_the_audit(project, opened, monkeypatch):
    project.write("A.lean", EASY)
    report, go, shown = auditing.audit_report, asyncio.Event(), Board()

    async def slow(*arguments):
        await go.wait()
        return await report(*arguments)

    async def published(condition):
        while not condition():
            assert not run.done()
            await asyncio.sleep(0.02)
            shown.follow(loaded.store)

    monkeypatch.setattr(auditing, "audit_report", slow)
    async with opened("A.lean", quiet_seconds=0) as loaded, supervising(loaded) as supervisor:
        run = asyncio.create_task(RunLoop(supervisor).run())
        await published(lambda: shown.run.phase == "auditing")
        assert shown.cards["easy"].status == "proved"
        project.write("A.lean", project.read("A.lean") + EASY.replace("easy", "later"))
        await published(lambda: "later" in shown.cards and shown.cards["later"].status == "proved")
        go.set()
        assert [each.step.name for each in (await run).audit.judgements if each.passed] == ["easy", "later"]


def test_what_failed_under_a_plan_stays_failed_when_git_takes_the_plan_away(project, model):
    project.write("A.lean", square("big"))
    step = {"lean": "theorem step : 1 < 2", "prose": "So.", "sketch": "So."}
    planned = calls("submit_plan", lemmas=[step], target_uses=["step"], target_sketch="Somehow.")
    model.answer = lambda request: {"planner": planned, "prover": GIVES_UP, "refiner": STOPS}.get(
        request.role, YES
    )
    git(project.root, "init")
    git(project.root, "add", ".")
    git(project.root, "commit", "-m", "start")
    project.run("prove", "A.lean", code=1, **QUICK)
    text, paid = project.read("A.lean"), len(model.requests)
    git(project.root, "checkout", ".")
    project.run("prove", "A.lean", code=1, **QUICK)
    assert (project.read("A.lean"), len(model.requests)) == (text, paid)
