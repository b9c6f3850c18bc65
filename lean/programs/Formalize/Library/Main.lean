import Formalize.Library.Pattern
/-! The librarian: one process that has imported every library module, and answers for the search index. -/
namespace Formalize.Library
open Lean Meta Elab

/-- What a person wrote and may use, as opposed to what Lean generated or what is on its way out. -/
def isListed (env : Environment) (info : ConstantInfo) : Bool :=
  !info.name.isInternalDetail && (rangeOf? env info.name).isSome && !isNotation info && !isAuxRecursor env info.name
    && !Linter.isDeprecated env info.name

/-- One row for each declaration. Printing them all would take an hour for Mathlib, so that waits for a hit. -/
def catalogue (env : Environment) (module : Name) : IO (Array Json) := do
  let some index := env.getModuleIdx? module | return #[]
  (env.header.moduleData[index.toNat]!.constants.filter (isListed env)).mapM fun info => do
    let kind := if isInstanceCore env info.name then "instance" else Canon.kind info
    let mentioned := info.type.getUsedConstants.filter (!isInstanceCore env ·)
    return Json.arr #[info.name.toString, kind, (← findSimpleDocString? env info.name).getD "",
      toJson (mentioned.map (·.toString (escape := false))), info.type.approxDepth.toNat]

def main : IO Unit := do
  initSearchPath (← findSysroot)
  let current ← IO.mkRef (none : Option Environment)
  serve fun op request => do
    let names := (fieldD request "names" (#[] : Array String)).map readName
    if op == "imports" then
      let imports ← names.mapM fun module => do
        try return (← readModuleData (← findOLean module)).1.imports.map (·.module.toString) catch _ => return #[]
      return Json.mkObj [("imports", toJson imports)]
    if op == "open" then
      for library in fieldD request "dynlibs" (#[] : Array String) do loadDynlib library
      unsafe enableInitializersExecution
      current.set (← importModules (names.map ({ module := · })) {} (leakEnv := true) (loadExts := true))
      return Json.mkObj []
    let some env ← current.get | throw (.userError "no library is open")
    match op with
    | "catalogue" => return Json.mkObj [("modules", toJson (← names.mapM (catalogue env)))]
    | "signatures" => runMeta env do
      let printed ← names.mapM fun name => do
        let .ok signature ← attempt (PrettyPrinter.ppSignature name) | return name.toString
        return signature.fmt.pretty 100
      return Json.mkObj [("signatures", toJson printed)]
    | "heads" => withQuery (Command.mkState env) request fun query =>
      return Json.mkObj [("heads", toJson (query.heads.map (·.toString (escape := false))))]
    | "matches" => withQuery (Command.mkState env) request fun query => do
      let mut found := #[]
      for name in names do
        if found.size == fieldD request "most" 10 then break
        if ← query.fits (← getConstInfo name).type then found := found.push name.toString
      return Json.mkObj [("names", toJson found)]
    | _ => throw (.userError s!"unknown request {op}")

end Formalize.Library
