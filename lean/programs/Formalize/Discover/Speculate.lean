import Formalize.Discover.Generalise
/-! Conjectures by enumeration: the simplest term that equals one on which a proof is stuck. -/
namespace Formalize.Discover
open Lean Meta Test Auto

/-- Whether `e` is `pattern` with terms for `variables`. -/
partial def isInstanceOf (variables : Array Expr) (pattern e : Expr) : Bool := (go pattern e []).isSome
where
  go (pattern e : Expr) (bound : List (Expr × Expr)) : Option (List (Expr × Expr)) :=
    if variables.contains pattern then
      match bound.lookup pattern with
      | some earlier => if earlier == e then bound else none
      | none => (pattern, e) :: bound
    else match pattern, e with
      | .app f a, .app g b => go f g bound >>= go a b
      | _, _ => if pattern == e then bound else none

/-- A left side to find an equation for is kept as the closed statement `∀ variables, conditions → left = left`. -/
def question (conditions : Array Expr) (left : Expr) : MetaM Expr := do
  Claim.statement ⟨conditions, ← mkEq left left⟩

/-- The simplest equation for the question that survives testing and does not rewrite for ever. -/
def answer? (question : Expr) (functions : Array Name) (extra : Nat) : E (Option Expr) :=
  forallTelescope question fun xs body => do
    let left := body.appArg!
    let size ← weight left
    let conditions ← (← assumptions).mapM (inferType ·)
    let variables := (← dataIn left).filter (·.isFVar)
    let claim (right : Expr) : MetaM Claim := return ⟨conditions, ← mkEq left right⟩
    let accept (right : Expr) : T Bool := do
      if right == left then return false
      if !left.isFVar && (right.find? (isInstanceOf variables left)).isSome then
        unless isInstanceOf variables left right && (← weight right) == size do return false
      (← claim right).survives
    let limit := if conditions.isEmpty then min 7 (size + extra) else size
    let some right ← equalTerm? xs left functions limit accept | return none
    some <$> (← (← claim right).pruned).statement

/-- The function applied to variables. -/
def questionAbout (function : Name) : MetaM Expr := do
  let info ← getConstInfo function
  forallTelescope info.type fun xs _ => question #[] (mkAppN (.const function (info.levelParams.map .param)) xs)

/-- `e` with a fresh variable for each argument, except for the one at `kept`, which keeps its head.
That one's closed arguments stay too, such as the `1` of `n + 1`. -/
private partial def skeleton (e : Expr) (kept : Option Nat) (inner : Bool) (next : Expr → MetaM Expr) : MetaM Expr :=
  let arguments := e.getAppArgs
  let rec go (i : Nat) (built : Expr) : MetaM Expr := do
    let some argument := arguments[i]? | next built
    let parts ← dataIn argument
    if parts[0]? != some argument || inner && !parts.any (·.isFVar) then go (i + 1) (built.app argument)
    else if kept == some i then
      if parts.size == 1 then go (i + 1) (built.app argument) else skeleton argument none true (go (i + 1) <| built.app ·)
    else withLocalDeclD (← mkFreshUserName `head) (← inferType argument) (go (i + 1) <| built.app ·)
  go 0 e.getAppFn

/-- What to ask about a stuck goal: its calls, one call inside another, and its calls under its hypotheses. -/
def questions (stuck : Expr) (functions : Array Name) : T (Array Expr) := withClaim stuck fun claim _ => do
  let isCall (e : Expr) := e.isApp && functions.any e.isAppOf
  let terms := (← dataIn claim.conclusion) ++ (← claim.premises.flatMapM (dataIn ·))
  let mut found := #[]
  for term in terms do
    unless term.isApp && !(← isConstructorApp' term) do continue
    let arguments := term.getAppArgs
    let nested ← (Array.range arguments.size).filterM fun i =>
      return !arguments[i]!.isFVar && !arguments[i]!.isLambda && (isCall term || isCall arguments[i]!)
        && (← dataIn arguments[i]!)[0]? == some arguments[i]!
    for kept in nested.map some ++ (if isCall term then #[none] else #[]) do
      let asked ← skeleton term kept false (question #[])
      if ← isTypeCorrect asked then found := found.push asked
  let simple ← claim.premises.filterM fun p => return !p.isForall && (← weight p) ≤ 5
  let pairs := simple.zipIdx.flatMap fun (a, i) => (simple.extract 0 i).map (#[·, a])
  for conditions in simple.map (#[·]) ++ pairs.extract 0 3 do
    let known ← conditions.flatMapM (dataIn ·)
    for term in terms ++ known do
      let parts ← dataIn term
      let bound := (known.filter (·.isFVar)).toList.eraseDups
      let fit := if term.isFVar then conditions.size == 1 && bound.head? == some term && bound.length > 1
        else isCall term && parts.size ≤ 5 && !known.contains term && bound.countP parts.contains ≥ min 2 bound.length
      if fit then found := found.push (← question conditions term)
  return found

end Formalize.Discover
