"""Opens the database: creates it, migrates it, or says why it cannot be used."""

import sqlite3
import time
from contextlib import closing
from pathlib import Path

from sqlalchemy import Engine, StaticPool, create_engine

from ..core.errors import Problem

MIGRATIONS = Path(__file__).parent / "migrations"
# Each migration's file starts with its number.
VERSIONS = sorted(file.name[1:5] for file in (MIGRATIONS / "versions").glob("v*.py"))
FILE = "formalize.db"


def _connect(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=30, check_same_thread=False)
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = NORMAL")
    return connection


def _version(path: Path, thorough: bool) -> str | None:
    with closing(_connect(path)) as connection:
        if thorough and (found := connection.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
            raise sqlite3.DatabaseError(found)
        tables = [
            name for (name,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
        ]
        if not tables:
            raise sqlite3.DatabaseError("it is empty")
        if "alembic_version" not in tables:
            raise sqlite3.DatabaseError("it is not a database of formalize")
        return connection.execute("SELECT max(version_num) FROM alembic_version").fetchone()[0]


def _engine(path: Path) -> Engine:
    return create_engine("sqlite://", creator=lambda: _connect(path), poolclass=StaticPool)


def _migrate(path: Path) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    engine = _engine(path)
    with engine.begin() as connection:
        connection.exec_driver_sql("BEGIN IMMEDIATE")
        config.attributes["connection"] = connection
        command.upgrade(config, "head")
    engine.dispose()


def open_database(folder: Path, thorough: bool = False) -> Engine:
    """`thorough` also reads every page, which takes a moment for a large history."""
    path = folder / FILE
    if not path.exists():
        # Made under another name, so that a database that exists is a whole one.
        fresh = folder / f"new-{time.time_ns()}.db"
        _migrate(fresh)
        fresh.replace(path)
    try:
        version = _version(path, thorough)
    except sqlite3.OperationalError as error:
        raise Problem(f"Cannot open {path}: {error}.") from None
    except sqlite3.DatabaseError as error:
        aside = folder / f"damaged-{time.strftime('%Y%m%d-%H%M%S')}.db"
        for suffix in ("-wal", "-shm", ""):
            if (part := folder / f"{FILE}{suffix}").exists():
                part.replace(f"{aside}{suffix}")
        raise Problem(
            f"{path} is damaged ({error}) and was set aside as {aside.name}. Your Lean files are intact, but it "
            "held the anchors. Restore a copy, or run `formalize init` to anchor the targets as they now stand; "
            "`formalize audit --against REVISION` compares them with an earlier commit."
        ) from None
    if version not in VERSIONS:
        raise Problem(f"{path} was written by a newer formalize. Upgrade to open it.")
    if version != VERSIONS[-1]:
        _migrate(path)
    return _engine(path)
