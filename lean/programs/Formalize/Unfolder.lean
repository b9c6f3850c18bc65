import Formalize.Protocol
/-!
Part of an audit's build, and no more trusted than the rest of it: states the unfolding equation of each
definition that an axiom's claim needs, as a theorem that the judge then replays.
-/
namespace Formalize.Unfolder
open Lean Meta

def state (project : NameSet) : MetaM Environment := do
  let env ← getEnv
  let own (name : Name) := project.contains (moduleOf env name)
  let mut todo := (env.header.moduleNames.zip env.header.moduleData).filter (project.contains ·.1)
    |>.flatMap (·.2.constants) |>.filter (· matches .axiomInfo _) |>.flatMap mentions
  let mut seen : NameSet := {}
  while !todo.isEmpty do
    let name := todo.back!
    todo := todo.pop
    if seen.contains name || !own name then continue
    seen := seen.insert name
    let some info@(.defnInfo _) := env.find? name | continue
    todo := todo ++ mentions info
    let .ok (some equation) ← attempt (getUnfoldEqnFor? name) | continue
    let equation ← getConstInfo equation
    todo := todo ++ equation.type.getUsedConstants
    discard <| attempt <| addDecl <| .thmDecl {
      name := name.str "_formalize_unfold", levelParams := equation.levelParams, type := equation.type
      value := .const equation.name (equation.levelParams.map .param) }
  getEnv

def answer (request : Json) : IO Json := do
  unsafe enableInitializersExecution
  let modules := (← field (Array String) request "modules").map readName
  let env ← importModules (modules.map ({ module := · })) {} (leakEnv := true) (loadExts := true)
  let env := env.setMainModule (readName (← field String request "module"))
  writeModule (← runMeta env (state (nameSet (← field _ request "project")))) (← field String request "path")
  return Json.mkObj []

end Formalize.Unfolder
