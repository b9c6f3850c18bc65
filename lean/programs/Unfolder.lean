import Formalize.Features.Equations
open Lean Formalize

def main : IO Unit := do
  initSearchPath (← findSysroot)
  serve fun _ => Features.stateEquations
