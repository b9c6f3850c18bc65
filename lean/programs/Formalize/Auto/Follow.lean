import Formalize.Auto.Close
import Formalize.Auto.Moves
/-! Making a move, and putting the proofs of its goals together. -/
namespace Formalize.Auto
open Lean Meta

/-- Equal for goals that differ only in the names of their variables. -/
def goalKey (goal : MVarId) : MetaM UInt64 := goal.withContext do
  let variables := (← hypotheses).map (·.toExpr)
  return (← formulas goal).foldl (fun key e => mixHash key (e.abstract variables).hash) 7

/-- Remembers proofs. A script names variables, so it fits only a goal with the same names. -/
def remembered (goal : MVarId) (prove : M (Except α Proof)) : M (Except α Proof) := do
  let key := (← goalKey goal, ← goal.withContext (return (← hypotheses).map (·.userName)))
  if let some proof := (← get).solved[key]? then return .ok proof
  let result ← prove
  if let .ok proof := result then modify fun s => { s with solved := s.solved.insert key proof }
  return result

/-- `move <;> tactic`, if the tactic of one branch serves for all. -/
def uniform? (goal : MVarId) (move : Move) (branches : Array Branch) : M (Option Script) := do
  unless branches.size > 1 && branches.all (·.script.size == 1) do return none
  let candidates := (branches.filter (!·.isNamed)).map (·.script[0]!) |>.insertionSort (·.length > ·.length)
  let some tactic := candidates[0]? | return none
  let script := compose move.tactic false (branches.map fun _ => { tag := "", names := #[], script := #[tactic] })
  return if script.back!.length < 90 && (← closes goal script.text 10000) then some script else none

/-- Proves each goal that `move` leaves, or says why the first one failed. -/
def follow [Inhabited α] (goal : MVarId) (move : Move) (prove : MVarId → M (Except α Proof)) :
    M (Except α Proof) := do
  let proved : Except α (Array (Branch × Proof)) ← tentatively <| ExceptT.run do
    let some goals ← step goal move.tactic | throwThe α default
    if goals.length > 24 then throwThe α default
    -- The last case is the likeliest to fail.
    goals.toArray.reverse.mapM fun subgoal => do
      if (← instantiateMVars (← subgoal.getType)).hasExprMVar then throwThe α default
      let tag := match (← subgoal.getTag).eraseMacroScopes with | .str _ tag => tag | _ => "_"
      let (subgoal, names) ← nameVariables subgoal (if move.isInduction && move.alternatives then `ih else .anonymous)
      let proof ← ExceptT.mk (remembered subgoal (prove subgoal))
      return ({ tag := (Name.mkSimple tag).toString, names, script := #[] }, proof)
  match proved with
  | .error reason => return .error reason
  | .ok proofs =>
    let clean ← goal.withContext do (← hypotheses).allM (isAccessible ·)
    .ok <$> deferred do
      let branches ← proofs.reverse.mapM fun (branch, proof) => return { branch with script := ← proof.write }
      return (← uniform? goal move branches).getD (compose move.tactic (move.alternatives && clean) branches)

/-- Introduces and names all that the goal assumes, if anything, and then proves it. -/
def introducing (goal : MVarId) (prove : MVarId → M (Except α Proof)) : M (Except α Proof) := tentatively do
  unless (← instantiateMVars (← goal.getType)).cleanupAnnotations.isForall do return ← prove goal
  let (variables, rest) ← goal.intros
  let mut rest := rest
  let mut names := #[]
  for id in variables do
    let name ← rest.withContext do
      let own := (← id.getUserName).eraseMacroScopes
      let free := ((← getLCtx).findFromUserName? own).isNone && !(← isProp (← id.getType))
      if free then pure own.toString else freshName (← id.getType) own names
    names := names.push name
    rest ← rest.rename id (readName name)
  return (← prove rest).map fun proof => (#[s!"intro {words names}"] ++ ·) <$> proof

/-- Names the goal's inaccessible variables, and then proves it. -/
def naming (goal : MVarId) (prove : MVarId → M (Except α Proof)) : M (Except α Proof) := tentatively do
  let (named, names) ← nameVariables goal
  return (← prove named).map fun proof => (Branch.standalone { tag := "", names, script := · }) <$> proof

end Formalize.Auto
