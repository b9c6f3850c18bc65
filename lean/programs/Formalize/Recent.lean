import Formalize.Elaborate
/-! A proof is checked for its prover, for the supervisor, and in the file. From the same state, its text elaborates the same. -/
namespace Formalize
open Lean Elab Parser

structure Elaborated where
  before : Command.State
  /-- The file up to the command's end, and where the command starts. -/
  source : String × Nat
  after : Command.State

initialize recent : IO.Ref (List Elaborated) ← IO.mkRef []

def isSame (a b : Command.State) : Bool := unsafe ptrEq a.env b.env && ptrEq a.scopes b.scopes

/-- `elaborate`, unless one of the last few calls had this very state and the same text. -/
def elaborateOnce (input : InputContext) (state : Command.State) (start : Nat) (stx : Syntax)
    (cancel : Option IO.CancelToken := none) : IO Command.State := do
  let source := (input.fileMap.source, start)
  if let some known := (← recent.get).find? fun each => each.source == source && isSame each.before state then return known.after
  let after ← elaborate input state start stx cancel
  recent.modify (⟨state, source, after⟩ :: ·.take 7)
  return after

end Formalize
