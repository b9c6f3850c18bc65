"""Format 2: typed records, with settings, papers and the cache in tables of their own.

Goals are hashed in a new way, which takes Lean. The old hashes get the prefix `1:`, and each is replaced when its goal
is next read (`app/project/first_format.py`).
"""

import json
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

_ATTEMPTS = """
UPDATE attempt SET outcome = 'rejected'
    WHERE id IN (SELECT attempt FROM proposal WHERE state = 'rejected' AND kind IN ('proof', 'plan'))
    AND (outcome = 'cancelled' OR (outcome = 'written' AND revision IS NULL));
UPDATE attempt SET outcome = 'found', opening = '', found = (
        SELECT payload FROM proposal WHERE attempt = attempt.id AND kind = 'plan' AND state = 'waiting')
    WHERE id IN (SELECT attempt FROM proposal WHERE kind = 'plan' AND state = 'waiting');
UPDATE attempt SET counterexample = substr(diagnosis, 11) WHERE outcome = 'refuted' AND diagnosis LIKE 'false for %';
UPDATE attempt SET goal_hash = '1:' || goal_hash
    WHERE rung != 'blueprinter' AND (rung = 'refiner' OR goal_hash != '');
UPDATE attempt SET changed = coalesce(ended, started);
UPDATE attempt SET opening = '{}' WHERE rung = 'blueprinter' AND opening != '';
UPDATE written SET author = 'operator' WHERE name IN (
    SELECT node FROM attempt WHERE model = 'operator' AND outcome = 'written' AND revision IS NOT NULL);
UPDATE proposal SET previewed = reason = 'held until you have seen it';
UPDATE proposal SET basis = '1:' || basis WHERE kind != 'target';
UPDATE target SET anchor = nullif(anchor, '');
UPDATE amendment SET before = nullif(before, '');
UPDATE revision SET pending = CASE pending WHEN '' THEN NULL ELSE '{"texts": ' || pending || '}' END
"""

_FACTS = """
INSERT INTO seen SELECT substr(slot, 6), value FROM fact WHERE slot LIKE 'text %';
INSERT INTO setting SELECT slot, value FROM fact WHERE slot IN ('files', 'opened', 'guides');
INSERT INTO setting SELECT slot, 'true' FROM fact WHERE slot = 'dashboard';
INSERT INTO published SELECT slot, value FROM fact WHERE slot = 'report';
INSERT INTO node_settings SELECT node,
        (SELECT CAST(text AS REAL) FROM note WHERE node = n.node AND kind = 'budget' ORDER BY id DESC),
        coalesce((SELECT text FROM note WHERE node = n.node AND kind = 'model' ORDER BY id DESC), ''),
        max(at)
    FROM note AS n WHERE kind = 'retry' GROUP BY node;
DELETE FROM note WHERE kind IN ('retry', 'budget', 'model', 'origin', 'reading', 'probes');
DELETE FROM shown
"""


def _text(name: str, key: bool = False) -> sa.Column[str]:
    return sa.Column(name, sa.String, primary_key=key, nullable=False, server_default="")


def _run(script: str) -> None:
    for statement in script.split(";"):
        op.get_bind().exec_driver_sql(statement)


def _schema() -> None:
    op.drop_table("verdict")
    op.drop_table("request")
    for table in ("seen", "paper", "setting", "verdict", "published"):
        op.create_table(table, _text("name", key=True), _text("value"))
    op.create_table("cache", _text("slot", key=True), _text("key"), _text("value"))
    op.create_table(
        "request",
        sa.Column("id", sa.Integer, primary_key=True),
        _text("message"),
        _text("state"),
        sa.Column("answer", sa.String),
    )
    op.create_table(
        "citation",
        _text("node", key=True),
        *map(_text, ("paper", "label", "origin")),
        sa.Column("target", sa.Boolean, nullable=False),
        *map(_text, ("reading", "probes")),
    )
    op.create_table(
        "node_settings",
        _text("node", key=True),
        sa.Column("budget", sa.Float),
        _text("model"),
        sa.Column("retried", sa.Float, nullable=False),
    )
    with op.batch_alter_table("attempt") as table:
        for old, new in (("question", "goal_hash"), ("surroundings", "context_hash"), ("job", "opening")):
            table.alter_column(old, new_column_name=new)
        table.add_column(_text("counterexample"))
        table.add_column(_text("adviser"))
        table.add_column(sa.Column("changed", sa.Float, nullable=False, server_default="0"))
    with op.batch_alter_table("proposal") as table:
        table.alter_column("question", new_column_name="basis")
        table.add_column(sa.Column("previewed", sa.Boolean, nullable=False, server_default="0"))
    with op.batch_alter_table("target") as table:
        table.alter_column("anchor", nullable=True)
        table.add_column(_text("heading"))
    with op.batch_alter_table("amendment") as table:
        table.alter_column("before", nullable=True)
        table.add_column(_text("reason"))
    with op.batch_alter_table("revision") as table:
        table.alter_column("texts", new_column_name="pending", nullable=True)


def _rows(query: str, *values: object) -> list[Any]:
    return list(op.get_bind().exec_driver_sql(query, values))


def _results() -> None:
    """A plan becomes an object, and an unfinished attempt keeps of its job the words that it began with."""
    run = op.get_bind().exec_driver_sql
    for number, found in _rows(
        "SELECT id, found FROM attempt WHERE rung IN ('planner', 'refiner') AND found != ''"
    ):
        draft, notes = json.loads(found)
        plan = {
            "draft": draft,
            "notes": [dict(zip(("node", "kind", "text"), each, strict=True)) for each in notes],
        }
        run("UPDATE attempt SET found = ? WHERE id = ?", (json.dumps(plan), number))
    for number, text in _rows(
        "SELECT id, opening FROM attempt WHERE rung != 'blueprinter' AND opening != ''"
    ):
        job = json.loads(text)
        opening = {"brief": job["brief"], "skeleton": job["setting"]}
        run("UPDATE attempt SET opening = ? WHERE id = ?", (json.dumps(opening), number))


def _papers() -> None:
    """A paper's text was the `source` note that came just before each of its targets' `reading`."""
    run = op.get_bind().exec_driver_sql
    papers = {
        node: slot.removeprefix("stated ")
        for slot, value in _rows("SELECT slot, value FROM fact WHERE slot LIKE 'stated %'")
        for node in json.loads(value).values()
    }
    for node, origin in _rows("SELECT node, text FROM note WHERE kind = 'origin' ORDER BY id"):
        notes = dict[str, str](_rows("SELECT kind, text FROM note WHERE node = ? ORDER BY id", node))
        paper = papers.get(node, node if "reading" in notes else "")
        row = (
            node,
            paper,
            origin.partition(",")[0],
            origin,
            "reading" in notes,
            notes.get("reading", ""),
            notes.get("probes", ""),
        )
        run("INSERT OR REPLACE INTO citation VALUES (?, ?, ?, ?, ?, ?, ?)", row)
    sources = "FROM note WHERE kind = 'source' AND id + 1 IN (SELECT id FROM note WHERE kind = 'reading')"
    run(
        f"INSERT OR REPLACE INTO paper SELECT (SELECT paper FROM citation WHERE node = note.node), text {sources}"
    )
    run(f"DELETE {sources}")


def upgrade() -> None:
    _schema()
    _run(_ATTEMPTS)
    _results()
    _papers()
    _run(_FACTS)
    op.drop_table("fact")
