import Formalize.Hammer.Conjecture
import Formalize.Hammer.Indices
import Formalize.Test.Invariant
/-! Rules that claim what holds throughout a recursion. -/
namespace Formalize.Hammer
open Lean Meta Auto

/-- Other wordings of a formula, in which `all`, `any` and folds are quantifiers and lists. -/
def wordings (words : Vocabulary) (p : Expr) : M (Array Expr) := do
  let p ← spelledOut words p
  let others ← (#[elementwise.toArray] ++ when (has p [``List.reverse]) #[byPlace #[p]]).filterMapM fun lemmas => do
    let some [goal] ← step (← mkFreshExprSyntheticOpaqueMVar p).mvarId! (Call.text ⟨"simp only", lemmas⟩) | return none
    instantiateMVars (← goal.getType)
  return #[p] ++ others

/-- Puts variables for the arguments that change from call to call. -/
def withLoop (v : View) (call : Expr) (action : Loop → M (Array Offer)) : M (Array Offer) := do
  let varying := (← recursionOf call.getAppFn.constName!).varying.toList.eraseDups.toArray.qsort (· < ·)
  let places ← varying.filterM fun place => not <$> isProof (call.getArg! place)
  let parameters ← forallTelescope (← inferType call.getAppFn) fun xs _ => xs.mapM (·.fvarId!.getUserName)
  let start := places.map call.getArg!
  let mut declarations : Array (Name × Expr) := #[]
  for place in places, value in start do
    let (own, type) := (parameters[place]!, ← instantiateMVars (← inferType value))
    let taken := declarations.map (·.1.toString)
    let free := !own.hasMacroScopes && !taken.contains own.toString && ((← getLCtx).findFromUserName? own).isNone
    declarations := declarations.push (← if free then pure own else readName <$> freshName type .anonymous taken, type)
  withLocalDeclsDND declarations fun state => do
    let general := mkAppN call.getAppFn ((places.zip state).foldl (fun all (place, x) => all.set! place x) call.getAppArgs)
    unless ← isTypeCorrect (substituted v.target call general) do return #[]
    withLocalDeclD (← mkFreshUserName `result) (← inferType call) fun result => do
      action {
        call := general, state, start, result, inputs := v.variables.map (·.toExpr)
        promises := ← wordings v.words (substituted v.target call result), premises := ← v.facts.mapM (spelledOut v.words ·.type) }

def Loop.claims (loop : Loop) (v : View) (count : Nat) : M (Array Offer) := do
  let given := ((← hypotheses).map (·.toExpr)).takeWhile (!loop.state.contains ·)
  let target := substituted v.target (loop.call.replaceFVars loop.state loop.start) loop.call
  let (guesses, cancel, deadline) := (← loop.guesses, (← read).cancel, (← processorMs) + 10000)
  let stop : IO Bool := cancel.isSet <||> return (← processorMs) > deadline
  let found ← (Test.invariants given loop.state loop.start loop.call target guesses count stop).run' {}
  found.zipIdx.filterMapM fun (invariants, place) => do
    return (← readable? (← mkForallFVars loop.state (← invariants.foldrM (mkArrow · ·) target))).map (⟨place, .claim "have key" ·⟩)

/-- The loops that are due. One that is given another's result waits until that has ended. -/
def View.recursiveCalls (v : View) : M (Array Expr) := do
  let (claimed, followed) := (v.history.count `invariants, v.history.count `recursion)
  if v.history.contains `closedForms || claimed != followed || claimed > 2 then return #[]
  let calls ← v.loops #[v.target]
  let isNew (call : Expr) := claimed == 0 || !v.facts.any fun fact => Hammer.has fact.type [call.getAppFn.constName!]
  return (calls.filter fun call => isNew call && !calls.any fun inner => inner != call && inner.occurs call).extract 0 2

/-- Whether the specification is still whole. -/
def View.isFolded (v : View) : Bool := v.isRoot || v.history.contains `abstracting || v.words.functions.any v.target.isAppOf

/-- Claims `count` invariants in turn. -/
def invariants (count : Nat) (v : View) : M (Array Offer) := do
  let env ← getEnv
  (← v.recursiveCalls).flatMapM fun call => do
    -- The condition under which the loop runs comes first.
    let guarded := v.isFolded && (v.target.find? fun e => ((e.isIte || e.isDIte) && !call.occurs (e.getArg! 1) || isMatcherAppCore env e) && call.occurs e).isSome
    let chosen := (← varyingArguments #[call]).any (has · [``ite])
    if guarded || chosen || (← recursionOf call.getAppFn.constName!).growing.isEmpty then return #[]
    withLoop v call (·.claims v count)

/-- Once an invariant is claimed, it only remains to show that it holds at the start and after each step. -/
def preservation (v : View) : M (Array Offer) := do
  unless v.history.contains `invariants && !v.target.isForall do return #[]
  let fitting := v.facts.filter fun fact => fact.type.isForall && fact.type.getForallBody.getAppFn == v.target.getAppFn
    && has fact.type.getForallBody v.words.functions.toList
  return fitting.map fun fact => ⟨0, .insist { tactic := s!"apply {fact.name}", spent := readName fact.name }⟩

/-- Where the loop has ended, each part of the specification is shown by itself. -/
def ending (v : View) : M (Array Offer) := do
  unless v.history.contains `invariants && v.history.contains `recursion && (← v.loops #[v.target]).isEmpty do return #[]
  let predicates ← v.words.predicates
  if predicates.any v.target.isAppOf then return #[commit (Call.text ⟨"simp only", ← predicates.mapM (nameHere ·)⟩)]
  return when ([``And, ``Iff].any v.target.isAppOf) #[commit "constructor"] ++ when v.target.isIte #[commit "split"]

/-- A function of a count may give the specification's own term for that many elements. -/
def closedForms (v : View) : M (Array Offer) := do
  (← v.recursiveCalls).flatMapM (withLoop v · fun loop => withoutModifyingEnv do
    let (#[count], #[start]) := (loop.state, loop.start) | return #[]
    unless (← inferType count).isConstOf ``Nat && !start.isFVar do return #[]
    Test.exposeRecursions loop.call
    for guess in ← loop.totals #[loop.call] #[count] do
      let some claim ← Test.quietly (do mkForallFVars #[count] (← mkArrow (← mkLE count start) (← guess))) | continue
      if ← isFalse (← v.goal.withContext (mkFreshExprSyntheticOpaqueMVar claim)).mvarId! then continue
      return (← readable? claim).toArray.map (⟨0, .claim "have key" ·⟩)
    return #[])

end Formalize.Hammer
