"""The embedding model, and search without it."""

import os
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from formalize.lean.search import embedding
from formalize.lean.search.index import IndexEntry

# In a process of its own, since the hub's client reads its environment once.
LOAD = "import asyncio; from formalize.lean.search.embedding import load; print(asyncio.run(load('auto', print)))"


class Refusing(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.asked.append(self.headers)
        self.send_error(403)


def loading(cache, port, **more):
    env = os.environ | {"FORMALIZE_CACHE": str(cache), "HF_ENDPOINT": f"http://127.0.0.1:{port}", **more}
    done = subprocess.run([sys.executable, "-c", LOAD], env=env, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.splitlines()


def test_a_refused_download_is_told_once_and_sends_no_token(tmp_path):
    with HTTPServer(("127.0.0.1", 0), Refusing) as hub:
        hub.asked = []
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        told, model = loading(tmp_path, hub.server_port, HF_TOKEN="hf_made_up")
        assert told.startswith("Search goes without its embedding model") and model == "None"
        assert loading(tmp_path, hub.server_port) == ["None"]
        hub.shutdown()
    assert ["Authorization" in headers for headers in hub.asked] == [False]


def test_a_hub_that_never_answers_is_given_up(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        told, model = loading(tmp_path, silent.getsockname()[1])
    assert told.startswith("Search goes without its embedding model") and model == "None"


async def test_a_folder_without_the_model_is_no_error(tmp_path):
    told = []
    assert await embedding.load("none", told.append) is None and not told
    assert await embedding.load(str(tmp_path), told.append) is None and len(told) == 1
    assert not list(tmp_path.iterdir())


async def test_the_model_knows_a_paraphrase_and_ranks_a_search(project, opened):
    if not (model := await embedding.load("auto", print)):
        pytest.skip("the embedding model cannot be downloaded")
    docs = ("A closed curve separates the plane.", "Every even number is a sum of two primes.")
    curve, primes = model.nearness(
        "a loop has an inside and an outside", [IndexEntry("t", "A", "theorem", d) for d in docs]
    )
    assert curve > primes
    project.write("A.lean", "example : True := trivial\n")
    async with opened("A.lean") as loaded:
        loaded.settings.embedding_model = "auto"
        assert (await loaded.search("list concatenation is associative")).hits[0].name == "List.append_assoc"
