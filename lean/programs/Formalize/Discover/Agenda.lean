import Formalize.Discover.Theory
/-!
Best-first search for lemmas. The smallest conjecture is tried next, whichever failure suggested it.
One that fails suggests more, and waits until a new lemma applies to a goal at which it was stuck.
-/
namespace Formalize.Discover
open Lean Meta Auto

/-- The hole's own goal, or a conjecture that has been tried. -/
structure Task where
  goal : MVarId
  /-- None for the hole's own goal. -/
  statement : Option Statement
  penalty : Nat
  failures : Array (Nat × Stuck) := #[]

inductive Idea
  | stuck (statement : Expr) (penalty : Nat)
  | conjecture (statement : Expr) (penalty : Nat)
  /-- A term to find an equation for, with the library's functions that the equation may use. -/
  | question (statement : Expr) (library : Array Name) (penalty : Nat)
  /-- The inductions that a waiting task has not had yet, or all of them with more case splits. -/
  | further (goal : MVarId) (thorough : Bool)

structure Agenda where
  /-- Each with its cost, which is about the number of symbols in the conjecture. -/
  ideas : Array (Nat × Idea) := #[]
  waiting : Array Task := #[]
  /-- The keys of the stuck goals, questions and conjectures that have been dealt with. -/
  seen : Std.HashSet (Nat × UInt64) := {}

abbrev A := StateRefT Agenda D

