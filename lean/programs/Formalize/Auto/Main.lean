import Formalize.Hammer.Main
/-! Which searches a goal gets, and the request for a proof. -/
namespace Formalize.Auto
open Lean Meta

def solve (goal : MVarId) (theorems : Array ConstantInfo) : M (Option Script) := do
  let words ← vocabulary goal theorems
  let steered : M (Option Proof) := do (← induct words goal).toOption.bindM (·.unlessRefused)
  let hammer := (·.toOption) <$> Hammer.prove words goal
  let first := if ← words.isMathematics <||> words.isSpecification goal then [hammer] else [close goal words true, steered]
  (← (first ++ [deepen words goal]).findSomeM? id).mapM (during shorteningMs ·.write)

/-- Runs a search at one goal of a hole. The request says what it may use. -/
def atGoal (project : Project) (request : Json) (goal : Goal) (cancel : IO.CancelToken)
    (search : MVarId → Array ConstantInfo → M (Option α)) (neighbours : Array Neighbour := #[]) : IO (Option α) :=
  goal.run fun id => withTheReader Core.Context ({ · with maxHeartbeats := 0 }) <| withOptions (·.set ownName (userName (goal.context.parentDecl?.getD .anonymous))) do
    let context : Context := {
      project, cancel, neighbours, declaration := goal.context.parentDecl?
      avoided := nameSet (fieldD request "avoided" #[])
      library := fieldD request "library" true, refused := fieldD request "refused" #[] }
    let env ← getEnv
    let theorems := (fieldD request "offered" (#[] : Array String)).filterMap fun text =>
      env.find? (readName text) <|> env.find? (mkPrivateName env (readName text))
    -- Otherwise a proof could name the theorem itself.
    let id ← id.tryClearMany ((← getLCtx).decls.toArray.filterMap fun decl => (decl.filter (·.isAuxDecl)).map (·.fvarId))
    return (← id.withContext <| attempt ((search id theorems).run context |>.run' {})).toOption.join

/-- A proof of every goal of the hole, or null. -/
def run (project : Project) (request : Json) (hole : Hole) (cancel : IO.CancelToken) : IO Json := do
  let mut scripts : Array Script := #[]
  for goal in hole.goals do
    let found ← atGoal project request goal cancel (neighbours := hole.neighbours) fun id theorems => do
      if let some earlier ← scripts.findM? (closes id ·.text 20000) then return earlier
      solve id theorems
    let some script := found | return Json.mkObj [("proof", Json.null)]
    unless scripts.contains script do scripts := scripts.push script
  let script := if scripts.size == 1 then scripts[0]! else
    #["first"] ++ scripts.flatMap fun script =>
      (script.push "done").mapIdx fun i line => (if i == 0 then "| " else "  ") ++ line
  return Json.mkObj [("proof", script.text)]

end Formalize.Auto
