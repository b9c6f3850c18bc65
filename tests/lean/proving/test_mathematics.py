"""The hammer and counterexamples on Mathlib. They run where MATHLIB_PROJECT names a built project that depends on it."""

import os

import pytest
from mathlib import on_mathlib

from formalize.lean.proving.candidates import CandidateChecker, Constraints
from formalize.lean.proving.polish import polish
from formalize.lean.proving.splice import Candidate

BUILT = os.environ.get("MATHLIB_PROJECT")
pytestmark = pytest.mark.skipif(not BUILT, reason="MATHLIB_PROJECT does not name a built project on Mathlib")

# Each with a word of the proof that a person would write.
TRUE = {
    "(a b c : ℝ) : a * b + b * c + c * a ≤ a ^ 2 + b ^ 2 + c ^ 2": "sq_nonneg (a - b)",
    "(x y : ℝ) : 30 * x * y + 4 * x ≤ 13 * x ^ 2 + 25 * y ^ 2 + 1": "sq_nonneg",
    "(a b : ℝ) (ha : 0 < a) (hb : 0 < b) : 2 ≤ a / b + b / a": "field_simp",
    "(n : ℕ) : 2 * ∑ i ∈ Finset.range (n + 1), i = n * (n + 1)": "induction",
    "(n : ℕ) (h : 4 ≤ n) : n ^ 2 ≤ 2 ^ n": "Nat.le_induction",
    "(n : ℤ) : 5 ∣ n ^ 5 - n": "obtain",
    "(n : ℕ) (h : n * (n + 3) * (n + 4) = 360) : n = 5": "",
    "(f : ℕ → ℤ) (h0 : f 0 = 1) (h : ∀ n, f (n + 1) = f n ^ 2 + 1) : f 4 = 677": "",
    "(n : ℕ) : Nat.gcd (21 * n + 4) (14 * n + 3) ≤ 1": "Nat.dvd_sub",
    "(u : ℕ → ℕ) (h0 : u 0 = 0) (h : ∀ n, u (n + 1) = 2 * u n + 1) (n : ℕ) : u n = 2 ^ n - 1": "induction",
    "(s : Finset ℕ) (h : ∀ n, n ∈ s ↔ n ∣ 10) : s.card = 4": "{1, 2, 5, 10}",
    "(x : ℝ) : ∃ y, 3 * y + 1 = x": "refine",
    "{G : Type*} [Group G] (h : ∀ g : G, g * g = 1) (a b : G) : a * b = b * a": "h (a * b)",
}
FALSE = {
    "(x : ℝ) : x ≤ x ^ 2": "x = 1 / 2; tests find no counterexample with `(h : 1 ≤ x)`",
    "(x y : ℝ) (h : 3 * x + 7 * y = 1000) : x * y < 10": "x = 1, y = 997 / 7",
    "(a b : ℝ) : (a + b) / (a - b) * (a - b) = a + b": "(h : a - b ≠ 0)",
    "{α β : Type*} (f : α → β) (s t : Set α) : f '' (s ∩ t) = f '' s ∩ f '' t": "f = fun y => 0",
    "{α : Type*} [PartialOrder α] (a b : α) (h : ¬a ≤ b) : b < a": "α = ℤ × ℤ",
    "(a b : ℝ) (h : a < b) : 1 / b < 1 / a": "a = 0, b = 1",
    "(s t : Finset ℕ) : (s ∪ t).card = s.card + t.card": "s = {0}, t = {0}; tests find no counterexample with `(h : Disjoint s t)`",
    "{G : Type*} [Group G] (a b : G) : (a * b) ^ 2 = a ^ 2 * b ^ 2": "G = Fin 3 ⊕ Fin 3",
}


def theorems(statements):
    return "".join(f"\ntheorem t{i} {statement} := by\n  sorry\n" for i, statement in enumerate(statements))


def test_mathematics_is_proved_and_audited(project):
    on_mathlib(project.root, BUILT, theorems(TRUE))
    project.run("prove", "--model", "none", FORMALIZE_SEARCH_SECONDS="60")
    for text, word in zip(project.read("P.lean").split("theorem ")[1:], TRUE.values(), strict=True):
        assert word in text and len(text.splitlines()) <= 16, text


