import Formalize.Auto.Search
import Formalize.Discover.Naming
/-! Lemma discovery: conjecture from the goals at which an induction is stuck, prove the conjectures, try again. -/
namespace Formalize.Discover
open Lean Meta Auto

structure Lemma where
  name : String
  statement : Statement
  proof : Proof

structure Theory where
  words : Vocabulary
  taken : Array String
  /-- Each may use those before it. -/
  lemmas : Array Lemma := #[]
  /-- The greatest depth at which each conjecture has been tried. -/
  tried : Std.HashMap Expr Nat := {}
  generalised : Std.HashMap Expr (Array Expr) := {}
  answers : Std.HashMap Expr (Option Expr) := {}
  /-- Where the hole's own goal was last stuck. -/
  nearest : Array Expr := #[]
  /-- Conjectures that survived testing and were not proved. -/
  unproved : Array Statement := #[]
  log : Array String := #[]
  table : IO.Ref Table
  tests : IO.Ref Test.State

abbrev D := StateRefT Theory M

def experiment (fallback : α) (action : E α) : D α := do
  if ← expired then return fallback
  let theory ← get
  return (← Test.quietly (withLCtx {} #[] (action theory.table theory.tests))).getD fallback

def goalOf (statement : Expr) : MetaM MVarId := do
  let goal ← mkFreshExprMVarAt {} #[] statement .syntheticOpaque
  return (← goal.mvarId!.introNP statement.getNumHeadForalls).2

/-- Declares a lemma, so that tactics can name it. Its text is checked once it is written out. -/
def adopt (statement : Statement) (proof : Proof) : D Unit := do
  let type := statement.type
  let name ← freeName (← withLCtx {} #[] (suggestedName type)) (← get).taken
  addDecl <| .axiomDecl {
    name := (← getCurrNamespace).str name, levelParams := (collectLevelParams {} type).params.toList, type, isUnsafe := false }
  let rewrites := !type.getForallBody.eq?.any (·.2.1.isBVar)
  modify fun t => { t with
    lemmas := t.lemmas.push { name, statement, proof }, log := t.log.push s!"proved {statement.text name}"
    unproved := t.unproved.filter (·.type != type)
    words := if rewrites then { t.words with lemmas := t.words.lemmas.push name }
      else { t.words with rules := t.words.rules.push name } }

/-- A conjecture that may take some time to work out, with the stuck goal that it is for. -/
structure Idea where
  size : Nat
  stuck : Expr
  conjecture : D (Option Expr)

def statementWeight (statement : Expr) : MetaM Nat := forallTelescope statement fun _ conclusion => do
  (← assumptions).foldlM (fun sum h => do return sum + (← weight (← inferType h))) (← weight conclusion)

/-- Smallest first. -/
def ideas (failures : Array Stuck) : D (Array Idea) := withLCtx {} #[] do
  let functions := (← get).words.functions
  let mut found : Array Idea := #[]
  let mut asked := #[]
  for stucks in failures, attempt in [0:failures.size] do
    for stuck in stucks.extract 0 3, narrowed in [0:3] do
      let penalty := attempt + 2 * narrowed
      let general ← ((← get).generalised[stuck]?.map pure).getD (experiment #[] (generalisations stuck))
      modify fun t => { t with generalised := t.generalised.insert stuck general }
      for conjecture in general do
        found := found.push ⟨(← statementWeight conjecture) + penalty, stuck, some <$> oriented conjecture functions⟩
      for question in ← experiment #[] (questions stuck functions) do
        if asked.contains question then continue
        asked := asked.push question
        found := found.push <| .mk ((← statementWeight question) + penalty + 2) stuck do
          if let some known := (← get).answers[question]? then return known
          let present := standard.filter fun name => name == ``HAdd.hAdd || name != ``Eq && stuck.getUsedConstants.contains name
          let answer ← experiment none (answer? question (functions ++ present) 2)
          modify fun t => { t with answers := t.answers.insert question answer }
          return answer
  return found.insertionSort (·.size < ·.size)

mutual
/-- Whether the conjecture has become a lemma, or none if it was not worth trying.
Its own proof may need lemmas to `depth` more levels. -/
partial def establish (conjecture : Expr) (depth : Nat) : D (Option Bool) := do
  if (← get).tried[conjecture]?.any (· ≥ depth) then return none
  let isNew := !(← get).tried.contains conjecture
  let settle (depth : Nat) : D Unit := modify fun t => { t with tried := t.tried.insert conjecture depth }
  settle 1000
  let some statement ← statement? conjecture | return none
  let goal ← goalOf statement.type
  let words := (← get).words
  if ← closes goal (Call.text ⟨"simp_all", words.definitions ++ words.lemmas⟩) 1500 then return none
  if ← pure isNew <&&> experiment true (not <$> survives conjecture (thorough := true)) then return none
  modify fun t => { t with log := t.log.push s!"trying {statement.text "_"}" }
  if let some proof ← prove goal depth then
    adopt statement proof
    return true
  settle depth
  if isNew then modify fun t => { t with unproved := t.unproved.push statement }
  return false

partial def prove (goal : MVarId) (depth : Nat) (root := false) : D (Option Proof) := do
  for _ in [0:if root then 12 else 4] do
    let failures ← match ← induct (← get).words goal (if root then 5 else 3) with
      | .ok proof => return proof
      | .error failures => pure failures
    if ← expired then break
    if root then modify ({ · with nearest := (failures.extract 1).filterMap (·[0]?) })
    if depth == 0 then break
    let known := (← get).lemmas.size
    let mut patience := if root then 8 else 4
    for idea in ← ideas failures do
      if patience == 0 || (← expired) then break
      match ← (← idea.conjecture).bindM (establish · (depth - 1)) with
      | some true => if (← close (← goalOf idea.stuck) (← get).words false).isSome then break
      | some false => patience := patience - 1
      | none => pure ()
    if (← get).lemmas.size == known then break
  return none
end

/-- Callees before their callers. -/
def inOrder (functions : Array Name) : MetaM (Array Name) := do
  let env ← getEnv
  let place (name : Name) := (((env.getModuleIdxFor? name).map (·.toNat)).getD env.header.modules.size,
    ((rangeOf? env name).map (·.pos.line)).getD 0)
  return functions.insertionSort fun a b => Prod.lexLt (place a) (place b)

/-- Looks for a closed form of each function, in the library's terms and those of simpler functions.
Where one is proved it replaces the definition, and all that Lean knows of those terms then applies. -/
def characterise : D Unit := do
  let functions ← inOrder (← get).words.functions
  for function in functions, position in [0:functions.size] do
    let count ← arity function
    if count == 0 then continue
    let simpler ← (← get).words.functions.filterM fun other =>
      return Prod.lexLt (← arity other, functions.idxOf other) (count, position)
    let some conjecture ← experiment none do answer? (← questionAbout function) (standard ++ simpler) 3 | continue
    unless (← establish conjecture 0) == some true do continue
    let words := (← get).words
    let index := words.functions.idxOf function
    modify ({ · with words := { words with
      functions := words.functions.eraseIdxIfInBounds index, definitions := words.definitions.eraseIdxIfInBounds index } })

def explore (goal : MVarId) : D (Option Proof) := do
  let whole ← statementOf goal
  modify fun t => { t with tried := t.tried.insert whole 1000 }
  [1, 2, 3, 4].findSomeM? (prove goal · (root := true))

/-- Gives `action` a share of the time. What failed for lack of time is not remembered as failed. -/
def during (ms : Nat) (action : D α) : D α := do
  let cancel ← timer ms
  try withTheReader Auto.Context ({ · with cancel }) action
  finally
    cancel.set
    modifyThe Auto.State ({ · with failed := {}, stuck := {}, grindable := {} })

/-- The lemmas that the script needs, however indirectly, each with its proof. -/
def writeOut (script : Script) : D (Array String) := do
  let mut scripts := script
  let mut texts := #[]
  for lemma in (← get).lemmas.reverse do
    unless scripts.mentions lemma.name do continue
    let own ← lemma.proof.write
    scripts := scripts ++ own
    texts := texts.push (Script.text (#[lemma.statement.text lemma.name ++ " := by"] ++ own.indent))
  return texts.reverse

def search (goal : MVarId) (ms : Nat) (closedForms : Bool) : D (Option Proof) := do
  let stop := (← IO.monoMsNow) + ms
  let original := (← get).words
  let share (percent : Nat) (action : D (Option Proof)) : D (Option Proof) := do
    during ((stop - (← IO.monoMsNow)) * percent / 100) action
  let blindly : D (Option Proof) := do
    let words := (← get).words
    if let some proof ← close goal words true then return proof
    deepen words goal
  let inLibraryTerms : D (Option Proof) := do
    characterise
    if (← get).words.functions == original.functions then return none
    if let some proof ← close goal (← get).words true then return proof
    explore goal
  let asDefined : D (Option Proof) := do
    modify ({ · with words := original, tried := {}, answers := {} })
    explore goal
  let stages := if ← original.functions.anyM (isRecursiveDefinition ·)
    then (if closedForms then [share 50 inLibraryTerms] else []) ++ [share 80 asDefined, share 100 blindly]
    else [share 70 blindly, share 100 asDefined]
  stages.findSomeM? id

/-- A proof of the hole with the lemmas that it needs or, failing that, what was learnt. -/
def run (project : Project) (request : Json) (hole : Hole) (cancel : IO.CancelToken) : IO Json := do
  let #[goal] := hole.goals | Auto.run project request hole cancel
  let ms ← field Nat request "ms"
  let name ← field String request "name"
  let reply ← atGoal project request goal cancel fun id theorems => do
    let theory : Theory := {
      words := ← vocabulary id theorems, taken := fieldD request "taken" #[], table := ← IO.mkRef {}, tests := ← IO.mkRef {} }
    StateRefT'.run' (s := theory) do
      -- Some of the time is kept for shortening the proof.
      let found ← search id (ms - min 3000 (ms / 5)) (fieldD request "closed_forms" true)
      let theory ← get
      let log := ("log", toJson theory.log)
      if let some proof := found then
        let script ← proof.write
        return Json.mkObj [("proof", script.text), ("lemmas", toJson (← writeOut script)), log]
      let stuck ← theory.nearest.toList.eraseDups.toArray.filterMapM (statement? ·)
      let unproved ← theory.unproved.mapM fun s => do
        return s.text (← freeName (← withLCtx {} #[] (suggestedName s.type)) theory.taken)
      return Json.mkObj [("proof", Json.null), log, ("conjectured", toJson unproved),
        ("proved", toJson (theory.lemmas.map fun lemma => lemma.statement.text lemma.name)),
        ("stuck", toJson (stuck.mapIdx fun i s => s.text s!"{name}_step{i + 1}"))]
  reply.getDM (throw (.userError "lemma discovery ended with an error"))

end Formalize.Discover
