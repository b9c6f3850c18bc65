import Formalize.Elaborate
/-!
A file as a list of commands, each with the state before it.

Theorem bodies are replaced by an axiom, so loading is fast, a check costs the same anywhere in the
file, and a changed proof leaves every later state as it was.
-/
namespace Formalize
open Lean Elab Parser

/-- How to rewrite an `example` as a private declaration, which leaves a constant to judge. -/
structure Naming where
  name : String
  /-- Its modifiers and keyword. -/
  head : Span
  /-- Section variables, all of which an example may use. -/
  variables : Array String
  isProof : Bool
  deriving ToJson

def Naming.apply (naming : Naming) (text : String) : String :=
  let bytes := text.toUTF8
  let includes := if naming.variables.isEmpty then "" else
    s!"include {" ".intercalate naming.variables.toList} in "
  let keyword := if naming.isProof then s!"{includes}private theorem" else "private noncomputable def"
  let lines := "".pushn '\n' ((slice bytes naming.head).toList.count '\n')
  s!"{slice bytes (0, naming.head.1)}set_option warningAsError false in {lines}{keyword} \
    _root_.{naming.name}{slice bytes (naming.head.2, bytes.size)}"

structure Entry where
  /-- From where parsing began to where the next command's does. -/
  chunk : Span
  /-- Where the command starts in its chunk: later than 0 after text that did not parse. -/
  lead : Nat
  text : String
  /-- The text that later commands can depend on. -/
  interface : String
  before : Command.State
  after : Command.State
  parser : ModuleParserState
  clean : Bool
  naming : Option Naming
  effect : Json
  outline : Json
  /-- Identifies `outline`, so that only new ones need to be sent. -/
  key : String

def Entry.start (entry : Entry) : Nat := entry.chunk.1 + entry.lead

/-- Line ends have been converted once, as Lean does. A second time would shift the offsets after `\r\r\n`. -/
def inputOf (text fileName : String) : InputContext :=
  mkInputContext text fileName (normalizeLineEndings := false)

structure Document where
  project : Project
  fileName : String
  stub : Name
  initial : Command.State
  bytes : ByteArray := .empty
  lines : FileMap := .ofString ""
  entries : Array Entry := #[]

namespace Document

def final (doc : Document) : Command.State := (doc.entries.back?.map (·.after)).getD doc.initial

