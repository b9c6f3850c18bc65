import Compiler.Expr

/-! An optimiser that folds constants and drops `0 + e` and `1 * e`. -/

namespace Expr

def plus : Expr → Expr → Expr
  | num m, num n => num (m + n)
  | num 0, e => e
  | a, b => add a b

def times : Expr → Expr → Expr
  | num m, num n => num (m * n)
  | num 1, e => e
  | a, b => mul a b

def optimise : Expr → Expr
  | add a b => plus (optimise a) (optimise b)
  | mul a b => times (optimise a) (optimise b)
  | e => e

theorem eval_plus (env : Nat → Nat) (a b : Expr) : eval env (plus a b) = eval env a + eval env b := by
  sorry

theorem eval_times (env : Nat → Nat) (a b : Expr) : eval env (times a b) = eval env a * eval env b := by
  sorry

/-- Optimising keeps the meaning. -/
theorem eval_optimise (env : Nat → Nat) (e : Expr) : eval env (optimise e) = eval env e := by
  sorry -- uses: eval_plus, eval_times

theorem size_plus (a b : Expr) : size (plus a b) ≤ size a + size b + 1 := by
  sorry

theorem size_times (a b : Expr) : size (times a b) ≤ size a + size b + 1 := by
  sorry

/-- Optimising never makes an expression larger. -/
theorem size_optimise (e : Expr) : size (optimise e) ≤ size e := by
  sorry -- uses: size_plus, size_times

end Expr
