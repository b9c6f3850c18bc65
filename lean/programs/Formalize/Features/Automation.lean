import Formalize.AtHole
import Formalize.Auto.Refute
import Formalize.Document
/-! Automation -/
namespace Formalize.Features
open Lean Checker

def automation (op : String) (doc : Document) (request : Json) : IO Json :=
  atHole doc request <| match op with
    | "auto" => Auto.run doc.project request
    | "test" => Auto.test doc.project request
    | "refute" => Auto.refute doc.project request
    | "repair" => Auto.repair doc.project request
    | "contradictory" => Auto.contradictory doc.project request
    | _ => fun hole _ => Auto.leads request hole

end Formalize.Features
