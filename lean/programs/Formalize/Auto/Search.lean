import Formalize.Auto.Induct
/-! A timed, iteratively deepened search over inductions, case splits and closing tactics. -/
namespace Formalize.Auto
open Lean Meta

mutual
partial def split (words : Vocabulary) (goal : MVarId) (depth inductions : Nat) (root := false) :
    M (Except Unit Proof) := do
  let accepted (result : Except Unit Proof) : M (Option Proof) :=
    if root then result.toOption.bindM (·.unlessRefused) else pure result.toOption
  if (← instantiateMVars (← goal.getType)).cleanupAnnotations.isForall then
    return (← accepted (← introducing goal (search words · depth inductions))).elim (.error ()) .ok
  let mut candidates ← moves goal words (inductions > 0)
  -- Unfolding first shows the `if`s and `match`es that `split` works on.
  unless words.definitions.isEmpty do
    let unfold ← goal.withContext (simpWith "simp only" words.definitions)
    candidates := candidates.push { tactic := s!"{unfold.text}\nsplit" }
  for move in candidates do
    if move.cost > depth || (← expired) then continue
    let left := if move.isInduction then inductions - 1 else inductions
    if let some proof ← accepted (← follow goal move (search words · (depth - move.cost) left)) then return .ok proof
  return .error ()

partial def search (words : Vocabulary) (goal : MVarId) (depth inductions : Nat) : M (Except Unit Proof) := do
  let key := mixHash (← goalKey goal) (hash words)
  let failed := (← get).failed[key]?
  if failed.any (· ≥ depth) then return .error ()
  if failed.isNone then
    if let some proof ← close goal words false then return .ok proof
  let result ← if depth > 0 then split words goal depth inductions else pure (.error ())
  unless result.isOk do modify fun s => { s with failed := s.failed.insert key depth }
  return result
end

def fromLibrary (goal : MVarId) : M (Option Proof) := do
  unless (← read).library && !(← read).refused.contains "exact?" do return none
  return if ← closes goal "exact?" 200000 then some (pure #["exact?"]) else none

/-- Tries every move at every goal, which is slow but needs no function to steer it. -/
def deepen (words : Vocabulary) (goal : MVarId) : M (Option Proof) := do
  for depth in [1:5] do
    if let .ok proof ← naming goal (split words · depth 2 (root := true)) then return proof
    if depth == 1 then
      if let some proof ← fromLibrary goal then return proof
  return none

def solve (goal : MVarId) (theorems : Array ConstantInfo) : M (Option Script) := do
  let words ← vocabulary goal theorems
  let steered : M (Option Proof) := do (← induct words goal).toOption.bindM (·.unlessRefused)
  let found ← [close goal words true, steered, deepen words goal].findSomeM? id
  found.mapM (·.write)

/-- Runs a search at one goal of a hole. The request says what it may use. -/
def atGoal (project : Project) (request : Json) (goal : Goal) (cancel : IO.CancelToken)
    (search : MVarId → Array ConstantInfo → M (Option α)) : IO (Option α) :=
  goal.run fun id => withTheReader Core.Context ({ · with maxHeartbeats := 0 }) do
    let context : Context := {
      project, cancel, declaration := goal.context.parentDecl?
      avoided := nameSet (fieldD request "avoided" #[])
      library := fieldD request "library" true, refused := fieldD request "refused" #[] }
    let env ← getEnv
    let theorems := (fieldD request "offered" (#[] : Array String)).filterMap fun text =>
      env.find? (readName text) <|> env.find? (mkPrivateName env (readName text))
    return (← attempt ((search id theorems).run context |>.run' {})).toOption.join

/-- A proof of every goal of the hole, or null. -/
def run (project : Project) (request : Json) (hole : Hole) (cancel : IO.CancelToken) : IO Json := do
  let mut scripts : Array Script := #[]
  for goal in hole.goals do
    let found ← atGoal project request goal cancel fun id theorems => do
      if let some earlier ← scripts.findM? (closes id ·.text 20000) then return earlier
      solve id theorems
    let some script := found | return Json.mkObj [("proof", Json.null)]
    unless scripts.contains script do scripts := scripts.push script
  let script := if scripts.size == 1 then scripts[0]! else
    #["first"] ++ scripts.flatMap fun script =>
      (script.push "done").mapIdx fun i line => (if i == 0 then "| " else "  ") ++ line
  return Json.mkObj [("proof", script.text)]

end Formalize.Auto
