"""The schema. A change here needs a new file in `migrations/versions`."""

import time

from sqlmodel import Field, SQLModel


class Fact(SQLModel, table=True):
    """One value for each slot. A slot's `key` says what the value was computed from."""

    slot: str = Field(primary_key=True)
    key: str = ""
    value: str


class Verdict(SQLModel, table=True):
    fingerprint: str = Field(primary_key=True)
    value: str


class Target(SQLModel, table=True):
    name: str = Field(primary_key=True)
    module: str
    file: str
    # Empty until its statement compiles.
    anchor: str = ""
    dropped: bool = False
    # For a statement that an agent wrote: `pending`, `approved` or `waived`.
    review: str = ""
    since: float = Field(default_factory=time.time)


class Amendment(SQLModel, table=True):
    id: int = Field(default=None, primary_key=True)
    target: str
    # The anchors before and after.
    before: str
    after: str
    undone: bool = False
    at: float = Field(default_factory=time.time)


class Revision(SQLModel, table=True):
    id: int = Field(default=None, primary_key=True)
    author: str
    kind: str
    node: str = ""
    summary: str
    # The hunks, by file.
    patches: str
    diff: str
    # `pending`, `applied` or `undone`.
    state: str
    # While pending: each file's text before and after.
    texts: str = ""
    reverses: int | None = None
    # The nodes whose text it changed, and what it did besides changing files.
    touched: str = "[]"
    effects: str = "[]"
    # Each node's status afterwards, where it differs from before.
    statuses: str = "{}"
    at: float = Field(default_factory=time.time)


class Written(SQLModel, table=True):
    """A text of a declaration that is not the person's own."""

    name: str = Field(primary_key=True)
    digest: str = Field(primary_key=True)
    author: str


class Attempt(SQLModel, table=True):
    id: int = Field(default=None, primary_key=True)
    node: str = Field(index=True)
    rung: str
    question: str
    surroundings: str
    outcome: str
    model: str = ""
    diagnosis: str = ""
    # The proof or disproof that it found.
    found: str = ""
    # The command before and after that proof was written, and the revision that wrote it.
    before: str = ""
    after: str = ""
    revision: int | None = None
    # Lemmas that would finish it, as theorem statements.
    leads: str = "[]"
    # What an interrupted attempt needs to go on.
    job: str = ""
    # Whether no further rung was to be had.
    last: bool = False
    # Set aside by `retry`.
    void: bool = False
    started: float = Field(default_factory=time.time)
    ended: float | None = None


class Reply(SQLModel, table=True):
    """A model's reply in an unfinished attempt. Resuming replays it for free."""

    attempt: int = Field(primary_key=True)
    turn: str = Field(primary_key=True)
    value: str


class Trace(SQLModel, table=True):
    id: int = Field(default=None, primary_key=True)
    attempt: int = Field(index=True)
    kind: str
    text: str
    at: float = Field(default_factory=time.time)


class Spend(SQLModel, table=True):
    """One request. Until it is settled it counts at the most that it could cost."""

    id: int = Field(default=None, primary_key=True)
    attempt: int = Field(index=True)
    node: str = Field(index=True)
    role: str
    model: str
    usd: float
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    settled: bool = False
    at: float = Field(default_factory=time.time)


class Note(SQLModel, table=True):
    """Something said about a node: a `hint`, a `question`, `advice`, `drift`, a `source gap` and so on."""

    id: int = Field(default=None, primary_key=True)
    node: str = Field(index=True)
    kind: str
    text: str
    undone: bool = False
    at: float = Field(default_factory=time.time)


class Proposal(SQLModel, table=True):
    id: int = Field(default=None, primary_key=True)
    node: str
    # A `statement`, an `import`, a `target` to review, or a `proof` or `plan` whose write is held back.
    kind: str
    author: str
    reason: str
    payload: str
    diff: str
    question: str
    attempt: int | None = None
    # `waiting`, `approved`, `rejected` or `outdated`.
    state: str = "waiting"
    at: float = Field(default_factory=time.time)


class Shown(SQLModel, table=True):
    """A node as the supervisor last saw it, for the dashboard. Everything here is derived."""

    name: str = Field(primary_key=True)
    version: int = Field(index=True)
    # Empty once the node is gone.
    value: str


class Request(SQLModel, table=True):
    """An operator's action on its way to the running supervisor, and the answer."""

    id: int = Field(default=None, primary_key=True)
    action: str
    arguments: str
    # `new`, `taken`, `abandoned`, `done`, `refused` or `problem`.
    state: str = "new"
    answer: str = ""
