/-! Arithmetic expressions, and what they mean. -/

inductive Expr where
  | num (n : Nat)
  | var (slot : Nat)
  | add (a b : Expr)
  | mul (a b : Expr)
  deriving DecidableEq, Repr

namespace Expr

/-- The value of an expression, given the values of its variables. -/
def eval (env : Nat → Nat) : Expr → Nat
  | num n => n
  | var slot => env slot
  | add a b => eval env a + eval env b
  | mul a b => eval env a * eval env b

def size : Expr → Nat
  | num _ | var _ => 1
  | add a b | mul a b => size a + size b + 1

theorem size_pos (e : Expr) : 0 < size e := by
  sorry

end Expr