def test_mistakes_are_refuted_at_values_that_a_person_can_read(project):
    on_mathlib(project.root, BUILT, theorems(FALSE))
    out = project.run("prove", "--model", "none", code=1).out
    for values in FALSE.values():
        assert values in out


def test_complex_numbers_are_tested_at_rationals(project):
    on_mathlib(project.root, BUILT, "import Mathlib.Data.Complex.Basic\n" + theorems(["(z : ℂ) : z / z = 1"]))
    assert (
        "z = 0; tests find no counterexample with `(h : z ≠ 0)`"
        in project.run("prove", "--model", "none", code=1).out
    )


async def test_a_chain_that_the_linter_dislikes_is_undone(project, opened):
    on_mathlib(project.root, BUILT, theorems(["(a b : ℕ) (h : a < b) : a ≤ b"]))
    async with opened() as loaded:
        checker = CandidateChecker(loaded.client("t0"), loaded.snapshot.origin("t0").skeleton, Constraints())
        polished, outcome = await polish(checker, Candidate({0: "apply Nat.le_of_lt <;> assumption"}))
    assert outcome.acceptable and polished.proofs[0] == "apply Nat.le_of_lt; assumption"


STYLED = """
set_option linter.mathlibStandardSet true
opaque Hard : ℕ → Prop
theorem t (f : ℕ → ℕ) (k : ∀ n, Hard n → Hard (f n + 0)) (w : ∃ n, Hard n ∧ 0 + n = 1) :
    Hard (f 1) ∧ ∀ m, Hard m → Hard (f (f m)) := by
  sorry
"""
ONE, TWO = "obtain ⟨n, a, b⟩ := w\nobtain rfl : n = 1 := by omega\n", "fun m h ↦ k _ (k m h)"
WHOLE, NAME = f"exact ⟨k 1 a, {TWO}⟩", "a_long_name_for_what_we_know_of_the_number"
# Each with a part of what is written instead.
FROWNED_UPON = {
    f"{ONE}exact ⟨k 1 a, λ m h => k _ $ k m h⟩": "fun m h => k _ <| k m h",
    f"{ONE}constructor\n. exact k 1 a\n·\n  exact {TWO}": "· exact k 1 a\n  · exact fun",
    f"{ONE}constructor\napply k\nexact a\nintro m h\nexact k _ (k m h)": "· apply k\n    exact a\n  intro",
    f"{ONE}refine' ⟨k _ a, _⟩\nexact {TWO}": "?_⟩",
    f"simp at w\nexact ⟨k 1 w, {TWO}⟩": "simp only [",
    f"obtain ⟨a, -⟩ : Hard 1 ∧ True\n· simpa using w\n{WHOLE}": ":= by\n    simpa",
    f"{ONE}exact And.intro (k 1 a) (fun m ({NAME} : Hard m) ↦ k _ (k m {NAME}))": "k _\n      (k m",
    f"{ONE}{WHOLE} -- {'this is what the two hypotheses give ' * 3}": "\n  -- this is",
}


async def test_mathlibs_style_linters_are_heeded(project, opened):
    on_mathlib(project.root, BUILT, STYLED)
    async with opened() as loaded:
        checker = CandidateChecker(loaded.client("t"), loaded.snapshot.origin("t").skeleton, Constraints())
        for script, wanted in FROWNED_UPON.items():
            assert (await checker.check(Candidate({0: script}))).warnings, script
            _, outcome = await polish(checker, Candidate({0: script}), seconds=0)
            assert outcome.acceptable and wanted in outcome.spliced.text, outcome
        helper = "theorem one (w : ∃ n, Hard n ∧ 0 + n = 1) (m:ℕ) : Hard 1 ∧ m = m := by\n  simp at w\n\n  exact ⟨w, rfl⟩"
        found, outcome = await polish(checker, Candidate({0: f"exact ⟨k 1 (one w 0).1, {TWO}⟩"}, helper), 0)
        assert outcome.acceptable and "(m : ℕ)" in found.helpers
