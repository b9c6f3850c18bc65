"""How long each command keeps a person waiting on a project that imports Mathlib."""

import asyncio
import os
import re
import shlex
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
from mcp import Client, StdioServerParameters
from scale import FORMALIZE, timed, unseen

from loopback import Loopback, calls  # isort: skip
from mathlib import IMPORTS, on_mathlib  # isort: skip

DEPTH, THEOREMS, REPEATS = 4, 15, 5
PROVED = (
    "(a b : ℝ) (h : a + {0} < b) : 2 * a + {0} < 2 * b := by\n  linarith",
    "(a b : ℤ) : (a + b + {0}) ^ 2 = a ^ 2 + 2 * a * (b + {0}) + (b + {0}) ^ 2 := by\n  ring",
    "(x : ℝ) : 0 < x ^ 2 + {0} + 1 := by\n  positivity",
    "(xs : List ℕ) : (xs ++ [{0}]).length = xs.length + 1 := by\n  simp",
    "(a b : ℕ) (h : a ≤ b) : a * {0} ≤ b * {0} := by\n  gcongr",
)
EASY = "(a b : ℝ) (h : a < b) : a + {0} < b + {0} + 1 := by\n  sorry"


@dataclass(frozen=True)
class Cost:
    seconds: float
    processor: float

    def __add__(self, other):
        return Cost(self.seconds + other.seconds, self.processor + other.processor)

    def against(self, other):
        return (
            f"{self.seconds:.1f} s, {self.seconds / other.seconds:.2f}× "
            f"(processor time: {self.processor:.1f} s, {self.processor / other.processor:.2f}×)"
        )


class Meter:
    """Samples the processor time of all that this process has started, the background process included."""

    def __init__(self):
        self._used = {}

    def _sample(self):
        known = {psutil.Process(), *self._used}
        pids = {process.pid for process in known if process.is_running()}
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process in self._used or process.ppid() in pids:
                    pids.add(process.pid)
                    self._used[process] = sum(process.cpu_times()[:2])
        return sum(self._used.values())

    def cost(self, folder, *command):
        before = self._sample()
        with ThreadPoolExecutor() as threads:
            running = threads.submit(timed, folder, *command)
            while not wait([running], timeout=0.15).done:
                self._sample()
        return Cost(running.result(), self._sample() - before)


def project_of(scratch, mathlib, modules):
    folder = Path(tempfile.mkdtemp(dir=scratch))
    on_mathlib(folder, mathlib, "")
    (folder / "P.lean").unlink()
    lakefile = folder / "lakefile.toml"
    lakefile.write_text(lakefile.read_text().replace('name = "P"\n', 'name = "P"\nglobs = ["P.+"]\n'))
    (folder / "P").mkdir()
    for name, text in modules.items():
        (folder / "P" / f"{name}.lean").write_text(text, encoding="utf-8")
    unseen(folder)
    timed(folder, "lake", "env", "true")
    return folder


def layered(count):
    """Each module of the lowest layer imports Mathlib, and each other one two of the layer below."""
    width, modules = count // DEPTH, {}
    for number in range(count):
        below = [number - number % width - width + (number + step) % width for step in (0, 1)]
        header = "".join(f"import P.M{other}\n" for other in below) if number >= width else IMPORTS
        theorems = [
            f"theorem t{number}_{i} {PROVED[i % len(PROVED)].format(THEOREMS * number + i + 2)}"
            for i in range(THEOREMS)
        ]
        hole = f"theorem hole{number} {EASY.format(number + 2)}"
        modules[f"M{number}"] = "\n\n".join([header, *theorems, hole]) + "\n"
    return modules


def started(folder, program=""):
    """How many of formalize's Lean programs have been started in the project."""
    return (folder / ".formalize/formalize.log").read_text().count(f"Starting the Lean program {program}")


def whole_run(scratch, options):
    """`init` and `prove`, and then an audit."""
    modules, cost = layered(options.modules), Meter().cost
    built = cost(project_of(scratch, options.mathlib, modules), "lake", "build")
    yield f"a clean build: {built.seconds:.1f} s (processor time: {built.processor:.1f} s)"
    folder = project_of(scratch, options.mathlib, modules)
    read, proved = cost(folder, *FORMALIZE, "init"), cost(folder, *FORMALIZE, "prove", "--model", "none")
    yield f"init and prove: {(read + proved).against(built)}, of which init {read.against(built)}"
    yield f"they started {started(folder)} Lean programs, besides the audit's build"
    leaf = folder / "P" / f"M{options.modules - 1}.lean"
    for proof in ("ring_nf", "ring1", "ring!"):
        leaf.write_text(re.sub(r"  ring\S*", f"  {proof}", leaf.read_text("utf-8"), count=1), "utf-8")
        yield f"audit after one proof changed in a leaf: {cost(folder, *FORMALIZE, 'audit').against(built)}"
    timed(folder, *FORMALIZE, "background", "--stop")


