import Formalize.Facts
/-! What the search index records of a module. Printing every statement would take an hour for Mathlib, so that waits for a hit. -/
namespace Formalize.Library
open Lean Meta

/-- What a person wrote and may use, as opposed to what Lean generated or what is on its way out. -/
def isListed (env : Environment) (info : ConstantInfo) : Bool :=
  !info.name.isInternalDetail && (rangeOf? env info.name).isSome && !isNotation info && !isAuxRecursor env info.name
    && !Linter.isDeprecated env info.name

def plainName (name : Name) : String := name.toString (escape := false)

/-- The constants and numerals that a reader sees in a term, in their order: implicit arguments are left out. -/
partial def visible (env : Environment) (e : Expr) (found : Array String := #[]) : Array String :=
  if found.size ≥ 60 then found else
  if let some n := e.nat? then found.push (toString n) else
  let rec arguments (type : Expr) (found : Array String) : List Expr → Array String
    | [] => found
    | argument :: rest => match type with
      | .forallE _ _ body info => arguments body (if info.isExplicit then visible env argument found else found) rest
      | _ => arguments type (visible env argument found) rest
  match e.getAppFn with
  | .const name _ => arguments ((env.find? name).elim default (·.type)) (found.push (plainName name)) e.getAppArgs.toList
  | .forallE _ type body _ => visible env body (visible env type found)
  | .lam _ _ body _ | .letE _ _ _ body _ | .mdata _ body | .proj _ _ body => visible env body found
  | _ => arguments default found e.getAppArgs.toList

/-- What is visible in a statement's binders and hypotheses, and in its conclusion. -/
def sides (env : Environment) (given : Array String := #[]) : Expr → Array String × Array String
  | .forallE _ type body _ => sides env (visible env type given) body
  | conclusion => (given, visible env conclusion)

def catalogue (env : Environment) (module : Name) : IO Json := do
  let constants := (env.getModuleIdx? module).elim #[] (env.header.moduleData[·.toNat]!.constants)
  let declarations ← (constants.filter (isListed env)).mapM fun info => do
    let kind := if isInstanceCore env info.name then "instance" else Canon.kind info
    let mentioned := info.type.getUsedConstants.filter (!isInstanceCore env ·)
    let (given, conclusion) := sides env #[] info.type
    return Json.arr #[info.name.toString, kind, (← findSimpleDocString? env info.name).getD "",
      toJson (mentioned.map plainName), toJson given, toJson conclusion, (rangeOf? env info.name).elim 0 (·.pos.line)]
  -- As one term, so that what the proofs share is visited once.
  let whole := constants.foldl (init := mkSort 0) fun whole info =>
    mkApp2 whole info.type ((info.value? (allowOpaque := true)).getD (mkSort 0))
  let comments := ((getModuleDoc? env module).getD #[]).map fun doc => (doc.declarationRange.pos.line, doc.doc)
  return Json.mkObj [("declarations", toJson declarations), ("comments", toJson comments),
    ("used", toJson ((whole.getUsedConstants.filter (!·.isInternal)).map (·.toString)))]

end Formalize.Library
