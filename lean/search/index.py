"""Declarations in SQLite, to be found by their names, their words and the constants that they mention."""

import math
import re
import sqlite3
import threading
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from .words import name_words, statement_words, words

# Each is an FTS5 table of words. `mentions` and `shows` have constants: all of a statement's, and the visible ones.
Field = Literal["name", "namespace", "conclusion", "given", "summary", "details", "title", "topic"]
Table = Field | Literal["mentions", "shows"]
FIELDS: tuple[Field, ...] = get_args(Field)
# Declarations by their numbers, and a value for each declaration.
Numbers, Values = NDArray[np.intp], NDArray[np.floating[Any]]
_SCHEMA = """
pragma journal_mode = off;
create table entry (name text, module text, kind text, doc text, title text, given text, conclusion text);
create table trait (name text, value blob);
""" + "".join(
    f"create virtual table {table} using fts5(words, content='', columnsize=0, detail={detail});"
    for table, detail in (dict.fromkeys(FIELDS, "full") | {"mentions": "none", "shows": "none"}).items()
)
# Words of names and statements that a query seldom has a word for.
GRAMMAR = frozenset(words("eq of iff is self left right mem forall and exists on to"))
# The workings of tactics and of Lean itself, by module or by name.
_INTERNAL = re.compile(
    r"(^|\.)(Lean|Tactic|Meta|Internal|Impl|Simproc|Grind|Omega|Aesop|Qq|Linter|Util|ProofWidgets|Plausible|Raw)(\.|$)"
)
# More modules than this that use a declaration say no more about it.
MOST_USES = 100
_BOLD = re.compile(r"\*\*(.+?)\*\*", re.DOTALL)


@dataclass(frozen=True)
class Row:
    name: str
    module: str
    kind: str
    doc: str
    # All that its statement mentions. Then what a reader sees in its hypotheses and its conclusion, in prefix order.
    constants: Sequence[str]
    given: Sequence[str]
    conclusion: Sequence[str]
    # What the library calls it or says of it elsewhere, and the headings that it stands under.
    title: str = ""
    topic: str = ""


@dataclass(frozen=True)
class IndexEntry:
    name: str
    module: str
    kind: str
    # The first paragraph.
    doc: str = ""
    title: str = ""
    given: str = ""
    conclusion: str = ""


def _token(constant: str) -> str:
    return constant.encode().hex()


def _said(found: Iterable[str]) -> int:
    return len(set(found) - GRAMMAR)


