import Formalize.Releases
/-! One JSON request per line on stdin, one tagged JSON reply per line on stdout. -/
namespace Formalize
open Lean

def field (α : Type) [FromJson α] (request : Json) (key : String) : IO α :=
  IO.ofExcept (request.getObjValAs? α key)

def fieldD [FromJson α] (request : Json) (key : String) (default : α) : α :=
  (request.getObjValAs? α key).toOption.getD default

/-- Reads a name as Lean prints it. -/
def readName (text : String) : Name :=
  (Syntax.decodeNameLit ("`" ++ text)).getD (.mkSimple text)

def nameSet (names : Array String) : NameSet :=
  names.foldl (·.insert <| readName ·) {}

/-- The name that a person wrote, without the prefix that makes it private. -/
def userName (name : Name) : Name :=
  (privateToUserName? name).getD name

def moduleOf (env : Environment) (name : Name) : Name :=
  match env.getModuleIdxFor? name with
  | some index => env.header.modules[index.toNat]!.module
  | none => env.mainModule

/-- The constants that a declaration refers to directly. -/
def mentions (info : ConstantInfo) : Array Name :=
  let direct := info.type.getUsedConstants
  match info with
  | .inductInfo i => direct ++ i.ctors
  | .thmInfo { value, .. } | .defnInfo { value, .. } | .opaqueInfo { value, .. } =>
    direct ++ value.getUsedConstants
  | _ => direct

/-- A term less its proofs, and less the place that a `sorry` records. -/
def withoutProofs (e : Expr) : MetaM Expr :=
  Meta.transform e (skipConstInApp := true) (pre := fun part => do
    return if part.isAppOf ``sorryAx || (← Meta.isProof part) then .done (mkConst ``sorryAx) else .continue)

/-- What stands in for the code of a feature that does not compile on this toolchain. -/
def unavailable (why : String) : IO α := throw (.unsupportedOperation 0 why)

def failureReply : IO.Error → Json
  | .unsupportedOperation 0 why => Json.mkObj [("unavailable", why)]
  | error => Json.mkObj [("failure", toString error), ("timed_out", error matches .timeExpired ..)]

/-- Checked text can print too, so each reply carries the tag of its request. -/
partial def serve (answer : String → Json → IO Json) : IO Unit := do
  let line ← (← IO.getStdin).getLine
  if line.isEmpty then return
  let request ← IO.ofExcept (Json.parse line)
  let reply ← try answer (← field String request "op") request
    catch error => pure (failureReply error)
  let out ← IO.getStdout
  out.putStr s!"\n{← field String request "tag"}{reply.compress}\n"
  out.flush
  serve answer

/-- Catches everything, exhausted heartbeats and cancellation included. -/
def attempt (action : MetaM α) : MetaM (Except Exception α) :=
  fun a b c d => (action a b c d).toBaseIO

def runMeta (env : Environment) (action : MetaM α) : IO α := do
  let options := maxRecDepth.set (maxHeartbeats.set {} 0) 100000
  let context : Core.Context :=
    { fileName := "", fileMap := default, options, maxHeartbeats := 0, maxRecDepth := 100000 }
  return (← action.run'.toIO context { env }).1

/-- A token that is cancelled after `ms` milliseconds. -/
def timer (ms : Nat) (clock := processorMs) : IO IO.CancelToken := do
  let token ← IO.CancelToken.new
  let deadline := (← clock) + ms
  discard <| IO.asTask (prio := .dedicated) do
    while !(← token.isSet) && (← clock) < deadline do IO.sleep 20
    token.set
  return token

def withDeadline (ms : Nat) (action : IO.CancelToken → IO α) (clock : IO Nat := IO.monoMsNow) : IO α := do
  let token ← timer ms clock
  try action token finally token.set

end Formalize
