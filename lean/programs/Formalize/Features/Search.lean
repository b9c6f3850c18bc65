import Formalize.Document
import Formalize.Library.Main
/-! Library search -/
namespace Formalize.Features
open Lean

def ownMatches (doc : Document) (request : Json) : IO Json :=
  Library.ownMatches doc.project doc.final request

def librarian (current : IO.Ref (Option Environment)) (op : String) (request : Json) : IO Json :=
  Library.answer current op request

end Formalize.Features
