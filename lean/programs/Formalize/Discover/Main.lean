import Formalize.Auto.Main
import Formalize.Discover.Summarise
/-! Lemma discovery: the stages of the long search, and its report. -/
namespace Formalize.Discover
open Lean Meta Auto

/-- Looks for a closed form of each function, in the library's terms and those of simpler functions.
Where one is proved it replaces the definition, and all that Lean knows of those terms then applies. -/
def characterise : D Unit := do
  let env ← getEnv
  for function in (← get).words.functions.insertionSort (fun a b => (place env a).toList < (place env b).toList) do
    if (← arity function) == 0 then continue
    let simpler ← simplerThan function
    let #[conjecture] ← experiment #[] (do answers (← questionAbout function) (standard ++ simpler) 3) | continue
    let words := (← get).words
    let some (statement, goal) ← worthProving? conjecture | continue
    let .ok proof ← induct words goal (thorough := false) | continue
    adopt statement proof
    let text ← nameHere function
    modify fun t => { t with words := { t.words with
      functions := t.words.functions.erase function, definitions := t.words.definitions.erase text, rules := t.words.rules.erase text } }

/-- Gives `action` a share of the time. What failed for lack of time is not remembered as failed. -/
def stage (ms : Nat) (action : D α) : D α :=
  try during ms action finally modifyThe Auto.State ({ · with failed := {}, stuck := {}, grindable := {} })

def search (goal : MVarId) (ms : Nat) (closedForms : Bool) : D (Option Proof) := do
  let stop := (← processorMs) + ms
  let original := (← get).words
  let share (percent : Nat) (action : D (Option Proof)) : D (Option Proof) := do
    stage ((stop - (← processorMs)) * percent / 100) action
  let hammer : D (Option Proof) := do
    match ← Hammer.prove (← get).words goal with
    | .ok proof => return proof
    | .error left => modify (fun t => { t with nearest := t.nearest ++ left }); return none
  let blindly : D (Option Proof) := do
    let words := (← get).words
    if let some proof ← close goal words true then return proof
    withTheReader Auto.Context ({ · with library := false }) (deepen words goal)
  -- This goes first because it cannot be interrupted while it reads the library.
  let known : D (Option Proof) := fromLibrary goal
  let inLibraryTerms : D (Option Proof) := do
    characterise
    if (← get).words.functions == original.functions then return none
    if let some proof ← close goal (← get).words true then return proof
    if let some proof ← share 15 hammer then return proof
    explore goal
  let asDefined : D (Option Proof) := do
    modify ({ · with words := original })
    explore goal
  let mathematics ← original.isMathematics
  let (specification, recursive) := (← original.isSpecification goal, ← original.isRecursive)
  let lemmas := (if closedForms then [share 60 inLibraryTerms] else []) ++ [share 80 asDefined]
  let summarised := share 25 (summarise goal *> pure none)
  let stages := if mathematics then [share 100 hammer, share 60 blindly, share 100 asDefined]
    else if !recursive then (if specification then [] else [share 100 known]) ++ [share 70 hammer, share 60 blindly, share 100 asDefined]
    else if specification then [summarised, share 70 hammer] ++ lemmas ++ [share 100 hammer]
    else [share 100 known] ++ lemmas ++ [summarised, share 50 hammer, share 100 blindly]
  stages.findSomeM? id

/-- A proof of the hole with the lemmas that it needs or, failing that, what was learnt. -/
def run (project : Project) (request : Json) (hole : Hole) (cancel : IO.CancelToken) : IO Json := do
  let #[goal] := hole.goals | Auto.run project request hole cancel
  let ms ← field Nat request "ms"
  let name ← field String request "name"
  let reply ← atGoal project request goal cancel (neighbours := hole.neighbours) fun id theorems => do
    let theory : Theory := {
      words := ← vocabulary id theorems, taken := fieldD request "taken" #[], table := ← IO.mkRef {}, tests := ← IO.mkRef {} }
    StateRefT'.run' (s := theory) do
      let found ← search id ms (fieldD request "closed_forms" true)
      let theory ← get
      let log := ("log", toJson theory.log)
      if let some proof := found then
        return ← during shorteningMs do
          let script ← proof.write
          return Json.mkObj [("proof", script.text), ("lemmas", toJson (← writeOut hole.preamble script)), log]
      let stuck ← theory.nearest.toList.eraseDups.toArray.filterMapM (statement? ·)
      let unproved ← theory.unproved.mapM fun s => do
        return s.text (← freeName (← withLCtx {} #[] (suggestedName s.type)) theory.taken)
      return Json.mkObj [("proof", Json.null), log, ("conjectured", toJson unproved),
        ("proved", toJson (theory.lemmas.map fun lemma => lemma.statement.text lemma.name)),
        ("stuck", toJson (stuck.mapIdx fun i s => s.text s!"{name}_step{i + 1}"))]
  reply.getDM (throw (.userError "lemma discovery ended with an error"))

end Formalize.Discover
