import Compiler.Expr

/-! A stack machine, and a compiler for it. -/

inductive Instr where
  | push (n : Nat)
  | load (slot : Nat)
  | add
  | mul
  deriving DecidableEq, Repr

/-- An instruction that lacks its operands does nothing. -/
def step (env : Nat → Nat) : Instr → List Nat → List Nat
  | .push n, stack => n :: stack
  | .load slot, stack => env slot :: stack
  | .add, b :: a :: stack => (a + b) :: stack
  | .mul, b :: a :: stack => (a * b) :: stack
  | _, stack => stack

def run (env : Nat → Nat) : List Instr → List Nat → List Nat
  | [], stack => stack
  | instr :: code, stack => run env code (step env instr stack)

def compile : Expr → List Instr
  | .num n => [.push n]
  | .var slot => [.load slot]
  | .add a b => compile a ++ compile b ++ [.add]
  | .mul a b => compile a ++ compile b ++ [.mul]

/-- The same code, put in front of `rest` without copying any list. -/
def emit : Expr → List Instr → List Instr
  | .num n, rest => .push n :: rest
  | .var slot, rest => .load slot :: rest
  | .add a b, rest => emit a (emit b (.add :: rest))
  | .mul a b, rest => emit a (emit b (.mul :: rest))

/-- Induction fails on this as it stands. It takes a more general lemma, which nobody has stated. -/
theorem emit_correct (e : Expr) : emit e [] = compile e := by
  sorry

theorem run_append (env : Nat → Nat) (first second : List Instr) (stack : List Nat) :
    run env (first ++ second) stack = run env second (run env first stack) := by
  sorry

/-- Compiled code leaves the expression's value on the stack, and touches nothing below it. -/
theorem run_compile (env : Nat → Nat) (e : Expr) (stack : List Nat) :
    run env (compile e) stack = e.eval env :: stack := by
  sorry -- uses: run_append

theorem length_compile (e : Expr) : (compile e).length = e.size := by
  sorry
