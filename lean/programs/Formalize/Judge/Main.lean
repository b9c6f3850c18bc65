import Formalize.Judge.Axioms
import Formalize.Judge.Canon
import Formalize.Judge.Native
import Formalize.Judge.Replay
/-! The judge: reports what the kernel makes of a build's targets. It draws no verdict itself. -/
namespace Formalize.Judge
open Lean Meta

def show' (e : Expr) : MetaM String := do
  match ← attempt (withOptions (pp.funBinderTypes.set · true) (ppExpr e)) with
  | .ok text => return text.pretty 96
  | .error _ => return toString e

/-- A declaration as the kernel has it, printed with the library's notation and none of the project's. -/
def display (info : ConstantInfo) : MetaM String := do
  let head := s!"{Canon.kind info} {userName info.name} : {← show' info.type}"
  match info with
  | .defnInfo { value, .. } | .opaqueInfo { value, .. } =>
    -- The body of a recursive definition is in a generated one.
    let isBody (name : Name) := name.isStr && ["_f", "_unary", "_mutual"].contains name.getString!
    return s!"{head} :=\n{← show' (← deltaExpand value isBody)}"
  | .inductInfo i => i.ctors.foldlM (init := head) fun text name => do
    return s!"{text}\n| {userName name} : {← show' (← getConstInfo name).type}"
  | _ => return head

/-- The canonical forms of `roots` and of all the project's definitions that they reach. -/
def meanings (build : Build) (roots : Array Name) : MetaM (List (String × Json)) := do
  let mut todo := roots
  let mut seen : NameSet := {}
  let mut found := []
  while !todo.isEmpty do
    let name := todo.back!
    todo := todo.pop
    if seen.contains name then continue
    seen := seen.insert name
    let info ← getConstInfo name
    let (form, reached) ← Canon.form build.constants.contains info
    todo := todo ++ reached
    found := (name.toString, Json.mkObj [
      ("name", (userName name).toString), ("form", form), ("text", ← display info),
      ("module", toJson (build.constants[name]?.map (·.module.toString))),
      ("reaches", toJson (reached.map toString))]) :: found
  return found

/-- The unfolding equations of the project's definitions that are proved on Lean's axioms alone. -/
def soundEquations (standard : Name → Bool) : Replay (NameMap ConstantInfo) := do
  let mut found := {}
  let candidates := (← read).constants.keysArray.filter (· matches .str _ "_formalize_unfold")
  let accepted ← candidates.filterM (replay · <&> (·.isNone))
  let env := (← getEnv).toKernelEnv
  let suspect := (reaches env accepted).filter (!standard ·.name)
  for name in accepted do
    if let some info@(.thmInfo _) := env.find? name then
      unless suspect.any (·.next.contains name) do found := found.insert name.getPrefix info
  return found

def examine (request : Json) : Replay Json := do
  let build ← read
  let library ← getEnv
  let wanted := nameSet (fieldD request "targets" #[])
  let whole := nameSet (fieldD request "whole" #[])
  let targets := build.constants.fold (init := #[]) fun found name { module, info } =>
    if wanted.contains (userName name) || whole.contains module && !info.isUnsafe && !info.isPartial
    then found.push name else found
  let mut refusals : NameMap (Name × String) := {}
  for name in targets do
    if let some refusal ← replay name then refusals := refusals.insert name refusal
    else if ((← getEnv).toKernelEnv.find? name).isNone then
      refusals := refusals.insert name (name, "no inductive type declares it")
  let accepted := targets.filter (!refusals.contains ·)
  let kernel := (← getEnv).toKernelEnv
  let reached := if fieldD request "axioms" true then reaches kernel accepted else #[]
  let standard (name : Name) := [``propext, ``Quot.sound, ``Classical.choice].contains name
    && library.contains name && (moduleOf library name).getRoot == `Init
  let mut evaluated : NameSet := {}
  if fieldD request "native" false then
    let equations ← soundEquations standard
    for { name, .. } in reached do
      if ← claimHolds build.constants.contains equations.find? (← getConstInfo name) then
        evaluated := evaluated.insert name
  let place (name : Name) := Json.mkObj [("id", name.toString), ("name", (userName name).toString),
    ("module", ((build.constants[name]?.map (·.module)).getD (moduleOf library name)).toString),
    ("own", build.constants.contains name)]
  let described ← targets.mapM fun name => do
    let info := build.constants[name]?.get!.info
    let axioms := reached.filter (·.next.contains name) |>.map fun reach => Json.mkObj [
      ("name", reach.name.toString), ("standard", standard reach.name),
      ("evaluated", evaluated.contains reach.name),
      ("chain", toJson (if standard reach.name && !wanted.contains (userName name) then []
        else (reach.chain name).map place))]
    let shown := !refusals.contains name && (wanted.contains (userName name) || !(userName name).isInternalDetail)
    let holes := if wanted.contains (userName name) && reached.any (fun r => r.name == ``sorryAx && r.next.contains name)
      then holesUnder kernel build.constants.contains name else #[]
    return (place name).mergeObj <| Json.mkObj [
      ("kind", Canon.kind info), ("axioms", toJson axioms), ("holes", toJson (holes.map place)),
      ("statement", ← if shown then show' info.type else pure ""),
      ("refused", toJson ((refusals.find? name).map fun (culprit, why) => s!"{userName culprit}: {why}"))]
  let compared := accepted.filter (wanted.contains <| userName ·)
  return Json.mkObj [("targets", toJson described), ("meanings", Json.mkObj (← meanings build compared))]

def judge (request : Json) : IO Json := do
  let project := nameSet (← field _ request "project")
  let locate (module : Name) : IO (Option System.FilePath) := do
    if project.contains module then return modToFilePath (← field String request "folder") module "olean"
    let vendored := (← field (Array String) request "vendored").map fun (folder : String) =>
      modToFilePath folder module "olean"
    vendored.findM? (·.pathExists)
  let modules ← field (Array String) request "modules"
  let mut build : Build := { single := modules.size == 1 }
  for module in modules do
    build ← build.add locate (readName module)
  unsafe enableInitializersExecution
  -- `Init` is always there, so a `prelude` file cannot put its own `propext` or `Nat.add` in its place.
  let library ← importModules (build.library.map ({ module := · })) {} (leakEnv := true) (loadExts := true)
  for (name, { info, .. }) in build.constants.toArray do
    if let some known := library.find? name then
      unless build.isRepeat known info do clash name
      build := { build with constants := build.constants.erase name }
  runMeta library ((examine request).run build |>.run' {})

def main : IO Unit := do
  initSearchPath (← findSysroot)
  serve fun _ => judge

end Formalize.Judge
