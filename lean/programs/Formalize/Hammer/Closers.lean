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

/-- Whether the target is about numbers, and has nothing but their usual operations. -/
def View.isPlain (v : View) : Bool :=
  (v.target.isFalse || v.variables.all (Test.isNumeric ·.type.getForallBody)) && !v.has [`Nat.choose, ``Nat.gcd, ``Nat.lcm, `Nat.factorial]
    && v.words.functions.isEmpty && (v.target.isFalse || (comparison? v.target).any (Test.isNumeric ·.type) || v.target.isAppOf ``Dvd.dvd)

def when (condition : Bool) (offers : Array Offer) : Array Offer := if condition then offers else #[]

def immediate (v : View) : M (Array Offer) := do
  let known := (v.facts.filter (·.type == v.target)).map fun fact => closer s!"exact {fact.name}"
  let closed := !v.target.hasFVar && !v.target.isFalse
  return known ++ #[closer "rfl" (effort := 500), closer "assumption" (effort := 500)]
    ++ when (v.has [``Nat, ``Int]) #[closer "omega"]
    ++ when closed #[closer "norm_num" v.words.definitions, closer "decide" (effort := 1000)]
    ++ when (closed && !has v.target [`Real]) #[closer "decide +kernel" (effort := 20000)]

def usual (v : View) : M (Array Offer) := do
  let effort := if v.isRoot then 12000 else 4000
  let facts := v.words.definitions ++ v.words.lemmas
  let calls := #[← simpWith "simp_all" facts, ← grindWith (facts ++ v.words.rules)]
  let signed := (comparison? v.target).any fun c => c.relation != .equal && (c.left.nat? == some 0 || c.right.nat? == some 0)
  return when (v.target.isEq && v.isArithmetic) #[closer "ring1"] ++ when signed #[closer "positivity"]
    ++ when v.isArithmetic #[closer "linarith"] ++ calls.map fun call => ⟨0, .close #[call] effort⟩

/-- Certificates whose degree is `extra` more than the goal's own. -/
def squares (extra : Nat) (v : View) : M (Array Offer) := do
  let stated := (comparison? v.target).filter fun c => c.relation == .atMost || c.relation == .below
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
    ++ when (v.has [``BitVec]) #[closer "bv_omega"]
    ++ #[closer "aesop" (cost := if v.isArithmetic then 12 else 1) (effort := if v.isRoot then 15000 else 5000)]
    ++ when (v.isRoot && !v.isArithmetic) #[closer "tauto" (cost := 4), closer "trivial" (cost := 4)]

/-- The searches that serve programs. -/
def steered (v : View) : M (Array Offer) := do
  unless v.isRoot && v.variables.any (!Test.isNumeric ·.type.getForallBody) || v.isRoot && !v.words.functions.isEmpty do return #[]
  let found ← [close v.goal v.words true, (·.toOption) <$> induct v.words v.goal].findSomeM? id
  return found.toArray.map (⟨0, .found ·⟩)

def library (v : View) : M (Array Offer) := do
  unless v.isRoot do return #[]
  return (← fromLibrary v.goal).toArray.map (⟨0, .found ·⟩)

end Formalize.Hammer
