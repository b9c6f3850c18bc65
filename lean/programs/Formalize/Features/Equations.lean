import Formalize.Protocol
import Formalize.Unfolder
/-! The audit of `native_decide` on recursive definitions -/
namespace Formalize.Features
open Lean

def stateEquations (request : Json) : IO Json :=
  Unfolder.answer request

end Formalize.Features
