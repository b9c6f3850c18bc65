import Formalize.Auto.Statement
/-! Which of the project's definitions and theorems to hand to a tactic. -/
namespace Formalize.Auto
open Lean Meta

/-- The project's definitions and theorems that bear on a goal, as they are written here. -/
structure Vocabulary where
  functions : Array Name := #[]
  definitions : Array String := #[]
  lemmas : Array String := #[]
  /-- The definitions less the auxiliary ones that a lemma speaks of. Unfolding those defeats the lemma. -/
  outer : Array String := #[]
  /-- What only `grind` can use, such as the constructors of the project's inductive predicates. -/
  rules : Array String := #[]
  deriving Hashable

def isUnfoldable (name : Name) : M Bool := do
  let env ← getEnv
  let some (.defnInfo info) := env.find? name | return false
  return (← read).project.owns env name && !(userName name).isInternalDetail && !isAuxRecursor env name
    && !isNoConfusion env name && !env.isProjectionFn name && !(← isInstance name)
    && !(← isProp info.type) && !name.hasMacroScopes

/-- The project's constants that the goal mentions, then those that their definitions mention. -/
def subjects (goal : MVarId) : M (Array Name) := do
  let env ← getEnv
  let own := (← read).project.owns env
  let mut found : Array Name := #[]
  let mut todo := (← formulas goal).flatMap (·.getUsedConstants) |>.toList
  while found.size < 60 do
    let name :: rest := todo | break
    todo := rest
    if found.contains name || !own name then continue
    found := found.push name
    if let some (.defnInfo info) := env.find? name then todo := todo ++ info.value.getUsedConstants.toList
  return found

def vocabulary (goal : MVarId) (theorems : Array ConstantInfo) : M Vocabulary := goal.withContext do
  let env ← getEnv
  let own := (← read).project.owns env
  let subjects ← subjects goal
  let functions := (← subjects.filterM isUnfoldable).extract 0 16
  let present := (← formulas goal).flatMap (·.getUsedConstants)
  -- A theorem is of use if it speaks of the goal's subjects, and of little else.
  let scored := theorems.filterMap fun info =>
    let (ours, library) := info.type.getUsedConstants.partition own
    let shared := ours.filter (subjects.contains ·)
    let foreign := ours.filter fun n => !subjects.contains n && env.find? n matches some (.defnInfo _)
    let overlap := 10 * (library.filter present.contains).size / (library.size + 1)
    if foreign.size > 1 || shared.isEmpty && (!ours.isEmpty || overlap < 7) then none
    else some (info.name, 10 * shared.size + 5 * (ours.filter present.contains).size + overlap - 20 * foreign.size)
  let best := (scored.insertionSort (·.2 > ·.2)).extract 0 8
  let rules ← subjects.flatMapM fun name => do
    let some (.inductInfo info) := env.find? name | return #[]
    if ← isInductivePredicate name then info.ctors.toArray.mapM (nameHere ·) else return #[]
  let described := best.flatMap fun (name, _) => ((env.find? name).map (·.type.getUsedConstants)).getD #[]
  let outer := functions.filter fun name => present.contains name || !described.contains name
  return {
    functions, rules, definitions := ← functions.mapM (nameHere ·)
    lemmas := ← best.mapM (nameHere ·.1), outer := ← outer.mapM (nameHere ·) }

end Formalize.Auto
