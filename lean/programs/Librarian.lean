import Formalize.Features.GoalSearch
import Formalize.Features.Search
open Lean Formalize

def main : IO Unit := do
  initSearchPath (← findSysroot)
  let current ← IO.mkRef (none : Option Environment)
  serve fun op request => do
    match op, (← current.get) with
    | "tactics", some env => Features.tacticsAtStatement env request
    | _, _ => Features.librarian current op request
