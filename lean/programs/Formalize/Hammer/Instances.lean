import Formalize.Hammer.Normalise
/-! Instantiating universal hypotheses at the goal's own terms, and at small numbers. -/
namespace Formalize.Hammer
open Lean Meta Auto Algebra

def isCall (e : Expr) : Bool := e.isApp && e.getAppFn.isFVar

/-- The arguments at which the goal calls its unknown functions. -/
def View.arguments (v : View) : MetaM (Array Expr) :=
  return (← parts v.formulas isCall).flatMap (·.getAppArgs) |>.toList.eraseDups.toArray

/-- Values for `x` that make an argument in `body` one of the goal's, where the argument is linear in `x`. -/
def matching (x body : Expr) (arguments : Array Expr) : MetaM (Array String) := do
  let patterns := (← parts #[body] isCall).flatMap (·.getAppArgs) |>.filter (·.containsFVar x.fvarId!)
  let type ← inferType x
  arguments.flatMapM fun argument => do
    unless (← inferType argument) == type do return #[]
    patterns.filterMapM fun pattern => do
      if pattern == x then return ← spelt? argument
      unless (collectFVars {} pattern).fvarIds.size == 1 do return none
      return (← solved? x pattern argument).filter fun text => !(type.isConstOf ``Nat && text.contains '-' || Test.isWhole type && text.contains '/')

def distinct (items : Array String) : Array String := items.toList.eraseDups.toArray

/-- The choices for each of a hypothesis's variables. A `wide` choice also has terms that match nothing. -/
def choices (v : View) (fact : Hypothesis) (wide : Bool) : MetaM (Array (Array String)) := do
  let arguments ← v.arguments
  let numbers ← arguments.filterMapM (Test.number? ·)
  let terms ← parts v.formulas fun e => e.isFVar || e.isApp && e.hasFVar
  forallTelescope fact.type fun xs body => do
    let xs ← xs.filterM fun x => return !(← isProof x)
    xs.mapM fun x => do
      let type ← inferType x
      let same ← (← terms.filterM fun e => return (← inferType e) == type).insertionSort (·.approxDepth < ·.approxDepth) |>.filterMapM (spelt? ·)
      let matched ← matching x body arguments
      unless Test.isNumeric type && !has body [``GetElem.getElem, ``GetElem?.getElem?, ``GetElem?.getElem!] do return distinct (matched ++ same)
      let last := numbers.foldl max 0
      -- A recurrence is unrolled as far as the goal looks.
      let unrolled := if type.isConstOf ``Nat && xs.size == 1 && last ≤ 24 && arguments.all (!·.hasFVar) then (Array.range (last.num.toNat + 1)).map toString else #[]
      let small := if type.isConstOf ``Nat then #["0", "1", "2"] else #["0", "1", "-1", "2"]
      let ratios := if xs.size == 1 || Test.isWhole type then #[] else numbers.flatMap fun a => (numbers.filter fun b => b != a && b != 0).map (numeral <| a / ·)
      let variables := (v.variables.filter (·.type == type)).map (·.userName.toString)
      return distinct (if wide then matched ++ ratios ++ small ++ variables else unrolled ++ matched)

def instances (wide : Bool) (v : View) : M (Array Offer) := do
  let mut terms := #[]
  for fact in v.facts do
    unless fact.type.isForall && fact.type.bindingBody!.hasLooseBVars && (← defined? fact.type).isNone do continue
    let choices ← choices v fact wide
    let each := if choices.size == 1 then (if wide then 6 else 25) else if choices.size == 2 then 4 else 2
    let tuples := choices.foldl (fun tuples values => tuples.flatMap fun tuple => (values.extract 0 each).map tuple.push) #[#[]]
    let kinds : Array Bool ← forallTelescope fact.type fun xs _ => xs.mapM (isProof ·)
    let explicit ← forallTelescope fact.type fun xs _ => xs.allM (·.fvarId!.getBinderInfo <&> (·.isExplicit))
    for tuple in tuples.extract 0 25 do
      let shown := if tuple.any (·.toList.any Char.isAlpha) then "(by grind)" else "(by norm_num)"
      let (arguments, _) := kinds.foldl (init := (#[], 0)) fun (found, i) proof =>
        if proof then (found.push shown, i) else (found.push (parenthesised tuple[i]!), i + 1)
      let head := if explicit then fact.name else s!"@{fact.name}"
      -- Where a last condition cannot be shown, it stays in the new fact.
      let usable ← #[arguments, arguments.popWhile (· == shown)].toList.eraseDups.findM? fun arguments => tentatively do
        let some [next] ← step v.goal s!"have := {head} {words arguments}" 1500 | return false
        let added ← next.withContext do instantiateMVars (← getLCtx).lastDecl.get!.type
        return !v.facts.any (·.type == added) && !(added.isForall && !added.bindingDomain!.hasFVar)
      terms := terms ++ usable.toArray.map (s!"{head} {words ·}")
  if terms.isEmpty then return #[]
  terms := terms.extract 0 40
  let names ← freshNames terms.size
  let lines := names.zipWith (s!"have {·} := {·}") terms
  let numeric := terms.any (·.toList.any fun c => c.isDigit)
  return when numeric #[move (Script.text (lines.push s!"norm_num at {words names}")) 0 (effort := 30000)] ++ #[move (Script.text lines) (if numeric then 3 else 0) (effort := 20000)]

/-- Takes what a hypothesis such as `∀ a, ∃ b, …` gives for a term of the goal, even if a definition hides that form. -/
def choosing (v : View) : M (Array Offer) := do
  let terms := (← parts (v.variables.reverse.map (·.toExpr) ++ v.formulas) fun e => e.isFVar || isCall e)
  v.facts.flatMapM fun fact => do
    let .forallE _ domain body .default ← whnf fact.type | return #[]
    unless body.hasLooseBVars && !Test.isNumeric domain do return #[]
    let fitting ← terms.filterM fun e => return (← inferType e) == domain
    (fitting.extract 0 3).zipIdx.filterMapM fun (term, place) => do
      let given ← whnf (body.instantiate1 term)
      let some text ← spelt? term | return none
      unless given.isAppOf ``Exists do return none
      return move s!"obtain ⟨{", ".intercalate (← pattern given #[]).1.toList}⟩ := {fact.name} {parenthesised text}" place

end Formalize.Hammer
