"""A worker's side: checkers of its own for the project, and prover subprocesses that use them."""

import asyncio
import contextlib
import json
import secrets
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from ...agents.job import JOB, Job, Result
from ...agents.link import Link
from ...core.errors import Problem
from ...core.ladder import Outcome
from ...lean.project.location import Location
from ...lean.project.reader import Reader
from ...lean.project.snapshot import Origin
from ...lean.project.workspace import Workspace
from ...lean.proving.candidates import CheckerClient
from ...lean.runtime.launcher import Launcher
from ...lean.runtime.scratch import NoCache, scratch_folder
from ..project.settings import load
from .local import LocalRunner

PULSE_SECONDS = 2
# With no word from home for this long, a job ends.
SILENCE_SECONDS = 60


def dask() -> Any:
    try:
        return import_module("distributed")
    except ImportError:
        raise Problem("`--cluster` needs Dask: install formalize with its `cluster` extra.") from None


@dataclass(frozen=True)
class JobSources:
    # Where the project is at home. Its built dependencies have to be there on the worker too.
    root: str
    # The hash of each source that the job needs.
    files: dict[str, str]
    file: str
    index: int
    identity: str


class _Unjudged(NoCache):
    """Home judges the project's proofs. Here each counts as judged, so that only statements are read."""

    def verdicts(self, fingerprints: list[str]) -> dict[str, str]:
        return dict.fromkeys(fingerprints, '{"report": {}}')


class _WorkerProject:
    """Lives as long as the worker does. Its settings and keys are the worker's own."""

    def __init__(self, root: str) -> None:
        self._held = contextlib.ExitStack()
        folder = self._held.enter_context(scratch_folder())
        self.settings = load(None, {}, print)
        self.provers = LocalRunner(folder / "provers.log", self.settings.secrets())
        self._folder, self._location = folder, Location(folder / "project", lender=Path(root))
        self._files: dict[str, str] = {}
        self._lock = asyncio.Lock()
        self._reading: tuple[Workspace, Reader] | None = None

    async def client(self, order: JobSources, job: Job, link: Link) -> CheckerClient:
        async with self._lock:
            stale = {file: key for file, key in order.files.items() if self._files.get(file) != key}
            for file, text in zip(stale, await link.call("texts", hashes=list(stale.values())), strict=True):
                (self._location.root / file).parent.mkdir(parents=True, exist_ok=True)
                (self._location.root / file).write_bytes(text.encode())
            self._files |= stale
            if self._reading is None:
                launcher = await Launcher.create(self._location.root, print)
                workspace = Workspace(self._location, launcher, NoCache(), self._folder, self.settings.limits)
                self._reading = workspace, Reader(workspace, _Unjudged(), print)
            workspace, reader = self._reading
            if workspace.launcher.identity != order.identity:
                raise Problem("it has another Lean, or another version of formalize, than the supervisor")
            if job.rung.paid:
                workspace.launcher.sandbox.require("Lean text from a model", self.settings.unsandboxed)
            await workspace.graph.scan(False, [order.file])
            modules = await reader.read(workspace.graph.texts, {})
        module = next(module for module in modules.values() if module.file == order.file)
        return workspace.client(lambda: Origin(module, order.index))


_worker_project = cache(_WorkerProject)


@dataclass(frozen=True)
class _Relay:
    """Answers a prover's questions for Lean here, and passes all else home."""

    link: Link
    client: CheckerClient

    def note(self, kind: str, text: str) -> None:
        self.link.note(kind, text)

    def method(self, name: str) -> Callable[..., Awaitable[Any]]:
        async def forwarded(**arguments: object) -> Any:
            return await self.link.call(name, **arguments)

        return self.client if name == "lean" else forwarded


async def _perform(message: dict[str, Any], link: Link) -> None:
    order, job = JobSources(**message["order"]), JOB.validate_python(message["job"])
    worker = _worker_project(order.root)
    try:
        result = await worker.provers.perform(
            job, message["journal"], _Relay(link, await worker.client(order, job, link))
        )
    except Problem as problem:
        result = Result(Outcome.INTERRUPTED, fatal=f"A worker cannot take part: {problem}")
    link.send(result=asdict(result))


@cache
def _loop() -> asyncio.AbstractEventLoop:
    """One thread starts all of a worker's processes, since a sandbox ends with the thread that started it."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop


_starting = threading.Lock()


def work(channel: str) -> None:
    """The Dask task. It passes messages between home and the job until home says stop, or falls silent."""
    with _starting:
        loop = _loop()
    client, own = dask().get_client(), f"{channel}-{secrets.token_hex(4)}"
    up, down = dask().Queue(channel, client=client), dask().Queue(own, client=client)
    job = None
    with ThreadPoolExecutor(1) as sender:
        link = Link(lambda line: sender.submit(up.put, line.decode()))
        link.send(hello=own)
        try:
            while "stop" not in (message := json.loads(down.get(timeout=SILENCE_SECONDS))):
                if "job" in message:
                    job = asyncio.run_coroutine_threadsafe(_perform(message, link), loop)
                elif "id" in message:
                    loop.call_soon_threadsafe(link.receive, message)
                elif job and job.done():
                    job.result()
        finally:
            if job:
                job.cancel()
            down.close()
