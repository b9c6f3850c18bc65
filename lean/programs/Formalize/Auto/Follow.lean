import Formalize.Auto.Close
import Formalize.Auto.Moves
/-! Making a move, and putting the proofs of its goals together. -/
namespace Formalize.Auto
open Lean Meta

/-- Remembers proofs. A script names variables, so it fits only a goal with the same names. -/
def remembered (goal : MVarId) (prove : M (Except α Proof)) : M (Except α Proof) := do
  let key := (← goalKey goal, ← goal.withContext (return (← hypotheses).map (·.userName)))
  if let some proof := (← get).solved[key]? then return .ok proof
  let result ← prove
  if let .ok proof := result then modify fun s => { s with solved := s.solved.insert key proof }
  return result

/-- `move <;> tactic`, if the tactic of one branch serves for all. -/
def uniform? (goal : MVarId) (move : Move) (branches : Array Branch) : M (Option Script) := do
  unless branches.size > 1 && branches.all (·.script.size ≤ 2) do return none
  let candidates := (branches.filter fun b => !b.isNamed && !b.script.any (·.endsWith " with")).map (" <;> ".intercalate ·.script.toList) |>.insertionSort (·.length > ·.length)
  let general := if branches.size > 2 && candidates.any (·.startsWith "grind") then #["grind"] else #[]
  (candidates.extract 0 1 ++ general).findSomeM? fun tactic => do
    let script := compose move.tactic false (branches.map fun _ => { tag := "", names := #[], script := #[tactic] })
    return if script.back!.length < 90 && (← closes goal script.text 10000) then some script else none

/-- The goals that `move` leaves, with their new variables named. -/
def branches? (goal : MVarId) (move : Move) : OptionT M (Array (MVarId × Branch)) := do
  let goals ← OptionT.mk (step goal move.tactic move.effort)
  guard (goals.length ≤ 24)
  goals.toArray.mapM fun subgoal => do
    guard !(← instantiateMVars (← subgoal.getType)).hasExprMVar
    let tag := match (← subgoal.getTag).eraseMacroScopes with | .str _ tag => tag | _ => "_"
    let subgoal ← ((move.spent.bind (← subgoal.getDecl).lctx.findFromUserName?).map (subgoal.tryClear ·.fvarId)).getD (pure subgoal)
    let (subgoal, names) ← nameVariables subgoal (if move.isInduction && move.alternatives then `ih else .anonymous)
    return (subgoal, { tag := (Name.mkSimple tag).toString, names, script := #[] })

def layOut (goal : MVarId) (move : Move) (proofs : Array (Branch × Proof)) : M Script := do
  let clean ← goal.withContext do (← hypotheses).allM (isAccessible ·)
  let branches ← proofs.mapM fun (branch, proof) => do
    let script ← proof.write
    -- It was found without the spent fact, and a long one may not work beside it.
    return { branch with script := (move.spent.filter fun _ => script.size > 5).toArray.map (s!"clear {·}") ++ script }
  return (← uniform? goal move branches).getD (compose move.tactic (move.alternatives && clean) branches)

/-- Proves each goal that `move` leaves, or says why the first one failed. -/
def follow [Inhabited α] (goal : MVarId) (move : Move) (prove : MVarId → M (Except α Proof)) :
    M (Except α Proof) := do
  let proved : Except α (Array (Branch × Proof)) ← tentatively <| ExceptT.run do
    let some goals ← (branches? goal move).run | throwThe α default
    -- The last case is the likeliest to fail.
    goals.reverse.mapM fun (subgoal, branch) => return (branch, ← ExceptT.mk (remembered subgoal (prove subgoal)))
  match proved with
  | .error reason => return .error reason
  | .ok proofs => .ok <$> deferred (layOut goal move proofs.reverse)

/-- Introduces and names all that the goal assumes. -/
def introduce (goal : MVarId) : MetaM (MVarId × Array String) := do
  let (variables, rest) ← goal.intros
  variables.foldlM (init := (rest, #[])) fun (rest, names) id => rest.withContext do
    let own := (← id.getUserName).eraseMacroScopes
    let free := ((← getLCtx).findFromUserName? own).isNone && !(← isProp (← id.getType))
    let name ← if free then pure own.toString else freshName (← id.getType) own names
    return (← rest.rename id (readName name), names.push name)

/-- Introduces what there is, and then proves the goal. -/
def introducing (goal : MVarId) (prove : MVarId → M (Except α Proof)) : M (Except α Proof) := tentatively do
  unless (← instantiateMVars (← goal.getType)).cleanupAnnotations.isForall do return ← prove goal
  let (rest, names) ← introduce goal
  return (← prove rest).map fun proof => (#[s!"intro {words names}"] ++ ·) <$> proof

/-- Names the goal's inaccessible variables, and then proves it. -/
def naming (goal : MVarId) (prove : MVarId → M (Except α Proof)) : M (Except α Proof) := tentatively do
  let (named, names) ← nameVariables goal
  return (← prove named).map fun proof => (Branch.standalone { tag := "", names, script := · }) <$> proof

end Formalize.Auto
