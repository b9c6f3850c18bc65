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
  /-- What only `grind` can use, such as the constructors of inductive predicates and the functions that `simp` would unfold for ever. -/
  rules : Array String := #[]
  deriving Hashable

def isUnfoldable (name : Name) : M Bool := do
  let env ← getEnv
  let some (.defnInfo info) := env.find? name | return false
  return (← read).project.owns env name && !(userName name).isInternalDetail && !isAuxRecursor env name
    && !isNoConfusion env name && !env.isProjectionFn name && !(← isInstance name)
    && !(← isProp info.type) && !name.hasMacroScopes

/-- Whether the function is recursive, and has one equation for all arguments. -/
def unfoldsForEver (name : Name) : MetaM Bool := do
  isRecursiveDefinition name <&&> return (← attempt (getEqnsFor? name)).toOption.join.any (·.size == 1)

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
  let (loops, finite) ← functions.toList.partitionM (unfoldsForEver ·)
  let outer := finite.toArray.filter fun name => present.contains name || !described.contains name
  return {
    functions, rules := rules ++ (← loops.mapM (nameHere ·)), definitions := ← finite.toArray.mapM (nameHere ·)
    lemmas := ← best.mapM (nameHere ·.1), outer := ← outer.mapM (nameHere ·) }

/-- The project's definitions of propositions, other than recursive ones. -/
def Vocabulary.predicates (words : Vocabulary) : MetaM (Array Name) := words.functions.filterM fun name =>
  return (← getConstInfo name).type.getForallBody.isProp && !(← isRecursiveDefinition name)

def Vocabulary.recursive (words : Vocabulary) : MetaM (Array Name) := words.functions.filterM (isRecursiveDefinition ·)

def Vocabulary.isRecursive (words : Vocabulary) : M Bool := words.functions.anyM (isRecursiveDefinition ·)

/-- Whether the file imports some of Mathlib, and no recursive function of the project can steer an induction. -/
def Vocabulary.isMathematics (words : Vocabulary) : M Bool := return (← getEnv).header.modules.any (·.module.getRoot == `Mathlib) && !(← words.isRecursive)

/-- Whether the goal specifies a program: it has an array, or a predicate and another definition of the project, and any recursion is behind another function. -/
def Vocabulary.isSpecification (words : Vocabulary) (goal : MVarId) : M Bool := do
  let present := (← formulas goal).flatMap (·.getUsedConstants)
  let called := words.functions.filter present.contains
  return (present.contains ``Array || (← words.predicates).any called.contains && called.size > 1) && !(← called.anyM (isRecursiveDefinition ·))

end Formalize.Auto
