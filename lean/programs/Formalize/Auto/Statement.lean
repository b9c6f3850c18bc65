import Formalize.Auto.Step
/-! Naming a goal's variables, and writing a goal as a theorem that stands alone. -/
namespace Formalize.Auto
open Lean Meta Elab

def isAccessible (decl : LocalDecl) : MetaM Bool :=
  return !decl.userName.hasMacroScopes
    && ((← getLCtx).findFromUserName? decl.userName).any (·.fvarId == decl.fvarId)

/-- A name that is free here and suits a variable of this type. -/
def freshName (type : Expr) (suggested : Name) (taken : Array String) : MetaM String := do
  let hint := suggested.eraseMacroScopes.toString
  let type ← whnfR type
  let stems ← if ← isProp type then pure (if (hint.splitOn "ih").length > 1 then ["ih"] else ["h"])
    else if type.isAppOf ``List then pure ["xs", "ys", "zs"]
    else if type.isConstOf ``Nat then pure ["n", "m", "k"]
    else pure (if hint == "head" || suggested.isAnonymous then ["x", "y", "z"] else [hint])
  let lctx ← getLCtx
  let numbered := (List.range' 2 200).map fun i => stems.head! ++ i.toSubscriptString
  return (stems ++ numbered).find? (fun name =>
    !taken.contains name && (lctx.findFromUserName? (readName name)).isNone) |>.getD "_"

/-- Names the inaccessible variables of `goal`, as `rename_i` would. -/
def nameVariables (goal : MVarId) (hint := Name.anonymous) : MetaM (MVarId × Array String) := goal.withContext do
  let mut names := #[]
  let mut renamed := goal
  for decl in ← hypotheses do
    if ← isAccessible decl then continue
    -- `Nat.le_induction` gives the lower bound this name.
    let inherited := !hint.isAnonymous && decl.userName.eraseMacroScopes != `hmn && (← isProp decl.type)
    let name ← freshName decl.type (if inherited then hint else decl.userName) names
    names := names.push name
    renamed ← renamed.rename decl.fvarId (readName name)
  return (renamed, names)

/-- `conclusion` under the hypotheses `kept`, and under just the variables and instances that they need. -/
def closure (kept : Array Expr) (conclusion : Expr) : MetaM Expr := do
  let conclusion ← instantiateMVars conclusion
  let mut needed := (← (kept.foldl collectFVars (collectFVars {} conclusion)).addDependencies).fvarSet
  let mut binders := #[]
  for decl in ← hypotheses do
    let about := (collectFVars {} (← instantiateMVars decl.type)).fvarIds
    if decl.binderInfo.isInstImplicit && about.all needed.contains then needed := needed.insert decl.fvarId
    if needed.contains decl.fvarId then binders := binders.push decl.toExpr
  instantiateMVars (← mkForallFVars binders conclusion)

def assumptions : MetaM (Array Expr) := do
  return (← (← hypotheses).filterM fun d => return !d.binderInfo.isInstImplicit && (← isProp d.type)).map (·.toExpr)

def statementOf (goal : MVarId) : MetaM Expr := goal.withContext do closure (← assumptions) (← goal.getType)

structure Statement where
  binders : Array String
  conclusion : String
  /-- What the text elaborates to. -/
  type : Expr

def Statement.text (statement : Statement) (name : String) : String := Id.run do
  let mut lines := #[s!"theorem {name}"]
  for piece in statement.binders do
    lines := if lines.back!.length + piece.length < 96 then lines.modify (lines.size - 1) (· ++ " " ++ piece)
      else lines.push s!"    {piece}"
  let fits := lines.size == 1 && lines[0]!.length + statement.conclusion.length < 90
  return Script.text lines ++ (if fits then " : " else " :\n    ") ++ statement.conclusion

private partial def printed (type : Expr) (groups : Array (BinderInfo × String × String) := #[]) :
    MetaM (Array String × String) := do
  let print (e : Expr) := return ((← ppExpr e).pretty 92).replace "\n" "\n      "
  let .forallE name domain body info := type.consumeMData | do
    let binders := groups.map fun (info, names, type) => match info with
      | .instImplicit => s!"[{type}]" | .default => s!"({names} : {type})" | _ => s!"\{{names} : {type}}"
    return (binders, ← print type)
  let free := !name.hasMacroScopes && ((← getLCtx).findFromUserName? name).isNone
  let name ← if free then pure name.toString else freshName domain name #[]
  let info := if info.isExplicit && domain.isSort && !domain.isProp then .implicit else info
  let text ← print domain
  let groups := match groups.back? with
    | some (earlier, names, same) =>
      if earlier == info && same == text && !info.isInstImplicit then groups.pop.push (info, s!"{names} {name}", text)
      else groups.push (info, name, text)
    | none => #[(info, name, text)]
  withLocalDecl (readName name) info domain fun x => printed (body.instantiate1 x) groups

def elaborated? (text : String) : MetaM (Option Expr) := do
  let .ok stx := Parser.runParserCategory (← getEnv) `term text | return none
  let result ← attempt <| Term.TermElabM.run' <| Term.withoutErrToSorry do
    Term.levelMVarToParam (← instantiateMVars (← Term.withSynthesize (Term.elabTerm stx none)))
  let some e := result.toOption | return none
  let e ← instantiateMVars e
  return if e.hasMVar || e.hasSorry then none else e

/-- Writes a formula on one line, so that Lean reads it back here. -/
def readable? (p : Expr) : MetaM (Option String) := do
  [[], [`pp.funBinderTypes], [`pp.funBinderTypes, `pp.numericTypes, `pp.coercions.types, `pp.proofs]].findSomeM? fun settings => do
    let text := (← withOptions ((`pp.deepTerms :: settings).foldl (·.setBool · true)) (ppExpr p)).pretty 100000
    let some read ← elaborated? text | return none
    return if (← attempt (isDefEq read p)) matches .ok true then some text else none

