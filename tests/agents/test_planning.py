import re

from loopback import Reply, calls, says

# Nothing proves a fact about `root` without its value, and automation finds no such witness.
SQUARES = """\
def IsSq (n : Nat) : Prop := ∃ r, r * r = n

-- my comment
theorem both : IsSq 1522756 ∧ IsSq 1525225 := by
  sorry
"""
QUICK = {"FORMALIZE_AUTOMATION_SECONDS": "0.5"}
YES = calls("answer", reason="It does.", yes=True)


def lemma(lean, *uses, prose="A fact about squares."):
    return {"lean": lean, "prose": prose, "sketch": "Give the root.", "uses": list(uses)}


def plan(*lemmas, uses):
    return calls("submit_plan", lemmas=list(lemmas), target_uses=uses, target_sketch="Pair them.")


def gives_up(verdict="proof too hard"):
    return calls(
        "give_up", verdict=verdict, obstacle="The two square roots have to be found separately first."
    )


def subject(request):
    return re.search(r"^theorem (\S+)", request.subject, re.MULTILINE)[1]


class Cast:
    """Replies in order for each role and, for the prover, for each theorem."""

    def __init__(self, **parts):
        self.parts = {name: list(replies) for name, replies in parts.items()}

    def __call__(self, request):
        part = subject(request) if request.role == "prover" else request.role
        if part == "faithfulness" and "a cube" in request.opening:
            return calls("answer", reason="The prose speaks of a cube.", yes=False)
        if part == "both" and "Parents" in request.opening:
            return calls("submit", proof="exact ⟨left, by apply right <;> decide⟩")
        return self.parts[part].pop(0) if part in self.parts else YES


LEFT, RIGHT = lemma("theorem left : IsSq 1522756"), lemma("theorem right : IsSq 1525225")


def test_faulty_plans_go_back_and_a_hard_lemma_is_split_and_closed(project, model, lake):
    project.lake(A=SQUARES)
    project.write("proof.md", "Take the roots 1234 and 1235.")
    model.answer = Cast(
        planner=[
            plan(lemma(LEFT["lean"], "right"), lemma(RIGHT["lean"], "left"), uses=["left"]),
            plan(LEFT, RIGHT, uses=["left"]),
            plan(LEFT, lemma("theorem right : IsSq true"), uses=["left", "right", "Nat.mul_comm"]),
            plan(
                LEFT,
                lemma("theorem right : IsSq true"),
                lemma("@[simp] theorem x : True"),
                uses=["left", "right"],
            ),
            plan(LEFT, lemma("theorem right (n : Nat) : n * n = n"), uses=["left", "right"]),
            plan(LEFT, lemma(RIGHT["lean"], prose="It is a cube."), uses=["left", "right"]),
            plan(LEFT, RIGHT, uses=["left", "right"]),
        ],
        left=[calls("submit", proof="exact ⟨1234, rfl⟩")],
        right=[gives_up(), calls("submit", proof="exact of_root 1235 _ rfl")],
        refiner=[
            calls(
                "revise",
                defect="too hard",
                explanation="Again.",
                lemmas=[LEFT, RIGHT],
                reopen=[{"node": "both", "uses": ["left", "right"], "sketch": "x"}],
            ),
            calls(
                "revise",
                defect="source gap",
                explanation="The source does not say why a root suffices.",
                lemmas=[lemma("theorem of_root (r n : Nat) (h : r * r = n) : IsSq n")],
                reopen=[{"node": "right", "uses": ["of_root"], "sketch": "Use 1235."}],
            ),
        ],
        of_root=[calls("submit", proof="exact ⟨r, h⟩")],
    )
    project.run("plan", "--proof", "proof.md")
    planner = model.asked("planner")
    assert "Take the roots" in planner[0].opening
    for request, told in zip(
        planner[1:],
        [
            "form a cycle",
            "`right` is an orphan",
            "lists `Nat.mul_comm`",
            "attributes",
            "`right` is false",
            "a cube",
        ],
        strict=True,
    ):
        assert told in request.last
    assert "sorry -- uses: left, right" in project.read("P/A.lean")
    assert not model.asked("prover")

    done = project.run("prove", "--json", **QUICK)
    assert done.nodes["both"]["uses"] == ["IsSq", "left", "right"]
    assert done.nodes["right"]["uses"] == ["IsSq", "of_root"]
    assert [name for name, node in done.nodes.items() if node["target"]] == ["both"]
    first, second = model.asked("refiner")
    assert "Take the roots" in first.opening
    assert "Decomposition check" in first.opening
    assert "has been tried" in second.last
    provers = model.asked("prover")
    assert [subject(request) for request in provers].count("left") == 1
    assert not any("both" in request.opening for request in provers if subject(request) == "left")
    assert "Use 1235." in [request for request in provers if subject(request) == "right"][-1].opening
    text = project.read("P/A.lean")
    assert "uses:" not in text
    assert "It uses `of_root`. -/\ntheorem right" in text
    assert "-- my comment\ntheorem both : IsSq 1522756 ∧ IsSq 1525225 := by\n" in text
    assert "warning" not in lake(project.root, "build")
    assert "does not say why a root suffices" in project.run("audit").out


