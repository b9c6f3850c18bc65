"""Reads and writes the tables. Each call is one transaction."""

import time
from collections.abc import Generator, Iterable
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import ColumnElement, Select, delete, func, update
from sqlalchemy.dialects.sqlite import insert
from sqlmodel import Session, SQLModel, col, select

from .database import FILE, open_database
from .tables import Attempt, Fact, Reply, Spend, Trace, Verdict

Row = TypeVar("Row", bound=SQLModel)
Condition = ColumnElement[bool] | bool


class Store:
    def __init__(self, folder: Path, thorough: bool = False) -> None:
        self._engine = open_database(folder, thorough)

    @staticmethod
    def exists(folder: Path) -> bool:
        return (folder / FILE).exists()

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _session(self) -> Generator[Session]:
        with Session(self._engine, expire_on_commit=False) as session:
            yield session
            session.commit()

    def save(self, *rows: SQLModel) -> None:
        """Inserts new rows, and updates those that came from this store."""
        with self._session() as session:
            session.add_all(rows)

    def put(self, table: type[SQLModel], rows: Iterable[dict[str, Any]]) -> None:
        if values := list(rows):
            with self._engine.begin() as connection:
                connection.execute(insert(table).prefix_with("OR REPLACE"), values)

    def rows(self, table: type[Row], *where: Condition, last: int | None = None) -> list[Row]:
        """In the order of their keys. `last` keeps only that many from the end."""
        keys = SQLModel.metadata.tables[table.__name__.lower()].primary_key
        query = select(table).where(*where).order_by(*(key.desc() for key in keys)).limit(last)
        with self._session() as session:
            return list(reversed(session.exec(query).all()))

    def get(self, table: type[Row], key: object) -> Row | None:
        with self._session() as session:
            return session.get(table, key)

    def change(self, table: type[SQLModel], *where: ColumnElement[bool], **values: object) -> int:
        with self._engine.begin() as connection:
            return connection.execute(update(table).where(*where).values(**values)).rowcount

    def remove(self, table: type[SQLModel], *where: ColumnElement[bool]) -> int:
        with self._engine.begin() as connection:
            return connection.execute(delete(table).where(*where)).rowcount

    def recall(self, slot: str, key: str = "") -> str | None:
        with self._engine.connect() as connection:
            found = connection.exec_driver_sql(
                "SELECT value FROM fact WHERE slot = ? AND key = ?", (slot, key)
            )
            return found.scalar()

    def remember(self, slot: str, key: str, value: str) -> None:
        self.put(Fact, [{"slot": slot, "key": key, "value": value}])

    def verdicts(self, fingerprints: list[str]) -> dict[str, str]:
        found: dict[str, str] = {}
        for start in range(0, len(fingerprints), 5000):
            some = col(Verdict.fingerprint).in_(fingerprints[start : start + 5000])
            found |= {row.fingerprint: row.value for row in self.rows(Verdict, some)}
        return found

    def file_verdicts(self, verdicts: dict[str, str]) -> None:
        self.put(Verdict, ({"fingerprint": key, "value": value} for key, value in verdicts.items()))

    def spent(self) -> float:
        with self._session() as session:
            return session.exec(select(func.total(Spend.usd))).one()

    def spending(self, by: str, *where: Condition) -> dict[Any, tuple[float, int, int]]:
        """Dollars, tokens and requests for each `node`, `role`, `model` or `attempt`."""
        group: Any = getattr(Spend, by)
        tokens = Spend.input_tokens + Spend.output_tokens + Spend.cache_read_tokens + Spend.cache_write_tokens
        query = Select[Any, float, int, int](group, func.total(Spend.usd), func.sum(tokens), func.count())
        conditions: Any = where
        with self._engine.connect() as connection:
            found = connection.execute(query.where(*conditions).group_by(group))
            return {key: (usd, tokens, requests) for key, usd, tokens, requests in found}

    def prune(self, days: float) -> int:
        """Deletes the traces of attempts that ended longer ago, and gives the space back."""
        old = select(Attempt.id).where(col(Attempt.ended) < time.time() - days * 86400, Attempt.job == "")
        removed = self.remove(Trace, col(Trace.attempt).in_(old))
        self.remove(Reply, col(Reply.attempt).in_(old))
        with self._engine.connect() as connection:
            connection.exec_driver_sql("VACUUM")
        return removed
