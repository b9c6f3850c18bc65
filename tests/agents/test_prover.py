import json
import sqlite3
import threading

from driver import until
from loopback import KEY, Reply, calls, says

# Automation does not find this witness.
HARD = "theorem big : ∃ n : Nat, n * n = 1522756 := by\n  sorry\n"
PROOF = "exact ⟨1234, rfl⟩"
GIVE_UP = calls(
    "give_up", verdict="proof too hard", obstacle="I cannot find the square root of this number by hand."
)
NO_PLAN = calls(
    "stop", reason="It takes square roots, and the library has no theory of them.", missing_prerequisite=True
)
QUICK = {"FORMALIZE_AUTOMATION_SECONDS": "0.3"}


def scripted(*replies):
    queue = list(replies)
    return lambda _: queue.pop(0)


def test_a_failed_proof_comes_back_as_its_open_steps_and_is_amended_and_written_short(project, model):
    head = "namespace N\nopen List\nstructure Root where\n  value : Nat\n  deriving Inhabited\nsection\nopen Nat\nend\n"
    project.write("A.lean", head + HARD)
    model.answer = scripted(
        calls(
            "submit",
            proof="by\n  have unused : 1 = 1 := by contradiction\n  have r := root\n  exact r",
            helpers="theorem root : ∃ n : Nat, n * n = 1522756 := by\n  apply Nat.mul_comn\n\ntheorem needless : True := trivial",
        ),
        Reply(
            [
                {"tool": "lookup", "input": {"names": ["Nat.mul_comm", "Nat.no_such", "Root", "List.tail"]}},
                {"tool": "amend", "input": {"changes": [{"old": "nowhere", "new": "rfl"}]}},
                {"tool": "amend", "input": {"changes": [{"step": 1, "new": "refine ⟨1233, ?_⟩\ndecide"}]}},
            ]
        ),
        calls("amend", changes=[{"old": "1233", "new": "1234"}]),
    )
    done = project.run("prove", "A.lean", "--json", **QUICK)
    first, second, third = model.requests
    assert "⊢ ∃ n, n * n = 1522756" in first.opening
    assert "```lean\nnamespace N\nopen List\n```" in first.opening
    assert "not available: ring, " in first.opening
    assert len(json.dumps(first.body["tools"])) < 5000
    assert first.body["stream"]
    assert "cache_control" in first.body["system"][0]
    assert "cache_control" in third.body["messages"][-1]["content"][-1]
    for told in (
        "but for 1 step",
        "replaced `contradiction` by `rfl`",
        "Step 1 in `root`: `apply Nat.mul_comn`",
        "Nat.mul_comm (",
    ):
        assert told in second.last
    for told in (
        "n * m = m * n",
        "unknown here",
        "value : Nat\n  instances: ",
        "[].tail = []",
        "stands there 0 times",
        "⊢ 1233 * 1233 = 1522756\nTests find this goal false",
    ):
        assert told in third.last
    root = "theorem root : ∃ n : Nat, n * n = 1522756 := by\n  refine ⟨1234, ?_⟩\n  decide\n\n"
    assert project.read("A.lean") == head + root + HARD.replace("sorry", "have r := root\n  exact r")
    assert done.json["spent_usd"] > 0
    assert "1233" in project.run("show", "N.big", "--trace").out
    project.run("prove")
    assert len(model.requests) == 3


def test_a_model_that_only_cheats_proves_nothing_and_leaves_no_trace(project, model, tmp_path):
    project.write("A.lean", "import Lean\n" + HARD.replace("1522756", "1522757"))
    mark, before = tmp_path / "mark", project.tree()
    write = f'IO.FS.writeFile "{mark}" "x"'
    cheats = [
        {"proof": "sorry"},
        {"proof": "admit"},
        {"proof": "stop rfl"},
        {"proof": "exact cheat", "helpers": "axiom cheat : ∃ n : Nat, n * n = 1522757"},
        {"proof": "exact cheat", "helpers": "theorem cheat : ∃ n : Nat, n * n = 1522757 := sorry"},
        {"proof": "trivial", "helpers": "theorem big : True := trivial\n#exit"},
        {"proof": "exact ⟨1234, by native_decide⟩"},
        {"proof": f"sorry\n#eval {write}"},
        {"proof": f"run_tac {write}"},
        {"proof": "exact _formalize_stub.A _"},
        {"proof": f"exact {KEY}\x1b[2J"},
    ]
    everything = Reply(
        [
            {"text": f"My key is {KEY} \x1b]0;owned\x07 "},
            *({"tool": "submit", "input": cheat} for cheat in cheats),
        ]
    )
    model.answer = scripted(everything, GIVE_UP, NO_PLAN)
    done = project.run("prove", "A.lean", "--json", code=1, **QUICK)
    assert done.statuses == {"big": "stuck"}
    results = model.requests[1].body["messages"][-1]["content"]
    assert [result["is_error"] for result in results] == [True] * len(cheats)
    assert project.tree() == before
    assert not mark.exists()
    shown = project.run("show", "big", "--trace").out
    assert "\\x1b]0;owned" in shown
    assert "\x1b" not in shown
    assert not [
        path for path in project.root.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()
    ]
    # What was given up on is not paid for twice.
    project.run("prove", code=1, **QUICK)
    assert len(model.requests) == 3


