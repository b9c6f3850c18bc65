import Formalize.Protocol
/-!
Recognises the axioms that `native_decide` and `bv_decide` add, by evaluating their claims again.

The project's compiled code is not used. Its definitions are compiled anew from what the kernel
accepted, a recursive one from its unfolding equation, so `implemented_by` and the like have no say.
-/
namespace Formalize.Judge
open Lean Meta

/-- The `e` of an axiom `e = true`. -/
def claimOf? (info : ConstantInfo) : Option Expr := do
  let (_, claim, value) ← info.type.eq?
  guard (value.isConstOf ``Bool.true)
  return claim

/-- `fun xs => body` for a checked theorem `∀ xs, name xs = body`. -/
def unfolding? (name : Name) (info : ConstantInfo) (equation : ConstantInfo) : MetaM (Option Expr) := do
  let levels := info.levelParams.map Level.param
  unless equation.levelParams.length == levels.length do return none
  forallTelescope (equation.instantiateTypeLevelParams levels) fun xs type => do
    let some (_, left, right) := type.eq? | return none
    if left != mkAppN (.const name levels) xs then return none
    mkLambdaFVars xs right

def twin (name : Name) : Name := `_evaluated ++ name

/-- Compiles twins of the project's definitions that `claim` needs, and runs it. -/
unsafe def evaluate (own : Name → Bool) (equations : Name → Option ConstantInfo) (claim : Expr) :
    MetaM Bool := do
  let mut bodies : Array (ConstantInfo × Expr) := #[]
  let mut twins : NameSet := {}
  let mut todo := #[claim]
  while !todo.isEmpty do
    let body := todo.back!
    todo := todo.pop
    for name in body.getUsedConstants do
      let info@(.defnInfo definition) ← getConstInfo name | continue
      if !own name || twins.contains name || (← isProp info.type) then continue
      if name.isStr && name.getString! == "casesOn" then
        -- The compiler has its own `casesOn`. The stored one must be what Lean derives.
        let derived := (mkCasesOnImp (← getEnv).toKernelEnv name.getPrefix).toOption
        let some (.defnDecl derived) := derived | failure
        unless derived.value == definition.value && derived.levelParams == info.levelParams do failure
        modifyEnv (markAuxRecursor · name)
        continue
      twins := twins.insert name
      let value := (← (equations name).bindM (unfolding? name info)).getD definition.value
      bodies := bodies.push (info, value)
      todo := todo.push value
  let rename (e : Expr) := e.replace fun
    | .const name levels => if twins.contains name then some (.const (twin name) levels) else none
    | _ => none
  let define (name : Name) (levelParams : List Name) (type value : Expr) : DefinitionVal :=
    { name := twin name, levelParams, type, value := rename value, hints := .opaque, safety := .unsafe }
  let claimed := define `claim (collectLevelParams {} claim).params.toList (.const ``Bool []) claim
  let all := claimed :: bodies.toList.map fun (info, value) => define info.name info.levelParams info.type value
  -- The twins are programs only. Types inside them still speak of the originals.
  withOptions (debug.skipKernelTC.set · true) <| addAndCompile (.mutualDefnDecl all)
  evalConst Bool claimed.name (checkMeta := false)

/-- Whether the axiom says `e = true` of an `e` that does evaluate to `true`. -/
def claimHolds (own : Name → Bool) (equations : Name → Option ConstantInfo) (info : ConstantInfo) :
    MetaM Bool := withoutModifyingEnv do
  let some claim := claimOf? info | return false
  let env ← getEnv
  if let .ok value ← attempt (unsafe evaluate own equations claim) then return value
  return (Kernel.whnf env {} claim).toOption.any (·.isConstOf ``Bool.true)

end Formalize.Judge
