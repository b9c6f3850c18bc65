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

/-- `further` gives the constants that one counts as using besides those that it mentions. -/
def reaches (find : Name → Option ConstantInfo) (roots : Array Name) (further : ConstantInfo → Array Name := fun _ => #[]) :
    Array Reach := Id.run do
  let mut users : Std.HashMap Name (List Name) := roots.foldl (·.insert · []) {}
  let mut todo := roots
  let mut axioms := #[]
  while !todo.isEmpty do
    let name := todo.back!
    todo := todo.pop
    let some info := find name | continue
    if info matches .axiomInfo _ && !axioms.contains name then axioms := axioms.push name
    for used in mentions info ++ further info do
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

/-- What Lean keeps beside a declaration, where the kernel does not look: the body of a `partial def`, and
the default values and tactics of a structure's fields. -/
def companions (constants : Array Name) : NameMap (Array Name) :=
  constants.foldl (init := {}) fun found name =>
    let owners := match name with
      | .str field "_default" | .str field "_inherited_default" | .str field "_autoParam" => [field, field.getPrefix]
      | .str owner "_unsafe_rec" | .str owner "_impl" => [owner]
      | _ => []
    owners.foldl (init := found) fun found owner => found.insert owner ((found.getD owner #[]).push name)

/-- Whether a constant is a tactic that fills in an argument or a field, and has a `sorry` in it. -/
def isAdmittingDefault (info : ConstantInfo) : Bool :=
  info.type.isConstOf ``Syntax && info.name.isStr && info.name.getString!.startsWith "_auto"
    && info.value?.any fun value => (value.find? fun
      | .lit (.strVal word) => ["sorry", "tacticSorry", "tacticAdmit", "tacticStop_"].contains word
      | _ => false).isSome

/-- The project's declarations that the roots lead to, the roots included. -/
def under (uses : Name → Array Name) (own : Name → Bool) (roots : Array Name) : NameSet := Id.run do
  let mut seen : NameSet := {}
  let mut todo := roots
  while !todo.isEmpty do
    let name := todo.back!
    todo := todo.pop
    unless seen.contains name do
      seen := seen.insert name
      todo := todo ++ (uses name).filter own
  return seen

end Formalize.Judge
