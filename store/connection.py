"""Moves records in and out of their tables. Only the store's own parts use this."""

import time
from collections.abc import Generator, Iterable, Sequence
from contextlib import contextmanager
from typing import Any, Generic, TypeVar

from sqlalchemy import ColumnElement, Engine, Executable

from ..core.calls import adapter
from .tables import Named, Record, Table

Condition = ColumnElement[bool]
Value = TypeVar("Value")
# The fields that hold the time at which a record was added.
_STAMPS = ("at", "started")


class Connection:
    def __init__(self, engine: Engine) -> None:
        self._engine, self._connection = engine, engine.connect()

    def close(self) -> None:
        self._connection.close()
        self._engine.dispose()

    @contextmanager
    def transaction(self) -> Generator[None]:
        """One inside another is part of it. Nothing may be awaited meanwhile."""
        if self._connection.in_transaction():
            yield
        else:
            with self._connection.begin():
                yield

    def query(self, statement: Executable) -> Sequence[Any]:
        with self.transaction():
            return self._connection.execute(statement).all()

    def vacuum(self) -> None:
        with self.transaction():
            self._connection.exec_driver_sql("VACUUM")

    def rows(self, table: Table[Record], *where: Condition, last: int | None = None) -> list[Record]:
        """In the order of their keys. `last` keeps only that many from the end."""
        query = table.sql.select().where(*where).order_by(*(key.desc() for key in table.sql.primary_key))
        return [table.record(*row) for row in reversed(self.query(query.limit(last)))]

    def one(self, table: Table[Record], *where: Condition) -> Record | None:
        """The last that fits."""
        return next(iter(self.rows(table, *where, last=1)), None)

    def add(self, table: Table[Record], record: Record) -> Record:
        """Returns the record with its number and its time."""
        values = {
            name: value or time.time() if name in _STAMPS else value for name, value in vars(record).items()
        }
        with self.transaction():
            done = self._connection.execute(table.sql.insert(), values | {"id": values["id"] or None})
        return table.record(**values | {"id": done.lastrowid})

    def put(self, table: Table[Record], records: Iterable[Record]) -> None:
        """Replaces those with the same keys."""
        if values := list(map(vars, records)):
            with self.transaction():
                self._connection.execute(table.sql.insert().prefix_with("OR REPLACE"), values)

    def change(self, table: Table[Any], *where: Condition, **values: object) -> int:
        with self.transaction():
            return self._connection.execute(table.sql.update().where(*where).values(**values)).rowcount

    def remove(self, table: Table[Any], *where: Condition) -> int:
        with self.transaction():
            return self._connection.execute(table.sql.delete().where(*where)).rowcount

    def value(self, table: Table[Named], name: str) -> str | None:
        with self.transaction():
            return self._connection.exec_driver_sql(
                f"SELECT value FROM {table.sql.name} WHERE name = ?", (name,)
            ).scalar()


class Part:
    """The operations on one kind of record."""

    def __init__(self, connection: Connection) -> None:
        self._db = connection


class Slot(Generic[Value]):
    """One typed value in a table of named ones."""

    def __init__(
        self, connection: Connection, table: Table[Named], name: str, kind: Any, default: Value
    ) -> None:
        self._db, self._table, self._name, self._kind, self._default = connection, table, name, kind, default

    def get(self) -> Value:
        text = self._db.value(self._table, self._name)
        return self._default if text is None else adapter(self._kind).validate_json(text)

    def set(self, value: Value) -> None:
        self._db.put(self._table, [Named(self._name, adapter(self._kind).dump_json(value).decode())])
