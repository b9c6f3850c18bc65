import Formalize.Protocol
/-! Computing with closed terms, within a fixed effort. Nothing here is trusted: it only guides a search. -/
namespace Formalize.Test
open Lean Meta

def quietly (action : MetaM α) : MetaM (Option α) := (·.toOption) <$> attempt action

/-- The kernel's evaluator cannot be stopped, and a user's function can grow like Ackermann's. -/
def bounded (effort : Nat) (action : MetaM α) : MetaM (Option α) :=
  let limit (c : Core.Context) := { c with maxHeartbeats := effort * 1000, maxRecDepth := c.currRecDepth + 1500 }
  quietly <| withTheReader Core.Context limit <| withCurrHeartbeats <| withTransparency .all action

def normal? (e : Expr) (effort := 400) : MetaM (Option Expr) := do
  let some value ← bounded effort (reduce e) | return none
  return value.replace fun e => if e.isConstOf ``Nat.zero then mkRawNatLit 0 else none

/-- Lets well-founded recursions that `e` reaches compute, by giving `whnf` their bodies to unfold. It changes the environment. -/
def exposeRecursions (e : Expr) : MetaM Unit := do
  let env ← getEnv
  let mut (seen, todo) : NameSet × List Name := ({}, e.getUsedConstants.toList)
  while seen.size < 1500 do
    let name :: rest := todo | break
    todo := rest
    let some (.defnInfo info) := env.find? name | continue
    if seen.contains name then continue
    seen := seen.insert name
    let written := (Elab.WF.eqnInfoExt.find? env name).map (·.value)
    todo := todo ++ (written.getD info.value).getUsedConstants.toList
    -- Numbers compute by themselves.
    if let some value := written.filter fun _ => name.getRoot != ``Nat then
      let name := mkSmartUnfoldingNameFor name
      discard <| quietly <| addDecl <| .defnDecl { info with name, value, all := [name] }

/-- `decide p`, if Lean knows how. -/
def decision? (p : Expr) : MetaM (Option Expr) := do
  if p.getUsedConstants.any [`Real, `Complex, `Set].contains then return none
  let some (some inst) ← quietly (synthInstance? (mkApp (mkConst ``Decidable) p)) | return none
  if inst.getUsedConstants.contains ``Classical.propDecidable then return none
  return mkApp2 (mkConst ``Decidable.decide) p inst

def truth? (decision : Expr) : MetaM (Option Bool) := do
  let some (.const name _) ← bounded 400 (whnf decision) | return none
  return if name == ``true then true else if name == ``false then false else none

/-- Compares normal forms, for types without `DecidableEq`. -/
partial def same? (a b : Expr) : MetaM (Option Bool) := do
  if a == b then return true
  if a.isLit && b.isLit then return false
  let (some left, some right) := (← isConstructorApp? a, ← isConstructorApp? b) | return none
  if left.name != right.name then return false
  let mut answer := some true
  for x in a.getAppArgs[left.numParams:], y in b.getAppArgs[left.numParams:] do
    if ← isProof x then continue
    match ← same? x y with
    | some false => return false
    | none => answer := none
    | some true => pure ()
  return answer

/-- Stands for the proof of a hypothesis that was found to hold. -/
def assumed (p : Expr) : Expr := mkApp (mkConst ``lcProof) p

end Formalize.Test
