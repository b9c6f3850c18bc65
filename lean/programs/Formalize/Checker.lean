import Formalize.Neighbours
import Formalize.Gate
import Formalize.Probe
import Formalize.Steps
import Formalize.Surroundings
import Formalize.Tidy
import Formalize.Library.Goal
import Formalize.Auto.Refute
import Formalize.Discover.Main
/-! The resident checker: one process for one module, which answers questions about its commands. -/
namespace Formalize.Checker
open Lean Elab Parser

/-- Text that stands in for one command of the document, perhaps with helper theorems before it. -/
structure Trial where
  entry : Entry
  input : InputContext
  /-- The parts that nobody trusted wrote. -/
  foreign : Array Span
  /-- Where the helpers end and the command itself starts. -/
  own : Nat
  native : Bool
  /-- Whether the command itself is as untrusted as a helper. -/
  invented : Bool
  definitions : Bool

def Trial.read (doc : Document) (request : Json) : IO Trial := do
  let some entry := doc.entries[← field Nat request "index"]? | throw (.userError "no such command")
  let start := entry.start
  -- A disproof stands after the command, where no section variable can lend it a false hypothesis.
  let bare (scope : Command.Scope) := { scope with varDecls := #[], varUIds := #[], includedVars := [] }
  let after := { entry.after with scopes := entry.after.scopes.map bare }
  let entry := if fieldD request "after" false then { entry with before := after } else entry
  let invented := fieldD request "invented" false
  let entry := if invented || fieldD request "after" false then { entry with naming := none } else entry
  return {
    entry, input := doc.inputWith start (← field String request "text")
    foreign := (fieldD request "foreign" (#[] : Array Span)).map fun (a, b) => (start + a, start + b)
    own := start + fieldD request "own" 0, native := fieldD request "native" false
    invented, definitions := fieldD request "definitions" false }

/-- Parses and gates each command, then hands it to `step`. Returns why the text was refused, if so. -/
def Trial.each (trial : Trial) (step : Syntax → Command.State → IO Command.State) :
    IO (Option String) := do
  let mut state := trial.entry.before
  let mut parser : ModuleParserState := { pos := ⟨trial.entry.start⟩ }
  let mut done := false
  repeat
    let (stx, next, errors) := parseAt trial.input state parser
    if let some error := errors.toList.head? then
      let line := error.pos.line + 1 - (trial.input.fileMap.toPosition ⟨trial.entry.start⟩).line
      return s!"it does not parse at line {line}: {← error.data.toString}"
    if stx.isOfKind ``Command.eoi then break
    let (start, stop) := (span? stx).getD default
    if done || start < trial.own && trial.own < stop then return "it reaches outside its place"
    done := start ≥ trial.own
    let reason ← if done && !trial.invented then pure (Gate.inPlace trial.native trial.foreign stx) else
      (·.1) <$> runCommand trial.input state start (Gate.helper trial.native trial.definitions stx)
    if reason.isSome then return reason
    state ← step stx state
    parser := next
  return if done then none else "it hides the declaration"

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

def premises (project : Project) (request : Json) (hole : Hole) (cancel : IO.CancelToken) : IO Json := do
  let found ← hole.goals[0]?.bindM fun goal => Auto.atGoal project request goal cancel fun id _ => some <$> Surroundings.premises id (fieldD request "count" 0)
  return Json.mkObj [("signatures", toJson (found.getD #[]))]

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
  let (names, _) ← runCommand trial.input trial.entry.before 0 (scope.varDecls.flatMapM (Command.getBracketedBinderIds ·))
  let included := (names.zip scope.varUIds).filter (scope.includedVars.contains ·.2) |>.map (·.1.toString)
  let opens := ((prefixes stx).filter (·.isOfKind ``Command.open)).filterMap span? |>.map (slice trial.input.fileMap.source.toUTF8)
  return (opens.toArray ++ if included.isEmpty then #[] else #[s!"omit {Auto.words included}"]).map (· ++ " in")

def probe (doc : Document) (request : Json) : IO Json := do
  let trial ← Trial.read doc request
  let name := mkIdent (`_root_ ++ readName (← field String request "name"))
  (·.1) <$> runCommand trial.input trial.entry.before 0
    (Command.liftTermElabM <| withoutExporting do Probe.run (← resolveGlobalConstNoOverload name))

/-- Those of some names that the library modules do not declare. -/
def unknown (request : Json) : IO Json := do
  let env ← importModules ((← field (Array String) request "modules").map ({ module := readName · })) {}
  let names ← field (Array String) request "names"
  return Json.mkObj [("names", toJson (names.filter fun n => !env.contains (readName n)))]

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

def main : IO Unit := do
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
    | "probe" => probe doc request
    | "tidy" => parsed doc request (Tidy.describe · · ·)
    | "steps" => parsed doc request Steps.describe
    | "scope" => scope doc request
    | "premises" => atHole doc request (premises doc.project request)
    | "test" => atHole doc request (Auto.test doc.project request)
    | "signatures" => signatures doc request
    | "matches" => Library.ownMatches doc.project doc.final request
    | "goal" => atHole doc request fun hole _ => Library.describeGoal hole
    | "tactics" => atHole doc request (Library.tacticsAtHole request)
    | "auto" => atHole doc request (Auto.run doc.project request)
    | "discover" => atHole doc request (Discover.run doc.project request)
    | "refute" => atHole doc request (Auto.refute doc.project request)
    | "repair" => atHole doc request (Auto.repair doc.project request)
    | "contradictory" => atHole doc request (Auto.contradictory doc.project request)
    | "leads" => atHole doc request fun hole _ => Auto.leads request hole
    | _ => throw (.userError s!"unknown request {op}")

end Formalize.Checker
