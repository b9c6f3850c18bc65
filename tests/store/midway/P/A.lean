def IsSq (n : Nat) : Prop := ∃ r, r * r = n

/-- A square. -/
theorem given_up : IsSq 1522756 := by
  sorry

/-- A square. -/
theorem held : IsSq 1525225 := by
  sorry

/-- A square. -/
theorem rejected : IsSq 1527696 := by
  sorry

/-- A square. -/
theorem undone : IsSq 1530169 := by
  sorry

/-- A square. -/
theorem interrupted : IsSq 1532644 := by
  sorry

/-- A square. -/
theorem typed : IsSq 1535121 := by
  exact ⟨1239, rfl⟩

/-- A square. -/
theorem held_plan : IsSq 1537600 := by
  sorry

/-- A square.

Proof sketch: Give the root. -/
theorem refined_step : IsSq (1540080 + 1) := by
  sorry

/-- A square. -/
theorem refined : IsSq 1540081 := by
  grind [refined_step]

theorem wrong (n : Nat) : n / 2 < n := by
  sorry

theorem amended (n : Nat) (h : n ≠ 0) : 0 < n := by
  omega
