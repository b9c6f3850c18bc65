import Formalize.Auto.Moves
/-! A timed, iteratively deepened search over inductions, case splits and closing tactics. -/
namespace Formalize.Auto
open Lean Meta

/-- Equal for goals that differ only in the names of their variables. -/
def goalKey (goal : MVarId) : MetaM UInt64 := goal.withContext do
  let variables := (← hypotheses).map (·.toExpr)
  return (← formulas goal).foldl (fun key e => mixHash key (e.abstract variables).hash) 7

def closes (goal : MVarId) (tactic : String) (effort : Nat) : M Bool :=
  tentatively do return (← step goal tactic effort) matches some []

def close (goal : MVarId) (words : Vocabulary) (root : Bool) : M (Option Script) := do
  let erased := (← get).erased.size
  let accepted (script : Script) : M Bool := return !root || !(← read).refused.contains script.text
  let known ← goal.withContext <| tentatively do
    let some id := (← attempt (withReducible (findLocalDeclWithType? (← goal.getType)))).toOption.join | return none
    let decl ← id.getDecl
    return if ← isAccessible decl then some #[s!"exact {decl.userName}"] else none
  if let some (script : Script) := known then
    if ← accepted script <&&> closes goal script.text 1000 then return script
  for _ in [0:2] do
    for (tactic, effort) in ← goal.withContext (closers words root) do
      if ← accepted #[tactic] <&&> closes goal tactic effort then return some #[tactic]
    if (← get).erased.size == erased then break
  let simp ← goal.withContext (simpWith "simp_all" (words.definitions ++ words.lemmas))
  tentatively do
    let some [rest] ← step goal simp | return none
    for tactic in #["omega", "linarith", "ring"] do
      if ← accepted #[simp, tactic] <&&> closes rest tactic 2000 then return some #[simp, tactic]
    return none

mutual
/-- Proves each goal that `move` leaves. -/
partial def follow (words : Vocabulary) (goal : MVarId) (move : Move) (depth inductions : Nat) :
    M (Option Script) := tentatively do
  let some goals ← step goal move.tactic | return none
  if goals.length > 24 then return none
  let mut branches : Array Branch := #[]
  -- The last case is the likeliest to fail.
  for subgoal in goals.reverse do
    if (← instantiateMVars (← subgoal.getType)).hasExprMVar then return none
    let tag := match (← subgoal.getTag).eraseMacroScopes with | .str _ tag => tag | _ => "_"
    let (subgoal, names) ← nameVariables subgoal (if move.isInduction && move.alternatives then `ih else .anonymous)
    let some script ← search words subgoal depth inductions | return none
    branches := branches.push { tag := (Name.mkSimple tag).toString, names, script }
  let clean ← goal.withContext do (← hypotheses).allM (isAccessible ·)
  return compose move.tactic (move.alternatives && clean) branches.reverse

partial def split (words : Vocabulary) (goal : MVarId) (depth inductions : Nat) (root := false) :
    M (Option Script) := do
  let accepted (script : Script) : M Bool := return !root || !(← read).refused.contains script.text
  if (← instantiateMVars (← goal.getType)).cleanupAnnotations.isForall then
    return ← tentatively do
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
      let some script ← search words rest depth inductions | return none
      let script := #[s!"intro {Auto.words names}"] ++ script
      return if ← accepted script then some script else none
  let mut candidates ← moves goal words (inductions > 0)
  -- Unfolding first shows the `if`s and `match`es that `split` works on.
  unless words.definitions.isEmpty do
    let unfold ← goal.withContext (simpWith "simp only" words.definitions)
    candidates := candidates.push { tactic := s!"{unfold}\nsplit" }
  for move in candidates do
    if move.cost > depth || (← expired) then continue
    let left := if move.isInduction then inductions - 1 else inductions
    if let some script ← follow words goal move (depth - move.cost) left then
      if ← accepted script then return script
  return none

partial def search (words : Vocabulary) (goal : MVarId) (depth inductions : Nat) : M (Option Script) := do
  let key := mixHash (← goalKey goal) (hash words.lemmas)
  let names ← goal.withContext (return (← hypotheses).map (·.userName))
  if let some script := (← get).solved.get? (key, names) then return script
  let failed := (← get).failed[key]?
  if failed.any (· ≥ depth) then return none
  let mut result ← if failed.isNone then close goal words false else pure none
  if result.isNone && depth > 0 then result ← split words goal depth inductions
  modify fun s => match result with
    | some script => { s with solved := s.solved.insert (key, names) script }
    | none => { s with failed := s.failed.insert key depth }
  return result
end

def solve (goal : MVarId) (theorems : Array ConstantInfo) : M (Option Script) := do
  let words ← vocabulary goal theorems
  if let some script ← close goal words true then return script
  let (named, names) ← nameVariables goal
  for depth in [1:5] do
    if let some script ← split words named depth 2 (root := true) then
      return Branch.standalone { tag := "", names, script }
    if depth == 1 && (← read).library && !(← read).refused.contains "exact?" then
      if ← closes named "exact?" 200000 then return some #["exact?"]
  return none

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
