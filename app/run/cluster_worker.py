"""A worker's side: checkers of its own for the project, and prover subprocesses that use them."""

import asyncio
import contextlib
import secrets
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from typing import Any, cast

from ...agents.job import Job, Result
from ...agents.link import Peer, Performer, Service
from ...agents.protocol import PerformJob
from ...core.attempt import Outcome
from ...core.calls import Call
from ...core.errors import Problem
from ...lean.checker.requests import CheckerClient, CommandRequest
from ...lean.project.location import Location
from ...lean.project.reader import Reader
from ...lean.project.snapshot import Origin
from ...lean.project.workspace import Workspace
from ...lean.runtime.launcher import Launcher
from ...lean.runtime.scratch import NoCache, scratch_folder
from ..project.settings import load
from .local import LocalRunner

PULSE_SECONDS = 2
# With no word from the supervisor for this long, a job ends.
SILENCE_SECONDS = 60
# What the supervisor sends besides the messages of the line.
PULSE, STOP = b"pulse", b""


def dask() -> Any:
    try:
        return import_module("distributed")
    except ImportError:
        raise Problem("`--cluster` needs Dask: install formalize with its `cluster` extra.") from None


@dataclass(frozen=True)
class JobSources:
    # Where the supervisor has the project. Its built dependencies have to be there on the worker too.
    root: str
    # The hash of each source that the job needs.
    files: dict[str, str]
    file: str
    index: int
    identity: str


@dataclass(frozen=True)
class PerformRemotely(Call[Result]):
    """Has a worker read the sources, and then run the job."""

    job: PerformJob
    sources: JobSources


@dataclass(frozen=True)
class FetchTexts(Call[list[str]]):
    """Asks the supervisor for sources, by their hashes."""

    hashes: list[str]


class _Unjudged(NoCache):
    """The supervisor judges the project's proofs. Here each counts as judged, so that only statements are read."""

    def verdicts(self, fingerprints: list[str]) -> dict[str, str]:
        return dict.fromkeys(fingerprints, '{"report": {}}')


class _WorkerProject:
    """Lives as long as the worker does. Its settings and keys are the worker's own."""

    def __init__(self, root: str) -> None:
        self._held = contextlib.ExitStack()
        folder = self._held.enter_context(scratch_folder())
        self.settings = load(None, {}, print)
        self.provers = LocalRunner(folder, self.settings.secrets())
        self._folder, self._location = folder, Location(folder / "project", lender=Path(root))
        self._files: dict[str, str] = {}
        self._lock = asyncio.Lock()
        self._reading: tuple[Workspace, Reader] | None = None

    async def client(self, sources: JobSources, job: Job, supervisor: Service) -> CheckerClient:
        async with self._lock:
            stale = {file: key for file, key in sources.files.items() if self._files.get(file) != key}
            for file, text in zip(
                stale, await supervisor.call(FetchTexts(list(stale.values()))), strict=True
            ):
                (self._location.root / file).parent.mkdir(parents=True, exist_ok=True)
                (self._location.root / file).write_bytes(text.encode())
            self._files |= stale
            if self._reading is None:
                launcher = await Launcher.create(self._location.root, print)
                workspace = Workspace(self._location, launcher, NoCache(), self._folder, self.settings.limits)
                self._reading = workspace, Reader(workspace, _Unjudged(), print)
            workspace, reader = self._reading
            if workspace.launcher.identity != sources.identity:
                raise Problem("it has another Lean, or another version of formalize, than the supervisor")
            if job.rung.paid:
                workspace.launcher.sandbox.require("Lean text from a model", self.settings.unsandboxed)
            await workspace.graph.scan(False, [sources.file])
            modules = await reader.read(workspace.graph.texts, {})
        module = next(module for module in modules.values() if module.file == sources.file)
        return workspace.client(lambda: Origin(module, sources.index))


_worker_project = cache(_WorkerProject)


@dataclass(frozen=True)
class _Relay:
    """Answers a prover's requests to Lean here, and passes all else to the supervisor."""

    supervisor: Service
    client: CheckerClient

    async def call(self, call: Any, /) -> Any:
        return await (self.client if isinstance(call, CommandRequest) else self.supervisor.call)(
            cast(Any, call)
        )

    def tell(self, kind: str, text: str, /) -> None:
        self.supervisor.tell(kind, text)


async def _perform(supervisor: Service, call: PerformRemotely) -> Result:
    worker = _worker_project(call.sources.root)
    try:
        client = await worker.client(call.sources, call.job.job, supervisor)
        return await worker.provers.perform(call.job, _Relay(supervisor, client))
    except Problem as problem:
        return Result(Outcome.INTERRUPTED, fatal=f"A worker cannot take part: {problem}")


@cache
def _loop() -> asyncio.AbstractEventLoop:
    """One thread starts all of a worker's processes, since a sandbox ends with the thread that started it."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop


_starting = threading.Lock()


def work(channel: str) -> None:
    """The Dask task. It carries the line until the supervisor says stop, or falls silent."""
    with _starting:
        loop = _loop()
    client, own = dask().get_client(), f"{channel}-{secrets.token_hex(4)}"
    up, down = dask().Queue(channel, client=client), dask().Queue(own, client=client)
    inbox = asyncio.Queue[bytes]()
    with ThreadPoolExecutor(1) as sender:
        peer = Peer(lambda line: sender.submit(up.put, line), inbox.get)
        up.put(own)
        pump = asyncio.run_coroutine_threadsafe(
            peer.pump(Performer(partial(_perform, peer)), (PerformRemotely,)), loop
        )
        try:
            while (line := down.get(timeout=SILENCE_SECONDS)) != STOP:
                if pump.done():
                    pump.result()
                if line != PULSE:
                    loop.call_soon_threadsafe(inbox.put_nowait, line)
        finally:
            pump.cancel()
            down.close()
