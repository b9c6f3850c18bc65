import Formalize.Hammer.Premises
import Formalize.Library.Catalogue
import Formalize.Library.Pattern
import Formalize.Surroundings
/-! Search from a goal: what the goal is about, and how each of some theorems bears on it. -/
namespace Formalize.Library
open Lean Meta Elab

/-- Runs `action` on the goal that is left once all is introduced. -/
def introduced (statement : Expr) (action : MVarId → MetaM α) : MetaM α :=
  forallTelescope statement fun _ target => do action (← mkFreshExprSyntheticOpaqueMVar target).mvarId!

/-- The tactic that takes the theorem at the goal, or nothing. -/
def tacticFor (v : Hammer.View) (name : Name) : MetaM String := do
  let uses ← Hammer.uses v name
  if uses.contains .concludes then
    let closes ← withoutModifyingState <| Test.bounded 300 <| withReducibleAndInstances do
      (← v.goal.apply (← mkConstWithFreshMVarLevels name)).forM fun goal => do unless ← goal.isAssigned do goal.assumption
    return if closes.isSome then "exact" else "apply"
  return if uses.contains .rewrites then "rw" else if uses.contains .rewritesBack then "rw ←" else if uses.contains .follows then "have" else ""

/-- A name that is unknown here, or that there was no time for, gets `null`. -/
def tactics (request : Json) (cancel : IO.CancelToken) (statement : Expr) : MetaM Json := introduced statement fun goal => do
  let v ← Hammer.view goal {} []
  let env ← getEnv
  let found ← (← field (Array String) request "names").mapM fun text => do
    let name? := [readName text, mkPrivateName env (readName text)].find? env.contains
    if ← cancel.isSet then pure none else name?.mapM (tacticFor v)
  return Json.mkObj [("tactics", toJson found)]

/-- The library's theorems that are likeliest to help at a goal. Plain arithmetic is for tactics. -/
def premises (goal : MVarId) (count : Nat) : Auto.M (Array String) := do
  let goal := (← goal.intros).2
  let v ← Hammer.view goal {} []
  if v.isPlain then return #[]
  goal.withContext do
    let env ← getEnv
    let own := (← read).project.owns env
    let isRelated (name : Name) := (env.find? name).any fun info => (Hammer.symbols env info.type).any fun symbol =>
      !Hammer.elementary.contains symbol && !isClass env symbol && !env.isProjectionFn symbol && v.has [symbol]
    let ranked := (← Hammer.ranked v true 80).filter fun name => !own name && isRelated name
    ((← ranked.filterM fun name => return (← Hammer.uses v name).any (· != .rewritesBack)).extract 0 count).mapM (Surroundings.signature ·)

def atFirstGoal (hole : Hole) (action : MVarId → MetaM Json) : IO Json := do
  let some goal := hole.goals[0]? | throw (.userError "the hole has no goal")
  goal.run action

/-- The goal's constants, and its statement in full, for the librarian to read. -/
def describeGoal (hole : Hole) : IO Json := atFirstGoal hole fun goal => do
  introduced (← instantiateMVars (← goal.getType)) fun goal => do
    let env ← getEnv
    let formulas ← Auto.formulas goal
    let statement ← instantiateMVars (← mkForallFVars ((← Auto.hypotheses).map (·.toExpr)) formulas[0]!)
    let printed ← withOptions (pp.all.set · true) (ppExpr statement)
    return Json.mkObj [("target", toJson (visible env formulas[0]!)), ("given", toJson ((formulas.drop 1).flatMap (visible env))),
      ("statement", printed.pretty 100000), ("levels", toJson ((collectLevelParams {} statement).params.map (·.toString)))]

def tacticsAtHole (request : Json) (hole : Hole) (cancel : IO.CancelToken) : IO Json :=
  atFirstGoal hole fun goal => do tactics request cancel (← instantiateMVars (← goal.getType))

def tacticsAtStatement (env : Environment) (request : Json) : IO Json := do
  let stx ← IO.ofExcept (Parser.runParserCategory env `term (← field String request "statement"))
  let levels := (← field (List String) request "levels").map readName
  withDeadline (← field Nat request "ms") fun cancel => withGated (Command.mkState env) #[stx] none do
    tactics request cancel (← Term.withLevelNames levels (Term.elabTermAndSynthesize stx none))

end Formalize.Library