def create (request : Json) : IO Document := do
  let fileName ← field String request "file"
  let input := inputOf (← field String request "text") fileName
  let (header, _, messages) ← parseHeader input
  let module := readName (← field String request "module")
  let options := (fieldD request "options" (#[] : Array (String × String))).foldl
    (fun options (name, value) => options.set (readName name) value) ({} : Options)
  for library in fieldD request "dynlibs" (#[] : Array String) do loadDynlib library
  unsafe enableInitializersExecution
  let (env, messages) ← processHeader header {} messages input (trustLevel := 1024)
    (plugins := fieldD request "plugins" #[]) (leakEnv := true) (mainModule := module)
  if let some error := messages.toList.find? (·.severity matches .error) then
    throw (.userError (← error.data.toString))
  let options ← Language.Lean.reparseOptions options
  let stub := `_formalize_stub ++ module
  let type := .forallE `p (.sort .zero) (.bvar 0) .default
  let (_, initial) ← runCommand input (Command.mkState env {} options) 0 <| Command.liftCoreM <|
    addDecl (.axiomDecl { name := stub, levelParams := [], type, isUnsafe := false })
  let modules := nameSet (← field _ request "project")
  return { project := ⟨modules, ← IO.mkRef {}⟩, fileName, stub, initial }

/-- The file up to `start`, then `text`. The lines above are not counted again for each check. -/
def inputWith (doc : Document) (start : Nat) (text : String) : InputContext :=
  let source := slice doc.bytes (0, start) ++ text
  let above := doc.lines.positions.pop.filter (·.byteIdx ≤ start)
  let own := ((FileMap.ofString text).positions.extract 1).map (⟨start + ·.byteIdx⟩)
  InputContext.mk source doc.fileName (fileMap := { source, positions := above ++ own })

/-- Declares a theorem without its proof, if that raises no error. -/
def stubbed? (doc : Document) (input : InputContext) (state : Command.State) (start : Nat)
    (stx body : Syntax) : IO (Option Command.State) := do
  let (_, after) ← runCommand input state start <| withLogging <| withEnableInfoTree false <|
    Command.elabCommand (withBody stx body doc.stub)
  return if after.messages.hasErrors then none else some after

/-- Names an example after its statement, and declares it. -/
def nameExample (doc : Document) (state : Command.State) (start : Nat) (text : String)
    (declaration : Syntax) : IO (Option (Naming × Command.State)) := do
  let some whole := span? declaration | return none
  let some keyword := span? declaration[1][0] | return none
  let scope := state.scopes.head!
  let words := (subtrees declaration[1][1]).map fun s => (s.getAtomVal, s.getId.toString)
  let stem := s!"_example_{(hash (toString (scope.currNamespace, words))).toNat % 1000000}"
  let taken (name : String) := state.env.contains (mkPrivateName state.env (.mkSimple name))
  let name := (stem :: (List.range' 2 100).map (s!"{stem}_{·}")).find? (!taken ·) |>.getD stem
  let (ids, _) ← runCommand (doc.inputWith 0 "") state 0 <|
    scope.varDecls.flatMapM (binderNames ·)
  let variables := ids.filter (fun id => !id.isAnonymous && !id.hasMacroScopes) |>.map toString
  for isProof in [true, false] do
    let naming : Naming := { name, head := Span.from (whole.1, keyword.2) start, variables, isProof }
    let input := doc.inputWith start (naming.apply text)
    let (stx, _, errors) := parseAt input state { pos := ⟨start⟩ }
    if errors.hasErrors then continue
    if !isProof then return some (naming, ← elaborate input state start stx)
    let some body := (← runCommand input state start (declaration? stx)).1.bind body? | continue
    if let some after ← doc.stubbed? input state start stx body then return some (naming, after)
  return none

/-- Reads the command at `parser`. `old` is the command that stood here, from the same state. -/
def readCommand (doc : Document) (input : InputContext) (state : Command.State)
    (parser : ModuleParserState) (old : Option Entry) : IO (Option (Entry × Bool)) := do
  let (stx, next, errors) := parseAt input state parser
  if isTerminalCommand stx && !errors.hasErrors then return none
  let chunk := (parser.pos.byteIdx, next.pos.byteIdx)
  let (start, stop) := (span? stx).getD chunk
  let text := slice doc.bytes (start, stop)
  let declaration ← if stx.hasMissing then pure none else
    (·.1) <$> runCommand input state start (declaration? stx)
  let written := declaration.bind body? |>.filter fun body =>
    (stx.find? fun s => s.getKind == body.getKind && span? s == span? body).isSome
  let bodySpan := written.bind span?
  let head := (bodySpan.map fun b => slice doc.bytes (start, b.1) ++ slice doc.bytes (b.2, stop)).getD text
  let replaceable := written.filter fun body =>
    declaration.any (fun d => isTheorem d || isExample d) && isReplaceable body
  let reusable := old.filter fun old =>
    old.interface == text || replaceable.isSome && old.interface == head
  let (interface, after, naming, effect) ← match reusable with
    | some old => pure (old.interface, old.after, old.naming, old.effect)
    | none => do
      let deferred (after : Command.State) := do
        return Json.mkObj [("stated", toJson (← doc.project.declared state.env after.env))]
      if let some declaration := declaration.filter isExample then
        let named ← doc.nameExample state start text declaration
        let after := (named.map (·.2)).getD state
        let interface := if replaceable.isSome && named.any (·.1.isProof) then head else text
        pure (interface, after, named.map (·.1), ← deferred after)
      else if let some after ← replaceable.bindM (doc.stubbed? input state start stx) then
        pure (head, after, none, ← deferred after)
      else
        let after ← elaborate input state start stx
        let report ← doc.project.report input start stx state after
        pure (text, after, none, Json.mkObj [("report", toJson report)])
  let doc? := (declaration.getD stx)[0][0][0]
  -- A `match` in a statement makes a definition, which later statements share without naming it.
  let defines := (addedConstants state.env after.env).any (after.env.find? · matches some (.defnInfo _))
  let outline := effect.mergeObj <| Json.mkObj [
    ("syntax_hash", if stx.isOfKind ``Command.moduleDoc then "" else toString (syntaxHash stx)),
    ("body_hash", toJson (written.map (toString <| syntaxHash ·))),
    ("head_hash", toJson (bodySpan.map (toString <| syntaxHash stx ·))),
    ("length", stop - start), ("body", toJson (bodySpan.map (·.from start))),
    ("docstring", toJson (if doc?.isOfKind ``Command.docComment then (span? doc?).map (·.from start) else none)),
    ("signature", toJson ((declaration.bind signature?).map (·.from start))),
    ("colon", toJson ((declaration.bind colon?).map (· - start))),
    ("architect", Json.mkObj ((declaration.map (architect state.env)).getD [])),
    ("stubbed", interface != text), ("example", declaration.any isExample), ("naming", toJson naming),
    ("plain", declaration.any fun d => isExample d || isTheorem d && !hasAttributes d && !defines),
    ("written_name", toJson ((writtenName? stx state.scopes.head!).map toString)),
    ("incomplete", stx.hasMissing), ("syntax_errors", toJson (← describeMessages input errors start))]
  let after := { after with messages := {}, infoState := {} }
  return some ({
    chunk, lead := start - chunk.1, text, interface, before := state, after, parser := next
    clean := !errors.hasErrors && !parser.recovering, naming, effect, outline
    key := toString (hash (text, outline.compress)) }, reusable.isSome)

/-- Moves to a new text with the same imports, keeping every state that still holds. -/
def load (old : Document) (text : String) : IO Document := do
  let input := inputOf text old.fileName
  let (_, first, _) ← parseHeader input
  let mut doc := { old with bytes := text.toUTF8, lines := input.fileMap, entries := #[] }
  let mut parser := first
  let mut inStep := true
  repeat
    let index := doc.entries.size
    let here := parser.pos.byteIdx
    let previous := if inStep then old.entries[index]? else none
    -- Parsing looks into the next command, so that one has to be unchanged as well.
    let unparsed := previous.bind fun entry => do
      let next ← old.entries[index + 1]?
      let was := old.bytes.extract entry.chunk.1 next.chunk.2
      guard (entry.clean && next.clean && !parser.recovering)
      guard (was.hash == (doc.bytes.extract here (here + was.size)).hash)
      let stop := here + entry.chunk.2 - entry.chunk.1
      return ({ entry with chunk := (here, stop), parser := { entry.parser with pos := ⟨stop⟩ } }, true)
    let some (entry, reused) ← (unparsed.map (pure ∘ some)).getD
      (doc.readCommand input doc.final parser previous) | break
    doc := { doc with entries := doc.entries.push entry }
    parser := entry.parser
    inStep := reused
    if entry.chunk.2 ≥ doc.bytes.size then break
  return doc

end Document
end Formalize
