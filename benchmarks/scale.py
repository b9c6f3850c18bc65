"""Speed and memory, each as a ratio measured in the same run."""

import asyncio
import contextlib
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent / "tests"))

import psutil
from loopback import Loopback, calls

from formalize.app.actions.opening import open_project
from formalize.app.project.settings import Settings
from formalize.lean.project.lakefile import lakefile
from formalize.lean.project.location import Location
from formalize.lean.proving.candidates import CandidateChecker, Constraints
from formalize.lean.proving.splice import Candidate
from formalize.lean.runtime.launcher import CORES

STATEMENT = "theorem t{0} (xs : List Nat) (n : Nat) : (xs ++ [n]).length + {0} = xs.length + 1 + {0} := by\n"
PROOF = "induction xs with\n| nil => simp\n| cons x xs ih => simp only [List.cons_append, List.length_cons]; omega"
PROVED = STATEMENT + "  " + PROOF.replace("\n", "\n  ") + "\n\n"
HOLE = STATEMENT + "  sorry\n\n"
FORMALIZE = [sys.executable, "-m", "formalize.app"]


def timed(folder, *command, **env):
    began = time.monotonic()
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, env=os.environ | env)
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stdout[:3000]}{done.stderr[-3000:]}")
    return time.monotonic() - began


def unseen(folder):
    """Makes the project one that no audit has built before."""
    file = lakefile(folder)
    with file.open("a", encoding="utf-8") as stream:
        print("\n#" if file.suffix == ".toml" else "\n--", uuid.uuid4(), file=stream)


def library(scratch, modules):
    """A Lake project of `modules`, by name."""
    folder = Path(tempfile.mkdtemp(dir=scratch))
    (folder / "lakefile.toml").write_text(
        'name = "b"\ndefaultTargets = ["B"]\n[[lean_lib]]\nname = "B"\nglobs = ["B.+"]\n'
    )
    (folder / "B").mkdir()
    for name, text in modules.items():
        (folder / "B" / f"{name}.lean").write_text(text)
    unseen(folder)
    timed(folder, "lake", "env", "true")
    return folder


def long_text(proved, holes):
    return "".join(
        [
            "import Lean\n\n",
            *map(PROVED.format, range(proved)),
            *map(HOLE.format, range(proved, proved + holes)),
        ]
    )


async def checks(folder, name, scripts, after_each=lambda project: None):
    async with open_project(Location(folder), Settings(), lambda _: None) as opened:
        project = opened.project
        checker, seconds = (
            CandidateChecker(project.client(name), project.snapshot.origin(name).skeleton, Constraints()),
            [],
        )
        for script in scripts:
            began = time.monotonic()
            assert (await checker.check(Candidate({0: script}))).closes
            seconds.append(time.monotonic() - began)
            after_each(project)
        return statistics.median(seconds), project.workspace.pool.started


def variants(count):
    return [PROOF.replace("ih", f"ih{number}") for number in range(count)]


