import Formalize.Auto.Statement
/-! The tactics worth trying on a goal, from what the goal mentions and the imports offer. -/
namespace Formalize.Auto
open Lean Meta

/-- The project's definitions and theorems that bear on a goal, as they are written here. -/
structure Vocabulary where
  functions : Array Name := #[]
  definitions : Array String := #[]
  lemmas : Array String := #[]
  /-- Constructors of the project's inductive predicates. -/
  rules : Array String := #[]

def isUnfoldable (name : Name) : M Bool := do
  let env ← getEnv
  let some (.defnInfo info) := env.find? name | return false
  return (← read).project.owns env name && !(userName name).isInternalDetail && !isAuxRecursor env name
    && !isNoConfusion env name && !env.isProjectionFn name && !(← isInstance name)
    && !(← isProp info.type) && !name.hasMacroScopes

/-- The project's constants that the goal mentions, then those that their definitions mention. -/
def subjects (goal : MVarId) : M (Array Name) := do
  let env ← getEnv
  let own := (← read).project.owns env
  let mut found : Array Name := #[]
  let mut todo := (← formulas goal).flatMap (·.getUsedConstants) |>.toList
  while found.size < 60 do
    let name :: rest := todo | break
    todo := rest
    if found.contains name || !own name then continue
    found := found.push name
    if let some (.defnInfo info) := env.find? name then todo := todo ++ info.value.getUsedConstants.toList
  return found

def vocabulary (goal : MVarId) (theorems : Array ConstantInfo) : M Vocabulary := goal.withContext do
  let env ← getEnv
  let own := (← read).project.owns env
  let subjects ← subjects goal
  let functions := (← subjects.filterM isUnfoldable).extract 0 16
  let present := (← formulas goal).flatMap (·.getUsedConstants)
  -- A theorem is of use if it speaks of the goal's subjects, and of little else.
  let scored := theorems.filterMap fun info =>
    let (ours, library) := info.type.getUsedConstants.partition own
    let shared := ours.filter (subjects.contains ·)
    let foreign := ours.filter fun n => !subjects.contains n && env.find? n matches some (.defnInfo _)
    let overlap := 10 * (library.filter present.contains).size / (library.size + 1)
    if foreign.size > 1 || shared.isEmpty && (!ours.isEmpty || overlap < 7) then none
    else some (info.name, 10 * shared.size + 5 * (ours.filter present.contains).size + overlap - 20 * foreign.size)
  let best := (scored.insertionSort (·.2 > ·.2)).extract 0 8
  let rules ← subjects.flatMapM fun name => do
    let some (.inductInfo info) := env.find? name | return #[]
    if ← isInductivePredicate name then info.ctors.toArray.mapM (nameHere ·) else return #[]
  return { functions, definitions := ← functions.mapM (nameHere ·), lemmas := ← best.mapM (nameHere ·.1), rules }

def listed (tactic : String) (items : Array String) : String :=
  if items.isEmpty then tactic else s!"{tactic} [{", ".intercalate items.toList}]"

def simpWith (tactic : String) (items : Array String) : M String :=
  return listed tactic (items ++ (← (← get).erased.mapM fun name => return s!"-{← nameHere name}"))

/-- Tactics that may close a goal at once, cheapest first, each with its effort. -/
def closers (words : Vocabulary) (root : Bool) : M (Array (String × Nat)) := do
  let facts := words.definitions ++ words.lemmas
  let effort := if root then 20000 else 3000
  let mut cheap := #["rfl", "assumption", "omega"]
  if root then cheap := cheap ++ #["trivial", "decide"]
  cheap := cheap ++ #[← simpWith "simp" words.definitions, ← simpWith "simp_all" words.definitions]
  unless words.lemmas.isEmpty do cheap := cheap.push (← simpWith "simp_all" facts)
  let mut heavy := #[listed "grind" (words.definitions ++ words.rules)]
  unless words.lemmas.isEmpty do heavy := heavy.push (listed "grind" (facts ++ words.rules))
  if root && !words.definitions.isEmpty then heavy := heavy.push "grind"
  -- These parse only where a library provides them.
  heavy := heavy ++ #["ring", "linarith", "positivity", listed "norm_num" words.definitions, "tauto", "aesop"]
  if root then heavy := heavy ++ #["nlinarith", "field_simp", "abel", "group", "gcongr", "fun_prop", "bv_omega"]
  return cheap.map (·, effort / 2) ++ heavy.map (·, effort)

structure Move where
  tactic : String
  /-- How much of the search's depth it takes. -/
  cost : Nat := 1
  /-- Whether it takes `with | constructor fields => …`. -/
  alternatives : Bool := false
  isInduction : Bool := false

def inductiveOf? (decl : LocalDecl) : MetaM (Option InductiveVal) := do
  let .const name _ := (← whnfR decl.type).getAppFn | return none
  let some (.inductInfo info) := (← getEnv).find? name | return none
  return if isClass (← getEnv) name then none else info

def hasPlainFields (info : InductiveVal) : MetaM Bool :=
  pure (info.numIndices == 0 && info.ctors.length > 1) <&&> info.ctors.allM fun name => do
    forallTelescope (← getConstInfo name).type fun xs _ =>
      (xs.extract info.numParams xs.size).allM (·.fvarId!.getBinderInfo <&> (·.isExplicit))

/-- Full applications of `functions`, without bound variables, outermost first. -/
def callsIn (functions : Array Name) (formulas : Array Expr) : MetaM (Array Expr) := do
  let found ← IO.mkRef (#[] : Array Expr)
  for formula in formulas do
    formula.forEach fun e => do
      if e.isApp && !e.hasLooseBVars && functions.any e.isAppOf && !(← found.get).contains e then
        unless (← whnfR (← inferType e)).isForall do found.modify (·.push e)
  found.get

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
