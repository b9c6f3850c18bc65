"""A small sentence-embedding model, which says how near a declaration is to a query in meaning."""

import asyncio
import os
import textwrap
import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from ..runtime.install import Say, cache_folder, filling
from .glossary import in_english
from .index import IndexEntry, Values
from .words import pieces

REPOSITORY, REVISION = "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"
TOKENIZER, NETWORK = "tokenizer.json", "onnx/model_quantized.onnx"
# How long the hub has to answer at all, how long the download has, and how long after a failure it is left alone.
ANSWER_SECONDS, DOWNLOAD_SECONDS, RETRY_SECONDS = 3, 60, 24 * 3600


def _spoken(constants: Sequence[str]) -> str:
    shown = (name for name in dict.fromkeys(constants) if name not in ("Eq", "DFunLike.coe"))
    return in_english(" ".join(name.rpartition(".")[2].removeprefix("h") for name in shown))


def description(entry: IndexEntry) -> str:
    """A declaration in something like English: its name, its prose or else its statement, and its subject."""
    prose = " ".join(f"{entry.title} {entry.doc}".split())[:200]
    statement = f"{_spoken(entry.conclusion.split())} in {_spoken(entry.given.split()[:3])}"
    subject = " ".join(pieces(" ".join(entry.module.split(".")[2:])))
    return f"{in_english(entry.name)}. {prose or statement} ({subject})"


class Embedder:
    def __init__(self, folder: Path) -> None:
        # ONNX Runtime would report to its makers otherwise.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime  # pyright: ignore[reportMissingTypeStubs]
        from tokenizers import Tokenizer

        runtime: Any = onnxruntime
        options = runtime.SessionOptions()
        options.intra_op_num_threads = 1
        self._network = runtime.InferenceSession(str(folder / NETWORK), options, ["CPUExecutionProvider"])
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER)).compile()
        self._vector = lru_cache(10_000)(self._embed)

    def _embed(self, text: str) -> Values:
        """One at a time, since the quantised network's result for a text depends on the rest of its batch."""
        tokens = np.array([self._tokenizer.encode(text, padding=None).ids])
        given = {"input_ids": tokens, "attention_mask": np.ones_like(tokens), "token_type_ids": tokens * 0}
        mean = self._network.run(None, given)[0][0].mean(axis=0)
        return mean / np.linalg.norm(mean)

    def nearness(self, query: str, entries: Sequence[IndexEntry]) -> Values:
        """The cosine for each, in tenths."""
        return np.array(
            [10 * self._vector(query) @ self._vector(description(e)) for e in entries], np.float32
        )


async def _download(folder: Path, say: Say) -> None:
    answered, done = Future[None](), Future[None]()

    def work() -> None:
        try:
            import huggingface_hub
            from huggingface_hub.utils.tqdm import disable_progress_bars

            hub: Any = huggingface_hub
            disable_progress_bars()
            # A download would try again for a long while, and this does not.
            url = hub.hf_hub_url(REPOSITORY, TOKENIZER, revision=REVISION)
            hub.get_hf_file_metadata(url, token=False, timeout=ANSWER_SECONDS)
            answered.set_result(None)
            for file in (TOKENIZER, NETWORK):
                hub.hf_hub_download(REPOSITORY, file, revision=REVISION, local_dir=folder, token=False)
            done.set_result(None)
        except Exception as error:
            (done if answered.done() else answered).set_exception(error)

    # Neither can then be cancelled under the thread. As a daemon, it does not keep the command from ending.
    answered.set_running_or_notify_cancel()
    done.set_running_or_notify_cancel()
    threading.Thread(target=work, daemon=True).start()
    await asyncio.wait_for(asyncio.wrap_future(answered), 3 * ANSWER_SECONDS)
    say(f"Downloading {REPOSITORY} from the Hugging Face hub for search: 23 MiB, once.")
    await asyncio.wait_for(asyncio.wrap_future(done), DOWNLOAD_SECONDS)


async def load(setting: str, say: Say) -> Embedder | None:
    """`setting` is `auto`, `none` or a folder. A model that cannot be had is no error: search goes without it."""
    if setting == "none":
        return None
    folder = cache_folder() / "embedding" / REVISION if setting == "auto" else Path(setting).expanduser()
    failed = folder / "failed"
    try:
        if setting == "auto":
            if failed.exists() and time.time() < failed.stat().st_mtime + RETRY_SECONDS:
                return None
            async with filling(folder) as needed:
                if needed:
                    await _download(folder, say)
        return await asyncio.to_thread(Embedder, folder)
    # The errors of the hub's client, of its transport and of the runtime share no base class.
    except Exception as error:
        cause = textwrap.shorten(str(error), 250, placeholder="…").rstrip(".") or "it took too long"
        later = ""
        if setting == "auto" and os.access(folder, os.W_OK):
            failed.touch()
            later = f" It is tried again in a day, or when you delete {folder}."
        say(f"Search goes without its embedding model, and ranks a little worse: {cause}.{later}")
        return None
