import Formalize.Auto.Statement
/-! Signs that a declaration says less, or something else, than its author meant. -/
namespace Formalize.Probe
open Lean Meta

/-- The explicit arguments that a definition's body never mentions. -/
def ignored (value : Expr) : MetaM (Array String) :=
  lambdaTelescope value fun xs body => do
    let used ← (collectFVars {} body).addDependencies
    xs.filterMapM fun x => do
      let decl ← x.fvarId!.getDecl
      let unused := decl.binderInfo.isExplicit && !used.fvarSet.contains decl.fvarId && !(← isProof x)
      return if unused then some decl.userName.eraseMacroScopes.toString else none

/-- Why an operation has a value in Lean where it has none on paper. -/
def totality? (e : Expr) : Option String :=
  let byNumeral := e.isApp && e.appArg!.nat?.any (· != 0)
  if e.isAppOfArity ``HSub.hSub 6 && (e.getArg! 0).isConstOf ``Nat then some "subtraction in `Nat` stops at 0"
  else if e.isAppOfArity ``HDiv.hDiv 6 then
    if (e.getArg! 0).isConstOf ``Nat || (e.getArg! 0).isConstOf ``Int then
      some s!"this division rounds{if byNumeral then "" else ", and gives 0 for a divisor of 0"}"
    else if byNumeral then none else some "division by 0 gives 0"
  else if e.isAppOfArity ``HMod.hMod 6 && !byNumeral then some "`x % 0` is `x`"
  else if e.isAppOfArity ``Inv.inv 3 then some "the inverse of 0 is 0"
  else if [`tsum, `finsum, `MeasureTheory.integral, `deriv, `iSup, `iInf].any e.isAppOf && e.isApp
      && e.appArg!.isLambda then some "this has a default value where it does not exist"
  else none

def totalities (e : Expr) : MetaM (Array String) := do
  let found ← IO.mkRef #[]
  discard <| transform e (pre := fun part => do
    if let some reason := totality? part then
      let line := s!"`{← ppExpr part}`: {reason}"
      found.modify fun lines => if lines.contains line then lines else lines.push line
    return .continue)
  found.get

/-- The theorem's conclusion alone, if it has hypotheses and can do without them. -/
def bare? (type : Expr) : MetaM (Option String) :=
  forallTelescope type fun _ conclusion => do
    if (← Auto.assumptions).isEmpty then return none
    let stated ← Auto.closure #[] conclusion
    let keepsSome ← forallTelescope stated fun xs _ => xs.anyM (isProof ·)
    if keepsSome then return none
    return (← Auto.statement? stated).map (·.text "formalize_bare")

def run (name : Name) : MetaM Json := do
  let info ← getConstInfo name
  let value? := if let .defnInfo d := info then some d.value else none
  return Json.mkObj [
    ("ignored", toJson ((← value?.mapM ignored).getD #[])),
    ("total", toJson (← totalities (value?.getD info.type))),
    ("bare", toJson (← (if info matches .thmInfo _ then bare? info.type else pure none)))]

end Formalize.Probe
