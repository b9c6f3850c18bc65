import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from loopback import calls
from squares import QUICK, subject

from formalize.app.actions.requests import Configure
from formalize.core.attempt import Attempt, Outcome, Rung, Trace
from formalize.core.errors import Problem
from formalize.store.database import FILE, open_database
from formalize.store.store import Store
from formalize.store.tables import SCHEMA

ROOTS = {"given_up": 1234, "interrupted": 1238, "held_plan_step": 1240}


def test_the_migrations_give_the_schema_in_wal_mode(tmp_path):
    with open_database(tmp_path).connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), SCHEMA) == []
        assert connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"


@pytest.mark.parametrize("damage", [b"", b"not a database" * 100])
def test_a_damaged_database_is_set_aside(tmp_path, damage):
    (tmp_path / FILE).write_bytes(damage)
    with pytest.raises(Problem, match="set aside"):
        Store(tmp_path)
    assert [file.name[:8] for file in tmp_path.glob("*.db")] == ["damaged-"]


def restore(project, name):
    shutil.copytree(Path(__file__).parent / name, project.root, dirs_exist_ok=True)
    (project.root / ".formalize").mkdir()
    with closing(sqlite3.connect(project.root / ".formalize" / FILE)) as connection:
        connection.executescript(project.read("formalize.sql"))


def test_work_that_the_first_format_left_half_done_carries_on(project, model):
    restore(project, "midway")
    was, now = json.loads(project.read("status.json")), project.status().json
    for node in (*was["nodes"], *now["nodes"]):
        node["reason"] = "retry" if "`formalize retry`" in node["reason"] else node["reason"]
    assert now == was | {"outage": ""}
    assert "you rejected" in project.run("show", "rejected").out
    assert "Some number squared" in project.run("approve", "stated", "--dry-run").out

    proofs = {name: f"exact ⟨{root}, rfl⟩" for name, root in ROOTS.items()}
    model.answer = lambda request: calls("submit", proof=proofs[subject(request)])
    project.run("retry", "undone")
    project.run("retry", "given_up")
    done = project.run("prove", "--json", code=1, **QUICK)
    asked = {subject(request): request for request in model.requests}
    assert {name: request.turn for name, request in asked.items()} == dict.fromkeys(ROOTS, 0) | {
        "interrupted": 1
    }
    assert len(model.requests) == len(ROOTS)
    assert (asked["given_up"].body["model"], "Try 1234." in asked["given_up"].opening) == (
        "claude-sonnet-5-6",
        True,
    )
    assert {name for name, status in done.statuses.items() if status != "proved"} == {
        "rejected",
        "refined",
        "refined_step",
        "wrong",
        "stated",
    }
    assert "stated already" in project.run("plan", "--paper", "paper.tex").out
    project.run("undo", "3")
    project.run("undo", "2")
    assert "theorem amended (n : Nat) : 0 < n" in project.read("P/A.lean")
    assert not project.status().nodes["amended"]["changed"]


def test_a_database_of_the_first_format_opens_whole(project):
    restore(project, "first")
    report = project.run("audit", "--format", "json").json
    assert [(target["name"], target["anchored"]) for target in report["targets"]] == [
        ("sqrt_two_irrational", True)
    ]
    assert {credit["stated_by"] for credit in report["credits"]} == {"a person", "planner"}
    assert report["spent_usd"] > 0
    assert "submit_plan" in project.run("show", "sqrt_two_irrational", "--trace").out


async def test_a_state_folder_from_elsewhere_is_not_believed(project, opened):
    project.write("A.lean", "theorem t : 1 = 2 := by decide\n")
    async with opened("A.lean") as loaded:
        store = loaded.store
        with closing(sqlite3.connect(project.root / ".formalize" / FILE)) as connection, connection:
            connection.execute("""UPDATE verdict SET value = '{"report": {}}'""")
        store.cache.remember("module A", "", "")
        store.queue.post(Configure(budget=999).encoded())
        store.settings.installation.set("another")
    async with opened("A.lean") as loaded:
        assert loaded.standings()["t"].status == "broken"
        assert not loaded.store.queue.take()


def test_a_newer_database_is_refused(tmp_path):
    Store(tmp_path).close()
    with sqlite3.connect(tmp_path / FILE) as connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(Problem, match="newer"):
        Store(tmp_path)


def test_pruning_keeps_recent_traces_and_every_attempt(tmp_path):
    store = Store(tmp_path)
    for ended in (1.0, 9e12):
        attempt = store.attempts.add(Attempt("a", Rung.PROVER, "", outcome=Outcome.FAILED, ended=ended))
        store.traces.add(Trace(attempt.id, "note", str(attempt.id)))
    assert store.traces.prune(30) == 1
    assert [[trace.text for trace in store.traces.of(each.id)] for each in store.attempts.all()] == [
        [],
        ["2"],
    ]
