import Formalize.Auto.Statement
import Formalize.Discover.Terms
/-!
Conjectures from a stuck goal, as Zeno makes them: use the induction hypothesis, cancel what both sides
share, put variables for repeated terms and drop hypotheses, for as long as tests find no counterexample.
-/
namespace Formalize.Discover
open Lean Meta Test Auto

/-- Whether tests find no counterexample, among enough values that meet the hypotheses. -/
def survives (statement : Expr) (thorough := false) : T Bool := do
  let budget : Budget := if thorough then { small := 250, large := 250, ms := 400 }
    else { small := 25, large := 60, ms := 100, largest := 4 }
  return (← falsify statement budget).isNone && (← get).passed ≥ 2

/-- Of an equation or an equivalence. Anything else is both of its sides. -/
def sides (p : Expr) : Expr × Expr := (p.eq?.map (·.2) <|> p.iff?).getD (p, p)

def equate (left right : Expr) : MetaM Expr := do if ← isProp left then return mkIff left right else mkEq left right

structure Claim where
  premises : Array Expr
  conclusion : Expr

def Claim.formula (claim : Claim) : Expr := claim.premises.foldr (.forallE `h · · .default) claim.conclusion

def Claim.statement (claim : Claim) : MetaM Expr := closure #[] claim.formula

def Claim.survives (claim : Claim) : T Bool := do Discover.survives (← claim.statement)

def Claim.pruned (claim : Claim) : T Claim :=
  claim.premises.foldlM (init := claim) fun claim premise => do
    let weaker := { claim with premises := claim.premises.erase premise }
    return if ← weaker.survives then weaker else claim

/-- Puts a variable for each repeated term that can take one, largest first. Says whether the claim has become a more general one. -/
partial def Claim.generalised (claim : Claim) (tried : Array Expr := #[]) (changed := false) : T (Expr × Bool) := do
  let terms ← (← dataIn claim.formula).filterM fun e => return e.isApp && (← dataIn e).any (·.isFVar)
  let repeated := terms.filter fun e => terms.count e > 1 && !tried.contains e
  let some term := repeated.getMax? (·.sizeWithoutSharing < ·.sizeWithoutSharing)
    | let pruned ← claim.pruned
      return (← pruned.statement, changed || 0 < pruned.premises.size && pruned.premises.size < claim.premises.size)
  withLocalDeclD (← mkFreshUserName `head) (← inferType term) fun x => do
    let put (e : Expr) := e.replace fun e => if e == term then x else none
    let general : Claim := ⟨claim.premises.map put, put claim.conclusion⟩
    let holds ← isTypeCorrect general.formula <&&> general.survives
    (if holds then general else claim).generalised (tried.push term) (changed || holds)

/-- The conclusion, and each part of it that would be enough or is needed. -/
partial def cores (conclusion : Expr) : MetaM (Array Expr) := do
  if let some (a, b) := conclusion.and? then return (← cores a) ++ (← cores b)
  let some (_, left, right) := conclusion.eq? | return #[conclusion]
  let differing := (left.getAppArgs.zip right.getAppArgs).filter fun (a, b) => a != b
  let #[(a, b)] := differing | return #[conclusion]
  unless left.getAppFn == right.getAppFn && left.getAppNumArgs == right.getAppNumArgs do return #[conclusion]
  let some inner ← quietly (mkEq a b) | return #[conclusion]
  return (← cores inner).push conclusion

/-- The conclusion, rewritten with an equation among the hypotheses in either direction. -/
def fertilised (facts : Array Expr) (conclusion : Expr) : MetaM (Array Expr) := do
  let goal := (← mkFreshExprMVar conclusion).mvarId!
  facts.flatMapM fun fact => do
    let (left, right) := sides (← inferType fact).getForallBody
    if left == right || right.isConst then return #[]
    #[true, false].filterMapM fun backwards => do
      let some result ← quietly (goal.rewrite conclusion fact backwards) | return none
      let rewritten ← instantiateMVars result.eNew
      return if rewritten.hasMVar then none else some rewritten

/-- Opens a stuck goal. Quantified hypotheses, which only an induction leaves, are not among the premises. -/
def withClaim (stuck : Expr) (action : Claim → Array Expr → T α) : T α :=
  forallTelescope stuck fun _ conclusion => do
    let facts ← assumptions
    let premises := (← facts.mapM (inferType ·)).filter fun p => !p.isForall || p.isArrow
    action ⟨premises, conclusion⟩ facts

def generalisations (stuck : Expr) : T (Array (Expr × Bool)) := withClaim stuck fun claim facts => do
  let mut found := #[]
  for conclusion in ← ((← fertilised facts claim.conclusion).push claim.conclusion).flatMapM (cores ·) do
    if facts.any (conclusion.containsFVar ·.fvarId!) then continue
    -- A hypothesis that the goal can do without may be what lets a term be generalised.
    for premises in if claim.premises.isEmpty then [#[]] else [#[], claim.premises] do
      let core : Claim := ⟨premises, conclusion⟩
      if ← core.survives then found := found.push (← core.generalised)
  return found

end Formalize.Discover
