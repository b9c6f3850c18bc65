/-! A lemma to practise on. It is false as it stands: select it, and press `a` to add a hypothesis. -/

/-- Popping `n` values leaves the stack `n` shorter. -/
theorem length_pop (stack : List Nat) (n : Nat) : (stack.drop n).length + n = stack.length := by
  sorry
