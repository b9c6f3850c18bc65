import Formalize.Elaborate
/-!
From the same state, the same text elaborates the same. A proof is checked for its prover, for the supervisor and in the
file, and an edit to a long one leaves the helpers above it as they were.
-/
namespace Formalize
open Lean Elab Parser

structure Elaborated where
  before : Command.State
  /-- Where the command starts, and the file up to the end of the white space after it. -/
  source : Nat × String
  after : Command.State

/-- The last used comes first. -/
initialize recent : IO.Ref (List Elaborated) ← IO.mkRef []

def isSame (a b : Command.State) : Bool := unsafe ptrEq a.env b.env && ptrEq a.scopes b.scopes

/-- `elaborate`, unless one of the last 32 commands had this very state and the same text. -/
def elaborateOnce (input : InputContext) (state : Command.State) (start : Nat) (stx : Syntax)
    (cancel : Option IO.CancelToken := none) : IO Command.State := do
  let bytes := input.fileMap.source.toUTF8
  let source := (start, slice bytes (0, (stx.getTrailingTailPos?.map (·.byteIdx)).getD bytes.size))
  let (known, others) := (← recent.get).partition fun each => isSame each.before state && each.source == source
  let after ← (known.head?.map (·.after)).getDM (elaborate input state start stx cancel)
  recent.set (⟨state, source, after⟩ :: others.take 31)
  return after

end Formalize
