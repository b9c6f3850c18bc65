"""How the dashboard keeps up.

`keys` and `traces` need no Lean. A second process plays the supervisor and writes to the store as one does.
"""

import asyncio
import contextlib
import gc
import itertools
import multiprocessing
import os
import random
import statistics
import subprocess
import tempfile
import time
from collections.abc import AsyncGenerator, Callable
from dataclasses import replace
from pathlib import Path

import psutil
from rich.console import RenderableType
from textual import events
from textual.screen import Screen

from formalize.app.dashboard import colours
from formalize.app.dashboard.application import Dashboard
from formalize.app.dashboard.feed import Feed
from formalize.app.dashboard.keymap import Keymap
from formalize.app.dashboard.link import SupervisorLink
from formalize.app.dashboard.opening import open_dashboard
from formalize.app.dashboard.options import RunOptions
from formalize.app.dashboard.outline import PLAN, outline
from formalize.app.dashboard.overview import Overview
from formalize.app.project.board import Board, Publisher
from formalize.core.attempt import Attempt, Rung, Trace
from formalize.core.board import Activity, Card, Phase, Run
from formalize.core.node import Hole, Node, Status
from formalize.lean.project.location import Location
from formalize.lean.runtime.launcher import Launcher
from formalize.store.store import Store

SIZE = (200, 60)
KEYS, ROUNDS = 100, 3
# For each prover. The model client sends a streamed reply in pieces of about this size.
PIECES_PER_SECOND, PIECE = 5, "the induction hypothesis applies once the stack is generalised, so "
MEMORY_SECONDS = 60


def blueprint(size: int) -> dict[str, Card]:
    """A target for each hundred nodes. A node uses up to three others, and one in fifty is stuck."""
    cards: dict[str, Card] = {}
    for index in range(size):
        base, place = index - index % 100, index % 100
        uses = tuple(f"lemma_{base + k}" for k in range(3 * place + 1, 3 * place + 4) if k < min(100, size))
        statement = (
            f"theorem lemma_{index} (xs : List Nat) (n : Nat) : (xs.drop n).length ≤ xs.length + {index}"
        )
        hole = Hole(index, (f"xs : List Nat\nn : Nat\n⊢ (xs.drop n).length ≤ xs.length + {index}",))
        node = Node(
            f"lemma_{index}", "theorem", "M", "M.lean", index, f"{statement} := by\n  sorry", statement
        )
        status = Status.STUCK if index % 50 == 49 else Status.OPEN
        cards[node.name] = Card(replace(node, uses=uses, holes=(hole,)), status, target=not place)
    return cards