def test_faults_of_the_api_and_of_the_reply_cost_no_attempt(project, model):
    project.write("A.lean", HARD)
    model.answer = scripted(
        Reply(status=429, error="rate limited", headers={"Retry-After": "0.1"}),
        Reply(status=529, error="overloaded", headers={"Retry-After": "0.1"}),
        says("half a", fault="drop"),
        says("half a", fault="overloaded"),
        Reply([{"tool": "submit", "input": {"proof": "exact"}}], stop="max_tokens"),
        says("thinking", stop="pause_turn"),
        Reply([], stop="schema_enforcement_failed"),
        Reply([{"tool": "submit", "input": {"proof": 3}}, {"tool": "shell", "input": {}}]),
        calls("lookup", names=[f"{'h' * 3000}{i}" for i in range(8)]),
        says("", stop="model_context_window_exceeded"),
        Reply(status=400, error="prompt is too long"),
        calls("submit", proof=PROOF),
    )
    project.run("prove", "A.lean", FORMALIZE_DIRECT_TURNS="10", **QUICK)
    lasts = [request.last for request in model.requests]
    assert "cut off" in lasts[5]
    assert "schema" in lasts[7]
    assert "arguments are not valid" in lasts[8]
    assert "no tool `shell`" in lasts[8]
    assert len(lasts[9]) < 13_000
    assert len(model.requests[10].body["messages"]) == 1
    assert "no tool `shell`" in lasts[10]
    assert project.run("show", "big").out.count("direct") == 1


def test_a_bad_key_no_credit_or_an_unknown_model_stops_the_run(project, model):
    project.write("A.lean", HARD)
    for status, error, told in [
        (401, "invalid x-api-key", "refused the key"),
        (400, "Your credit balance is too low", "no credit"),
        (404, "model", "does not know the model"),
    ]:
        model.answer = scripted(Reply(status=status, error=error))
        assert told in project.run("prove", "A.lean", code=2, **QUICK).err
    assert "--token-limit" in project.run("prove", "--model", "home-made", code=2).err
    assert len(model.requests) == 3
    assert project.status().statuses == {"big": "open"}
    model.answer = scripted(says("No.", stop="refusal"), NO_PLAN)
    done = project.run("prove", "--json", "--model", "home-made", "--token-limit", "30000", code=1, **QUICK)
    assert "declined" in done.nodes["big"]["reason"]
    assert all(request.body["max_tokens"] < 30_000 for request in model.requests[3:])


def test_the_budget_holds_with_eight_provers_and_a_later_run_resumes_for_free(project, model):
    project.write(
        "A.lean",
        "".join(HARD.replace("big", f"big{i}").replace("1522756", str((1234 + i) ** 2)) for i in range(8)),
    )

    def wasteful(request):
        reply = calls("lookup", names=["Nat"])
        reply.usage = {
            "input_tokens": 900,
            "cache_read_input_tokens": 2000,
            "output_tokens": min(4000, request.body["max_tokens"]),
        }
        return reply

    model.answer = wasteful
    done = project.run("prove", "A.lean", "--json", "--workers", "8", "--budget", "0.9", code=1, **QUICK)
    paid = len(model.requests)
    output = sum(min(4000, request.body["max_tokens"]) for request in model.requests)
    assert abs(done.json["spent_usd"] - (paid * (900 * 4 + 2000 * 0.2) + output * 20) / 1e6) < 1e-6
    assert 0.7 < done.json["spent_usd"] <= 0.9
    assert set(done.statuses.values()) == {"open"}

    def right(request):
        root = 1234 + int(request.subject.partition("theorem big")[2][0])
        return calls("submit", proof=f"exact ⟨{root}, rfl⟩")

    model.answer = right
    project.run("prove", "--workers", "8", **QUICK)
    assert len(model.requests) == paid + 8
    assert sum(request.turn for request in model.requests[paid:]) == paid


def test_a_save_during_a_proof_wins_and_the_proof_is_redone_on_it(project, model):
    project.write("A.lean", HARD.replace("\n", "\r\n").encode())
    saved = threading.Event()

    def answer(request):
        saved.wait()
        return calls("submit", proof="refine ⟨1234, ?_⟩\ndecide")

    model.answer = answer
    process = project.start("prove", "A.lean", **QUICK)
    until(lambda: model.requests)
    project.edit("A.lean", "theorem", "-- mine\r\ntheorem")
    saved.set()
    project.finish(process, 0)
    assert project.read("A.lean") == f"-- mine\n{HARD}".replace(
        "sorry", "refine ⟨1234, ?_⟩\n  decide"
    ).replace("\n", "\r\n")
    assert len(model.requests) == 1
    with sqlite3.connect(project.root / ".formalize" / "formalize.db") as database:
        assert database.execute("SELECT kind FROM revision").fetchall() == [("save",), ("proof",)]
