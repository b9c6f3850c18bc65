import Formalize.Protocol
/-! Which axioms a declaration rests on, by a walk over the kernel's own constants. -/
namespace Formalize.Judge
open Lean

/-- An axiom, and for each constant that rests on it the next step of a shortest chain to it. -/
structure Reach where
  name : Name
  next : Std.HashMap Name Name

partial def Reach.chain (reach : Reach) (start : Name) : List Name :=
  if start == reach.name then [start] else start :: reach.chain (reach.next.getD start reach.name)

def reaches (env : Kernel.Environment) (roots : Array Name) : Array Reach := Id.run do
  let mut users : Std.HashMap Name (List Name) := roots.foldl (·.insert · []) {}
  let mut todo := roots
  let mut axioms := #[]
  while !todo.isEmpty do
    let name := todo.back!
    todo := todo.pop
    let some info := env.find? name | continue
    if info matches .axiomInfo _ && !axioms.contains name then axioms := axioms.push name
    for used in mentions info do
      unless users.contains used do todo := todo.push used
      users := users.insert used (name :: users.getD used [])
  axioms.map fun name => Id.run do
    let mut next : Std.HashMap Name Name := {(name, name)}
    let mut queue := #[name]
    let mut i := 0
    while i < queue.size do
      for user in users.getD queue[i]! [] do
        unless next.contains user do
          next := next.insert user queue[i]!
          queue := queue.push user
      i := i + 1
    return { name, next }

/-- The project's declarations under `root` that have a `sorry` of their own. -/
def holesUnder (env : Kernel.Environment) (own : Name → Bool) (root : Name) : Array Name := Id.run do
  let mut seen : NameSet := {}
  let mut todo := #[root]
  let mut found := #[]
  while !todo.isEmpty do
    let name := todo.back!
    todo := todo.pop
    if seen.contains name then continue
    seen := seen.insert name
    let used := ((env.find? name).map mentions).getD #[]
    if used.contains ``sorryAx then found := found.push name
    todo := todo ++ used.filter own
  return found

end Formalize.Judge
