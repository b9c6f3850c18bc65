import pytest
from loopback import says

from formalize.agents.roles.sampler import read_sample
from formalize.lean.checker.reports import Site, Skeleton
from formalize.lean.proving.splice import tidied


def skeleton(text, tactic=True):
    data = text.encode()
    starts = [at for at in range(len(data)) if data.startswith(b"sorry", at)]
    return Skeleton(text, tuple(Site((at, at + 5), tactic, tactic, (), False, "t") for at in starts))


ONE = skeleton("/-- A theorem := here. -/\ntheorem t (n : Nat := by omega) : 0 ≤ n := by\n  sorry")
TWO = skeleton("theorem t : A ∧ B := by\n  constructor\n  · sorry\n  · sorry")
TERM = skeleton("theorem t : A := sorry", tactic=False)
PAIR = skeleton("def t : Fin 2 × Fin 2 := (⟨0, sorry⟩, ⟨1, sorry⟩)", tactic=False)


@pytest.mark.parametrize(
    ("holes", "code", "proofs"),
    [
        (
            ONE,
            "theorem t (n : Nat := by omega) :\n    0≤n := by\n  cases n\n  · a\n  · b",
            ["cases n\n· a\n· b"],
        ),
        (ONE, "theorem other (n : ℕ) : 0 ≤ n := by simp\n#print axioms other", ["simp"]),
        (ONE, "  intro h\n  exact h", ["intro h\nexact h"]),
        (TERM, "theorem t : A := by\n  a\n  b\n\nend N", ["a\nb"]),
        (TERM, "theorem t : A :=\n  f x", ["exact f x"]),
        (
            TWO,
            "theorem t : A ∧ B := by\n  constructor\n  · split\n    · a\n    · b\n  · c",
            ["split\n· a\n· b", "c"],
        ),
        (TWO, "theorem t : A ∧ B := by\n  simp", []),
        (PAIR, "def t : Fin 2 × Fin 2 := (⟨0, by omega⟩, ⟨1, h⟩)", ["omega", "exact h"]),
    ],
)
def test_the_proofs_are_cut_from_the_last_block(holes, code, proofs):
    reply = f"A sketch:\n```lean4\ntheorem t : A := by sorry\n```\n```lean4\n{code}\n```\n```text\nDone.\n```"
    found, helpers = read_sample(reply, holes)
    assert (list(map(tidied, found)), helpers) == (proofs, "")


def test_a_model_with_no_tools_is_sampled_until_lean_accepts(project, model, config):
    project.write(
        "A.lean",
        "def IsSq (m : Nat) : Prop := ∃ n : Nat, n * n = m\n\ntheorem big : IsSq 1522756 := by\n  sorry\n\n"
        "theorem bigger : IsSq 1525225 := by\n  sorry\n",
    )
    (config / "config.toml").write_text(
        'model = "local:Goedel-LM/Goedel-Prover-V2-8B"\ntoken_limit = 1000000\n[endpoints.local]\n'
        f'api = "openai"\nbase_url = "{model.url}/v1"\ncontext_tokens = 32768\ntools = false\nsamples = 3'
    )
    right = (
        "import Mathlib\nopen Nat\ndef IsSq (m : Nat) : Prop := ∃ n : Nat, n * n = m\n"
        "theorem root : 1234 * 1234 = 1522756 := by\n  decide\ntheorem big : IsSq 1522756 := by\n  exact ⟨1234, root⟩"
    )
    samples = [
        "I cannot say.",
        "```lean4\ntheorem big : IsSq 1522756 := by\n  exact ⟨1, rfl⟩\n```",
        f"```lean4\n{right}\n```",
    ]
    # A proof of another statement proves nothing.
    cheat = "```lean4\ntheorem bigger : True := by\n  trivial\n```"
    model.answer = lambda request: says(
        cheat if "1525225" in request.opening.rpartition("theorem")[2] else samples.pop(0)
    )
    done = project.run("prove", "A.lean", "--json", code=1, FORMALIZE_AUTOMATION_SECONDS="0.1")
    assert (done.statuses["big"], done.statuses["bigger"]) == ("proved", "stuck")
    assert "no proof in 3 samples" in done.nodes["bigger"]["reason"]
    assert {request.role for request in model.requests} == {"sampler"} and not model.refused
    assert "def IsSq" in model.requests[0].opening and not samples
