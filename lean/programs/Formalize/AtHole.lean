import Formalize.Auto.Statement
import Formalize.Neighbours
import Formalize.Trial
/-! The way from a request to the goals of one hole, for the searches that work there. -/
namespace Formalize.Checker
open Lean Elab Parser

/-- Lean records a goal in an environment that has the unfinished theorem itself, where `exact?` finds it. -/
def beforeDeclaring (env : Environment) (hole : Hole) : IO Hole := do
  let goals ← hole.goals.mapM fun goal => do
    let fits ← goal.run fun id => return (← Auto.formulas id).all (·.getUsedConstants.all env.contains)
    return if fits then { goal with context.env := env } else goal
  return { hole with goals }

/-- The commands that stand before an `in`. -/
partial def prefixes (stx : Syntax) : List Syntax := if stx.isOfKind ``Command.in then stx[0] :: prefixes stx[2] else []

/-- The lines that give a helper the command's own `open`s, and none of the variables that are included here. -/
def Trial.preamble (trial : Trial) (stx : Syntax) : IO (Array String) := do
  let scope := trial.entry.before.scopes.head!
  let (names, _) ← runCommand trial.input trial.entry.before 0 (scope.varDecls.flatMapM (binderNames ·))
  let included := (names.zip scope.varUIds).filter (scope.includedVars.contains ·.2) |>.map (·.1.toString)
  let opens := ((prefixes stx).filter (·.isOfKind ``Command.open)).filterMap span? |>.map (slice trial.input.fileMap.source.toUTF8)
  return (opens.toArray ++ if included.isEmpty then #[] else #[s!"omit {Auto.words included}"]).map (· ++ " in")

/-- Hands one hole of the trial to `action`. -/
def atHole (doc : Document) (request : Json) (action : Hole → IO.CancelToken → IO Json) : IO Json := do
  let trial ← Trial.read doc request
  let holes ← IO.mkRef #[]
  let refusal ← trial.each fun stx state => do
    let start := ((span? stx).getD default).1
    let after ← elaborate trial.input state start stx
    -- `open … in` and the like change the environment within the command.
    let within ← (prefixes stx).foldlM (elaborate trial.input · start ·) state
    let preamble ← trial.preamble stx
    holes.modify (· ++ (← (holesOf stx after).mapM (beforeDeclaring within.env { · with preamble })))
    return after
  if let some reason := refusal then throw (.userError reason)
  let some hole := (← holes.get)[← field Nat request "hole"]? | throw (.userError "no such hole")
  let hole := { hole with neighbours := doc.neighbours (← field Nat request "index") }
  let began ← processorMs
  let reply ← withDeadline (← field Nat request "ms") (action hole) processorMs
  return reply.mergeObj (Json.mkObj [("spent", toJson (((← processorMs) - began).toFloat / 1000))])

end Formalize.Checker
