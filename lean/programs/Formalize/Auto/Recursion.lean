import Formalize.Auto.Moves
/-! What a function's equations say of its arguments, and so which variables keep a goal from unfolding. -/
namespace Formalize.Auto
open Lean Meta

partial def Pattern.of (e : Expr) : MetaM Pattern := do
  let some (info, arguments) ← constructorApp'? e | return .any
  return .constructor info.name (← (arguments.extract info.numParams).mapM Pattern.of)

/-- The terms that have to become constructors for `e` to match, or none if it never will. -/
partial def Pattern.awaited (pattern : Pattern) (e : Expr) : OptionT MetaM (Array Expr) := do
  let .constructor name fields := pattern | return #[]
  let view ← OptionT.lift (constructorApp'? e)
  let some (info, arguments) := view | return #[e]
  guard (info.name == name)
  (fields.zip (arguments.extract info.numParams)).flatMapM fun (field, argument) => field.awaited argument

def recursionOf (name : Name) : M Recursion := do
  if let some known := (← get).recursions[name]? then return known
  let mut found : Recursion := {}
  for equation in (← attempt (getEqnsFor? name)).toOption.join.getD #[] do
    found ← forallTelescope (← getConstInfo equation).type fun _ body => do
      let some (_, left, right) := body.eq? | return found
      let patterns := left.getAppArgs
      let positions (test : Expr → Expr → Bool) := (Array.range patterns.size).filter fun i =>
        (right.find? fun call => call.isAppOfArity name patterns.size && test (call.getArg! i) patterns[i]!).isSome
      return {
        equations := found.equations.push (← patterns.mapM (Pattern.of ·))
        varying := found.varying ++ positions (· != ·)
        growing := found.growing ++ positions (!·.occurs ·) }
  modify fun s => { s with recursions := s.recursions.insert name found }
  return found

/-- The calls in the formulas of the project's functions and of the library's recursive ones. -/
def unfoldableCalls (words : Vocabulary) (formulas : Array Expr) : M (Array Expr) := do
  let library ← (formulas.flatMap (·.getUsedConstants)).filterM (isRecursiveDefinition ·)
  callsIn (words.functions ++ library) formulas

/-- The variables that the calls wait for, once for each call that does. -/
def blockers (calls : Array Expr) : M (Array FVarId) := calls.flatMapM fun call => do
  let waits ← (← recursionOf call.getAppFn.constName!).equations.filterMapM fun patterns =>
    OptionT.run (m := MetaM) <| (patterns.zip call.getAppArgs).flatMapM fun (pattern, e) => pattern.awaited e
  -- What a function looks at first, it looks at in most equations.
  let variables := waits.flatten.filterMap (·.fvarId?)
  return (variables.insertionSort (variables.count · > variables.count ·)).toList.eraseDups.toArray

/-- The arguments that change from one recursive call to the next. -/
def varyingArguments (calls : Array Expr) : M (Array Expr) := calls.flatMapM fun call =>
  return (← recursionOf call.getAppFn.constName!).varying.filterMap (call.getAppArgs[·]?)

/-- The variables that an induction hypothesis will be needed for at other values. -/
def changingVariables (calls : Array Expr) : M (Array FVarId) := do
  let grown ← calls.flatMapM fun call =>
    return (← recursionOf call.getAppFn.constName!).growing.filterMap (call.getAppArgs[·]?)
  let own := (← varyingArguments calls).filter (!calls.contains ·)
  return ((grown ++ own).foldl collectFVars {}).fvarIds

end Formalize.Auto
