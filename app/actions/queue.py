"""Carries actions to the supervisor through the store, from any process."""

import asyncio
import json
import traceback
from collections.abc import Callable
from typing import Any

from sqlmodel import col

from ...core.errors import Problem, Refused
from ...lean.runtime.program import Failure, Undecided
from ...store.store import Store
from ...store.tables import Request
from ..run.supervisor import Supervisor
from . import ACTIONS, ANSWER, Answer

POLL_SECONDS = 0.05


async def perform(supervisor: Supervisor, name: str, arguments: dict[str, Any]) -> Answer:
    try:
        return await ACTIONS[name](supervisor, **arguments)
    except (Failure, Undecided) as error:
        raise Problem(f"Lean could not tell: {error}") from None
    finally:
        supervisor.wake()


async def serve(supervisor: Supervisor) -> None:
    """Runs until it is cancelled."""
    store = supervisor.project.store

    async def answer(request: Request) -> None:
        try:
            found = await perform(supervisor, request.action, json.loads(request.arguments))
            state, text = "done", ANSWER.dump_json(found).decode()
        except (Refused, Problem) as error:
            state, text = "refused" if isinstance(error, Refused) else "problem", str(error)
        except Exception as error:
            # One action's fault must not end a long run.
            traceback.print_exc()
            state, text = (
                "problem",
                f"`{request.action}` failed with {error!r}. This is a fault in formalize.",
            )
        mine = col(Request.id) == request.id
        if not store.change(Request, mine, col(Request.state) == "taken", state=state, answer=text):
            store.remove(Request, mine)

    while True:
        for request in store.rows(Request, Request.state == "new"):
            if store.change(
                Request, col(Request.id) == request.id, col(Request.state) == "new", state="taken"
            ):
                supervisor.chore(answer(request))
        await asyncio.sleep(POLL_SECONDS)


async def send(store: Store, alive: Callable[[], bool], name: str, /, **arguments: Any) -> Answer:
    """`alive` says whether there still is a supervisor to answer."""
    store.save(request := Request(action=name, arguments=json.dumps(arguments)))
    try:
        while True:
            running = alive()
            found = store.get(Request, request.id)
            if found and found.state == "done":
                return ANSWER.validate_json(found.answer)
            if found and found.state in ("refused", "problem"):
                raise (Refused if found.state == "refused" else Problem)(found.answer)
            if not (running and found):
                raise Problem("The supervisor stopped before it answered. Try again.")
            await asyncio.sleep(POLL_SECONDS)
    finally:
        # One that is being performed keeps its row, or the next request would get its number, and its answer.
        mine = col(Request.id) == request.id
        if not store.remove(Request, mine, col(Request.state) != "taken"):
            store.change(Request, mine, state="abandoned")
