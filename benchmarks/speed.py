"""Ratios against plain Lean and Lake, each measured in the same run.

./run tool python benchmarks/speed.py check [THEOREMS]
./run tool python benchmarks/speed.py long-file
./run tool python benchmarks/speed.py project PATH
"""

import asyncio
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from formalize.app.session import open_session
from formalize.app.settings import Settings
from formalize.lean.bench import Bench, Terms
from formalize.lean.launcher import Launcher
from formalize.lean.project import Location
from formalize.lean.splice import Candidate

STATEMENT = "theorem t{0} (xs : List Nat) (n : Nat) : (xs ++ [n]).length + {0} = xs.length + 1 + {0} := by\n"
PROVED = (
    STATEMENT
    + "  induction xs with\n  | nil => simp\n  | cons x xs ih => simp only [List.length_append]; grind\n\n"
)
FORMALIZE = [sys.executable, "-m", "formalize.app"]


def timed(folder, *command):
    began = time.monotonic()
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stdout[-3000:]}{done.stderr[-3000:]}")
    return time.monotonic() - began


def long_file(folder, proved, holes):
    (folder / "lakefile.toml").write_text('name = "long"\n[[lean_lib]]\nname = "Long"\n')
    rest = [STATEMENT.format(proved + i) + "  sorry\n\n" for i in range(holes)]
    (folder / "Long.lean").write_text("".join(["import Lean\n\n", *map(PROVED.format, range(proved)), *rest]))
    timed(folder, "lake", "env", "true")


def check(folder, theorems="200"):
    """The median of 40 checks, each of another text, gate included, against the median of 3 cold compiles."""
    long_file(folder, int(theorems), 1)
    cold = statistics.median(timed(folder, "lake", "env", "lean", "Long.lean") for _ in range(3))

    async def warm():
        async with open_session(Location(folder), Settings(), lambda _: None) as session:
            name = f"t{theorems}"
            bench = Bench(session.desk(name), session.snapshot.origin(name).setting, Terms())
            body = PROVED.partition("\n")[2].replace("\n  ", "\n").strip()
            outcomes = []
            for number in range(41):
                began = time.monotonic()
                assert (await bench.check(Candidate({0: body.replace("ih", f"ih{number}")}))).closes
                outcomes.append(time.monotonic() - began)
            return statistics.median(outcomes[1:])

    seconds = asyncio.run(warm())
    print(
        f"after {theorems} theorems: cold {cold:.2f} s, warm {seconds * 1000:.0f} ms, {cold / seconds:.0f}× faster"
    )


def prove_long_file(folder):
    long_file(folder, 1000, 40)
    plain = timed(folder, "lake", "env", "lean", "Long.lean")
    times = {"prove": timed(folder, *FORMALIZE, "prove", "--model", "none")}
    times["status"] = timed(folder, *FORMALIZE, "status")
    text = (folder / "Long.lean").read_text()
    (folder / "Long.lean").write_text(text.replace("=> simp\n", "=> grind\n", 1))
    times["status after an edit"] = timed(folder, *FORMALIZE, "status")
    print(f"plain compile {plain:.1f} s")
    for name, seconds in times.items():
        print(f"{name}: {seconds:.1f} s, {seconds / plain:.2f}×")


def project(folder, path, *targets):
    """A copy of a project that has no holes and no dependencies. `targets` are those of `lake build`."""
    copy = shutil.copytree(
        path, folder / "project", ignore=shutil.ignore_patterns(".lake", ".git", ".formalize")
    )
    built = timed(copy, "lake", "build", *targets)
    print(f"clean build {built:.0f} s", flush=True)
    for command in ("audit", "init"):
        seconds = timed(copy, *FORMALIZE, command)
        print(f"{command}: {seconds:.0f} s, {seconds / built:.2f}×", flush=True)


async def prepare():
    launcher = await Launcher.create(Path("/"), print)
    await launcher.prepare()
    os.environ["PATH"] = f"{launcher.toolchain.prefix / 'bin'}:{os.environ['PATH']}"


if __name__ == "__main__":
    benchmarks = {"check": check, "long-file": prove_long_file, "project": project}
    if sys.argv[1:2] not in ([name] for name in benchmarks):
        sys.exit(__doc__)
    asyncio.run(prepare())
    with tempfile.TemporaryDirectory() as scratch:
        benchmarks[sys.argv[1]](Path(scratch).resolve(), *sys.argv[2:])
