import Formalize.Shape
/-! How a proof is built from steps, so that the caller can put a hole in place of one that fails. -/
namespace Formalize.Steps
open Lean Parser

/-- The term that proves a stated claim: the value of a `have` with a type, or of a step of `calc`. -/
def justification? (stx : Syntax) : Option Syntax :=
  let last := stx.getArgs.back?.getD .missing
  let typed := [``Term.letIdDecl, ``Term.letPatDecl].contains stx.getKind && stx.getArgs.any (·[0].isOfKind ``Term.typeSpec)
  if typed || stx.isOfKind ``Lean.calcStep then last
  else if stx.isOfKind ``Lean.calcFirstStep && !last.isNone then last[1] else none

def describe (text : Syntax) (origin : Nat) (helpers : Array Syntax) : Json :=
  let spans (items : Array Syntax) := (items.filterMap span?).map (·.from origin)
  let nodes := subtrees text
  let name (helper : Syntax) := ((helper.find? (·.isOfKind ``Command.declId)).map (·[0].getId.toString)).getD ""
  Json.mkObj [
    ("blocks", toJson ((nodes.filter (·.isOfKind ``Tactic.tacticSeq1Indented)).map (spans ·[0].getSepArgs) |>.filter (!·.isEmpty))),
    ("terms", toJson (spans ((nodes.filterMap justification?).filter (!·.isOfKind ``Term.byTactic)))),
    ("helpers", toJson ((helpers.map name).zip (spans helpers)))]

end Formalize.Steps
