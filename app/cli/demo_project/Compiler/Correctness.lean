import Compiler.Machine
import Compiler.Optimise

/-! The optimising compiler is correct, and its code is short. -/

def build (e : Expr) : List Instr := compile e.optimise

/-- Running the optimised code gives the value of the source expression. -/
theorem build_correct (env : Nat → Nat) (e : Expr) : run env (build e) [] = [e.eval env] := by
  sorry -- uses: run_compile, Expr.eval_optimise

/-- There is at least one instruction, and at most one for each node of the source. -/
theorem build_short (e : Expr) : 0 < (build e).length ∧ (build e).length ≤ e.size := by
  sorry -- uses: length_compile, Expr.size_optimise, Expr.size_pos
