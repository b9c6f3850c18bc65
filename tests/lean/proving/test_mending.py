from formalize.lean.proving.automation import Lemmas
from formalize.lean.proving.candidates import CandidateChecker, Constraints
from formalize.lean.proving.mending import Mender
from formalize.lean.proving.polish import polish
from formalize.lean.proving.splice import Candidate

# Automation proves nothing of `Hard` but from the two axioms of the context.
TEXT = """\
opaque Hard : Nat → Prop

@[deprecated Nat.succ_le_of_lt (since := "2026-01-01")]
theorem old {a b : Nat} (h : a < b) : a + 1 ≤ b := h

namespace N
  theorem t (a b : Nat) (h : a < b) (k : Hard a → Hard b) (w : Hard a) : Hard b ∧ a + 1 ≤ b := by
    sorry
end N
"""
REST = "\nexact ⟨k w, h⟩"


async def mender(loaded):
    async def nearest(_):
        return ["Nat.le_refl", "Nat.succ_le_of_lt"]

    checker = CandidateChecker(loaded.client("N.t"), loaded.snapshot.origin("N.t").skeleton, Constraints())
    return Mender(checker, Lemmas(), 0.4, nearest)


async def test_each_kind_of_failing_step_is_mended_and_the_rest_stays(project, opened):
    project.write("A.lean", TEXT)
    async with opened("A.lean") as loaded:
        mending = await mender(loaded)
        for given, helpers, wanted in [
            ("exact ⟨k w, Nat.succ_le_off_lt h⟩", "", "exact ⟨k w, Nat.succ_le_of_lt h⟩"),
            ("exact ⟨k w, by rfl⟩", "", "exact ⟨k w, by exact h⟩"),
            ("constructor\n· exact k w\n· rw [h]\n  rfl", "", "constructor\n· exact k w\n· exact h"),
            ("constructor\n· apply k\n· exact h", "", "constructor\n· apply k\n  exact w\n· exact h"),
            ("refine ⟨k w, ?_⟩", "", "refine ⟨k w, ?_⟩\nexact h"),
            ("exact ⟨k w, h⟩\nrfl\nomega", "", "exact ⟨k w, h⟩"),
            ("dsimp only at w" + REST, "", "exact ⟨k w, h⟩"),
            ("have e : b + 0 = 0 + b := h\nclear e" + REST, "", "exact ⟨k w, h⟩"),
            (
                "exact ⟨k w, é _ _ h⟩",
                "theorem é (α β : Nat) (h : α < β) : α + 1 ≤ β := by\n  rfl",
                "exact ⟨k w, é _ _ h⟩",
            ),
            ("exact ⟨k w, h⟩", "theorem idle : Hard 0 := by\n  rfl", "exact ⟨k w, h⟩"),
            ("have stop := k w\nexact ⟨stop , by rfl⟩", "", "have stop := k w\nexact ⟨stop , by exact h⟩"),
            ("exact ⟨k w, old h⟩", "", "exact ⟨k w, Nat.succ_le_of_lt h⟩"),
            (
                "refine ⟨k w, ?_⟩\nsimp only [Nat.succ_le_iff, Nat.mul_comm, h]",
                "",
                "refine ⟨k w, ?_⟩\nsimp only [Nat.succ_le_iff, h]",
            ),
        ]:
            draft = await mending.mend(Candidate({0: given}, helpers), 0)
            assert draft.outcome.acceptable, (given, draft.outcome.errors, draft.outcome.warnings, draft.gaps)
            assert (
                draft.candidate.proofs[0].replace("omega", "exact h").replace("assumption", "exact h")
                == wanted
            )
            assert "stop" not in draft.candidate.helpers


async def test_what_cannot_be_mended_is_a_gap_with_its_error_its_goal_and_a_counterexample(project, opened):
    project.write("A.lean", TEXT)
    script = (
        "have c := near a b h\nhave d : Hard 7 := by\n  rw [h]\n  exact w\nhave e : a ≤ b := by rfl" + REST
    )
    async with opened("A.lean") as loaded:
        draft = await (await mender(loaded)).mend(
            Candidate({0: script}, "theorem near (a b : Nat) (h : a < b) : b < a + 2 := by\n  omega"),
            0,
            polished=False,
        )
    false, hard = draft.gaps
    assert (draft.step(false), false.counterexample) == ("omega", "a = 0, b = 2")
    assert (draft.step(hard), hard.counterexample) == ("rw [h]", None)
    assert hard.site.goals[0].endswith("⊢ Hard 7")
    assert "rewrite" in hard.error.lower()
    assert "exact w" in draft.candidate.proofs[0]
    assert draft.mended == (("rfl", "omega"),)


async def test_unused_arguments_go_in_a_few_checks_even_with_no_time_to_shorten(project, opened):
    project.write("A.lean", TEXT)
    idle = ", ".join(f"Nat.{word}_comm" for word in ("mul", "gcd", "lcm", "min", "max", "xor", "and", "or"))
    script = "have _ := h\n" * 10 + f"refine ⟨k w, ?_⟩\nsimp only [{idle}, Nat.succ_le_iff, h, List.map_id]"
    async with opened("A.lean") as loaded:
        checker, checks = (await mender(loaded)).checker, []
        check = checker.check
        checker.check = lambda *arguments: checks.append(arguments) or check(*arguments)
        candidate, outcome = await polish(checker, Candidate({0: script}), seconds=0)
    assert outcome.acceptable
    assert candidate.proofs[0].endswith("simp only [Nat.succ_le_iff, h]")
    assert len(checks) <= 4


async def test_polishing_spends_no_check_on_a_helper_that_is_named(project, opened):
    project.write("A.lean", TEXT)
    chain = [f"theorem s{i + 1} {{a b : Nat}} (h : a < b) : a + 1 ≤ b := s{i} h" for i in range(8)]
    helpers = "\n\n".join([chain[0].replace("s0 h", "h"), "theorem idle : True := trivial", *chain[1:]])
    async with opened("A.lean") as loaded:
        checker, asked = (await mender(loaded)).checker, []
        client = checker.client
        checker.client = lambda request: asked.append(request.op) or client(request)
        polished, outcome = await polish(checker, Candidate({0: "exact ⟨k w, s8 h⟩"}, helpers))
    assert outcome.acceptable and "idle" not in polished.helpers
    assert asked.count("check") < len(chain)
