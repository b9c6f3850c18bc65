import Formalize.Algebra.Polynomial
import Formalize.Auto.Follow
import Formalize.Test.Arithmetic
/-! What a rule sees of a goal, and what it can offer. -/
namespace Formalize.Hammer
open Lean Meta Auto

structure Hypothesis where
  name : String
  type : Expr
  deriving Inhabited

structure View where
  goal : MVarId
  words : Vocabulary
  target : Expr
  facts : Array Hypothesis
  /-- The variables that some formula mentions. -/
  variables : Array LocalDecl
  /-- The rules that led here. -/
  history : List Name
  /-- Whether it speaks only of numbers and their usual operations. -/
  isPlain : Bool

/-- A statement's constants, less its instances and the classes of data, which say little about its subject. -/
def symbols (env : Environment) (type : Expr) : Array Name :=
  type.getUsedConstants.filter fun name =>
    !isInstanceCore env name && (env.find? name).all fun info => if isClass env name then info.type.getForallBody.isProp else !info.type.getForallBody.getAppFn.constName?.any (isClass env)

/-- What school algebra speaks of, besides the operators. -/
def elementary : List Name := [``Nat, ``Int, ``Rat, `Real, `Complex, ``Eq, ``Ne, ``Not, ``And, ``Or, ``Iff, ``Exists, ``False, ``True, ``ite, ``GE.ge, ``GT.gt,
  ``Nat.cast, ``Int.cast, `Rat.cast, `abs, `Even, `Odd, `Nat.Prime, `Nat.ModEq, `Int.ModEq, `Int.floor, `Int.ceil, `Real.sqrt, `Equiv,
  `Finset, `Finset.sum, `Finset.prod, `Finset.range, `Finset.Icc, `Finset.Ico, `Finset.card]

def view (goal : MVarId) (words : Vocabulary) (history : List Name) : MetaM View := goal.withContext do
  let formulas ← formulas goal
  let named ← (← hypotheses).filterM fun d => pure !d.binderInfo.isInstImplicit <&&> isAccessible d
  let facts ← (← named.filterM (isProp ·.type)).mapM fun d =>
    return ⟨d.userName.toString, (← Core.betaReduce (← instantiateMVars d.type)).cleanupAnnotations⟩
  let variables ← named.filterMapM fun d => do
    if (← isProp d.type) || (← isType d.toExpr) || !formulas.any (·.containsFVar d.fvarId) then return none
    return d.setType (← instantiateMVars d.type).cleanupAnnotations
  let env ← getEnv
  let isPlain := formulas.all fun formula => !formula.isSort && (symbols env formula).all fun name =>
    elementary.contains name || env.isProjectionFn name || isClass env name
  return { goal, words, facts, variables, history, isPlain, target := (← Core.betaReduce formulas[0]!).cleanupAnnotations }

def View.formulas (v : View) : Array Expr := #[v.target] ++ v.facts.map (·.type)

def has (e : Expr) (names : List Name) : Bool := (e.find? fun part => part.isConst && names.contains part.constName!).isSome

def View.has (v : View) (names : List Name) : Bool := v.formulas.any (Hammer.has · names)

/-- Whether only introducing and unpacking led here. -/
def View.isRoot (v : View) : Bool := v.history.isEmpty

/-- `at` and the formulas that pass the test, if any does. -/
def View.location? (v : View) (test : Expr → Bool) : Option String :=
  let names := (v.facts.filter (test ·.type)).map (·.name)
  if names.isEmpty then (if test v.target then some "" else none)
  else s!" at {Auto.words (if test v.target then names.push "⊢" else names)}"

def freshNames (count : Nat) : MetaM (Array String) :=
  count.foldM (fun _ _ taken => taken.push <$> freshName (mkConst ``True) .anonymous taken) #[]

def newName : MetaM String := return (← freshNames 1)[0]!

inductive Action
  /-- Calls that together close the goal. -/
  | close (calls : Array Call) (effort : Nat)
  /-- A `risky` move can leave a false goal. -/
  | move (move : Move) (risky : Bool)
  /-- A move that loses nothing. Once it works, nothing else is tried. -/
  | commit (tactic : String)
  /-- A move that changes the goal's nature, and that has to come now. Once it works, nothing else is tried. -/
  | insist (move : Move)
  /-- Proves a statement, and goes on after `opening : statement`. -/
  | claim (opening statement : String)
  | found (proof : Proof)

structure Offer where
  /-- What it adds to its rule's cost. -/
  cost : Nat := 0
  action : Action

def closer (tactic : String) (items : Array String := #[]) (cost := 0) (effort := 4000) : Offer := ⟨cost, .close #[⟨tactic, items⟩] effort⟩
def move (tactic : String) (cost := 0) (risky := false) (effort := 6000) : Offer := ⟨cost, .move { tactic, effort } risky⟩
def commit (tactic : String) : Offer := ⟨0, .commit tactic⟩

/-- A way to get on. Its `cost` rises with the time that it takes and falls with how often it helps. -/
structure Rule where
  name : Name
  cost : Nat
  offers : View → M (Array Offer)
  /-- Whether its moves leave easier goals, and not the same one in other words. Those goals inherit half of the cost. -/
  advances : Bool
  /-- Whether it is for the goal just as it was written, and so for no other. -/
  verbatim : Bool := false

def Rule.only (rule : Rule) (test : View → Bool) : Rule := { rule with offers := fun v => if test v then rule.offers v else pure #[] }

end Formalize.Hammer
