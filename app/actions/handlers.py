"""The one table of the actions' handlers, and the supervisor's end of their queue."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import Any, cast

from ...core.calls import Answer, decoded
from ...core.errors import FAULT, Problem, Refused
from ...core.text import clip
from ...lean.runtime.program import Failure, Undecided
from ..run.supervisor import Supervisor
from ..run.writer import Overtaken
from . import advice, approval, control, editing, outside, papers, requests, undoing
from .queue import POLL_SECONDS
from .requests import Action

log = logging.getLogger(__name__)
HANDLERS: dict[type, Callable[[Supervisor, Any], Awaitable[Any]]] = {
    requests.Split: editing.split,
    requests.Assume: editing.assume,
    requests.Restate: editing.restate,
    requests.TryProof: editing.try_proof,
    requests.Discard: editing.discard,
    requests.AskPlanner: editing.plan,
    requests.Approve: approval.approve,
    requests.Reject: approval.reject,
    requests.Drop: approval.drop,
    requests.WriteLock: approval.write_lock,
    requests.Waive: approval.waive,
    requests.Undo: undoing.undo,
    requests.Redo: undoing.redo,
    requests.StatePaper: papers.state_paper,
    requests.Consult: advice.consult,
    requests.GiveHint: advice.hint,
    requests.Suggest: advice.suggest,
    requests.Weigh: advice.weigh,
    requests.FindDeclarations: advice.search,
    requests.FindForGoal: advice.search_from_goal,
    requests.Retry: control.retry,
    requests.Cancel: control.cancel,
    requests.Pause: control.pause,
    requests.Resume: control.resume,
    requests.Configure: control.configure,
    requests.RunAudit: control.audit,
    requests.UseTool: outside.use_tool,
    requests.AskServer: outside.ask_server,
    requests.ShowBoard: outside.show_board,
}


async def perform(supervisor: Supervisor, action: Action[Answer]) -> Answer:
    log.info("Asked: %s", clip(repr(action), 1000))
    try:
        return await HANDLERS[type(action)](supervisor, action)
    except (Failure, Undecided) as error:
        raise Problem(f"Lean could not tell: {error}") from None
    except Overtaken:
        raise Refused("The node changed meanwhile. Try again.") from None
    finally:
        supervisor.wake()


async def serve_queue(supervisor: Supervisor) -> None:
    """Runs until it is cancelled."""
    queue = supervisor.project.store.queue

    async def answer(number: int, message: dict[str, Any]) -> None:
        try:
            action = cast("Action[Any]", decoded(message, (Action,)))
            reply = {"value": action.encode_answer(await perform(supervisor, action))}
        except (Refused, Problem) as error:
            reply = {"refused" if isinstance(error, Refused) else "problem": str(error)}
        except Exception as error:
            # One action's fault must not end a long run.
            log.exception("An action failed.")
            reply = {"problem": f"It failed with {error!r}. {FAULT}"}
        queue.answer(number, reply)

    while True:
        for request in queue.take():
            supervisor.chore(answer(request.id, request.message))
        await asyncio.sleep(POLL_SECONDS)
