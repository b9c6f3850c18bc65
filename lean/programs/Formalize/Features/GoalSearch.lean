import Formalize.AtHole
import Formalize.Auto.Main
import Formalize.Document
import Formalize.Library.Goal
/-! Search from a goal -/
namespace Formalize.Features
open Lean Checker

def premises (doc : Document) (request : Json) : IO Json :=
  atHole doc request fun hole cancel => do
    let found ← hole.goals[0]?.bindM fun goal =>
      Auto.atGoal doc.project request goal cancel fun id _ => some <$> Library.premises id (fieldD request "count" 0)
    return Json.mkObj [("signatures", toJson (found.getD #[]))]

def describeGoal (doc : Document) (request : Json) : IO Json :=
  atHole doc request fun hole _ => Library.describeGoal hole

def tacticsAtHole (doc : Document) (request : Json) : IO Json :=
  atHole doc request (Library.tacticsAtHole request)

def tacticsAtStatement (env : Environment) (request : Json) : IO Json :=
  Library.tacticsAtStatement env request

end Formalize.Features
