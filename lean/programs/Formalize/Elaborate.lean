import Formalize.Facts
import Formalize.Shape
/-! Elaborating one command from a saved state, and reporting what came of it. -/
namespace Formalize
open Lean Elab Parser

def parseAt (input : InputContext) (state : Command.State) (parser : ModuleParserState) :
    Syntax × ModuleParserState × MessageLog :=
  let scope := state.scopes.head!
  let context : ParserModuleContext := {
    env := state.env, options := scope.opts
    currNamespace := scope.currNamespace, openDecls := scope.openDecls }
  parseCommand input context parser {}

def runCommand (input : InputContext) (state : Command.State) (start : Nat)
    (action : Command.CommandElabM α) (cancel : Option IO.CancelToken := none) :
    IO (α × Command.State) := do
  let context : Command.Context := {
    fileName := input.fileName, fileMap := input.fileMap, cmdPos := ⟨start⟩
    snap? := none, cancelTk? := cancel }
  let ref ← IO.mkRef { state with messages := {}, infoState := { enabled := true }, traceState := {} }
  match (← IO.FS.withIsolatedStreams (action context ref).toBaseIO).2 with
  | .ok result => return (result, ← ref.get)
  | .error error => throw (.userError (← error.toMessageData.toString))

def elaborate (input : InputContext) (state : Command.State) (start : Nat) (stx : Syntax)
    (cancel : Option IO.CancelToken := none) : IO Command.State := do
  let after := (← runCommand input state start (withLogging (Command.elabCommandTopLevel stx)) cancel).2
  -- Cancellation can be swallowed on the way up, and would then look like a clean run.
  if ← (cancel.mapM (·.isSet) <&> (·.getD false) : BaseIO Bool) then throw (.timeExpired 0 "")
  return after

/-- One goal that a `sorry` closes. Under `<;>` or `all_goals` it closes several. -/
structure Goal where
  context : ContextInfo
  make : MetaM MVarId

def Goal.run (goal : Goal) (action : MVarId → MetaM α) : IO α :=
  goal.context.runMetaM {} do
    modifyEnv (·.setExporting false)
    let id ← goal.make
    id.withContext (action id)

/-- A theorem of the same file, with its proof as tactics. -/
structure Neighbour where
  name : Name
  proof : String

structure Hole where
  stx : Syntax
  goals : Array Goal
  isTactic : Bool
  /-- The lines that a helper theorem needs before it. -/
  preamble : Array String := #[]
  neighbours : Array Neighbour := #[]

/-- The `sorry`s that Lean elaborated, in order. One in a quotation or an untried branch is none. -/
def holesOf (command : Syntax) (state : Command.State) : Array Hole :=
  let isHole (stx : Syntax) := isSorry stx || mayAdmit stx
  if (command.find? isHole).isNone then #[] else
  let sites := state.infoState.trees.foldl (init := #[]) fun sites tree =>
    tree.foldInfo (init := sites) fun context info sites =>
      if isHole info.stx then sites.push (context, info) else sites
  (subtrees command).filter isHole |>.filterMap fun stx =>
    let goals : Array Goal := sites.flatMap fun (context, info) =>
      if info.stx.getKind != stx.getKind || span? info.stx != span? stx then #[] else
      match info with
      | .ofTacticInfo i =>
        let admitted (id : MVarId) := !mayAdmit stx || (instantiateMVarsCore i.mctxAfter (.mvar id)).1.hasSorry
        let ids := if isStop stx then i.goalsBefore else i.goalsBefore.take 1
        (ids.filter admitted).toArray.map fun id => ⟨{ context with mctx := i.mctxBefore }, pure id⟩
      | .ofTermInfo i => #[⟨context, Meta.withLCtx' i.lctx do
          let instances ← i.lctx.getFVars.filterMapM fun fvar => do
            return (← Meta.isClass? (← Meta.inferType fvar)).map ({ className := ·, fvar })
          let type ← instantiateMVars (← i.expectedType?.getDM (Meta.inferType i.expr))
          return (← Meta.mkFreshExprMVarAt i.lctx instances type .syntheticOpaque).mvarId!⟩]
      | _ => #[]
    let isTactic := sites.any fun (_, info) => info matches .ofTacticInfo _ && span? info.stx == span? stx
    if goals.isEmpty then none else some { stx, goals, isTactic }

def Hole.describe (hole : Hole) (command : Syntax) (origin : Nat) : IO Json := do
  let goals ← hole.goals.mapM (·.run fun id => do
    return ((← Meta.ppGoal id).pretty 100, ← Meta.isProp (← id.getType)))
  let parent := hole.goals[0]?.bind (·.context.parentDecl?) |>.getD .anonymous
  -- Whether the hole is a whole step of a tactic block, where further lines can follow it.
  let step := (command.find? fun stx =>
    (stx.isOfKind ``Tactic.tacticSeq1Indented && stx[0].getArgs.any (span? · == span? hole.stx))).isSome
  return Json.mkObj [
    ("span", toJson (((span? hole.stx).getD default).from origin)),
    ("tactic", hole.isTactic), ("all_goals", isStop hole.stx && hole.goals.size > 1),
    ("unrun", toJson (if isStop hole.stx then (span? hole.stx[1]).map (·.from origin) else none)),
    ("step", step),
    ("goals", toJson (goals.map (·.1)).toList.eraseDups), ("data", goals.any (!·.2)),
    ("owner", (userName parent).toString)]

def describeMessages (input : InputContext) (log : MessageLog) (origin : Nat) : IO (Array Json) :=
  log.toList.toArray.filterMapM fun message => do
    if message.isSilent then return none
    let severity := match message.severity with
      | .error => "error" | .warning => "warning" | .information => "info"
    let offset (position : Position) := (input.fileMap.ofPosition position).byteIdx - origin
    return Json.mkObj [
      ("severity", severity), ("text", ← message.data.toString),
      ("kind", message.kind.toString (escape := false)),
      ("placeholder", message.data.hasTag (· == `hasSorry)),
      ("span", toJson (offset message.pos, offset (message.endPos.getD message.pos)))]

structure Report where
  messages : Array Json := #[]
  declarations : Array Json := #[]
  holes : Array Json := #[]
  /-- Where a macro expands to a `sorry`. -/
  admitted : Array Span := #[]
  deriving ToJson, Inhabited

instance : Append Report where
  append a b :=
    ⟨a.messages ++ b.messages, a.declarations ++ b.declarations, a.holes ++ b.holes, a.admitted ++ b.admitted⟩

def Project.declared (project : Project) (before after : Environment) (shape := false) :
    IO (Array Json) :=
  let after := after.setExporting false
  runMeta after <| (nodesAmong after (addedConstants before after)).mapM (project.describe · shape)

def Project.report (project : Project) (input : InputContext) (origin : Nat) (stx : Syntax)
    (before after : Command.State) (shape := false) : IO Report := do
  let holes := holesOf stx after
  let admitted := if holes.isEmpty then #[] else after.infoState.trees.foldl (init := #[]) fun found tree =>
    tree.foldInfo (init := found) fun _ info found =>
      let inside (hole : Hole) := hole.stx.getRange?.any fun range => info.stx.getPos?.any range.contains
      if isSorry info.stx && !holes.any inside
      then found ++ (span? info.stx).toArray else found
  return {
    admitted := admitted.map (·.from origin)
    messages := ← describeMessages input after.messages origin
    declarations := ← project.declared before.env after.env shape
    holes := ← holes.mapM (·.describe stx origin) }

end Formalize
