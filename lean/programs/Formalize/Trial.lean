import Formalize.Document
import Formalize.Gate
/-! The text that a request puts in the place of a command. -/
namespace Formalize.Checker
open Lean Elab Parser

/-- Text that stands in for one command of the document, perhaps with helper theorems before it. -/
structure Trial where
  entry : Entry
  input : InputContext
  /-- The parts that nobody trusted wrote. -/
  foreign : Array Span
  /-- Where the helpers end and the command itself starts. -/
  own : Nat
  native : Bool
  /-- Whether the command itself is as untrusted as a helper. -/
  invented : Bool
  definitions : Bool

def Trial.read (doc : Document) (request : Json) : IO Trial := do
  let some entry := doc.entries[← field Nat request "index"]? | throw (.userError "no such command")
  let start := entry.start
  -- A disproof stands after the command, where no section variable can lend it a false hypothesis.
  let bare (scope : Command.Scope) := { scope with varDecls := #[], varUIds := #[], includedVars := [] }
  let after := { entry.after with scopes := entry.after.scopes.map bare }
  let entry := if fieldD request "after" false then { entry with before := after } else entry
  let invented := fieldD request "invented" false
  let entry := if invented || fieldD request "after" false then { entry with naming := none } else entry
  return {
    entry, input := doc.inputWith start (← field String request "text")
    foreign := (fieldD request "foreign" (#[] : Array Span)).map fun (a, b) => (start + a, start + b)
    own := start + fieldD request "own" 0, native := fieldD request "native" false
    invented, definitions := fieldD request "definitions" false }

/-- Parses and gates each command, then hands it to `step`. Returns why the text was refused, if so. -/
def Trial.each (trial : Trial) (step : Syntax → Command.State → IO Command.State) :
    IO (Option String) := do
  let mut state := trial.entry.before
  let mut parser : ModuleParserState := { pos := ⟨trial.entry.start⟩ }
  let mut done := false
  repeat
    let (stx, next, errors) := parseAt trial.input state parser
    if let some error := errors.toList.head? then
      let line := error.pos.line + 1 - (trial.input.fileMap.toPosition ⟨trial.entry.start⟩).line
      return s!"it does not parse at line {line}: {← error.data.toString}"
    if stx.isOfKind ``Command.eoi then break
    let (start, stop) := (span? stx).getD default
    if done || start < trial.own && trial.own < stop then return "it reaches outside its place"
    done := start ≥ trial.own
    let reason ← if done && !trial.invented then pure (Gate.inPlace trial.native trial.foreign stx) else
      (·.1) <$> runCommand trial.input state start (Gate.helper trial.native trial.definitions stx)
    if reason.isSome then return reason
    state ← step stx state
    parser := next
  return if done then none else "it hides the declaration"

end Formalize.Checker
