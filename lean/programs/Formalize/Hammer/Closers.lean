import Formalize.Algebra.Certificate
import Formalize.Auto.Search
import Formalize.Hammer.Rule
/-! Rules that close a goal at once. A tactic that the file does not import fails to parse, which costs nothing. -/
namespace Formalize.Hammer
open Lean Meta Auto Algebra

def View.isArithmetic (v : View) : Bool :=
  (v.target.isFalse || (comparison? v.target).isSome) && v.has [``LE.le, ``LT.lt, ``GE.ge, ``GT.gt, ``HAdd.hAdd, ``HMul.hMul, ``HSub.hSub]

def View.isNonlinear (v : View) : Bool := v.formulas.any fun formula => Option.isSome <| formula.find? fun e =>
  (e.isAppOfArity ``HMul.hMul 6 && e.appArg!.hasFVar || e.isAppOfArity ``HPow.hPow 6) && e.appFn!.appArg!.hasFVar

def when (condition : Bool) (items : Array α) : Array α := if condition then items else #[]

/-- Unfolding a loop takes `grind` long, and seldom helps unless the induction was on one of its arguments. -/
def View.rules (v : View) : Array String := when (v.history.contains `induction || !v.history.any [`recursion, `invariants, `unwrapping].contains) v.words.rules

def immediate (v : View) : M (Array Offer) := do
  let known := (v.facts.filter (·.type == v.target)).map fun fact => closer s!"exact {fact.name}"
  let closed := !v.target.hasFVar && !v.target.isFalse
  return known ++ #[closer "rfl" (effort := 500), closer "assumption" (effort := 500)]
    ++ when (v.has [``Nat, ``Int]) #[closer "omega"]
    ++ when closed #[closer "norm_num" v.words.definitions, closer "decide" (effort := 1000)]
    ++ when (closed && !has v.target [`Real]) #[closer "decide +kernel" (effort := 20000)]

def usual (v : View) : M (Array Offer) := do
  let effort := if v.isRoot then 12000 else 4000
  let facts := v.words.definitions ++ when (← v.words.isRecursive) v.words.lemmas
  let calls := #[← simpWith "simp_all" facts, ← grindWith (facts ++ v.rules)]
  let signed := (comparison? v.target).any fun c => c.relation != .equal && (c.left.nat? == some 0 || c.right.nat? == some 0)
  return when (v.target.isEq && v.isArithmetic) #[closer "ring1"] ++ when signed #[closer "positivity"]
    ++ when v.isArithmetic #[closer "linarith"] ++ calls.map fun call => ⟨0, .close #[call] effort⟩

/-- `grind` can miss what it finds once `simp_all` has done the rewriting. -/
def combined (v : View) : M (Array Offer) := do
  let facts := v.words.definitions ++ v.words.lemmas
  return #[⟨0, .close #[← simpWith "simp_all" facts, ← grindWith v.words.lemmas] 8000⟩]

/-- The project's theorems on the goal's subject. With its definitions unfolded, they often no longer apply. -/
def known (unfolded : Bool) (v : View) : M (Array Offer) := do
  if v.words.lemmas.isEmpty || unfolded && v.words.definitions.isEmpty then return #[]
  let facts := when unfolded v.words.definitions ++ v.words.lemmas
  return #[⟨0, .close #[← grindWith (facts ++ v.rules)] 5000⟩, ⟨0, .close #[← simpWith "simp_all" facts] (if v.isRoot then 4000 else 1200)⟩]

/-- Certificates whose degree is `extra` more than the goal's own. -/
def squares (extra : Nat) (v : View) : M (Array Offer) := do
  let stated := (comparison? v.target).filter (·.relation.isOrder)
  unless stated.isSome || v.target.isFalse do return #[]
  let types := (stated.toArray ++ v.facts.filterMap (comparison? ·.type)).map (·.type) |>.toList.eraseDups
  for type in if stated.isSome then types.take 1 else types do
    if type.isConstOf ``Nat then continue
    let some system ← system? v.goal type | continue
    if system.degree < 2 then continue
    let works (hints : Array String) := closes v.goal (Call.text ⟨"linarith", hints⟩) 40000
    if let some hints ← system.hints? (system.degree + extra) works then
      return #[⟨0, .found (pure #[Call.text ⟨"linarith", hints⟩])⟩]
  return #[]

def slower (v : View) : M (Array Offer) := do
  let nonlinear := v.isArithmetic && v.isNonlinear
  let algebraic := v.target.isEq && !v.target.eq?.any (Test.isNumeric ·.1)
  return #[closer "norm_num" v.words.definitions (effort := 8000)]
    ++ when algebraic #[closer "abel1", closer "group", closer "noncomm_ring", closer "module"]
    ++ when nonlinear #[closer "nlinarith" (cost := 2) (effort := 15000)]
    ++ when (has v.target [`Continuous, `ContinuousAt, `ContinuousOn, `Differentiable, `Measurable]) #[closer "fun_prop"]
    ++ when (!v.isPlain && v.has [``LE.le, ``LT.lt, ``Max.max, ``Min.min]) #[closer "order"]
    ++ when (v.has [``BitVec]) #[closer "bv_omega"]
    ++ #[closer "aesop" (cost := if v.isArithmetic then 12 else 1) (effort := if v.isRoot then 15000 else 5000)]
    ++ when (!v.isArithmetic) #[closer "tauto" (cost := 4), closer "trivial" (cost := 4)]

/-- The searches that serve programs. -/
def steered (v : View) : M (Array Offer) := do
  unless !v.isPlain && v.history.all [`unwrapping, `updating].contains && (v.variables.any (!Test.isNumeric ·.type.getForallBody) || !v.words.functions.isEmpty) do return #[]
  let found ← [close v.goal v.words true, (·.toOption) <$> induct v.words v.goal].findSomeM? id
  return found.toArray.map (⟨0, .found ·⟩)

def library (v : View) : M (Array Offer) := do
  unless v.history.length ≤ (if v.isPlain then 0 else 1) && !(← v.words.isSpecification v.goal) do return #[]
  return (← fromLibrary v.goal).toArray.map (⟨0, .found ·⟩)

end Formalize.Hammer
