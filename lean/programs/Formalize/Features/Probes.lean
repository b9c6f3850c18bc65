import Formalize.Document
import Formalize.Probe
import Formalize.Trial
/-! The probing of new statements -/
namespace Formalize.Features
open Lean Elab Checker

def probe (doc : Document) (request : Json) : IO Json := do
  let trial ← Trial.read doc request
  let name := mkIdent (`_root_ ++ readName (← field String request "name"))
  (·.1) <$> runCommand trial.input trial.entry.before 0
    (Command.liftTermElabM <| withoutExporting do Probe.run (← resolveGlobalConstNoOverload name))

end Formalize.Features
