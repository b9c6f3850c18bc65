"""A model's recorded replies, written from the requests alone, with Lean checking everything live."""

import json
import re
from pathlib import Path

from loopback import Reply

RECORD = Path(__file__).parent / "replay"


def cue(request):
    """The role, the declaration that it is about, and the turn."""
    about = (
        request.subject
        if request.role in ("prover", "planner")
        else request.opening.rpartition("\n## The ")[2]
    )
    name = re.search(r"^(?:theorem|def) (\S+)", about, re.MULTILINE)
    planned = " with a plan" * (request.role == "prover" and "short first attempt" not in request.opening)
    return f"{request.role} {name[1] if name else ''}{planned}, turn {request.turn + 1}"


def test_a_model_written_run_ends_in_a_passing_audit(project, model):
    replies = json.loads((RECORD / "model-written.json").read_text(encoding="utf-8"))
    project.write("Primes.lean", (RECORD / "Primes.lean").read_bytes())
    model.answer = lambda request: Reply(replies[cue(request)])
    project.run("init", "Primes.lean")
    project.run("plan")
    done = project.run("prove", "--json", FORMALIZE_AUTOMATION_SECONDS="4")
    assert set(done.statuses.values()) == {"proved"}
    assert sum(node["author"] == "planner" for node in done.nodes.values()) >= 2