/-- Writes a closed proposition with as few annotations as it takes for Lean to read the same thing back. -/
def statement? (type : Expr) : MetaM (Option Statement) := withLCtx {} #[] do
  if type.hasFVar || type.hasExprMVar then return none
  let anyLevels (e : Expr) : MetaM Expr := do
    let levels := (collectLevelParams {} e).params.toList
    return e.instantiateLevelParams levels (← mkFreshLevelMVars levels.length)
  let plain : List (Name × Bool) := [(`pp.mvars, false), (`pp.deepTerms, true), (`pp.fieldNotation.generalized, false)]
  let typed := [(`pp.funBinderTypes, true), (`pp.numericTypes, true), (`pp.coercions.types, true), (`pp.proofs, true)]
  for settings in [plain, plain ++ typed.take 1, plain ++ typed, (`pp.analyze, true) :: plain ++ typed,
      (`pp.explicit, true) :: plain ++ typed] do
    let general ← anyLevels type
    let .ok (binders, conclusion) ← attempt <|
      withOptions (settings.foldl fun options (name, value) => options.setBool name value) (printed general)
      | continue
    if (conclusion ++ words binders).toList.any (· ∈ ['⋯', '✝']) then continue
    let some read ← elaborated? (if binders.isEmpty then conclusion else s!"∀ {words binders}, {conclusion}") | continue
    if (← attempt (isDefEq (← anyLevels read) type)) matches .ok true then return some { binders, conclusion, type := read }
  return none

/-- The goals of a hole as theorems, which are named `name`, `name_2` and so on. -/
def leads (request : Json) (hole : Hole) : IO Json := do
  let name ← field String request "name"
  let found ← hole.goals.filterMapM (·.run fun id => do
    if ← isProp (← id.getType) then statement? (← statementOf id) else pure none)
  return Json.mkObj [("leads", toJson (found.mapIdx fun i s => s.text (if i == 0 then name else s!"{name}_{i + 1}")))]

end Formalize.Auto
