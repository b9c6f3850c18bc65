/-- If the square of p is twice a number, then p is even.

Proof sketch: (p*p) % 2 = 0. Split with `Nat.mod_two_eq_zero_or_one`; the odd case contradicts
`Nat.mul_mod`. Take r = p / 2. -/
theorem even_of_sq_even (p k : Nat) (h : p * p = 2 * k) : ∃ r, p = 2 * r := by
  have h1 : (p * p) % 2 = 0 := by omega
  rcases Nat.mod_two_eq_zero_or_one p with h2 | h2
  · exact ⟨p / 2, by omega⟩
  · rw [Nat.mul_mod, h2] at h1
    omega

/-- If p² = 2q², then p = 2r for some r with q² = 2r².

Proof sketch: Get r from `even_of_sq_even`, substitute, rewrite with `Nat.mul_mul_mul_comm` and
finish by omega. -/
theorem sq_descent (p q : Nat) (h : p * p = 2 * (q * q)) : ∃ r, p = 2 * r ∧ q * q = 2 * (r * r) := by
  grind [even_of_sq_even]

/-- The square root of 2 is irrational. -/
theorem sqrt_two_irrational (p q : Nat) (hq : 0 < q) : p * p ≠ 2 * (q * q) := by
  induction q using Nat.strongRecOn generalizing p with
  | _ q ih =>
    intro h
    obtain ⟨r, _, h1⟩ := sq_descent p q h
    obtain ⟨s, hs, h2⟩ := sq_descent q r h1
    exact ih s (by omega) r (by omega) h2
