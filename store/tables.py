"""The schema: each table holds records of one type. A change here needs a new file in `migrations/versions`."""

import types
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Generic, TypeVar, get_args, get_type_hints

import sqlalchemy as sa

from ..core.attempt import Attempt, Trace
from ..core.budget import NodeSettings, Spend
from ..core.calls import adapter
from ..core.note import Note
from ..core.paper import Citation
from ..core.proposal import Proposal
from ..core.revision import Authorship, Revision
from ..core.target import Amendment, Target

Record = TypeVar("Record")
SCHEMA = sa.MetaData()
_SCALARS: dict[object, Any] = {str: sa.String, int: sa.Integer, float: sa.Float, bool: sa.Boolean}


class _Converted(sa.TypeDecorator[Any]):
    """A column of text that holds a member of an enumeration, or any other value as JSON."""

    impl = sa.String
    cache_ok = True

    def __init__(self, kind: Any) -> None:
        super().__init__()
        self.kind = kind
        self._is_word = isinstance(kind, type(StrEnum))

    def process_bind_param(self, value: Any, dialect: sa.Dialect) -> str | None:
        return value if value is None or self._is_word else adapter(self.kind).dump_json(value).decode()

    def process_result_value(self, value: Any, dialect: sa.Dialect) -> Any:
        if value is None:
            return None
        return self.kind(value) if self._is_word else adapter(self.kind).validate_json(value)


class Table(Generic[Record]):
    """A column for each field of a dataclass. The key `id` is given by the database."""

    def __init__(
        self, name: str, record: type[Record], key: Sequence[str] = ("id",), indexed: Sequence[str] = ()
    ) -> None:
        columns: list[sa.Column[Any]] = []
        for field, kind in get_type_hints(record).items():
            kind = get_args(kind)[0] if (optional := isinstance(kind, types.UnionType)) else kind
            column = _SCALARS.get(kind) or _Converted(kind)
            columns.append(
                sa.Column(field, column, primary_key=field in key, index=field in indexed, nullable=optional)
            )
        self.record, self.sql = record, sa.Table(name, SCHEMA, *columns)
        self.c = self.sql.c


@dataclass(frozen=True)
class Named:
    """A text under a name."""

    name: str
    value: str


@dataclass(frozen=True)
class Cached:
    """One value for each slot. `key` says what the value was computed from."""

    slot: str
    key: str
    value: str


@dataclass(frozen=True)
class PaidReply:
    """A model's reply in an unfinished attempt, with what was sent to get it. Resuming replays it for free."""

    attempt: int
    turn: str
    value: dict[str, Any]


@dataclass(frozen=True)
class Shown:
    """A node as the supervisor last saw it."""

    name: str
    version: int
    # Its card. Empty once the node is gone.
    value: str


class Progress(StrEnum):
    NEW = "new"
    TAKEN = "taken"
    # Its sender has left while it was being performed.
    ABANDONED = "abandoned"
    ANSWERED = "answered"


@dataclass(frozen=True)
class Queued:
    """An operator's action on its way to the running supervisor, and the answer."""

    message: dict[str, Any]
    state: Progress = Progress.NEW
    answer: dict[str, Any] | None = None
    id: int = 0


ATTEMPT = Table("attempt", Attempt, indexed=["node"])
REPLY = Table("reply", PaidReply, ["attempt", "turn"])
TRACE = Table("trace", Trace, indexed=["attempt"])
SPEND = Table("spend", Spend, indexed=["attempt", "node"])
NOTE = Table("note", Note, indexed=["node"])
REVISION = Table("revision", Revision)
AUTHORSHIP = Table("written", Authorship, ["name", "digest"])
# Each file's text as it was last recorded.
SEEN = Table("seen", Named, ["name"])
PROPOSAL = Table("proposal", Proposal)
TARGET = Table("target", Target, ["name"])
AMENDMENT = Table("amendment", Amendment)
PAPER = Table("paper", Named, ["name"])
CITATION = Table("citation", Citation, ["node"])
SETTING = Table("setting", Named, ["name"])
NODE_SETTINGS = Table("node_settings", NodeSettings, ["node"])
# All that follows is derived, and can be made again.
CACHE = Table("cache", Cached, ["slot"])
FILED_VERDICT = Table("verdict", Named, ["name"])
SHOWN = Table("shown", Shown, ["name"], ["version"])
PUBLISHED = Table("published", Named, ["name"])
REQUEST = Table("request", Queued)
