import os
import socket
import subprocess
import sys
import threading

import psutil
import pytest
from driver import gone, until
from loopback import KEY, calls

HARD = "import P.A\n\ntheorem big : ∃ n, square n = 1522756 := by\n  sorry\n"


@pytest.fixture
def cluster(tmp_path, project, model):
    """A scheduler and two workers on loopback. The key is in the workers' environment alone."""
    file, started = tmp_path / "scheduler.json", []
    env = os.environ | model.environment
    for name in model.environment:
        del project.env[name]

    def start(*words):
        command = [
            sys.executable,
            "-m",
            "dask",
            *words,
            "--host",
            "127.0.0.1",
            "--scheduler-file",
            str(file),
            "--no-dashboard",
        ]
        started.append(subprocess.Popen(command, env=env, cwd=tmp_path, stderr=subprocess.DEVNULL))
        return started[-1]

    scheduler = start("scheduler", "--port", "0", "--dashboard-address", "127.0.0.1:0")
    address = until(lambda: file.exists() and file.read_text().partition('"address": "')[2].partition('"')[0])
    yield (
        address,
        scheduler,
        [
            start("worker", "--no-nanny", "--nthreads", "1", "--dashboard-address", "127.0.0.1:0")
            for _ in range(2)
        ],
    )
    for process in started:
        process.kill()
        process.wait()


def test_a_lost_workers_node_is_finished_on_the_other(project, model, cluster):
    address, _, workers = cluster
    project.lake(A="def square (n : Nat) := n * n\n", B=HARD)
    killed = threading.Event()

    def answer(request):
        if request.turn == 0:
            return calls("submit", proof="exact ⟨1, rfl⟩")
        killed.wait()
        return calls("submit", proof="exact ⟨1234, rfl⟩")

    def speaks_to_the_model(process):
        port = int(model.url.rpartition(":")[2])
        return any(each.raddr and each.raddr.port == port for each in process.net_connections())

    model.answer = answer
    process = project.start(
        "prove",
        "--cluster",
        address,
        "--model",
        "claude-sonnet-5-6",
        "--json",
        FORMALIZE_AUTOMATION_SECONDS="0.3",
    )
    until(lambda: len(model.requests) == 2 or process.poll() is not None)
    children = {worker: psutil.Process(worker.pid).children(recursive=True) for worker in workers}
    busy = next(worker for worker in workers if any(map(speaks_to_the_model, children[worker])))
    busy.kill()
    until(lambda: gone(children[busy]))
    killed.set()
    done = project.finish(process, 0)
    assert done.statuses["big"] == "proved"
    assert [request.turn for request in model.requests] == [0, 1, 1]
    assert KEY in str(model.requests[0].headers)
    assert done.json["spending"]["prover"]["requests"] == 3
    assert "exact ⟨1, rfl⟩" in project.run("show", "big", "--trace").out


def test_a_lost_scheduler_ends_the_run_and_its_conversation_is_kept(project, model, cluster):
    address, scheduler, _ = cluster
    project.lake(A="def square (n : Nat) := n * n\n", B=HARD)
    killed = threading.Event()
    model.answer = lambda request: (
        killed.wait() and calls("submit", proof="exact ⟨1234, rfl⟩")
        if request.turn
        else calls("submit", proof="rfl")
    )
    options = {"FORMALIZE_AUTOMATION_SECONDS": "0.3", "FORMALIZE_MODEL": "claude-sonnet-5-6"}
    process = project.start("prove", "--cluster", address, **options)
    until(lambda: len(model.requests) == 2 or process.poll() is not None)
    scheduler.kill()
    assert "is gone" in project.finish(process, 2).err.splitlines()[-1]
    killed.set()
    project.run("prove", **options, **model.environment)
    assert [request.turn for request in model.requests] == [0, 1, 1]


def test_a_scheduler_that_cannot_be_reached_gets_one_message(project):
    project.write("A.lean", "theorem a : 1 ≤ 2 := sorry\ntheorem b : 2 ≤ 3 := sorry\n")
    with socket.create_server(("127.0.0.1", 0)) as server:
        done = project.run(
            "prove", "A.lean", "--cluster", f"tls://127.0.0.1:{server.getsockname()[1]}", code=2
        )
    assert "Cannot reach the Dask scheduler" in done.err.splitlines()[-1]
    assert "Warning" not in done.err


def test_what_dask_would_print_goes_to_the_log(tmp_path):
    program = """
import logging, pathlib, distributed
from formalize.app.project import log, settings
with log.logging_to(pathlib.Path(), settings.load(None, {}, print)):
    log.take_over("distributed", "tornado")
    for name in ("distributed.client", "distributed.comm.tcp", "tornado.application"):
        logging.getLogger(name).error("lost")
"""
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, check=True)
    assert done.stderr == b""
    assert (tmp_path / "formalize.log").read_text().count(": lost") == 3
