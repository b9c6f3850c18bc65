import Formalize.Steps
import Formalize.Surroundings
import Formalize.Tidy
import Formalize.Trial
/-! The resident checker: one process for one module, which answers questions about its commands. -/
namespace Formalize.Checker
open Lean Elab Parser

def check (doc : Document) (request : Json) : IO Json := do
  let trial ← Trial.read doc request
  let origin := trial.entry.start
  let shape := fieldD request "shape" false
  let report ← IO.mkRef ({} : Report)
  let refusal ← withDeadline (← field Nat request "ms") fun cancel => trial.each fun stx state => do
    let start := ((span? stx).getD default).1
    let after ← elaborate trial.input state start stx cancel
    report.modify (· ++ (← doc.project.report trial.input origin stx state after shape))
    if let some naming := trial.entry.naming.filter fun _ => start ≥ trial.own then
      let bytes := trial.input.fileMap.source.toUTF8
      let text := slice bytes (0, start) ++ naming.apply (slice bytes (start, bytes.size))
      let input := inputOf text doc.fileName
      let named ← elaborate input state start (parseAt input state { pos := ⟨start⟩ }).1 cancel
      report.modify (· ++ { declarations := ← doc.project.declared state.env named.env shape : Report })
    return after
  return (toJson (← report.get)).mergeObj (Json.mkObj [("refusal", toJson refusal)])

def gate (doc : Document) (request : Json) : IO Json := do
  let trial ← Trial.read doc request
  let reason ← match Gate.parseTactics trial.entry.before (← field String request "text") with
    | .error reason => pure (some reason)
    | .ok stx => (·.1) <$> runCommand trial.input trial.entry.before 0 (Gate.inspect trial.native stx)
  return Json.mkObj [("refusal", toJson reason)]

/-- Gates one invented declaration without elaborating it, and says what it would declare. -/
def vet (doc : Document) (request : Json) : IO Json := do
  let trial ← Trial.read doc request
  let found ← IO.mkRef (Json.mkObj [])
  let refusal ← trial.each fun stx state => do
    let (declaration, _) ← runCommand trial.input state 0 (declaration? stx)
    found.set <| Json.mkObj [
      ("name", toJson ((writtenName? stx state.scopes.head!).map toString)),
      ("theorem", declaration.any isTheorem), ("documented", declaration.any (!·[0][0].isNone)),
      ("body", toJson ((declaration.bind body?).bind span? |>.map (·.from trial.entry.start)))]
    return state
  let parses := !(parseAt trial.input trial.entry.before { pos := ⟨trial.entry.start⟩ }).2.2.hasErrors
  return (← found.get).mergeObj (Json.mkObj [("refusal", toJson refusal), ("parses", parses)])

/-- Parses tactics, or helper theorems, for `describe`. -/
def parsed (doc : Document) (request : Json) (describe : Syntax → Nat → Array Syntax → Json) : IO Json := do
  let trial ← Trial.read doc request
  if trial.own == trial.entry.start then
    let stx := (Gate.parseTactics trial.entry.before (← field String request "text")).toOption
    return describe (stx.getD .missing) 0 #[]
  -- The helpers are laid out from column 0, wherever the command starts.
  let trial := { trial with input := doc.inputWith trial.entry.start ("\n" ++ (← field String request "text")), own := trial.own + 1 }
  let helpers ← IO.mkRef #[]
  discard <| trial.each fun stx state => helpers.modify (·.push stx) *> pure state
  return describe (mkNullNode (← helpers.get)) (trial.entry.start + 1) (← helpers.get)

/-- The statements of the named constants, as they read at a command. -/
def signatures (doc : Document) (request : Json) : IO Json := do
  let trial ← Trial.read doc request
  let names ← field (Array String) request "names"
  let (found, _) ← runCommand trial.input trial.entry.before 0 <| Command.liftTermElabM <|
    withoutExporting <| names.mapM fun text => do
      let .ok (name :: _) ← attempt (resolveGlobalConst (mkIdent (readName text))) | return none
      some <$> if fieldD request "whole" false then Surroundings.whole name else Surroundings.signature name
  return Json.mkObj [("signatures", toJson found)]

/-- The commands in force at a command, and which of some tactics can be written there. -/
def scope (doc : Document) (request : Json) : IO Json := do
  let state := (← Trial.read doc request).entry.before
  return Json.mkObj [("commands", toJson (Surroundings.inForce doc (← field Nat request "index"))),
    ("tactics", toJson ((← field (Array String) request "tactics").filter (Gate.parseTactics state · |>.isOk)))]

/-- Those of some names that the library modules do not declare. -/
def unknown (request : Json) : IO Json := do
  let env ← importModules ((← field (Array String) request "modules").map ({ module := readName · })) {}
  let names ← field (Array String) request "names"
  return Json.mkObj [("names", toJson (names.filter fun n => !env.contains (readName n)))]

/-- Describes modules from their compiled files. Their extensions hold the table of axioms. -/
def built (request : Json) : IO Json := do
  let modules := (← field (Array String) request "modules").map readName
  unsafe enableInitializersExecution
  let env ← importModules (modules.map ({ module := · })) {} (leakEnv := true) (loadExts := true)
  let project : Project := ⟨nameSet (← field _ request "project"), ← IO.mkRef {}⟩
  let described ← runMeta env <| modules.mapM fun module => do
    let names := env.header.moduleData[((env.getModuleIdx? module).getD default).toNat]!.constNames
    (nodesAmong env names).mapM (project.describe ·)
  return Json.mkObj [("modules", toJson described)]

/-- `feature` answers the requests that reading and checking can do without. -/
def main (feature : String → Document → Json → IO Json) : IO Unit := do
  initSearchPath (← findSysroot)
  let current ← IO.mkRef (none : Option Document)
  serve fun op request => do
    if op == "built" then return ← built request
    if op == "unknown" then return ← unknown request
    if op == "open" then
      current.set (← Document.create request)
      return Json.mkObj []
    let some doc ← current.get | throw (.userError "no module is open")
    match op with
    | "load" =>
      let (start, stop) ← field Span request "span"
      let text ← field String request "text"
      current.set (← doc.load (slice doc.bytes (0, start) ++ text ++ slice doc.bytes (stop, doc.bytes.size)))
      return Json.mkObj []
    | "outline" => return Json.mkObj [
        ("starts", toJson (doc.entries.map (·.start))),
        ("keys", toJson (doc.entries.map (·.key)))]
    | "commands" =>
      let indices ← field (Array Nat) request "indices"
      return Json.mkObj [("commands", toJson (indices.filterMap (doc.entries[·]?.map (·.outline))))]
    | "export" =>
      writeModule doc.final.env (← field String request "path")
      return Json.mkObj []
    | "check" => check doc request
    | "gate" => gate doc request
    | "vet" => vet doc request
    | "tidy" => parsed doc request (Tidy.describe · · ·)
    | "steps" => parsed doc request Steps.describe
    | "scope" => scope doc request
    | "signatures" => signatures doc request
    | _ => feature op doc request

end Formalize.Checker