/-- The same for statements that differ only in the order of their variables or of their two sides. -/
def statementKey (statement : Expr) : MetaM UInt64 := withLCtx {} #[] <| forallTelescope statement fun _ conclusion => do
  let premises ← (← assumptions).mapM inferType
  let key (a b : Expr) :=
    let whole := mkAppN a (#[b] ++ premises)
    (Test.lowered (whole.abstract ((collectFVars {} whole).fvarIds.map .fvar))).hash
  let (left, right) := sides conclusion
  return min (key left right) (key right left)

def isNew (kind : Nat) (statement : Expr) : A Bool := do
  let key := (kind, ← statementKey statement)
  modifyGet fun a => (!a.seen.contains key, { a with seen := a.seen.insert key })

def statementWeight (statement : Expr) : MetaM Nat := withLCtx {} #[] <| forallTelescope statement fun _ conclusion => do
  (← assumptions).foldlM (fun sum h => do return sum + (← weight (← inferType h))) (← weight conclusion)

def plan (cost : Nat) (idea : Idea) : A Unit := modify fun a => { a with ideas := a.ideas.push (cost, idea) }

/-- `penalty` grows with the distance from the hole, and from the likeliest way to prove it. -/
def suggest (stuck : Expr) (penalty : Nat) : A Unit := do
  let functions := (← getThe Theory).words.functions
  for (conjecture, general) in ← experiment #[] (generalisations stuck) do
    -- What was not generalised is mostly a case of the goal itself, and no easier.
    plan ((← statementWeight conjecture) + penalty + (if general then 0 else 8) - 3) (.conjecture conjecture penalty)
  let library := standard.filter fun name => name == ``HAdd.hAdd || name != ``Eq && stuck.getUsedConstants.contains name
  for (question, nesting) in ← experiment #[] (questions stuck functions) do
    if ← isNew 1 question then
      plan ((← statementWeight question) + penalty + 3 * (nesting - 1)) (.question question library penalty)

/-- Makes the `wanted` attempts. If they fail, the task waits and its stuck goals go on the agenda. -/
def attack (task : Task) (wanted : Nat → Bool) (thorough := false) : A (Option Proof) := do
  modify fun a => { a with waiting := a.waiting.filter (·.goal != task.goal) }
  match ← induct (← getThe Theory).words task.goal thorough wanted with
  | .ok proof => return proof
  | .error fresh =>
    let failures := (task.failures.filter (!wanted ·.1) ++ fresh).insertionSort (·.1 < ·.1)
    modify fun a => { a with waiting := a.waiting.push { task with failures } }
    if ← expired then return none
    if task.statement.isNone then modifyThe Theory ({ · with nearest := (failures.extract 1).filterMap (·.2[0]?) })
    for (move, stucks) in fresh do
      for stuck in stucks, splits in [0:stucks.size] do
        -- The first shows what the induction lacks, and the last is the simplest.
        let narrowed := if splits == 0 then 0 else if splits + 1 == stucks.size then 1 else 3
        let penalty := task.penalty + (if move == 0 then 2 else move - 1) + narrowed
        if ← isNew 0 stuck then plan (penalty + 6) (.stuck stuck penalty)
    return none

/-- Whether the lemma's left side, or a hypothesis's, occurs in the stuck goal. -/
def applies (lemma stuck : Expr) : MetaM Bool := forallTelescope lemma fun xs conclusion => do
  let premises ← xs.filterMapM fun x => do if ← isProof x then some <$> inferType x else pure none
  return (premises.push conclusion).any fun p =>
    let trigger := (sides p).1
    trigger.isApp && (stuck.find? (isInstanceOf xs trigger)).isSome

/-- Attacks the task. If that gives a lemma, goes back to the tasks that it may help.
Returns a proof of the hole's own goal. -/
partial def pursue (task : Task) (wanted : Nat → Bool) (thorough := false) : A (Option Proof) := do
  let some proof ← attack task wanted thorough | return none
  let some statement := task.statement | return proof
  adopt statement proof
  for task in (← get).waiting.insertionSort (·.penalty < ·.penalty) do
    let some task := (← get).waiting.find? (·.goal == task.goal) | continue
    let helped ← task.failures.filterM fun (_, stucks) => stucks.anyM (applies statement.type ·)
    if helped.isEmpty || (← expired) then continue
    if let some proof ← pursue task ((helped.map (·.1)).contains ·) then return proof
  return none

/-- The conjecture as it would be written, unless it is known already or a longer test refutes it. -/
def worthProving? (conjecture : Expr) : D (Option (Statement × MVarId)) := do
  let words := (← get).words
  let some statement ← statement? (← withLCtx {} #[] (oriented conjecture words.functions)) | return none
  let goal ← goalOf statement.type
  if ← closes goal (Call.text ⟨"simp_all", words.lemmas ++ words.definitions⟩) 1500 then return none
  unless ← experiment false (survives conjecture (thorough := true)) do return none
  modify fun t => { t with log := t.log.push s!"trying {statement.text "_"}" }
  return some (statement, goal)

def answer (asked : Expr) (library : Array Name) : D (Array Expr) := do
  let left := asked.getForallBody.appArg!
  let functions := (← get).words.functions
  let own ← match left.getAppFn with
    | .const name _ => if left.getAppArgs.all (!·.isApp) then (·.push name) <$> simplerThan name else pure functions
    | _ => pure functions
  experiment #[] (answers asked (own ++ library) 2)

def Idea.follow (cost : Nat) : Idea → A (Option Proof)
  | .stuck statement penalty => suggest statement penalty *> pure none
  | .question asked library penalty => do
    for found in ← answer asked library do
      -- An equation that makes a term longer is less often the one that is missing.
      let longer := (← statementWeight found) - (← statementWeight asked)
      plan (cost + longer) (.conjecture found penalty)
    return none
  | .conjecture found penalty => do
    unless ← isNew 2 found do return none
    let some (statement, goal) ← worthProving? found | return none
    modifyThe Theory fun t => { t with unproved := t.unproved.push statement }
    plan (cost + 2) (.further goal false)
    plan (cost + 7) (.further goal true)
    pursue { goal, statement, penalty := penalty + 1 } (· ≤ 1)
  | .further goal thorough => do
    let some task := (← get).waiting.find? (·.goal == goal) | return none
    pursue task (fun attempt => thorough || task.failures.all (·.1 != attempt)) thorough

def explore (goal : MVarId) : D (Option Proof) := StateRefT'.run' (s := ({} : Agenda)) do
  discard <| isNew 2 (← statementOf goal)
  for cost in [11, 16, 24, 1000] do plan cost (.further goal true)
  if let some proof ← attack { goal, statement := none, penalty := 0 } fun _ => true then return proof
  -- The goal is no lemma for itself, in its simplified form either.
  for task in (← get).waiting do
    if let some simplified := task.failures[0]?.bind (·.2[0]?) then discard <| isNew 2 simplified
  while !(← expired) do
    let some ((cost, idea), best) := (← get).ideas.zipIdx.getMax? (·.1.1 > ·.1.1) | break
    modify fun a => { a with ideas := a.ideas.eraseIdxIfInBounds best }
    if let some proof ← idea.follow cost then return proof
  return none

end Formalize.Discover
