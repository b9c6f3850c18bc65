/-- It is a square.

Proof sketch: Give the root. -/
theorem stated : ∃ r : Nat, r * r = 1542564 := by
  sorry
