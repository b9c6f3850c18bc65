import Formalize.Checker
import Formalize.Features.Automation
import Formalize.Features.Discovery
import Formalize.Features.GoalSearch
import Formalize.Features.Probes
import Formalize.Features.Search
open Formalize

def main : IO Unit := Checker.main fun op =>
  match op with
  | "auto" | "test" | "refute" | "repair" | "contradictory" | "leads" => Features.automation op
  | "discover" => Features.discover
  | "premises" => Features.premises
  | "goal" => Features.describeGoal
  | "tactics" => Features.tacticsAtHole
  | "probe" => Features.probe
  | "matches" => Features.ownMatches
  | _ => fun _ _ => throw (.userError s!"unknown request {op}")
