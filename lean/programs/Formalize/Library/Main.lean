import Formalize.Library.Catalogue
import Formalize.Library.Pattern
/-! The librarian: one process that has imported every library module, and answers for the search index. -/
namespace Formalize.Library
open Lean Meta Elab

/-- What a name stands for: an export's original, the successor of what is deprecated, or else itself. -/
def meaning? (text : String) : MetaM (Option Json) := do
  let env ← getEnv
  let written := readName text
  let .ok (name :: _) ← attempt (realizeGlobalConst (mkIdent written)) | return none
  let current := ((Linter.getDeprecatedNewName env name).bind (← getEnv).find?).getD (← getConstInfo name)
  -- A generated theorem, such as `f.eq_1`, may not have been stated before.
  let home := if env.contains current.name then current.name else current.name.getPrefix
  return Json.mkObj [("name", current.name.toString), ("kind", Canon.kind current), ("module", (moduleOf env home).toString),
    ("deprecated", Linter.isDeprecated env name)]

def answer (current : IO.Ref (Option Environment)) (op : String) (request : Json) : IO Json := do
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
      let .ok signature ← attempt (do
        unless env.contains name do executeReservedNameAction name
        PrettyPrinter.ppSignature name) | return name.toString
      return signature.fmt.pretty 100
    return Json.mkObj [("signatures", toJson printed)]
  | "heads" => withQuery (Command.mkState env) request fun query =>
    return Json.mkObj [("heads", toJson ((query.heads.filter (!isInstanceCore env ·)).map plainName)), ("fragments", toJson query.fragments)]
  | "matches" => withQuery (Command.mkState env) request fun query => do
    let mut found := #[]
    for name in names do
      if found.size == fieldD request "most" 10 then break
      if ← query.fits (← getConstInfo name) then found := found.push name.toString
    return Json.mkObj [("names", toJson found)]
  | "meanings" => runMeta env do
    return Json.mkObj [("meanings", toJson (← (← field (Array String) request "names").mapM meaning?))]
  | _ => throw (.userError s!"unknown request {op}")

end Formalize.Library
