"""Carries an action to the supervisor through the store, from any process."""

import asyncio
from collections.abc import Callable

from ...core.calls import Answer
from ...core.errors import Problem, Refused
from ...store.store import Store
from .requests import Action

POLL_SECONDS = 0.05


async def send(store: Store, alive: Callable[[], bool], action: Action[Answer]) -> Answer:
    """`alive` says whether there still is a supervisor to answer."""
    number = store.queue.post(action.encoded())
    try:
        while True:
            running, found = alive(), store.queue.get(number)
            if reply := found and found.answer:
                if "value" in reply:
                    return action.decode_answer(reply["value"])
                raise Refused(reply["refused"]) if "refused" in reply else Problem(reply["problem"])
            if not (running and found):
                raise Problem("The supervisor stopped before it answered. Try again.")
            await asyncio.sleep(POLL_SECONDS)
    finally:
        store.queue.leave(number)
