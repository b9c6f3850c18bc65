import Formalize.Auto.Vocabulary
/-! The ways to split a goal: inductions, cases and the rules of logic. -/
namespace Formalize.Auto
open Lean Meta

structure Move where
  tactic : String
  /-- How much of the search's depth it takes. -/
  cost : Nat := 1
  /-- Whether it takes `with | constructor fields => …`. -/
  alternatives : Bool := false
  isInduction : Bool := false
  effort : Nat := 4000
  /-- A hypothesis that it uses up, and that would only slow the search of its goals. -/
  spent : Option Name := none

def inductiveOf? (decl : LocalDecl) : MetaM (Option InductiveVal) := do
  let .const name _ := (← whnfR decl.type).getAppFn | return none
  let some (.inductInfo info) := (← getEnv).find? name | return none
  return if isClass (← getEnv) name then none else info

def hasPlainFields (info : InductiveVal) : MetaM Bool :=
  pure (info.numIndices == 0 && info.ctors.length > 1) <&&> info.ctors.allM fun name => do
    forallTelescope (← getConstInfo name).type fun xs _ =>
      (xs.extract info.numParams xs.size).allM (·.fvarId!.getBinderInfo <&> (·.isExplicit))

/-- The subterms that pass the test and have no bound variable, each once, outermost first. -/
def parts (formulas : Array Expr) (test : Expr → Bool) : MetaM (Array Expr) := do
  let found ← IO.mkRef (#[] : Array Expr)
  for formula in formulas do
    formula.forEach fun e => do
      if !e.hasLooseBVars && test e && !(← found.get).contains e then found.modify (·.push e)
  found.get

/-- Full applications of `functions`, without bound variables, outermost first. -/
def callsIn (functions : Array Name) (formulas : Array Expr) : MetaM (Array Expr) := do
  (← parts formulas fun e => e.isApp && functions.any e.isAppOf).filterM fun e => return !(← whnfR (← inferType e)).isForall

def written? (e : Expr) : MetaM (Option String) := do
  let text := (← withOptions (pp.fieldNotation.set · false) (ppExpr e)).pretty 1000
  return if text.length > 70 || text.contains '✝' || text.contains '\n' || text.contains '⋯' then none else text

def explicitArgs (call : Expr) : MetaM (Array Expr) := do
  let info ← getFunInfoNArgs call.getAppFn call.getAppNumArgs
  return (call.getAppArgs.zip info.paramInfo).filter (·.2.isExplicit) |>.map (·.1)

/-- Ways to split a goal, most promising first. -/
def moves (goal : MVarId) (vocabulary : Vocabulary) (induct : Bool) : M (Array Move) := goal.withContext do
  let own := (← read).project.owns (← getEnv)
  let formulas ← formulas goal
  let target := formulas[0]!
  let named ← (← hypotheses).filterM (isAccessible ·)
  let data ← named.filterM fun d => return !(← isProp d.type) && !(← isType d.toExpr)
    && !d.binderInfo.isInstImplicit && formulas.any (·.containsFVar d.fvarId)
  let library ← target.getUsedConstants.filterM fun name => return !own name && (← isRecursiveDefinition name)
  let calls ← callsIn (vocabulary.functions ++ library) formulas
  let isArgument (d : LocalDecl) := calls.any (·.getAppArgs.contains d.toExpr)
  let (likely, unlikely) := data.partition isArgument
  let mut inductions : Array Move := #[]
  let mut splits : Array Move := #[]
  for decl in likely ++ unlikely do
    let some info ← inductiveOf? decl | continue
    let alternatives ← hasPlainFields info
    let cost := if isArgument decl || likely.isEmpty then 1 else 2
    if info.isRec && induct then
      let others := data.filter fun d => d.fvarId != decl.fvarId && !decl.type.containsFVar d.fvarId
        && !d.type.isForall && target.containsFVar d.fvarId
      let tactic := s!"induction {decl.userName}"
      inductions := inductions.push { tactic, cost, alternatives, isInduction := true }
      unless others.isEmpty do
        let tactic := s!"{tactic} generalizing {words (others.map (·.userName.toString))}"
        inductions := inductions.push { tactic, cost, alternatives, isInduction := true }
    if info.ctors.length ≤ 12 && (info.ctors.length > 1 || own info.name || info.name == ``Prod) then
      splits := splits.push { tactic := s!"cases {decl.userName}", cost, alternatives }
  let mut functional : Array Move := #[]
  for call in calls do
    let some text ← written? call | continue
    let arguments ← explicitArgs call
    if ← isRecursiveDefinition call.getAppFn.constName! then
      if induct && arguments.any (·.isFVar) then
        let cost := if arguments.all (·.isFVar) then 1 else 2
        functional := functional.push { tactic := s!"fun_induction {text}", cost, isInduction := true }
    else
      splits := splits.push { tactic := s!"fun_cases {text}" }
  for decl in named do
    unless ← isProp decl.type do continue
    let some info ← inductiveOf? decl | continue
    if info.isRec && induct then
      inductions := inductions.push { tactic := s!"induction {decl.userName}", isInduction := true }
    if own info.name || [``Or, ``Exists, ``And].contains info.name then
      splits := splits.push { tactic := s!"cases {decl.userName}" }
  let mut logical : Array Move := #[{ tactic := "split" }]
  if let .const head _ := (← whnfR target).getAppFn then
    if head != ``Eq && head != ``Exists && (← isInductivePredicate head) then
      logical := logical.push { tactic := "constructor" }
    if head == ``Or then logical := logical.push { tactic := "right" }
    if head == ``Eq then logical := logical.push { tactic := "ext" }
    if head == ``Exists then
      let witnesses := (data.map (·.userName.toString)).extract 0 4 ++ #["0", "1"]
      logical := logical ++ witnesses.map ({ tactic := s!"refine ⟨{·}, ?_⟩" })
  let all := logical ++ functional ++ inductions ++ splits
  return all.filter (·.cost == 1) ++ all.filter (·.cost != 1)

end Formalize.Auto