def stream(folder: Path, size: int, provers: tuple[Activity, ...], haste: int) -> None:
    """Each prover streams, and once a second some node is proved."""
    store, board, waiting = Store(folder), Board(blueprint(size)), list(blueprint(size))[size // 2 :]
    publisher = Publisher(store)
    for beat in itertools.count(1):
        text = PIECE + "\n" * (beat % 4 == 0)
        for each in provers:
            with store.transaction():
                for _ in range(haste):
                    store.traces.add(Trace(each.attempt, "prover says", text))
        if beat % PIECES_PER_SECOND == 0:
            name = waiting.pop()
            board.cards[name] = replace(board.cards[name], status=Status.PROVED)
            publisher.publish(board)
        time.sleep(1 / PIECES_PER_SECOND)


class Timed(Dashboard):
    """Notes when a frame that shows something expected has been turned into terminal output."""

    expected: tuple[Callable[[str], bool], asyncio.Future[float]] | None = None

    ticks = 0

    def tick(self) -> None:
        self.ticks += 1
        super().tick()

    def _display(self, screen: Screen[object], renderable: RenderableType | None) -> None:
        super()._display(screen, renderable)
        if renderable is not None and not self._batch_count:
            output = renderable.render_segments(self.console)  # pyright: ignore
            if self.expected and self.expected[0](output):
                self.expected[1].set_result(time.perf_counter())
                self.expected = None


@contextlib.asynccontextmanager
async def dashboard(size: int, provers: int, haste: int = 1) -> AsyncGenerator[tuple[Timed, Overview]]:
    with tempfile.TemporaryDirectory() as folder:
        (location := Location(Path(folder))).state.mkdir()
        store = Store(location.state)
        Publisher(store).publish(Board(blueprint(size)))
        (feed := Feed(store, lambda: True)).catch_up()
        # The provers have the rows that the cursor goes over, so that each key shows a live trace.
        names = [row.name for row in outline(feed, PLAN, "", ())[:provers]]
        attempts = [store.attempts.add(Attempt(name, Rung.PROVER, "", model="m")) for name in names]
        working = tuple(Activity(each.node, "prover", each.id, each.started, "m") for each in attempts)
        store.view.run.set(
            Run(Phase.RUNNING if provers else Phase.IDLE, model="m", workers=16, budget=5, provers=working)
        )
        writer = multiprocessing.get_context("spawn").Process(
            target=stream, args=(location.state, size, working, haste)
        )
        application = Timed(
            feed, SupervisorLink(RunOptions(location)), Keymap({}), colours.load(Path(folder), "dark")
        )
        try:
            if provers:
                writer.start()
                while not store.traces.of(attempts[0].id, last=1):
                    await asyncio.sleep(0.1)
            async with application.run_test(size=SIZE):
                assert isinstance(application.screen, Overview)
                yield application, application.screen
        finally:
            if writer.is_alive():
                writer.kill()
                writer.join()


async def key_times(size: int, provers: int) -> list[float]:
    """From the moment that a key is due, so that waiting for a busy event loop counts."""
    times: list[float] = []
    async with dashboard(size, provers) as (application, overview):
        await asyncio.sleep(5)
        began, application.ticks = time.perf_counter(), 0
        for key in itertools.islice(itertools.cycle("j" * 15 + "k" * 15), KEYS):
            name = overview.outline.rows[overview.outline.cursor + (1 if key == "j" else -1)].name
            due = time.perf_counter() + (pause := random.uniform(0.05, 0.15))
            await asyncio.sleep(pause)
            painted: asyncio.Future[float] = asyncio.get_running_loop().create_future()
            application.expected = (
                (lambda output, name=name: f" {name} " in output and "Goal at" in output),
                painted,
            )
            application.post_message(events.Key(key, key))
            times.append(1000 * (await painted - due))
        print(
            f"{size:,} nodes: caught up {application.ticks / (time.perf_counter() - began):.1f} times a second"
        )
    return times


async def keys(*_: object) -> None:
    found: dict[str, list[float]] = {"20 nodes, idle": [], "2,000 nodes, 16 provers": []}
    for _ in range(ROUNDS):
        for times, shape in zip(found.values(), ((20, 0), (2000, 16)), strict=True):
            times += await key_times(*shape)
    figures = [(statistics.median(times), statistics.quantiles(times, n=20)[-1]) for times in found.values()]
    for title, (median, slow) in zip(found, figures, strict=True):
        print(f"key to paint, {title}: median {median:.1f} ms, 95th percentile {slow:.1f} ms")
    print(
        f"ratio: median {figures[1][0] / figures[0][0]:.2f}, 95th percentile {figures[1][1] / figures[0][1]:.2f}"
    )


async def traces(*_: object) -> None:
    async with dashboard(2000, 16, haste=20) as (application, _):
        for _ in range(6):
            await asyncio.sleep(MEMORY_SECONDS / 6)
            gc.collect()
            rows = application.feed.store.traces.of(1, last=1)[0].id
            print(f"{rows:>8,} pieces of traces: {psutil.Process().memory_info().rss / 2**20:.1f} MiB")


def theorem(index: int, proof: str) -> str:
    claim = f"(xs ++ ys).length + n + {index} = {index} + n + ys.length + xs.length"
    return f"theorem t{index} (xs ys : List Nat) (n : Nat) : {claim} := by\n  {proof}\n\n"


async def save(*_: object) -> None:
    """From the write to the frame that shows the new status, with a real supervisor and real Lean."""
    proved = [theorem(index, "simp only [List.length_append]\n  omega") for index in range(200)]
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder).resolve() / "Many.lean"

        def write(index: int, text: str) -> None:
            file.write_text("".join([*proved[:index], text, *proved[index + 1 :]]))

        lean = (await Launcher.create(file.parent, print)).toolchain.prefix / "bin" / "lean"
        cold, warm = list[float](), list[float]()
        write(100, theorem(100, "sorry"))
        os.environ["FORMALIZE_CONFIG"] = folder
        async with open_dashboard(RunOptions(Location.find(file), {"model": "none"}), False, print) as plain:
            application = Timed(plain.feed, plain.link, plain.keymap, plain.themes)
            async with application.run_test(size=SIZE):
                for turn in range(7):
                    # Each proof is new, so that no stored verdict answers for it.
                    for status, proof in (
                        ("proved", f"have h{turn} := @List.length_append _ xs ys\n  omega"),
                        ("open", "sorry"),
                    ):
                        await asyncio.sleep(1)
                        painted: asyncio.Future[float] = asyncio.get_running_loop().create_future()
                        cards = application.feed.cards
                        application.expected = (
                            (lambda out, s=status, cards=cards: cards["t100"].status == s and s in out),
                            painted,
                        )
                        began = time.perf_counter()
                        write(100, theorem(100, proof))
                        seconds = await painted - began
                        if status == "proved":
                            warm.append(seconds)
                            began = time.perf_counter()
                            await asyncio.to_thread(
                                subprocess.run, [lean, file], check=True, capture_output=True
                            )
                            cold.append(time.perf_counter() - began)
    saved, compiled = statistics.median(warm), statistics.median(cold)
    print(f"saved proof to status: median {saved:.2f} s, slowest {max(warm):.2f} s")
    print(f"cold compile: median {compiled:.2f} s, ratio {compiled / saved:.1f}")