def shell(scratch, options):
    """The median of five of each command, after its first. Each of them changes the file, and is undone."""
    folder = project_of(scratch, options.mathlib, layered(options.modules))
    last = options.modules - 1
    timed(folder, "lake", "build")
    compiled = statistics.median(timed(folder, "lake", "env", "lean", f"P/M{last}.lean") for _ in range(3))
    yield f"one compile: {compiled:.2f} s"
    timed(folder, *FORMALIZE, "init")
    commands = {
        "attempt": lambda i: ["attempt", f"hole{last}", f"have _h{i} := h\nlinarith"],
        "assume": lambda i: ["assume", f"hole{last}", f"(_h{i} : 0 < a)", "--approve"],
        "split": lambda i: ["split", f"hole{last}", "--lemma", f"theorem part{i} (a : ℝ) : a < a + {i + 1}"],
        "search": lambda i: ["search", ("add_comm", "mul_pos", "sq_nonneg", "abs_le", "succ_le", "dvd")[i]],
        "status": lambda _: ["status"],
    }
    for name, words in commands.items():
        times = []
        for number in range(1 + REPEATS):
            times.append(timed(folder, *FORMALIZE, *words(number)))
            if name not in ("search", "status"):
                timed(folder, *FORMALIZE, "undo")
        seconds = statistics.median(times[1:])
        yield f"{name}: {seconds:.2f} s, {seconds / compiled:.2f}×; the first took {times[0]:.2f} s"
    timed(folder, *FORMALIZE, "background", "--stop")


async def tools(folder, node, file):
    asked = {
        "blueprint": {},
        "task": {"node": node},
        "goal": {"node": node},
        "check": {"node": node, "proof": "nlinarith"},
        "try_tactics": {"node": node, "tactics": ["simp", "linarith"]},
        "automate": {"node": node},
        "lookup": {"node": node, "names": ["add_comm"]},
        "search": {"query": "sum of squares is nonnegative"},
        "search_goal": {"node": node},
        "editor": {"question": "outline", "file": file},
    }
    command, *words = [*FORMALIZE, "mcp"]
    server, lines = StdioServerParameters(command=command, args=words, cwd=folder, env=dict(os.environ)), []
    async with Client(server) as client:
        for name, arguments in asked.items():
            marks = [time.monotonic()]
            for _ in range(2):
                assert not (result := await client.call_tool(name, arguments)).is_error, result
                marks.append(time.monotonic())
            lines.append(f"MCP {name}: {marks[1] - marks[0]:.2f} s, then {marks[2] - marks[1]:.2f} s")
    return lines


def everything(scratch, options):
    """The other commands that need no model, and the MCP tools: each twice, on a leaf."""
    folder = project_of(scratch, options.mathlib, layered(options.modules))
    yield f"init: {timed(folder, *FORMALIZE, 'init'):.1f} s"
    node, file = f"hole{options.modules - 1}", f"P/M{options.modules - 1}.lean"
    for words in (
        ["status"],
        ["show", node],
        ["log"],
        ["lock"],
        ["attempt", node, "linarith", "--dry-run"],
        ["restate", node, "(a : ℝ) : a ≤ a + 1", "--dry-run"],
        ["search", "sum of squares is nonnegative"],
        ["search", "_ * _ ≤ _ * _"],
        ["search", "--goal", node],
        ["ask", "outline", file],
        ["hint", node, "Use linarith."],
        ["retry", node],
        ["export", "--format", "html"],
        ["prune"],
    ):
        first, second = (timed(folder, *FORMALIZE, *words) for _ in range(2))
        yield f"{shlex.join(words)}: {first:.2f} s, then {second:.2f} s"
    yield from asyncio.run(tools(folder, node, file))


def many_provers(scratch, options):
    """Each of 8 provers has a module of its own, and checks three times before it submits."""

    def answer(request):
        time.sleep(1)
        root = 1234 + int(request.subject.partition("theorem t")[2].partition(" ")[0])
        return calls("check" if request.turn < 3 else "submit", proof=f"exact ⟨{root}, rfl⟩")

    modules = {
        f"M{i}": f"{IMPORTS}\ntheorem t{i} : ∃ n : ℕ, n * n = {(1234 + i) ** 2} := by\n  sorry\n"
        for i in range(8)
    }
    folder, model = project_of(scratch, options.mathlib, modules), Loopback(answer)
    quick = {"FORMALIZE_AUTOMATION_SECONDS": "0.1", "FORMALIZE_SEARCH_SECONDS": "0"}
    seconds = timed(
        folder, *FORMALIZE, "prove", "--workers", "8", "--budget", "100", **quick, **model.environment
    )
    model.close()
    yield f"8 provers on 8 modules: {started(folder, 'Checker')} checkers were started, in {seconds:.0f} s"


def waiting(scratch, options):
    if not options.mathlib:
        yield "skipped: it needs --mathlib"
        return
    for part in (whole_run, shell, everything, many_provers):
        if part.__name__ in (options.parts or [part.__name__]):
            yield from part(scratch, options)
