"""Attempts, with their paid replies, their traces and what they spent."""

import time
from collections.abc import Collection
from typing import Any

from sqlalchemy import func, select

from ..core.attempt import RESUMABLE, Attempt, Outcome, Trace
from ..core.budget import Cost, Spend, Usage
from .connection import Condition, Part
from .tables import ATTEMPT, REPLY, SPEND, TRACE, PaidReply


class AttemptStore(Part):
    def all(self) -> list[Attempt]:
        return self._db.rows(ATTEMPT)

    def of(self, node: str, last: int | None = None) -> list[Attempt]:
        return self._db.rows(ATTEMPT, ATTEMPT.c.node == node, last=last)

    def add(self, attempt: Attempt) -> Attempt:
        return self._db.add(ATTEMPT, attempt)

    def update(self, attempt: Attempt) -> None:
        """One that has ended for good loses its replies."""
        with self._db.transaction():
            self._db.put(ATTEMPT, [attempt])
            if attempt.rung.paid and attempt.outcome not in (Outcome.RUNNING, *RESUMABLE):
                self._db.remove(REPLY, REPLY.c.attempt == attempt.id)

    def proofs(self) -> list[Attempt]:
        """Those whose proofs were written, and have not been taken back."""
        written = self._db.rows(ATTEMPT, ATTEMPT.c.outcome == Outcome.WRITTEN, ATTEMPT.c.after != "")
        return sorted((each for each in written if not each.plans), key=lambda each: each.revision or 0)

    def replies(self, attempt: int) -> dict[str, dict[str, Any]]:
        return {row.turn: row.value for row in self._db.rows(REPLY, REPLY.c.attempt == attempt)}

    def keep_reply(self, attempt: int, turn: str, reply: dict[str, Any]) -> None:
        self._db.put(REPLY, [PaidReply(attempt, turn, reply)])


class TraceStore(Part):
    def add(self, trace: Trace) -> None:
        self._db.add(TRACE, trace)

    def of(self, attempt: int, after: int = 0, last: int | None = None) -> list[Trace]:
        return self._db.rows(TRACE, TRACE.c.attempt == attempt, TRACE.c.id > after, last=last)

    def prune(self, days: float) -> int:
        """Deletes the traces of attempts that ended for good longer ago, and gives the space back."""
        old = select(ATTEMPT.c.id).where(
            ATTEMPT.c.ended < time.time() - days * 86400, ATTEMPT.c.opening == ""
        )
        removed = self._db.remove(TRACE, TRACE.c.attempt.in_(old))
        self._db.remove(REPLY, REPLY.c.attempt.in_(old))
        self._db.vacuum()
        return removed


class SpendingStore(Part):
    def reserve(self, spend: Spend) -> Spend:
        return self._db.add(SPEND, spend)

    def raise_to(self, spend: int, usd: float) -> None:
        self._db.change(SPEND, SPEND.c.id == spend, usd=usd)

    def settle(self, spend: int, usage: Usage, usd: float, answered: bool) -> None:
        self._db.change(SPEND, SPEND.c.id == spend, usd=usd, settled=answered, **vars(usage))

    def total(self) -> float:
        return self._db.query(select(func.total(SPEND.c.usd)))[0][0]

    def _by(self, column: str, *where: Condition) -> dict[Any, Cost]:
        c = SPEND.c
        tokens = c.input_tokens + c.output_tokens + c.cache_read_tokens + c.cache_write_tokens
        query = select(c[column], func.total(c.usd), func.sum(tokens), func.count()).where(*where)
        return {key: Cost(*cost) for key, *cost in self._db.query(query.group_by(c[column]))}

    def by_node(self) -> dict[str, Cost]:
        return self._by("node")

    def by_role(self, node: str | None = None) -> dict[str, Cost]:
        return self._by("role") if node is None else self._by("role", SPEND.c.node == node)

    def by_attempt(self, node: str) -> dict[int, Cost]:
        return self._by("attempt", SPEND.c.node == node)

    def settled(self, attempts: Collection[int]) -> dict[int, Cost]:
        return self._by("attempt", SPEND.c.attempt.in_(attempts), SPEND.c.settled) if attempts else {}