def test_a_false_helper_is_refuted_and_repaired_and_its_users_are_rechecked(project, model):
    project.write("A.lean", SQUARES)
    # Testing does not reach this counterexample.
    false = "theorem right (n : Nat) (h : 1525224 < n) : ∃ r, r * r = n + (n - 1525225) * 0"
    repaired = "theorem right (n : Nat) (h : 1525224 < n) (h' : n < 1525226) : IsSq n"
    disproof = """intro h
obtain ⟨r, hr⟩ := h 1525226 (by decide)
rcases Nat.lt_or_ge r 1236 with low | high
· have := Nat.mul_le_mul (Nat.le_of_lt_succ low) (Nat.le_of_lt_succ low)
  omega
· have := Nat.mul_le_mul high high
  omega"""
    cast = Cast(
        planner=[plan(LEFT, lemma(false), uses=["left", "right"])],
        left=[calls("submit", proof="exact ⟨1234, rfl⟩")],
        right=[
            calls("disprove", proof=disproof, counterexample="n = 1525226"),
            calls("submit", proof="exact ⟨1235, by omega⟩"),
        ],
        refiner=[
            calls("revise", defect="drift", explanation="It needs an upper bound.", lemmas=[lemma(repaired)])
        ],
        both=[gives_up()],
    )

    def answer(request):
        if request.role == "prover" and subject(request) == "both" and "Parents" in request.opening:
            return calls("submit", proof="refine ⟨left, ?_⟩\napply right 1525225\ndecide")
        return cast(request)

    model.answer = answer
    done = project.run("prove", "A.lean", "--json", "--workers", "1", **QUICK)
    assert "right is refuted: false for n = 1525226" in done.err
    assert "`right`: refuted" in model.asked("refiner")[0].opening
    assert repaired in project.read("A.lean")
    # The new hypothesis leaves a goal in its proof, which Lean closes with no request.
    assert done.err.count("✓ proved both (claude") == 2
    assert sum("Parents" in each.opening for each in model.asked("prover")) == 1
    assert "  apply right 1525225\n  decide\n  " in project.read("A.lean")
    assert done.err.count("✓ proved left") == 1
    # The target is tried from its parents' statements before they get any money.
    assert done.err.index("✓ proved both") < done.err.index("✓ proved left")


def test_a_persons_false_statement_only_gets_a_proposal(project, model):
    project.write("A.lean", text := "theorem halve (n : Nat) : n / 2 < n := by\n  sorry\n")
    model.answer = Cast(
        refiner=[
            calls(
                "revise",
                defect="drift",
                explanation="Mine is better.",
                lemmas=[lemma("theorem halve : True")],
            ),
            calls(
                "propose", node="halve", signature=": True := trivial\n#exit\ntheorem x : True", reason="No."
            ),
            calls(
                "propose",
                node="halve",
                signature="(n : Nat) (h : 0 < n) : n / 2 < n",
                reason="It fails at 0.",
            ),
        ]
    )
    done = project.run("prove", "A.lean", "--json", code=1)
    assert done.statuses == {"halve": "refuted"}
    assert done.json["proposals"] == [{"node": "halve", "kind": "statement", "reason": "It fails at 0."}]
    assert "not this plan's to change" in model.requests[1].last
    assert project.read("A.lean") == text
    project.run("approve", "halve")
    assert "PASS (amended)" in project.run("prove").out
    assert len(model.requests) == 3


def test_a_prover_asks_the_partner_and_the_informal_prover_and_delegates(project, model):
    project.write("A.lean", SQUARES)
    no = calls("answer", reason="Step 2 is missing.", yes=False)
    model.answer = Cast(
        planner=[plan(LEFT, RIGHT, uses=["left", "right"])],
        left=[
            calls("submit", proof="exact ⟨7, rfl⟩"),
            Reply([{"tool": "ask_partner", "input": {"question": q}} for q in ("Which root?", "Sure?")]),
            calls("informal_proof", claim="1522756 is a square."),
            calls("delegate", statement="theorem inner : ∃ r : Nat, r * r = 1522756", hint="Near 1234."),
            calls("submit", proof="exact inner"),
        ],
        inner=[calls("submit", proof="exact ⟨1234, rfl⟩")],
        right=[gives_up()],
        partner=[says("Try 1233."), says("No, 1234.")],
        generator=[says("Obvious."), says("1234 squared is that.")],
        verifier=[no, YES, YES, YES],
        refiner=[
            calls(
                "stop",
                reason="The library has no theory of square roots to find this one.",
                missing_prerequisite=True,
            )
        ],
        both=[gives_up()],
    )
    done = project.run("prove", "A.lean", "--json", code=1, **QUICK)
    assert done.statuses == {
        "IsSq": "proved",
        "inner": "proved",
        "left": "proved",
        "right": "stuck",
        "both": "conditional",
    }
    assert "square roots have to be found" in done.nodes["right"]["reason"]
    first, second = model.asked("partner")
    assert "exact ⟨7, rfl⟩" in first.opening
    assert "Try 1233." in second.opening
    assert first.body["model"] != model.asked("prover")[0].body["model"]
    assert "Step 2 is missing." in model.asked("generator")[1].opening
    assert any("3 verifications accepted" in request.last for request in model.asked("prover"))
    assert set(done.json["spending"]) == {"prover", "planner", "refiner", "check", "partner", "informal"}
    project.run("discard", "both")
    assert project.read("A.lean") == SQUARES
