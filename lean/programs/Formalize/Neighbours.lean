import Formalize.Document
/-! The short proofs around a command. -/
namespace Formalize
open Lean

/-- A theorem's body as tactics from column 0, if it is a short and finished `:= …`. -/
def tacticsOf (body : String) : Option String := do
  let lines := ((trimmed (← after? ":=" body)).splitOn "\n").filter fun line => !(trimmed line).startsWith "--"
  let first :: rest := lines | none
  guard (rest.length < 8 && !["sorry", "admit", "stop", "?\n", "--"].any (occurs · body))
  let margin := (rest.map fun line => (line.toList.takeWhile (· == ' ')).length).min?.getD 0
  let rest := rest.map fun line => String.ofList (line.toList.drop margin)
  if first == "by" then return "\n".intercalate rest
  let first := (after? "by " first).getD s!"exact {first}"
  return "\n".intercalate (first :: rest.map ("  " ++ ·))

/-- The nearest first. -/
def Document.neighbours (doc : Document) (index : Nat) : Array Neighbour :=
  ((Array.range' 1 (min index 80)).map (index - ·) ++ Array.range' (index + 1) 40).insertionSort (fun a b => max (a - index) (index - a) < max (b - index) (index - b))
    |>.filterMap fun place => do
      let entry ← doc.entries[place]?
      guard (fieldD entry.outline "stubbed" false)
      let name ← fieldD entry.outline "written_name" (none : Option String)
      return ⟨readName name, ← tacticsOf (slice entry.text.toUTF8 (← fieldD entry.outline "body" (none : Option Span)))⟩

end Formalize
