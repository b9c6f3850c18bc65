"""A prover. It takes one job at a time, and reaches Lean and the project only through its supervisor."""

import asyncio
import os
import socket

from ..core.attempt import Outcome, Rung
from ..core.errors import Refused
from ..lean.runtime.process import MAX_MESSAGE_BYTES
from ..lean.runtime.program import Failure, Undecided
from .job import Job, Result
from .link import Link, Peer, Performer, next_message
from .models.client import Fatal, OutOfMoney, Rejected
from .protocol import PerformJob
from .roles.automation import without_model


async def _with_model(link: Link, job: Job) -> Result:
    # Automation's jobs start sooner without these.
    from .loop import Agent
    from .roles import advisers, blueprinter, planner, prover, sampler

    agent = Agent(link, job)
    if job.rung == Rung.BLUEPRINTER:
        return await blueprinter.write_blueprint(agent)
    if job.rung == Rung.PARTNER:
        brief = job.brief
        return Result(
            Outcome.ANSWERED,
            await advisers.partner(
                agent, job.skeleton, brief.question, brief.history, brief.advice, brief.unfinished
            ),
        )
    if job.rung in (Rung.PLANNER, Rung.REFINER):
        return await planner.plan(agent)
    return await (prover.prove(agent) if job.prover.tools else sampler.prove(agent))


async def perform(link: Link, job: Job) -> Result:
    try:
        return await (_with_model(link, job) if job.rung.paid else without_model(link, job))
    except OutOfMoney as error:
        return Result(Outcome.INTERRUPTED, str(error))
    except Fatal as error:
        return Result(Outcome.INTERRUPTED, fatal=str(error))
    except (Refused, Rejected) as error:
        return Result(Outcome.FAILED, str(error))
    except (Failure, Undecided) as error:
        return Result(Outcome.UNDECIDED, str(error))


async def serve(line: socket.socket) -> None:
    """Until the supervisor hangs up, which also ends a job under way."""
    reader, writer = await asyncio.open_connection(sock=line, limit=MAX_MESSAGE_BYTES)

    async def receive() -> bytes:
        return await next_message(reader) or os._exit(0)

    supervisor = Peer(writer.write, receive)
    await supervisor.pump(
        Performer(lambda call: perform(Link(supervisor, call.replies), call.job)), (PerformJob,)
    )
