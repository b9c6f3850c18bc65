"""The supervisor's side: the same jobs as for a local prover, sent through the scheduler's queues."""

import asyncio
import contextlib
import secrets
from dataclasses import dataclass
from typing import Any

from ...agents.job import Result
from ...agents.link import HungUp, Peer, Service
from ...agents.protocol import PROVERS_CALLS, PerformJob
from ...core.attempt import Outcome
from ...core.errors import Problem
from ...core.text import checksum
from ...lean.project.lakefile import lakefile
from ...lean.runtime.files import read_text
from ...lean.runtime.toolchain import pinned
from ..project.log import take_over
from ..project.project import Project
from . import cluster_worker
from .cluster_worker import PULSE, PULSE_SECONDS, STOP, FetchTexts, JobSources, PerformRemotely, dask

TLS_HINT = "Check the certificates that DASK_DISTRIBUTED__COMM__TLS__… name."
RESUME = "Conversations are kept, and the next run carries on."


@dataclass(frozen=True)
class _WithTexts:
    """The attempt's service, which also gives a worker the sources that it lacks."""

    service: Service
    texts: dict[str, str]

    async def call(self, call: Any, /) -> Any:
        return (
            [self.texts[key] for key in call.hashes]
            if isinstance(call, FetchTexts)
            else await self.service.call(call)
        )

    def tell(self, kind: str, text: str, /) -> None:
        self.service.tell(kind, text)


class ClusterRunner:
    def __init__(self, project: Project, address: str) -> None:
        self._project, self._address = project, address
        self._client: Any = None
        self._connecting = asyncio.Lock()
        self._unmanned = False

    async def close(self) -> None:
        if self._client:
            await self._client.close()

    async def _connected(self) -> Any:
        async with self._connecting:
            if self._client is None:
                client = None
                try:
                    connect = dask().Client
                    # It prints a traceback for each failure that it also raises.
                    take_over("distributed", "tornado")
                    client = connect(self._address, asynchronous=True, timeout=15)
                    self._client = await client
                except (OSError, ValueError, TypeError) as error:
                    if client:
                        await client.close()
                    hint = f" {TLS_HINT}" if self._address.startswith("tls:") else ""
                    raise Problem(
                        f"Cannot reach the Dask scheduler at {self._address}: {error}.{hint}"
                    ) from None
        return self._client

    async def _tell_if_unmanned(self, client: Any) -> None:
        """Workers may be in a batch system's queue, so the run waits for them."""
        unmanned, told = not await client.nthreads(), self._unmanned
        self._unmanned = unmanned
        if unmanned and not told:
            self._project.say(f"The scheduler at {self._address} has no worker. Waiting for one.")

    def _sources(self, name: str) -> tuple[JobSources, dict[str, str]]:
        """What a worker needs to read the node, and the texts that this names, by their hashes."""
        project, root = self._project, self._project.location.root
        origin = project.snapshot.origin(name)
        texts = {
            module.file: module.source.raw
            for module in (*origin.module.source.visible.values(), origin.module)
        }
        texts |= {file.name: read_text(file)} if (file := lakefile(root)) else {}
        texts |= {"lean-toolchain": pin} if (pin := pinned(root)) else {}
        files = {file: checksum(text) for file, text in texts.items()}
        identity = project.workspace.launcher.identity
        sources = JobSources(str(root), files, origin.module.file, origin.index, identity)
        return sources, {files[file]: text for file, text in texts.items()}

    async def perform(self, job: PerformJob, service: Service) -> Result:
        try:
            return await self._perform(job, service)
        except OSError as error:
            # Dask's own errors have no number, unlike a full disk's.
            if error.errno:
                raise
            return Result(
                Outcome.INTERRUPTED, fatal=f"The Dask scheduler at {self._address} is gone. {RESUME}"
            )

    async def _perform(self, job: PerformJob, service: Service) -> Result:
        sources, texts = self._sources(job.job.brief.name)
        client, channel = await self._connected(), f"formalize-{secrets.token_hex(8)}"
        up = await dask().Queue(channel, client=client)
        future = client.submit(cluster_worker.work, channel, key=channel)
        # Each start of the task says hello with a queue of its own.
        down: list[Any] = []
        outbox = asyncio.Queue[bytes]()

        async def send() -> None:
            while True:
                try:
                    line = await asyncio.wait_for(outbox.get(), PULSE_SECONDS)
                except TimeoutError:
                    line = PULSE
                await down[0].put(line)

        async def receive() -> bytes:
            while not (sending and sending[0].done() and sending[0].result()):
                try:
                    line = await up.get(timeout=PULSE_SECONDS)
                except TimeoutError:
                    if future.done():
                        break
                    if not down:
                        await self._tell_if_unmanned(client)
                    continue
                if isinstance(line, bytes):
                    return line
                down.append(await dask().Queue(line, client=client))
                if len(down) > 1:
                    break
                sending.append(asyncio.create_task(send()))
            return b""

        sending: list[asyncio.Task[None]] = []
        try:
            peer, calls = Peer(outbox.put_nowait, receive), (FetchTexts, *PROVERS_CALLS)
            return await peer.call_serving(PerformRemotely(job, sources), _WithTexts(service, texts), calls)
        except HungUp:
            # Dask starts a task again when its worker is lost. The attempt then resumes as a new job.
            if len(down) > 1:
                return Result(Outcome.INTERRUPTED, "its worker was lost")
            return Result(Outcome.UNDECIDED, f"its worker failed: {await future.exception()!r}")
        finally:
            for task in sending:
                task.cancel()
            await asyncio.gather(*sending, return_exceptions=True)
            with contextlib.suppress(OSError):
                for queue in down:
                    await queue.put(STOP)
                await client.cancel(future)
                up.close()
