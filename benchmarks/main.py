"""Runs the benchmarks: `./run bench [NAME …]`. docs/benchmarks.md has their methods and figures."""

import argparse
import asyncio
import inspect
import multiprocessing
import os
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from formalize.lean.runtime.launcher import Launcher

# Each is a function of that module.
BENCHMARKS = {
    **dict.fromkeys(("check", "long_file", "project", "modules", "provers", "growth", "memory"), "scale"),
    "waiting": "waiting",
    "problems": "problems",
    **dict.fromkeys(("mathematics", "library", "programs"), "mathematics"),
    "with_model": "with_model",
    "queries": "search",
    "weights": "weights",
    "large_index": "large_index",
    **dict.fromkeys(("keys", "traces", "save"), "dashboard"),
}


async def prepare() -> None:
    launcher = await Launcher.create(Path("/"), print)
    await launcher.prepare()
    os.environ["PATH"] = f"{launcher.toolchain.prefix / 'bin'}:{os.environ['PATH']}"


def measure(name: str, options: argparse.Namespace) -> None:
    asyncio.run(prepare())
    for variable in list(os.environ) if name != "with_model" else ():
        if variable.startswith(("ANTHROPIC_", "OPENAI_")):
            del os.environ[variable]
    print(f"{name} (load {os.getloadavg()[0]:.1f})", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        # A background process of its own, which ends when the projects are removed.
        os.environ["XDG_RUNTIME_DIR"] = scratch
        work = getattr(import_module(BENCHMARKS[name]), name)(Path(scratch).resolve(), options)
        if inspect.iscoroutine(work):
            asyncio.run(work)
        else:
            for line in work:
                print(line, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    parser.add_argument(
        "names", nargs="*", metavar="NAME", choices=[[], *BENCHMARKS], help=", ".join(BENCHMARKS)
    )
    parser.add_argument("--repl", help="the executable of leanprover-community/repl")
    parser.add_argument("--project", type=Path, help="a Lake project with no holes and no dependencies")
    parser.add_argument("--targets", nargs="*", default=[], help="of the project's `lake build`")
    parser.add_argument(
        "--problems", nargs="*", default=[], type=Path, metavar="FOLDER", help="of Lean files"
    )
    parser.add_argument("--mathlib", type=Path, help="a built Lake project that depends on Mathlib")
    parser.add_argument("--modules", type=int, default=12, help="the size of the project of `waiting`")
    parser.add_argument("--parts", nargs="*", help="of `waiting`: whole_run, shell, everything, many_provers")
    parser.add_argument("--open", default="Finset", help="the namespaces that `mathematics` opens")
    parser.add_argument("--verina", type=Path, help="a copy of sunblaze-ucb/verina")
    parser.add_argument("--judge", action="store_true", help="problems that the search was not developed on")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only each Nth problem")
    parser.add_argument("--seconds", type=int, default=60, help="the time limit for each problem")
    parser.add_argument("--model", help="for `with_model`, which spends money")
    parser.add_argument("--budget", type=float, default=5, help="dollars for each of its problems")
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the problems' copies")
    options = parser.parse_args()
    # A process for each, so that none inherits another's memory.
    for name in options.names or BENCHMARKS:
        process = multiprocessing.get_context("spawn").Process(target=measure, args=(name, options))
        process.start()
        process.join()
        if process.exitcode:
            sys.exit(f"The benchmark {name} failed.")


if __name__ == "__main__":
    main()
