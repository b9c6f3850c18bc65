"""A prover. It takes one job at a time, and reaches Lean and the project only through its supervisor."""

import asyncio
import json
import os
import socket
from dataclasses import asdict
from typing import Any

from ..core.errors import Refused
from ..core.ladder import Outcome, Rung
from ..lean.runtime.process import MAX_MESSAGE_BYTES
from ..lean.runtime.program import Failure, Undecided
from .job import JOB, Job, Result
from .link import Link, next_message
from .models.client import Fatal, OutOfMoney, Rejected
from .roles.automation import without_model


async def _with_model(link: Link, job: Job) -> Result:
    # Automation's jobs start sooner without these.
    from .loop import Agent
    from .roles import advisers, blueprinter, planner, prover

    agent = Agent(link, job)
    if job.rung == Rung.BLUEPRINTER:
        return await blueprinter.write_blueprint(agent)
    if job.rung == Rung.PARTNER:
        brief = job.brief
        return Result(
            Outcome.ANSWERED,
            await advisers.partner(agent, job.skeleton.text, brief.question, brief.history, brief.advice),
        )
    return await (planner.plan(agent) if job.rung in (Rung.PLANNER, Rung.REFINER) else prover.prove(agent))


async def perform(link: Link, job: Job) -> Result:
    try:
        return await (_with_model(link, job) if job.rung.paid else without_model(link, job))
    except OutOfMoney:
        return Result(Outcome.INTERRUPTED, "it was paused, or the budget is spent")
    except Fatal as error:
        return Result(Outcome.INTERRUPTED, fatal=str(error))
    except (Refused, Rejected) as error:
        return Result(Outcome.FAILED, str(error))
    except (Failure, Undecided) as error:
        return Result(Outcome.UNDECIDED, str(error))


async def serve(line: socket.socket) -> None:
    """Until the supervisor hangs up, which also ends a job under way."""
    reader, writer = await asyncio.open_connection(sock=line, limit=MAX_MESSAGE_BYTES)
    link = Link(writer.write)

    async def work(message: dict[str, Any]) -> None:
        link.journal, link.replaying = message["journal"], bool(message["journal"])
        link.send(result=asdict(await perform(link, JOB.validate_python(message["job"]))))

    async with asyncio.TaskGroup() as group:
        while message := await next_message(reader):
            if "job" in (found := json.loads(message)):
                group.create_task(work(found))
            else:
                link.receive(found)
        os._exit(0)
