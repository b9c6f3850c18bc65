import Formalize.Hammer.Closers
/-! Rules that take a goal apart. -/
namespace Formalize.Hammer
open Lean Meta Auto Algebra

def introduction (v : View) : M (Array Offer) := do
  unless v.target.isForall do return #[]
  return #[commit s!"intro {words (← tentatively (introduce v.goal)).2}"]

/-- A pattern for nested `∧` and `∃`, and the names that it takes. -/
partial def pattern (type : Expr) (taken : Array String) : MetaM (Array String × Array String) := do
  let next (first rest : Expr) (hint : Name) (data : Bool) := do
    let (left, taken) ← if data then (fun name => (#[name], taken.push name)) <$> freshName first hint taken else pattern first taken
    let (right, taken) ← pattern rest taken
    return (#[if left.size == 1 then left[0]! else s!"⟨{", ".intercalate left.toList}⟩"] ++ right, taken)
  match_expr type with
  | And a b => next a b .anonymous false
  | Exists domain body => withLocalDeclD `_x domain fun x => next domain (body.beta #[x]) (if body.isLambda then body.bindingName! else .anonymous) true
  | _ =>
    let name ← freshName type .anonymous taken
    return (#[name], taken.push name)

def unpacking (v : View) : M (Array Offer) := do
  let some fact := v.facts.find? fun fact => fact.type.isAppOf ``And || fact.type.isAppOf ``Exists | return #[]
  return #[commit s!"obtain ⟨{", ".intercalate (← pattern fact.type #[]).1.toList}⟩ := {fact.name}"]

def substitution (v : View) : M (Array Offer) := do
  let solves (x value : Expr) := x.isFVar && !value.containsFVar x.fvarId!
  let names := v.facts.filter fun fact => fact.type.eq?.any fun (_, a, b) => solves a b || solves b a
  return ((v.variables.filter (·.isLet)).map (·.userName.toString) ++ (names.extract 0 3).map (·.name)).map (commit s!"subst {·}")

partial def disjuncts (p : Expr) : Nat := if p.isAppOfArity ``Or 2 then 1 + disjuncts p.appArg! else 1

def splitting (v : View) : M (Array Offer) := do
  let own := match v.target.getAppFn.constName? with
    | ``And | ``Iff | `IsLeast | `IsGreatest | `IsLUB | `IsGLB | `Function.Bijective => #[move "constructor"]
    | ``Or => #[move "left" 6 true, move "right" 6 true]
    | _ => #[]
  let cases := (v.facts.filter (·.type.isAppOf ``Or)).map fun fact =>
    move s!"rcases {fact.name} with {" | ".intercalate (List.replicate (disjuncts fact.type) fact.name)}" 1
  return own ++ cases.extract 0 2 ++ when (v.has [``ite, ``dite]) #[move "split_ifs at *" 2] ++ when (has v.target [``ite, ``dite]) #[move "split" 4]

/-- Opens what hides a quantifier: a subset, a bound, injectivity, an equation between sets or functions. -/
def opening (v : View) : M (Array Offer) := do
  let mut offers := #[]
  if !v.target.isForall && (← whnf v.target).isForall then
    let names ← forallTelescope (← whnf v.target) fun xs _ => xs.foldlM (init := #[]) fun taken x => do
      taken.push <$> freshName (← inferType x) (← x.fvarId!.getUserName) taken
    offers := offers.push (move s!"intro {words names}")
  if let some (type, _, _) := v.target.eq? then
    unless Test.isNumeric type do offers := offers ++ #[move "ext" 1, move "congr 1" 8 true]
    offers := offers.push (move "apply le_antisymm" (if v.has [``LE.le, ``LT.lt, ``GE.ge, ``GT.gt] then 6 else 16))
  for fact in v.facts do
    if !fact.type.isAppOf ``Exists && !fact.type.isAppOf ``And && ((← whnf fact.type).isAppOf ``Exists || [`IsLeast, `IsGreatest, `Function.Bijective].any fact.type.isAppOf) then
      let names := ", ".intercalate (← pattern (← whnf fact.type) #[]).1.toList
      offers := offers.push (move s!"obtain ⟨{names}⟩ := {fact.name}" (if v.isPlain then 3 else 0))
  return offers

/-- Induction over a finite set or a list, and cases on a pair or an option. -/
def containers (v : View) : M (Array Offer) := do
  if v.history.contains `containers || (← v.words.isRecursive) then return #[]
  return (v.variables.filter fun x => v.target.containsFVar x.fvarId && !(v.isPlain && v.facts.any (·.type.containsFVar x.fvarId))).flatMap fun x =>
    let inducting (tactic : String) : Offer := ⟨0, .move { tactic, alternatives := true, isInduction := true } false⟩
    match x.type.getAppFn.constName? with
    | `Finset => #["", "classical\n"].map (inducting s!"{·}induction {x.userName} using Finset.induction_on")
    | `Multiset => #[inducting s!"induction {x.userName} using Multiset.induction_on"]
    | ``List => #[inducting s!"induction {x.userName}", move s!"cases {x.userName}" 2]
    | ``Array => when (has v.target [``ForIn.forIn]) #[inducting s!"obtain ⟨{x.userName}⟩ := {x.userName}\ninduction {x.userName}"]
    | ``Prod | ``Option | ``Sum | ``Bool | ``Subtype | ``Ordering | `WithTop | `WithBot | `ENat => #[move s!"cases {x.userName}" 1]
    | _ => #[]

/-- The Booleans that are left in a step of an induction. -/
def flags (v : View) : M (Array Offer) := do
  let splits := (v.variables.filter (·.type.isConstOf ``Bool)).map (s!"cases {·.userName}")
  return when (v.history.contains `containers && splits.size ∈ [1, 2, 3]) #[move (" <;> ".intercalate splits.toList)]

def denial (v : View) : M (Array Offer) := do
  if v.target.isFalse || v.history.contains `denial then return #[]
  return #[move s!"by_contra! {← newName}" (if (comparison? v.target).all (·.relation == .equal) then 6 else 0)]

def absolutes (v : View) : M (Array Offer) := do
  let terms ← parts v.formulas (·.isAppOfArity `abs 4)
  let terms := terms.filter fun term => !v.facts.any (·.type.eq?.any fun (_, left, right) =>
    left == term && (right == term.appArg! || right.isAppOfArity ``Neg.neg 3 && right.appArg! == term.appArg!))
  let some texts ← allSpelt? ((terms.extract 0 4).map (·.appArg!)) | return #[]
  if texts.isEmpty then return #[]
  let names ← freshNames (2 * texts.size)
  let splits := texts.mapIdx fun i text =>
    let both := s!"⟨{names[2 * i]!}, {names[2 * i + 1]!}⟩"
    s!"rcases abs_cases {parenthesised text} with {both} | {both}"
  let brief := " <;> ".intercalate (texts.toList.map (s!"cases abs_cases {parenthesised ·}"))
  return #[closer s!"{brief} <;> linarith" (effort := 20000), move (" <;> ".intercalate splits.toList) 1]

def numeral (q : Rat) : String := (Polynomial.constant q).text #[]

/-- The values that are tried for one variable, the simplest first. -/
def samples (type : Expr) (count : Nat) : Array Rat :=
  let whole := (Array.range count).map fun n : Nat => (n : Rat)
  if type.isConstOf ``Nat then whole else
  let halves := if Test.isWhole type then #[] else (whole.extract 1 20).flatMap fun n => #[n / 2, n / 3, n / 4]
  #[0] ++ (whole.extract 1 ++ halves).flatMap fun q => #[q, -q]

/-- A test that is cheap enough to run on thousands of values. -/
def cheapTest? (variables : Array Expr) (p : Expr) : MetaM (Option (Array Rat → Bool)) := do
  if has p [`Finset.sum, `Finset.prod, `Nat.choose, `Nat.factorial] then return none
  return (← (Test.formula variables p).run).map fun test => (test · == some 1)

/-- The `x` at which a polynomial that is linear in it vanishes. -/
def solved? (x left right : Expr) : MetaM (Option String) := do
  let (p, atoms) ← (do return (← read left) - (← read right) : ReadM _).run #[x]
  let (factor, rest) := p.divide (.monomial [0])
  let (value, remainder) := (rest.scale (-1)).divide factor
  if factor.terms.isEmpty || factor.atoms.contains 0 || !remainder.terms.isEmpty || (atoms.extract 1).any (·.containsFVar x.fvarId!) then return none
  return (← allSpelt? (atoms.extract 1)).map fun texts => value.text (#[""] ++ texts.map parenthesised)

def witnesses (v : View) : M (Array Offer) := do
  unless [``Exists, ``Dvd.dvd, `Even, `Odd, `IsSquare, `Set.Nonempty, `Finset.Nonempty, `ExistsUnique].any v.target.isAppOf
    || v.target.isAppOf ``Membership.mem do return #[]
  let_expr Exists type body := ← whnf v.target | return #[]
  let (sure, solved) ← withLocalDeclD `witness type fun x => do
    let claim := body.beta #[x]
    let passing := (← cheapTest? #[x] claim).bind fun test => (samples type 2000).find? (test #[·])
    let equations := (← parts (#[claim]) (·.isEq)).filterMap (·.eq?)
    return (passing.toArray.map numeral, ← equations.filterMapM fun (_, a, b) => solved? x a b)
  let terms ← (← parts (v.variables.map (·.toExpr) ++ v.formulas) fun e => e.isFVar || e.isApp && e.hasFVar && e.approxDepth < 9).filterM fun e =>
    return (← inferType e) == type
  let terms ← (terms.extract 0 8).filterMapM (spelt? ·)
  let near := if !Test.isNumeric type then #[] else #["0", "1"] ++ (terms.extract 0 3).map (· ++ " + 1") ++ match terms.toList with
    | a :: b :: _ => #[s!"{a} + {b}", s!"max {parenthesised a} {parenthesised b}", s!"({a} + {b}) / 2", s!"{a} / 2"]
    | a :: _ => #[s!"{a} / 2"]
    | _ => #[]
  let use (cost : Nat) (text : String) := move s!"refine ⟨{text}, ?_⟩" cost true
  let solved := solved.filter fun text => !(Test.isWhole type && text.contains '/')
  return #[closer "exact ⟨_, rfl⟩"] ++ (sure ++ solved).map (use 0) ++ (terms ++ near).mapIdx (use <| (if v.target.isAppOf ``Exists then 3 else 12) + ·)

end Formalize.Hammer
