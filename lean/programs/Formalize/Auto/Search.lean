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

end Formalize.Auto
