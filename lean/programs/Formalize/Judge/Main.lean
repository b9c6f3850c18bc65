import Formalize.Features.Doubts
import Formalize.Features.Native
import Formalize.Judge.Axioms
import Formalize.Judge.Display
import Formalize.Judge.Export
import Formalize.Judge.Replay
/-! The judge: reports what the kernel makes of a build's targets. It draws no verdict itself. -/
namespace Formalize.Judge
open Lean Meta

/-- The canonical forms of `roots` and of all the project's definitions that they reach.
Of the definitions that a challenge leaves `open'`, only the types count. -/
def meanings (build : Build) (roots : Array Name) (open' : NameSet) : MetaM (List (String × Json)) := do
  let mut todo := roots
  let mut seen : NameSet := {}
  let mut found := []
  while !todo.isEmpty do
    let name := todo.back!
    todo := todo.pop
    if seen.contains name then continue
    seen := seen.insert name
    let info := match ← getConstInfo name with
      | .defnInfo d => .defnInfo (if open'.contains (userName name) then { d with value := mkSort 0 } else d)
      | info => info
    let (form, reached) ← Canon.form build.constants.contains info
    todo := todo ++ reached
    found := (name.toString, Json.mkObj [
      ("name", (userName name).toString), ("form", form), ("text", ← display (← getConstInfo name)),
      ("details", toJson (← details (← getConstInfo name))),
      ("module", toJson (build.constants[name]?.map (·.module.toString))),
      ("reaches", toJson (reached.map toString))]) :: found
  return found

/-- The unfolding equations of the project's definitions that are proved on Lean's axioms alone. -/
def soundEquations (standard : Name → Bool) : Replay (NameMap ConstantInfo) := do
  let mut found := {}
  let candidates := (← read).constants.keysArray.filter (· matches .str _ "_formalize_unfold")
  let accepted ← candidates.filterM (replay · <&> (·.isNone))
  let env := (← getEnv).toKernelEnv
  let suspect := (reaches env.find? accepted).filter (!standard ·.name)
  for name in accepted do
    if let some info@(.thmInfo _) := env.find? name then
      unless suspect.any (·.next.contains name) do found := found.insert name.getPrefix info
  return found

/-- Replays the targets and the `whole` modules. The `surveyed` modules are only walked for their axioms. -/
def examine (request : Json) : Replay Json := do
  let build ← read
  let library ← getEnv
  let own := build.constants.contains
  let wanted := nameSet (fieldD request "targets" #[])
  let whole := nameSet (fieldD request "whole" #[])
  let surveyed := nameSet (fieldD request "surveyed" #[])
  let watched := nameSet (fieldD request "watched" #[])
  let (targets, rest) := build.constants.fold (init := (#[], #[])) fun (targets, rest) name { module, info } =>
    if wanted.contains (userName name)
      || (whole.contains module || watched.contains (userName name)) && !info.isUnsafe && !info.isPartial
    then (targets.push name, rest)
    else (targets, if whole.contains module || surveyed.contains module then rest.push name else rest)
  let mut refusals : NameMap (Name × String) := {}
  for name in targets do
    if let some refusal ← replay name then refusals := refusals.insert name refusal
    else if ((← getEnv).toKernelEnv.find? name).isNone then
      refusals := refusals.insert name (name, "no inductive type declares it")
  let accepted := targets.filter (!refusals.contains ·)
  let kernel := (← getEnv).toKernelEnv
  let stored (name : Name) := build.constants[name]?.map (·.info)
  let find (name : Name) := kernel.find? name <|> stored name
  let inLogic := rest.filter fun name => (stored name).any fun info => !info.isUnsafe && !info.isPartial
  let walks := fieldD request "axioms" true
  let reached := if walks then reaches find (accepted ++ inLogic) else #[]
  let beside := companions build.constants.keysArray
  let further (info : ConstantInfo) := beside.getD info.name #[] ++ if isAdmittingDefault info then #[``sorryAx] else #[]
  let findOwn (name : Name) := if own name || name == ``sorryAx then find name else none
  let admitted := if walks then (reaches findOwn (accepted ++ rest) further).filter (·.name == ``sorryAx) else #[]
  let standard (name : Name) := [``propext, ``Quot.sound, ``Classical.choice].contains name
    && library.contains name && (moduleOf library name).getRoot == `Init
  let mut evaluated : NameSet := {}
  if fieldD request "native" false then
    let equations ← soundEquations standard
    for { name, .. } in reached do
      if let some info := kernel.find? name then
        if (← attempt (Features.claimHolds own equations.find? info)) matches .ok true then
          evaluated := evaluated.insert name
  let place (name : Name) := Json.mkObj [("id", name.toString), ("name", (userName name).toString),
    ("module", ((build.constants[name]?.map (·.module)).getD (moduleOf library name)).toString), ("own", own name)]
  let axiomsOf (name : Name) : Array Reach :=
    let found := reached.filter (·.next.contains name)
    if found.any (·.name == ``sorryAx) then found else found ++ admitted.filter (·.next.contains name)
  let doubtful := rest.filter fun name => (axiomsOf name).any (!standard ·.name)
  let uses (name : Name) := ((find name).map fun info => mentions info ++ further info).getD #[]
  let below (names : NameSet) := under uses own ((targets ++ rest).filter (names.contains <| userName ·))
  let (served, excused) := (below wanted, below (nameSet (fieldD request "excused" #[])))
  let definitions ← IO.mkRef ({} : NameMap Json)
  let described ← (targets ++ doubtful).mapIdxM fun index name => do
    let info := (stored name).get!
    let named := wanted.contains (userName name) && !refusals.contains name
    let axioms := (axiomsOf name).map fun reach => Json.mkObj [
      ("name", reach.name.toString), ("standard", standard reach.name), ("evaluated", evaluated.contains reach.name),
      ("chain", toJson (if standard reach.name && !named then [] else (reach.chain name).map place))]
    let listed := fieldD request "listed" false || (axiomsOf name).any (!standard ·.name)
    let shown := named || listed && index < targets.size && !refusals.contains name && !(userName name).isInternalDetail
    let holes := if named && (axiomsOf name).any (·.name == ``sorryAx)
      then (under uses own #[name]).toArray.filter fun other => (uses other).contains ``sorryAx else #[]
    let reading ← if named && walks then definitionsUnder own name else pure #[]
    for other in reading do
      unless (← definitions.get).contains other do
        let text ← display (← getConstInfo other)
        definitions.modify (·.insert other ((place other).mergeObj (Json.mkObj [("text", text)])))
    let doubts ← match info with
      | .thmInfo v => if named && walks then (·.toOption) <$> attempt (Features.doubts own v) else pure none
      | _ => pure none
    let (unused, vacuous) := doubts.getD (#[], false)
    return (place name).mergeObj <| Json.mkObj [
      ("kind", Canon.kind info), ("axioms", toJson axioms), ("holes", toJson (holes.map place)),
      ("statement", ← (if shown then show' info.type else pure "")), ("replayed", toJson (decide (index < targets.size))),
      ("serves", served.contains name), ("excused", excused.contains name),
      ("definitions", toJson (reading.map toString)), ("needless", toJson unused), ("vacuous", vacuous),
      ("refused", toJson ((refusals.find? name).map fun (culprit, why) => s!"{userName culprit}: {why}"))]
  if let some path := (fieldD request "export_to" none : Option String) then Export.write kernel accepted path
  let compared := accepted.filter (wanted.contains <| userName ·)
  return Json.mkObj [("targets", toJson described),
    ("definitions", Json.mkObj ((← definitions.get).toList.map fun (name, found) => (name.toString, found))),
    ("meanings", Json.mkObj (← meanings build compared (nameSet (fieldD request "open" #[]))))]

/-- The libraries that this process has imported. A request adds to a copy of their environment, so they serve many. -/
abbrev Imported := IO.Ref (Option (Array Name × Environment))

def importOnce (imported : Imported) (modules : Array Name) : IO Environment := do
  if let some (names, library) ← imported.get then
    if names.all modules.contains && modules.all names.contains then return library
    throw (.userError "this judge has imported other libraries")
  unsafe enableInitializersExecution
  let library ← importModules (modules.map ({ module := · })) {} (leakEnv := true) (loadExts := true)
  imported.set (some (modules, library))
  return library

def judge (imported : Imported) (request : Json) : IO Json := do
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
  -- `Init` is always there, so a `prelude` file cannot put its own `propext` or `Nat.add` in its place.
  let library ← importOnce imported build.library
  for (name, { info, .. }) in build.constants.toArray do
    if let some known := library.find? name then
      unless build.isRepeat known info do clash name
      build := { build with constants := build.constants.erase name }
  runMeta library ((examine request).run build |>.run' {})

def main : IO Unit := do
  initSearchPath (← findSysroot)
  let imported : Imported ← IO.mkRef none
  serve fun op request => do
    unless op == "import" do return ← judge imported request
    discard <| importOnce imported ((← field (Array String) request "modules").map readName)
    return Json.mkObj []

end Formalize.Judge
