import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlmodel import SQLModel

from formalize.core.errors import Problem
from formalize.store.database import FILE, open_database
from formalize.store.store import Store
from formalize.store.tables import Attempt, Fact, Request, Trace, Verdict


def test_the_migrations_give_the_schema_in_wal_mode(tmp_path):
    with open_database(tmp_path).connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), SQLModel.metadata) == []
        assert connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"


@pytest.mark.parametrize("damage", [b"", b"not a database" * 100])
def test_a_damaged_database_is_set_aside(tmp_path, damage):
    (tmp_path / FILE).write_bytes(damage)
    with pytest.raises(Problem, match="set aside"):
        Store(tmp_path)
    assert [file.name[:8] for file in tmp_path.glob("*.db")] == ["damaged-"]


def test_a_database_of_the_first_format_opens_whole(project):
    first = Path(__file__).parent / "first"
    project.write("Sqrt.lean", (first / "Sqrt.lean").read_bytes())
    (project.root / ".formalize").mkdir()
    with closing(sqlite3.connect(project.root / ".formalize" / FILE)) as connection:
        connection.executescript((first / "formalize.sql").read_text(encoding="utf-8"))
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
        store.change(Verdict, value='{"report": {}}')
        store.remove(Fact, Fact.slot == "module A")
        store.save(Request(action="configure", arguments='{"budget": 999}'))
        store.remember("installation", "", "another")
    async with opened("A.lean") as loaded:
        assert loaded.standings()["t"].status == "broken"
        assert not loaded.store.rows(Request)


def test_a_newer_database_is_refused(tmp_path):
    Store(tmp_path).close()
    with sqlite3.connect(tmp_path / FILE) as connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(Problem, match="newer"):
        Store(tmp_path)


def test_pruning_keeps_recent_traces_and_every_attempt(tmp_path):
    store = Store(tmp_path)
    for ended in (1.0, 9e12):
        store.save(
            attempt := Attempt(
                node="a", rung="prover", question="", surroundings="", outcome="failed", ended=ended
            )
        )
        store.save(Trace(attempt=attempt.id, kind="note", text=str(attempt.id)))
    assert store.prune(30) == 1
    assert [trace.text for trace in store.rows(Trace)] == ["2"]
    assert len(store.rows(Attempt)) == 2
