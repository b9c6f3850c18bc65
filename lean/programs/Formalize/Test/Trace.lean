import Formalize.Test.Falsify
/-! Running a statement's programs on sample inputs. -/
namespace Formalize.Test
open Lean Meta

/-- Assignments to `xs`, which may include hypotheses, with `Nat` for each type variable. -/
def assignments (xs : Array Expr) (count : Nat) (largest := 4) : T (Array (Array Expr)) := do
  let some property ← specialise (lowered (← mkForallFVars xs (mkConst ``False))) (mkConst ``Nat) | return #[]
  let mut found := #[]
  modify ({ · with fuel := 20 * count, deadline := (← processorMs) + 10 * count })
  for round in [0:20 * count] do
    if found.size == count then break
    let offer (_ : Nat) (type : Expr) (size : Nat) : T _ := return (← random type size).toArray.map (·, size)
    let some given ← property.extend offer (largest - round % 3) | continue
    let point := property.arguments.map (·.2.instantiateRev given)
    unless found.contains point do found := found.push point
  return found

/-- The right side of a function's definition, at a call. -/
def unfolded? (call : Expr) : MetaM (Option Expr) := do
  let env ← getEnv
  let .const name levels := call.getAppFn | return none
  let some (parameters, value) := (Elab.WF.eqnInfoExt.find? env name).map (fun info => (info.levelParams, info.value))
    <|> (Elab.Structural.eqnInfoExt.find? env name).map fun info => (info.levelParams, info.value) | return none
  return (value.instantiateLevelParams parameters levels).beta call.getAppArgs

/-- The arguments of a closed call, and of up to `fuel` tail calls that follow. -/
partial def trace (call : Expr) (fuel := 10) : MetaM (Array (Array Expr)) := do
  let isCall (e : Expr) := e.getAppFn == call.getAppFn
  let rec next (e : Expr) : MetaM Expr := do
    let e ← whnfCore e
    if isCall e then return e
    (← unfoldDefinition? e).elim (pure e) next
  let arguments ← call.getAppArgs.mapM fun e => do
    if ← isProof e <||> isType e <||> (return (← inferType e).isForall) then pure e else (·.getD e) <$> normal? e
  let some body ← unfolded? (mkAppN call.getAppFn arguments) | return #[]
  if fuel == 0 then return #[arguments]
  let some following := (← bounded 400 (next body)).filter isCall | return #[arguments]
  return #[arguments] ++ (← trace following (fuel - 1))

end Formalize.Test
