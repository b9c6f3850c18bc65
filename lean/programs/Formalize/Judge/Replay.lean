import Formalize.Protocol
/-!
Rebuilds the project's declarations in the kernel, from its `.olean` files read as data.

The project's modules are never imported: none of their code runs, and none of their notation,
attributes or tables is seen. Constructors and recursors are the kernel's own, not the stored ones.
-/
namespace Formalize.Judge
open Lean

structure Stored where
  module : Name
  info : ConstantInfo
  deriving Inhabited

structure Build where
  constants : Std.HashMap Name Stored := {}
  /-- Modules of the toolchain and the dependencies that the project imports. -/
  library : Array Name := #[`Init]
  read : NameSet := {}
  /-- Whether it is one module and its imports. -/
  single : Bool

/-- Lean states an equation lemma again in each module that first needs it, and lets one module import
two proofs of a theorem. Modules that are only judged together must not lend each other a proof. -/
def Build.isRepeat (build : Build) : ConstantInfo → ConstantInfo → Bool
  | .thmInfo a, .thmInfo b => a.type == b.type && a.levelParams == b.levelParams
    && (build.single || a.value == b.value)
  | _, _ => false

def clash (name : Name) : IO α := throw (.userError s!"`{name}` is declared twice")

/-- `locate` gives the `.olean` file of a module that is not to be trusted. -/
partial def Build.add (build : Build) (locate : Name → IO (Option System.FilePath)) (module : Name) :
    IO Build := do
  if build.read.contains module then return build
  let mut build := { build with read := build.read.insert module }
  let some file ← locate module | return { build with library := build.library.push module }
  let parts ← #[file, file.addExtension "server", file.addExtension "private"].filterM (·.pathExists)
  let some (data, _) := (← readModuleDataParts parts).back? | throw (.userError s!"{module} was not built")
  for imported in data.imports do build ← build.add locate imported.module
  for info in data.constants do
    match build.constants[info.name]? with
    | some earlier => unless build.isRepeat earlier.info info do clash info.name
    | none => build := { build with constants := build.constants.insert info.name ⟨module, info⟩ }
  return build

/-- For each declaration replayed: nothing, or the one that the kernel refused and why. -/
abbrev Replay := ReaderT Build (StateRefT (Std.HashMap Name (Option (Name × String))) MetaM)

def declarationOf (build : Build) : ConstantInfo → Option Declaration
  | .thmInfo v => some (.thmDecl v)
  | .defnInfo v => if v.safety matches .safe then some (.defnDecl v) else none
  | .opaqueInfo v => some (.opaqueDecl v)
  | .axiomInfo v => some (.axiomDecl v)
  | .inductInfo v => do
    let types ← v.all.mapM fun name => do
      let .inductInfo type := (← build.constants[name]?).info | none
      let ctors ← type.ctors.mapM fun name => return { name, type := (← build.constants[name]?).info.type }
      return { name, type := type.type, ctors }
    some (.inductDecl v.levelParams v.numParams types false)
  | _ => none

partial def replay (name : Name) : Replay (Option (Name × String)) := do
  if let some known := (← get)[name]? then return known
  let build ← read
  let some { info, .. } := build.constants[name]? | return none
  let (group, needs) : List Name × Array Name := match info with
    | .inductInfo v =>
      let members := v.all.filterMap (build.constants[·]?) |>.flatMap fun type =>
        type.info :: ((mentions type.info).filterMap (build.constants[·]?) |>.toList.map (·.info)
          |>.filter fun | .ctorInfo c => c.induct == type.info.name | _ => false)
      (name :: members.map (·.name), members.toArray.flatMap mentions)
    | .ctorInfo v => ([], #[v.induct])
    | .recInfo v => ([], v.all.toArray)
    | _ => ([name], mentions info)
  -- Marked first, so that a cycle ends here and reaches the kernel as an unknown constant.
  modify fun done => (name :: group).foldl (·.insert · none) done
  let mut refusal ← needs.findSomeM? replay
  if refusal.isNone && !group.isEmpty then
    if let some declaration := (declarationOf build info).filter fun _ => !info.isUnsafe then
      let before ← getEnv
      if let .error error ← attempt (addDecl declaration) then
        setEnv before
        refusal := some (name, ← error.toMessageData.toString)
      Core.resetMessageLog
    else refusal := some (name, "it is unsafe or partial, and so outside the logic")
  modify fun done => (name :: group).foldl (·.insert · refusal) done
  return refusal

end Formalize.Judge