class Index:
    """A declaration's number is its place in the order of adding."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        # A query runs in a thread, which can outlive a task that is cancelled.
        self._reading = threading.Lock()
        self._names: list[str] = []
        self._traits: dict[str, list[float]] = defaultdict(list)

    @classmethod
    def create(cls, file: Path | None) -> "Index":
        """An empty one, in memory if there is no file."""
        database = sqlite3.connect(file or ":memory:", check_same_thread=False)
        database.executescript(_SCHEMA)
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
            number = len(self._names)
            namespace, _, last = row.name.rpartition(".")
            summary, _, details = row.doc.strip().partition("\n\n")
            title = "\n".join([*_BOLD.findall(row.doc), row.title]).replace("Alias", "").strip()
            texts: dict[Table, Sequence[str]] = {
                "name": name_words(last),
                "namespace": name_words(namespace),
                "conclusion": statement_words(row.conclusion),
                "given": statement_words(row.given),
                "summary": words(summary),
                "details": words(details),
                "title": words(title),
                "topic": name_words(row.topic),
                "mentions": [*map(_token, row.constants)],
                "shows": [*map(_token, row.conclusion)],
            }
            sides = " ".join(row.given), " ".join(row.conclusion)
            run(
                "insert into entry (rowid, name, module, kind, doc, title, given, conclusion) values (?,?,?,?,?,?,?,?)",
                (number, row.name, row.module, row.kind, summary[:400], title[:400], *sides),
            )
            for table, text in texts.items():
                if text:
                    run(f"insert into {table} (rowid, words) values (?, ?)", (number, " ".join(text)))
            traits: dict[str, float] = {
                "theorem": row.kind == "theorem",
                "instance": row.kind == "instance",
                "internal": bool(_INTERNAL.search(row.name) or _INTERNAL.search(row.module)),
                "std": row.module.startswith("Std."),
                "primed": last.endswith("'"),
                "alias": summary.startswith("**Alias**"),
                "summary_length": math.log1p(len(texts["summary"])),
                "size": math.log1p(len(row.given) + len(row.conclusion)),
                "name_length": len(row.name),
                "shown": len(set(row.conclusion)),
                **{
                    f"{field}_words": _said(texts[field])
                    for field in ("name", "namespace", "conclusion", "given")
                },
            }
            for trait, value in traits.items():
                self._traits[trait].append(value)
            self._names.append(row.name)

    def finish(self, uses: Mapping[str, int]) -> None:
        """`uses` says how many modules use each declaration."""
        known = set(self._names)
        roots = [name.partition(".")[0] if "." in name else "" for name in self._names]
        self._traits |= {
            "uses": [math.log1p(min(uses.get(name, 0), MOST_USES)) for name in self._names],
            "root": [not root for root in roots],
            # A theorem about a common type is likelier than one about a rare type.
            "fame": [
                math.log1p(min(uses.get(root, 0), 10 * MOST_USES)) if root in known else 0 for root in roots
            ],
        }
        blobs = ((name, np.array(values, np.float32).tobytes()) for name, values in self._traits.items())
        self._database.executemany("insert into trait values (?, ?)", blobs)
        self._database.execute("create index by_name on entry (name)")
        self._database.commit()

    @cached_property
    def traits(self) -> dict[str, Values]:
        """What is known of each declaration, apart from any query."""
        stored = {name: np.frombuffer(blob, np.float32) for name, blob in self._rows("select * from trait")}
        # An empty index has stored none.
        return (
            stored
            if self._rows("select 1 from entry limit 1")
            else defaultdict(lambda: np.zeros(0, np.float32))
        )

    def __len__(self) -> int:
        return len(self.traits["uses"])

    def _numbers(self, source: str, *values: object) -> Numbers:
        ((listed,),) = self._rows(f"select group_concat(rowid) from {source}", values)
        return np.fromstring(listed or "", np.intp, sep=",")

    def _matching(self, table: Table, match: str) -> Numbers:
        return self._numbers(f"{table} where {table} match ?", match)

    def saying(self, field: Field, phrase: Sequence[str], start: bool = False) -> Numbers:
        """Those that have the words in a row. The last may be just the `start` of one."""
        return self._matching(field, '"{}"{}'.format(" ".join(phrase).replace('"', '""'), "*" * start))

    def mentioning(self, constants: Iterable[str]) -> Numbers:
        """Those whose statements mention all the constants."""
        tokens = " ".join(map(_token, constants))
        return self._matching("mentions", tokens) if tokens else np.arange(len(self))

    def showing(self, constant: str) -> Numbers:
        """Those in whose conclusion a reader sees the constant."""
        return self._matching("shows", _token(constant))

    def containing(self, fragment: str) -> Numbers:
        """Those with the fragment in their name, in either case."""
        return self._like(f"%{_literal(fragment)}%")

    def ending(self, parts: str) -> Numbers:
        """Those whose names end with these whole parts, in either case."""
        return np.union1d(self._like(_literal(parts)), self._like(f"%.{_literal(parts)}"))

    def _like(self, pattern: str) -> Numbers:
        return self._numbers("entry indexed by by_name where name like ? escape '\\'", pattern)

    def names(self, numbers: Numbers) -> list[str]:
        found = "select name from json_each(?) as wanted join entry on entry.rowid = wanted.value order by wanted.key"
        return [name for (name,) in self._rows(found, (str(numbers.tolist()),))]

    def entries(self, numbers: Numbers) -> list[IndexEntry]:
        return [
            IndexEntry(*self._rows("select * from entry where rowid = ?", (n,))[0]) for n in numbers.tolist()
        ]

    def named(self, names: Iterable[str]) -> list[IndexEntry]:
        return [
            IndexEntry(*row)
            for name in names
            for row in self._rows("select * from entry where name = ? limit 1", (name,))
        ]


def _literal(text: str) -> str:
    return re.sub(r"[\\%_]", r"\\\g<0>", text)
