"""The supervisor's side: the same jobs as for a local prover, sent through the scheduler's queues."""

import asyncio
import contextlib
import json
import logging
import secrets
from dataclasses import asdict
from typing import Any

from ...agents.job import JOB, RESULT, Job, Result
from ...core.errors import Problem
from ...core.ladder import Outcome
from ...core.text import checksum
from ...lean.project import source
from ...lean.project.lakefile import lakefile
from ...lean.runtime.toolchain import pinned
from ..project.project import Project
from . import cluster_worker
from .cluster_worker import JobSources, dask
from .local import Counterpart, answered

TLS_HINT = "Check the certificates that DASK_DISTRIBUTED__COMM__TLS__… name."
RESUME = "Conversations are kept, and the next run carries on."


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
                    client = dask().Client(self._address, asynchronous=True, timeout=15)
                    # It logs a traceback for each failure that it also raises.
                    logging.getLogger("distributed").handlers = [logging.NullHandler()]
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

    def _order(self, name: str) -> tuple[JobSources, dict[str, str]]:
        """With the texts that it names, by their hashes."""
        project, root = self._project, self._project.location.root
        origin = project.snapshot.origin(name)
        texts = {
            module.file: module.source.raw
            for module in (*origin.module.source.visible.values(), origin.module)
        }
        texts |= {file.name: source.read(file)} if (file := lakefile(root)) else {}
        texts |= {"lean-toolchain": pin} if (pin := pinned(root)) else {}
        files = {file: checksum(text) for file, text in texts.items()}
        identity = project.workspace.launcher.identity
        order = JobSources(str(root), files, origin.module.file, origin.index, identity)
        return order, {files[file]: text for file, text in texts.items()}

    async def perform(self, job: Job, journal: dict[str, Any], counterpart: Counterpart) -> Result:
        try:
            return await self._perform(job, journal, counterpart)
        except OSError as error:
            # Dask's own errors have no number, unlike a full disk's.
            if error.errno:
                raise
            return Result(
                Outcome.INTERRUPTED, fatal=f"The Dask scheduler at {self._address} is gone. {RESUME}"
            )

    async def _perform(self, job: Job, journal: dict[str, Any], counterpart: Counterpart) -> Result:
        order, texts = self._order(job.brief.name)
        client, channel = await self._connected(), f"formalize-{secrets.token_hex(8)}"
        up = await dask().Queue(channel, client=client)
        future = client.submit(cluster_worker.work, channel, key=channel)
        down: list[Any] = []

        async def send(**message: object) -> None:
            await down[0].put(json.dumps(message))

        async def answer(call: dict[str, Any]) -> None:
            if call["call"] == "texts":
                await send(id=call["id"], value=[texts[key] for key in call["arguments"]["hashes"]])
            else:
                await send(**await answered(counterpart, call))

        async def listen(group: asyncio.TaskGroup) -> Result:
            while True:
                try:
                    message = json.loads(await up.get(timeout=cluster_worker.PULSE_SECONDS))
                except TimeoutError:
                    if future.done():
                        return Result(Outcome.UNDECIDED, f"its worker failed: {await future.exception()!r}")
                    if not down:
                        await self._tell_if_unmanned(client)
                    continue
                if "hello" in message:
                    down.append(await dask().Queue(message["hello"], client=client))
                    # Dask starts a task again when its worker is lost. The attempt then resumes as a new job.
                    if len(down) > 1:
                        return Result(Outcome.INTERRUPTED, "its worker was lost")
                    await send(order=asdict(order), job=JOB.dump_python(job, mode="json"), journal=journal)
                    calls.append(group.create_task(pulse()))
                elif "note" in message:
                    counterpart.note(message["note"], message["text"])
                elif "call" in message:
                    calls.append(group.create_task(answer(message)))
                else:
                    return RESULT.validate_python(message["result"])

        async def pulse() -> None:
            while True:
                await asyncio.sleep(cluster_worker.PULSE_SECONDS)
                await send(pulse=True)

        calls: list[asyncio.Task[None]] = []
        try:
            async with asyncio.TaskGroup() as group:
                result = await listen(group)
                for call in calls:
                    call.cancel()
            return result
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None
        finally:
            with contextlib.suppress(OSError):
                for queue in down:
                    await queue.put(json.dumps({"stop": True}))
                await client.cancel(future)
                up.close()
