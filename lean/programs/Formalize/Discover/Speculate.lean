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
      | .const a _, .const b _ => if a == b then bound else none
      | _, _ => if pattern == e then bound else none

/-- A left side to find an equation for is kept as the closed statement `∀ variables, conditions → left = left`. -/
def question (conditions : Array Expr) (left : Expr) : MetaM Expr := do
  Claim.statement ⟨conditions, ← mkEq left left⟩

partial def asProposition (e : Expr) : MetaM Expr := do
  match_expr e with
  | Decidable.decide p _ => return p
  | Bool.or a b => return mkOr (← asProposition a) (← asProposition b)
  | Bool.and a b => return mkAnd (← asProposition a) (← asProposition b)
  | Bool.not a => mkNot <$> asProposition a
  | Bool.true => return mkConst ``True
  | Bool.false => return mkConst ``False
  | _ => mkEq e (mkConst ``true)

/-- The simplest equation for the question that survives testing and does not rewrite for ever.
One that only permutes the variables says little, so the search goes on past it. -/
def answers (question : Expr) (functions : Array Name) (extra : Nat) : E (Array Expr) :=
  forallTelescope question fun xs body => do
    let asked := body.appArg!
    let relation ← isProp asked
    let some left ← if relation then decision? asked else pure asked | return #[]
    let size ← weight left
    let conditions ← (← assumptions).mapM (inferType ·)
    let variables := (← dataIn left).filter (·.isFVar)
    let claim (right : Expr) : MetaM Claim :=
      return ⟨conditions, ← equate asked (← (if relation then asProposition right else pure right))⟩
    let permutations ← IO.mkRef #[]
    let accept (right : Expr) : T Bool := do
      if right == left then return false
      let permutes := !left.isFVar && (right.find? (isInstanceOf variables left)).isSome
      if permutes then
        unless isInstanceOf variables left right && (← weight right) == size do return false
      -- Swapping the arguments, or rewriting just one, is a case of a smaller equation.
      if size > variables.size + 1 && left.getAppFn == right.getAppFn then
        if left.getAppArgs.all right.getAppArgs.contains then return false
        let inner := (← cores (← mkEq left right)).pop
        if ← inner.anyM (Claim.survives ⟨conditions, ·⟩) then return false
      unless ← (← claim right).survives do return false
      if permutes then permutations.modify (·.push right)
      return !permutes
    let limit := if conditions.isEmpty then min 7 (size + extra) else size
    let logic := if (← inferType left).isConstOf ``Bool then #[``Eq, ``or, ``and].filter (!functions.contains ·) else #[]
    let found ← equalTerm? xs left (functions ++ logic) limit accept
    (found.toArray ++ (← permutations.get).extract 0 1).mapM fun right => do (← (← claim right).pruned).statement

/-- The function applied to variables. -/
def questionAbout (function : Name) : MetaM Expr := do
  let info ← getConstInfo function
  forallTelescope info.type fun xs _ => question #[] (mkAppN (.const function (info.levelParams.map .param)) xs)

/-- `e` with a fresh variable for each argument, except along the path `kept`. Inner closed arguments
stay too, such as the `1` of `n + 1`. -/
private partial def skeleton (e : Expr) (kept : List Nat) (inner : Bool) (next : Expr → MetaM Expr) : MetaM Expr :=
  let arguments := e.getAppArgs
  let rec go (i : Nat) (built : Expr) : MetaM Expr := do
    let some argument := arguments[i]? | next built
    let parts ← dataIn argument
    if parts[0]? != some argument || inner && !parts.any (·.isFVar) then go (i + 1) (built.app argument)
    else if kept.head? == some i then
      if parts.size == 1 then go (i + 1) (built.app argument) else skeleton argument kept.tail true (go (i + 1) <| built.app ·)
    else withLocalDeclD (← mkFreshUserName `head) (← inferType argument) (go (i + 1) <| built.app ·)
  go 0 e.getAppFn

/-- The relations in a formula, other than equality. -/
partial def atoms (p : Expr) : Array Expr :=
  if p.isArrow then atoms p.bindingDomain! ++ atoms p.bindingBody!
  else if [``And, ``Or, ``Not, ``Iff].any p.isAppOf then p.getAppArgs.flatMap atoms
  else if p.isApp && !p.isEq then #[p] else #[]

/-- What to ask about a stuck goal: its calls, one call inside another, and its calls under its hypotheses.
Each comes with how deeply it nests. -/
def questions (stuck : Expr) (functions : Array Name) : T (Array (Expr × Nat)) := withClaim stuck fun claim _ => do
  let isCall (e : Expr) := e.isApp && functions.any e.isAppOf
  let terms := (← dataIn claim.conclusion) ++ (← claim.premises.flatMapM (dataIn ·))
  let mut found := #[]
  for term in terms ++ atoms claim.formula do
    unless term.isApp && !(← isConstructorApp' term) do continue
    let mut paths := if isCall term then #[[]] else #[]
    for (argument, i) in term.getAppArgs.zipIdx do
      unless !argument.isFVar && !argument.isLambda && (← dataIn argument)[0]? == some argument do continue
      if isCall term || isCall argument then paths := paths.push [i]
      if isCall term || isCall argument then paths := paths ++ (argument.getAppArgs.zipIdx.filter (isCall ·.1)).map ([i, ·.2])
    for kept in paths do
      let asked ← skeleton term kept false (question #[])
      if ← isTypeCorrect asked then found := found.push (asked, kept.length)
  let simple ← claim.premises.filterM fun p => return !p.isForall && (← weight p) ≤ 5
  let pairs := simple.zipIdx.flatMap fun (a, i) => (simple.extract 0 i).map (#[·, a])
  for conditions in simple.map (#[·]) ++ pairs.extract 0 3 do
    let known ← conditions.flatMapM (dataIn ·)
    for term in terms ++ known do
      let parts ← dataIn term
      let bound := (known.filter (·.isFVar)).toList.eraseDups
      let fit := if term.isFVar then conditions.size == 1 && bound.head? == some term && bound.length > 1
        else isCall term && parts.size ≤ 5 && !known.contains term && bound.countP parts.contains ≥ min 2 bound.length
      if fit then found := found.push (← question conditions term, 0)
  return found

end Formalize.Discover
