import Formalize.AtHole
import Formalize.Discover.Main
import Formalize.Document
/-! Lemma discovery -/
namespace Formalize.Features
open Lean Checker

def discover (doc : Document) (request : Json) : IO Json :=
  atHole doc request (Discover.run doc.project request)

end Formalize.Features
