"""Format 3: a paid reply is filed under its prompt and model, where it was under a hash of its opening.

Only an attempt's own conversation, which has its first reply, can be told from that hash. Its advisers are asked again.
"""

from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    run = op.get_bind().exec_driver_sql
    replies = run(
        "SELECT attempt, rung, model, turn, value FROM reply JOIN attempt ON attempt.id = attempt "
        "WHERE json_extract(value, '$.stop_reason') != 'model_context_window_exceeded' ORDER BY reply.rowid"
    ).all()
    run("DELETE FROM reply")
    first: dict[int, str] = {}
    for attempt, rung, model, turn, value in replies:
        opening, count, number, _ = turn.split(".")
        if first.setdefault(attempt, opening) == opening:
            prompt = "prover" if rung == "direct" else rung
            run(
                "INSERT OR REPLACE INTO reply (attempt, turn, value) VALUES (?, ?, ?)",
                (attempt, f"{prompt} {model}.{count}.{number}", value),
            )