def in_repl(repl, theorems):
    def ask(**request):
        process.stdin.write(json.dumps(request) + "\n\n")
        process.stdin.flush()
        return json.loads("".join(iter(process.stdout.readline, "\n")))

    with subprocess.Popen([repl], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        env, seconds = ask(cmd=long_text(theorems, 0))["env"], []
        for script in variants(40):
            began = time.monotonic()
            assert "messages" not in ask(
                cmd=STATEMENT.format(theorems) + "  " + script.replace("\n", "\n  "), env=env
            )
            seconds.append(time.monotonic() - began)
        process.kill()
    return statistics.median(seconds)


def check(scratch, options):
    """The median of 40 checks of different texts, gate included, at the end of a file."""
    warm = {}
    for theorems in (20, 200, 2000):
        folder = library(scratch, {"Long": long_text(theorems, 1)})
        cold = timed(folder, "lake", "env", "lean", "B/Long.lean")
        warm[theorems] = seconds = asyncio.run(checks(folder, f"t{theorems}", variants(40)))[0]
        yield f"after {theorems} theorems: warm {seconds * 1000:.0f} ms, cold {cold:.1f} s: {cold / seconds:.0f}×"
    yield f"after 2000 against after 20: {warm[2000] / warm[20]:.2f}×"
    if options.repl:
        yield f"after 2000 against the repl: {warm[2000] / in_repl(options.repl, 2000):.2f}×"


def long_file(scratch, _):
    folder = library(scratch, {"Long": long_text(1000, 40)})
    plain, file = timed(folder, "lake", "env", "lean", "B/Long.lean"), folder / "B" / "Long.lean"
    times = {
        "prove": timed(folder, *FORMALIZE, "prove", "--model", "none"),
        "status": timed(folder, *FORMALIZE, "status"),
    }
    file.write_text(file.read_text().replace("=> simp\n", "=> simp; done\n", 1))
    times["status after an edit"] = timed(folder, *FORMALIZE, "status")
    yield from (
        f"{name}: {seconds:.1f} s, {seconds / plain:.3f}× a compile of {plain:.1f} s"
        for name, seconds in times.items()
    )


def modules(scratch, _):
    """20 layers of 5 modules. Each imports two of the layer below, and has 5 proved theorems and a hole."""
    texts = {}
    for number in range(100):
        below = [
            f"import B.M{number - number % 5 - 5 + (number + step) % 5}\n" for step in (0, 1) if number >= 5
        ]
        texts[f"M{number}"] = "".join(
            [*below, *map(PROVED.format, range(6 * number, 6 * number + 5)), HOLE.format(6 * number + 5)]
        )
    ratios = []
    for _ in range(3):
        built = timed(library(scratch, texts), "lake", "build")
        seconds = timed(library(scratch, texts), *FORMALIZE, "prove", "--model", "none")
        ratios.append(seconds / built)
        yield f"prove: {seconds:.0f} s, {ratios[-1]:.2f}× a clean build of {built:.0f} s"
    yield f"median: {statistics.median(ratios):.2f}×"


def descendants():
    for child in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            yield child.name()


def provers(scratch, _):
    """Requests a second, from the first to the last reply. Each node takes four replies of 5 s."""
    rates, checkers = {}, []
    for workers, nodes in ((1, 2), (16, 32)):
        stamps = []

        def answer(request, stamps=stamps):
            stamps.append(began := time.monotonic())
            checkers.append(sum(name == "Checker" for name in descendants()))
            time.sleep(began + 5 - time.monotonic())
            root = 1234 + int(request.subject.partition("theorem t")[2].partition(" ")[0])
            return calls("check" if request.turn < 3 else "submit", proof=f"exact ⟨{root}, rfl⟩")

        model = Loopback(answer)
        text = "".join(
            f"theorem t{i} : ∃ n : Nat, n * n = {(1234 + i) ** 2} := by\n  sorry\n" for i in range(nodes)
        )
        options = ["--workers", str(workers), "--budget", "100"]
        timed(
            library(scratch, {"Hard": text}),
            *FORMALIZE,
            "prove",
            *options,
            FORMALIZE_AUTOMATION_SECONDS="0.1",
            **model.environment,
        )
        model.close()
        rates[workers] = len(stamps) / (max(stamps) + 5 - min(stamps))
    yield f"16 provers: {rates[16] / rates[1]:.1f}× the throughput of one"
    yield f"at most {max(checkers)} checkers, on {CORES} cores"


OWN_USE = """
import atexit, resource, sys
from formalize.app.cli.main import main
use = lambda: resource.getrusage(resource.RUSAGE_SELF)
atexit.register(lambda: open("use", "w").write(f"{use().ru_utime + use().ru_stime} {use().ru_maxrss}"))
main()
"""


def growth(scratch, _):
    """The supervisor's own processor time and peak memory. Each node has a hole, and most list an earlier one."""

    def theorem(i):
        uses = f" -- uses: t{i - 1 - i % 10 // 2}" if i % 10 else ""
        return f"theorem t{i} (n : Nat) : n ≤ n + {i} := by\n  sorry{uses}\n"

    for shape, size in (("a chain of modules of 100", 100), ("one file", 2000)):
        used = {}
        for nodes in (200, 2000):
            lines = list(map(theorem, range(nodes)))
            texts = {
                f"M{at}": "".join([f"import B.M{at - size}\n" if at else "", *lines[at : at + size]])
                for at in range(0, nodes, size)
            }
            timed(
                folder := library(scratch, texts), sys.executable, "-c", OWN_USE, "prove", "--model", "none"
            )
            used[nodes] = [float(each) for each in (folder / "use").read_text().split()]
        (less_time, less_memory), (more_time, more_memory) = used.values()
        yield (
            f"10× the nodes in {shape}: {more_time / less_time:.1f}× time ({less_time:.1f} to {more_time:.0f} s), "
            f"{more_memory / less_memory:.1f}× memory"
        )


def memory(scratch, _):
    sizes, count = [], iter(range(10_000))

    def sample(_):
        if next(count) % 100 == 99:
            infos = [child.memory_info() for child in psutil.Process().children(recursive=True)]
            sizes.append(sum(info.rss - info.shared for info in infos) / 2**20)

    scripts = [f"have _h{number} := n\nsimp" for number in range(10_000)]
    _, started = asyncio.run(checks(library(scratch, {"Long": long_text(20, 1)}), "t20", scripts, sample))
    yield f"10,000 checks by {started} checkers in turn: {sizes[0]:.0f} MiB after 100, at most {max(sizes):.0f} MiB"


def project(scratch, options):
    """A copy of a project with no holes and no dependencies. The build is of its libraries, not its programs."""
    if not options.project:
        yield "skipped: it needs --project"
        return
    copy = shutil.copytree(
        options.project, scratch / "project", ignore=shutil.ignore_patterns(".lake", ".git", ".formalize")
    )
    unseen(copy)
    built = timed(copy, "lake", "build", *options.targets)
    for command in ("audit", "init"):
        seconds = timed(copy, *FORMALIZE, command)
        yield f"{command}: {seconds:.0f} s, {seconds / built:.2f}× a clean build of {built:.0f} s"
