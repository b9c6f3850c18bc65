import Formalize.Protocol
/-! Signs that a theorem which passes is misstated. They are remarks, and decide nothing. -/
namespace Formalize.Judge
open Lean Meta Elab

/-- A proof less the `have`s that nothing uses, which are how a proof mentions what it does not need. -/
def withoutIdleSteps (proof : Expr) : MetaM Expr :=
  Core.transform proof (post := fun e => return .done <| match e with
    | .letE _ _ _ body _ | .app (.lam _ _ body _) _ => if body.hasLooseBVar 0 then e else body.lowerLooseBVars 1 1
    | .mdata _ inner => inner
    | _ => e)

def hypotheses (binders : Array Expr) : MetaM (Array Expr) :=
  binders.filterM fun x => return (← x.fvarId!.getDecl).binderInfo.isExplicit && (← isProof x)

/-- The hypotheses that neither the proof nor the rest of the statement uses. -/
def needless (info : TheoremVal) : MetaM (Array String) :=
  forallTelescope info.type fun binders conclusion => do
    let assumed ← hypotheses binders
    if assumed.isEmpty then return #[]
    let parts := #[conclusion, (← withoutIdleSteps info.value).beta binders] ++ (← binders.mapM inferType)
    let used := parts.foldl collectFVars {}
    (assumed.filter (!used.fvarSet.contains ·.fvarId!)).mapM fun x => do
      let decl ← x.fvarId!.getDecl
      return s!"{if decl.userName.hasMacroScopes then "" else s!"{decl.userName} : "}{← ppExpr decl.type}"

/-- Whether one of the usual tactics quickly derives `False` from the hypotheses. A no proves nothing. -/
def isVacuous (own : Name → Bool) (info : TheoremVal) : MetaM Bool :=
  forallTelescope info.type fun binders conclusion => do
    if conclusion.isFalse || (← hypotheses binders).isEmpty then return false
    let claim ← mkForallFVars binders (mkConst ``False)
    let unfolded ← deltaExpand claim fun name => own name && !(userName name).isInternalDetail
    let tactics := ["omega", "contradiction", "simp_all", "linarith", "grind (splits := 2) (ematch := 1)"]
    tactics.anyM fun text => do
      let .ok stx := Parser.runParserCategory (← getEnv) `tactic s!"(intros; {text})" | return false
      let state ← saveState
      let closed ← attempt <| withLCtx {} #[] <| withCurrHeartbeats <|
        withTheReader Core.Context ({ · with maxHeartbeats := 2000 * 1000, maxRecDepth := 512 }) do
          let goal ← mkFreshExprMVar unfolded
          let (left, _) ← runTactic goal.mvarId! stx { errToSorry := false }
          return left.isEmpty && !(← instantiateMVars goal).hasSorry
      state.restore
      return closed matches .ok true

end Formalize.Judge
