import Formalize.Document
/-! What a person sees around a hole, or could look up there. -/
namespace Formalize.Surroundings
open Lean Meta Parser

def scopeWords := ["namespace", "section", "open", "variable", "universe", "include", "omit", "set_option"]
def notationWords := ["notation", "notation3", "infix", "infixl", "infixr", "prefix", "postfix"]

/-- The commands above one that decide how it is read. Those of a section that has ended are gone, but for its global notation. -/
def inForce (doc : Document) (index : Nat) : Array String := Id.run do
  let mut kept : Array (Nat × String) := #[]
  for entry in doc.entries.extract 0 index do
    let depth := entry.after.scopes.length
    kept := kept.filter (·.1 ≤ depth)
    if fieldD entry.outline "stubbed" false then continue
    let stx := (parseAt (inputOf entry.text doc.fileName) entry.before {}).1
    let keywords := (#[stx] ++ stx.getArgs).map (trimmed ·.getAtomVal)
    let isLocal := (stx.find? fun part => ["local", "scoped"].contains (trimmed part.getAtomVal)).isSome
    if keywords.any scopeWords.contains then kept := kept.push (depth, entry.text)
    else if stx.isOfKind ``Command.mixfix || keywords.any notationWords.contains then kept := kept.push (if isLocal then depth else 0, entry.text)
    else if isLocal && keywords.contains "attribute" then kept := kept.push (depth, entry.text)
  return kept.map (·.2)

def signature (name : Name) : MetaM String := return (← PrettyPrinter.ppSignature name).fmt.pretty 100

/-- The instances of a class, or those for a type. -/
def instances (name : Name) : MetaM (Array String) := do
  let env ← getEnv
  let fits (type : Expr) := type.isAppOf name || type.getAppArgs.any (·.isAppOf name)
  let found := (instanceExtension.getState env).instanceNames.toArray.filterMap fun (inst, _) => (env.find? inst).filter (fits ·.type.getForallBody)
  ((found.qsort fun a b => a.type.sizeWithoutSharing < b.type.sizeWithoutSharing).extract 0 24).mapM fun info =>
    forallTelescope info.type fun _ body => return (← ppExpr body).pretty 1000

/-- A constant's signature, with its equations, fields, constructors and instances. -/
def whole (name : Name) : MetaM String := do
  let env ← getEnv
  let info ← getConstInfo name
  let parts ← match info with
    | .defnInfo _ =>
      let equations ← if env.isProjectionFn name then pure #[] else (·.toOption.join.getD #[]) <$> attempt (getEqnsFor? name)
      equations.mapM fun equation => do forallTelescope (← getConstInfo equation).type fun _ body => return (← ppExpr body).pretty 98
    | .inductInfo type =>
      if !isStructure env name then type.ctors.toArray.mapM signature else
      forallTelescope (← getConstInfo type.ctors[0]!).type fun xs _ => (xs.extract type.numParams).mapM fun x =>
        return s!"{← x.fvarId!.getUserName} : {(← ppExpr (← inferType x)).pretty 90}"
    | _ => pure #[]
  let known ← if info.type.getForallBody.isSort then instances name else pure #[]
  let parts := if known.isEmpty then parts else parts.push s!"instances: {", ".intercalate known.toList}"
  return "\n  ".intercalate ((← signature name) :: parts.toList.map (·.replace "\n" "\n  "))

end Formalize.Surroundings
