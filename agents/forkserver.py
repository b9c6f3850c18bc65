"""The process that provers are forked from. Importing an SDK takes seconds and 50 MiB, and this way they share it.

Its standard input is a socket. Each byte from there brings a new prover's line, and says what kind is needed.
"""

import asyncio
import contextlib
import gc
import os
import signal
import socket
import traceback
from importlib import import_module

from .job import Job
from .worker import serve

MESSAGES, OTHERS = "models.messages_api", "models.other_apis"
# What each kind of prover imports. Automation's starts sooner with none of it.
KINDS: list[tuple[str, ...]] = [(), (MESSAGES,), (OTHERS,), (MESSAGES, OTHERS)]
ROLES = ("roles.prover", "roles.sampler", "roles.planner", "roles.blueprinter")


def kind(job: Job) -> bytes:
    apis = {model.api for model in job.models.values()}
    return bytes([bool(apis - {"openai"}) + 2 * ("openai" in apis)])


def _prepare(apis: tuple[str, ...]) -> None:
    for name in (*ROLES, *apis) if apis else ():
        # The prover says what is missing.
        with contextlib.suppress(ImportError):
            import_module(f".{name}", __package__)
    # A collection would write to every object, and so copy the memory that is shared.
    gc.freeze()


def main() -> None:
    orders = socket.socket(fileno=0)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while (order := socket.recv_fds(orders, 1, 1))[0]:
        with socket.socket(fileno=order[1][0]) as line:
            _prepare(KINDS[order[0][0]])
            if not os.fork():
                try:
                    orders.close()
                    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                    asyncio.run(serve(line))
                except Exception:
                    traceback.print_exc()
                finally:
                    os._exit(1)


if __name__ == "__main__":
    main()
