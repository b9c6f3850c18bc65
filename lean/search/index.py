"""Declarations in SQLite, to be found by their names, their words and the constants that they mention."""

import difflib
import math
import sqlite3
import threading
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .ranking import IndexEntry, score
from .words import Concept, constant_words, words

_SCHEMA = """
create table entry (name text, module text, kind text, size integer, about text, doc text);
create virtual table spoken using fts5(name, about, doc, content='');
create virtual table spoken_counts using fts5vocab(spoken, row);
create virtual table mentions using fts5(constants, content='', detail=none);
create table constant (name text primary key, uses integer) without rowid;
"""
_ENTRY = """select name, module, kind, size, about, doc,
    coalesce((select uses from constant where name = substr(entry.name, 1, instr(entry.name, '.') - 1)), -1)
    from entry"""
# How many of FTS5's best are ranked again.
SHORTLIST = 600


@dataclass(frozen=True)
class Row:
    name: str
    module: str
    kind: str
    doc: str
    constants: Sequence[str]
    # A measure of how long the statement is.
    size: int


def _token(constant: str) -> str:
    return constant.encode().hex()


def _likeness(a: str, b: str) -> float:
    return difflib.SequenceMatcher(None, a, b).ratio()


class Index:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        # A query runs in a thread, which can outlive a task that is cancelled.
        self._reading = threading.Lock()
        self._uses = Counter[str]()

    @classmethod
    def create(cls, file: Path | None) -> "Index":
        """An empty one, in memory if there is no file."""
        database = sqlite3.connect(file or ":memory:", check_same_thread=False)
        database.executescript(f"pragma journal_mode = off; {_SCHEMA}")
        return cls(database)

    @classmethod
    def read(cls, file: Path) -> "Index":
        return cls(sqlite3.connect(f"{file.as_uri()}?immutable=1", uri=True, check_same_thread=False))

    def close(self) -> None:
        with self._reading:
            self._database.close()

    def _rows(self, query: str, values: Sequence[object] = ()) -> list[Any]:
        with self._reading:
            return self._database.execute(query, values).fetchall()

    def add(self, rows: Iterable[Row]) -> None:
        run = self._database.execute
        for row in rows:
            about = " ".join(dict.fromkeys(word for name in row.constants for word in constant_words(name)))
            doc = row.doc.strip().partition("\n\n")[0][:400]
            values = row.name, row.module, row.kind, row.size, about, doc
            number = run("insert into entry values (?, ?, ?, ?, ?, ?)", values).lastrowid
            spoken = number, " ".join(words(row.name)), about, " ".join(words(doc))
            run("insert into spoken (rowid, name, about, doc) values (?, ?, ?, ?)", spoken)
            tokens = " ".join(map(_token, row.constants))
            run("insert into mentions (rowid, constants) values (?, ?)", (number, tokens))
            self._uses.update(row.constants)

    def finish(self) -> None:
        self._database.executemany("insert into constant values (?, ?)", self._uses.items())
        self._database.execute("create index by_name on entry (name)")
        self._database.commit()

    def _entries(self, clause: str, *values: object) -> list[IndexEntry]:
        return [IndexEntry(*row) for row in self._rows(f"{_ENTRY} {clause}", values)]

    def named(self, names: Iterable[str]) -> list[IndexEntry]:
        return [entry for name in names for entry in self._entries("where name = ? limit 1", name)]

    def containing(self, fragment: str) -> list[IndexEntry]:
        """Those with the fragment in their name, in either case."""
        literal = fragment.replace("\\", "\\\\").replace("%", "\\%").replace("_", "\\_")
        shortest = (
            "select rowid from entry indexed by by_name where name like ? escape '\\' order by length(name)"
        )
        return self._entries(f"where rowid in ({shortest} limit {SHORTLIST})", f"%{literal}%")

    def mentioning(self, constants: Iterable[str], most: int) -> list[str]:
        """The names of those whose statements mention all the constants, simplest first."""
        found = self._rows(
            "select name from entry where rowid in (select rowid from mentions where mentions match ?) "
            "order by size + length(name) / 2, name limit ?",
            (" ".join(map(_token, constants)), most),
        )
        return [name for (name,) in found]

    def _best(self, match: str) -> list[IndexEntry]:
        ranked = "select rowid from spoken where spoken match ? order by bm25(spoken, 6, 1, 1)"
        return self._entries(f"where rowid in ({ranked} limit {SHORTLIST})", match)

    def rarity(self, word: str) -> float:
        total = self._rows("select coalesce(max(rowid), 0) from entry")[0][0]
        uses = sum(count for (count,) in self._rows("select doc from spoken_counts where term = ?", (word,)))
        return math.log((total + 1) / (uses + 20) + 1)

    def about(
        self, concepts: Sequence[Concept], rarities: dict[str, float]
    ) -> list[tuple[float, IndexEntry]]:
        spellings = dict.fromkeys(word for concept in concepts for word in concept.spellings)
        if not spellings:
            return []
        found = self._best(any_word := " OR ".join(f'"{word}"' for word in spellings))
        # BM25 favours rare words, and the best-known lemmas have short names of common ones.
        rows = self._rows(
            "select rowid, name from entry where length(name) < 28 and rowid in "
            "(select rowid from spoken where spoken match ?)",
            (f"name: ({any_word})",),
        )
        plain = [n for n, name in rows if all(word in spellings for word in words(name.rpartition(".")[2]))]
        found += self._entries(f"where rowid in ({', '.join(map(str, plain[: 4 * SHORTLIST]))})")
        return [(score(entry, concepts, rarities), entry) for entry in dict.fromkeys(found)]

    def resembling(self, name: str) -> list[tuple[float, IndexEntry]]:
        """Scored from 0 to 1. A name may be given without its namespace, misspelt, or with its words out of order."""
        parts, (namespace, _, last) = words(name), name.rpartition(".")
        if not parts:
            return []
        beginnings = " OR ".join(dict.fromkeys(f'"{word[:n]}"*' for word in parts for n in (3, len(word))))
        scored: list[tuple[float, IndexEntry]] = []
        for entry in dict.fromkeys(
            [*self._best(f"name: ({beginnings})"), *self.containing(last[:-1] or last)]
        ):
            scope, _, ending = entry.name.rpartition(".")
            shuffled = _likeness(" ".join(sorted(words(last))), " ".join(sorted(words(ending))))
            likeness = max(_likeness(last, ending), 0.95 * shuffled)
            scored.append((0.75 * likeness + 0.25 * _likeness(namespace, scope), entry))
        return scored
