"""The operator's actions. The command line and the dashboard both go through these."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from pydantic import TypeAdapter

from ...core.errors import Refused
from ...core.text import counted
from ...store.tables import Revision
from ..revisions.journal import Stale
from ..revisions.rewrite import Effect, Rewrite
from ..run.supervisor import Supervisor


@dataclass(frozen=True)
class Answer:
    text: str = ""
    diff: str = ""
    data: dict[str, Any] = field(default_factory=dict[str, Any])


ANSWER = TypeAdapter(Answer)
Handler = TypeVar("Handler", bound=Callable[..., Awaitable[Answer]])
ACTIONS: dict[str, Callable[..., Awaitable[Answer]]] = {}


def action(handler: Handler) -> Handler:
    """Its first argument is the supervisor. One that changes files takes `dry`, and then only shows the change."""
    ACTIONS[handler.__name__] = handler
    return handler


def consequences(rewrite: Rewrite) -> list[str]:
    broken = rewrite.broken()
    reopened = [name for name in rewrite.reopens() if name not in broken]
    found = [f"Reopens {counted(len(reopened), 'node')}: {', '.join(reopened)}"] if reopened else []
    return found + ([f"Breaks {counted(len(broken), 'node')}: {', '.join(broken)}"] if broken else [])


async def commit(
    supervisor: Supervisor, rewrite: Rewrite, effects: list[Effect] | None = None, reverses: int | None = None
) -> Revision:
    """The session's lock has to be held."""
    try:
        revision = rewrite.apply(effects or (), reverses)
    except Stale as stale:
        await supervisor.project.refresh()
        raise Refused(f"{stale} was saved meanwhile, so nothing was changed. Try again.") from None
    finally:
        supervisor.wake()
    await supervisor.project.settle()
    return revision
