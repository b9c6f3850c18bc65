"""A model's recorded replies, written from the requests alone, with Lean checking everything live."""

import json
from pathlib import Path

from loopback import Reply

RECORD = Path(__file__).parent / "replay"


def test_a_model_written_run_ends_in_a_passing_audit(project, model):
    replies = json.loads((RECORD / "model-written.json").read_text(encoding="utf-8"))
    project.write("Primes.lean", (RECORD / "Primes.lean").read_bytes())
    model.answer = lambda request: Reply(replies[f"{request.role}, turn {request.turn + 1}"])
    project.run("init", "Primes.lean")
    project.run("plan")
    done = project.run("prove", "--json")
    assert set(done.statuses.values()) == {"proved"}
    assert sum(node["author"] == "planner" for node in done.nodes.values()) >= 2
    assert len(model.requests) == 2
