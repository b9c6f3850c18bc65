import Formalize.Elaborate
import Formalize.Auto.Proof
/-! Running one tactic, given as text, on one goal. -/
namespace Formalize.Auto
open Lean Meta Elab

structure Context where
  project : Project
  /-- Earlier theorems that may not be used. -/
  avoided : NameSet
  /-- Whether Lean's library may be searched with `exact?`. -/
  library : Bool
  /-- Whole proofs that the caller has turned down. -/
  refused : Array String
  declaration : Option Name
  neighbours : Array Neighbour
  cancel : IO.CancelToken

/-- A proof that has been found. Shortening its script takes time, and most are never used, so that waits. -/
abbrev Proof := ReaderT Context MetaM Script

inductive Pattern
  | any
  | constructor (name : Name) (fields : Array Pattern)
  deriving Inhabited

/-- How a function recurses. -/
structure Recursion where
  /-- The left side of each equation. -/
  equations : Array (Array Pattern) := #[]
  /-- The positions of the arguments that some recursive call changes. -/
  varying : Array Nat := #[]
  /-- Those of them that get something other than a part of what they were. -/
  growing : Array Nat := #[]

structure State where
  parsed : Std.HashMap String (Option Syntax) := {}
  /-- The greatest depth at which each goal has been searched in vain. -/
  failed : Std.HashMap UInt64 Nat := {}
  /-- Goals, each with a tactic and an effort that did not close it. -/
  futile : Std.HashSet UInt64 := {}
  stuck : Std.HashMap UInt64 (Array Expr) := {}
  solved : Std.HashMap (UInt64 × Array Name) Proof := {}
  recursions : Std.HashMap Name Recursion := {}
  grindable : Std.HashMap String Bool := {}
  /-- Avoided `simp` lemmas that `simp` reached for. -/
  erased : Array Name := #[]

abbrev M := ReaderT Context (StateRefT State MetaM)

def expired : M Bool := do (← read).cancel.isSet

def parse (text : String) : M (Option Syntax) := do
  if let some known := (← get).parsed[text]? then return known
  let stx := (Parser.runParserCategory (← getEnv) `tactic s!"({text.replace "\n" "\n "})").toOption
  modify fun s => { s with parsed := s.parsed.insert text stx }
  return stx

/-- Runs `action`, and takes back all that it did to the goals and the environment. -/
def tentatively (action : M α) : M α := do
  let saved ← Meta.saveState
  try action finally saved.restore

/-- `write` runs when the script is needed, on the goals as they are now. -/
def deferred (write : M Script) : M Proof := do
  let saved ← Meta.saveState
  return fun context => ((tentatively (saved.restore *> write)).run context).run' {}

def Proof.write (proof : Proof) : M Script := do proof.run (← read)

/-- Runs `action` with time of its own. -/
def during [Monad m] [MonadFinally m] [MonadLiftT IO m] [MonadWithReaderOf Context m] (ms : Nat) (action : m α) : m α := do
  let cancel ← timer ms
  try withTheReader Context ({ · with cancel }) action finally (cancel.set : IO Unit)

/-- Shortening a proof has this long, however late the search found it. -/
def shorteningMs := 4000

def Proof.unlessRefused (proof : Proof) : M (Option Proof) := do
  if (← read).refused.isEmpty then return some proof
  let script ← proof.write
  return if (← read).refused.contains script.text then none else some (pure script)

def hypotheses : MetaM (Array LocalDecl) :=
  return (← getLCtx).decls.toArray.filterMap id |>.filter (!·.isImplementationDetail)

/-- The target and the types of the hypotheses. -/
def formulas (goal : MVarId) : MetaM (Array Expr) := goal.withContext do
  ((← hypotheses).map (·.type) |>.reverse.insertIdx 0 (← goal.getType)).mapM instantiateMVars

/-- The goals left after `text`, or none if it fails, warns, or uses what it may not.
`effort` is in the units of `maxHeartbeats`, and never more than the project allows. -/
def step (goal : MVarId) (text : String) (effort := 4000) : M (Option (List MVarId)) := do
  if ← expired then return none
  let some stx ← parse text | return none
  let context ← read
  let saved ← Meta.saveState
  let allowed := maxHeartbeats.get (← getOptions)
  let effort := if allowed == 0 then effort else min effort allowed
  let limit (c : Core.Context) := { c with maxHeartbeats := effort * 1000, cancelTk? := context.cancel }
  let outcome ← attempt <| withTheReader Core.Context limit <| withCurrHeartbeats do
    Core.resetMessageLog
    let goals ← Term.TermElabM.run' (ctx := { declName? := context.declaration, errToSorry := false }) <|
      Term.withSynthesize <| Tactic.run goal <| Tactic.withoutRecover (Tactic.evalTactic stx)
    if (← Core.getMessageLog).toList.any (!·.severity matches .information) then failure
    let proof ← instantiateMVars (.mvar goal)
    -- A goal of `decreasing_by` can mention the hole of an inner call.
    let unfinished (e : Expr) := e.hasSorry || goals.isEmpty && e.hasExprMVar
    if ← pure (unfinished proof) <&&> return !(← formulas goal).any unfinished then failure
    let uses := if context.avoided.isEmpty then pure #[] else
      (·.1) <$> context.project.frontier .anonymous proof.getUsedConstants
    return (goals, (← uses).filter (context.avoided.contains <| userName ·))
  match outcome with
  | .ok (goals, #[]) => return goals
  | .ok (_, used) =>
    let simps ← getSimpTheorems
    let fresh := used.filter fun name => simps.isLemma (.decl name)
    modify fun s => { s with erased := s.erased ++ fresh.filter (!s.erased.contains ·) }
    saved.restore
    return none
  | .error _ => saved.restore; return none

/-- Equal for goals that differ only in the names of their variables. -/
def goalKey (goal : MVarId) : MetaM UInt64 := goal.withContext do
  let variables := (← hypotheses).map (·.toExpr)
  return (← formulas goal).foldl (fun key e => mixHash key (e.abstract variables).hash) 7

def closes (goal : MVarId) (tactic : String) (effort : Nat) : M Bool := do
  let key := hash (← goalKey goal, ← goal.withContext (return (← hypotheses).map fun d => (d.userName, d.value?.map (·.hash))), tactic, effort)
  if (← get).futile.contains key then return false
  let closed ← tentatively do return (← step goal tactic effort) matches some []
  unless closed || (← expired) do modify fun s => { s with futile := s.futile.insert key }
  return closed

/-- The option that holds the name of the declaration being proved. Inside it, each ending of that name means itself. -/
def ownName := `formalize.declaration

/-- The shortest name that means `name` here. -/
def nameHere (name : Name) : MetaM String := do
  let short ← unresolveNameGlobal name
  let short := if isPrivateName short then userName short else short
  let shadowed := ((← getLCtx).findFromUserName? short.getRoot).isSome || short.isSuffixOf ((← getOptions).get ownName .anonymous)
  return if shadowed then s!"_root_.{userName name}" else short.toString

end Formalize.Auto
