import Formalize.Auto.Follow
import Formalize.Auto.Recursion
/-!
One induction, steered by the functions' own equations: induct where they recurse, split where they are
blocked, and never backtrack over a split. A failure gives the goals at which it got stuck.
-/
namespace Formalize.Auto
open Lean Meta

/-- Simplified goals as closed statements: first the one that the induction left, then ever narrower cases. -/
abbrev Stuck := Array Expr

def conditionsIn (formulas : Array Expr) : MetaM (Array Expr) := do
  let branchings ← callsIn #[``ite, ``dite, ``cond] formulas
  branchings.mapM fun e => if e.isAppOf ``cond then mkEq (e.getArg! 1) (mkConst ``true) else pure (e.getArg! 1)

/-- The case split that lets the simplified goal unfold further. `fresh` variables came from earlier splits,
and splitting those can go on for ever, so only a `thorough` attempt does. -/
def unblocking (words : Vocabulary) (goal : MVarId) (fresh : FVarId → Bool) (thorough : Bool) : M (Option Move) := goal.withContext do
  let formulas ← formulas goal
  for condition in ← conditionsIn formulas do
    if let some text ← written? condition then
      return some { tactic := s!"by_cases {← freshName condition .anonymous #[]} : {text}" }
  let blocked ← blockers (← unfoldableCalls words formulas)
  let (later, sooner) := (blocked.insertionSort (blocked.count · > blocked.count ·)).partition fresh
  (if thorough then sooner ++ later else sooner).findSomeM? fun id => do
    let decl ← id.getDecl
    let some info ← inductiveOf? decl | return none
    unless (← isAccessible decl) && info.ctors.length ≤ 12 do return none
    return some { tactic := s!"cases {decl.userName}", alternatives := ← hasPlainFields info }

partial def byCases (words : Vocabulary) (goal : MVarId) (thorough : Bool) (splits : Nat)
    (start : Option LocalContext := none) : M (Except Stuck Proof) := do
  let start := start.getD (← goal.getDecl).lctx
  let key := mixHash (← goalKey goal) (hash (words, thorough, splits))
  if let some stuck := (← get).stuck[key]? then return .error stuck
  let result ← closeOr goal words false fun rest => do
    return (← statementOf rest, ← (if splits == 0 then pure none else unblocking words rest (!start.contains ·) thorough))
  let result ← match result with
    | .ok proof => pure (.ok proof)
    | .error (statement, none) => pure (.error #[statement])
    | .error (statement, some move) =>
      (·.mapError (#[statement] ++ ·)) <$> follow goal move (byCases words · thorough (splits - 1) start)
  if let .error stuck := result then modify fun s => { s with stuck := s.stuck.insert key stuck }
  return result

/-- The inductions that the goal's calls suggest, best first. -/
def inductions (words : Vocabulary) (goal : MVarId) : M (Array Move) := goal.withContext do
  let formulas ← formulas goal
  let calls ← unfoldableCalls words formulas
  let blocked ← blockers calls
  let changing ← changingVariables calls
  let named ← (← hypotheses).filterM fun d => isAccessible d <&&> return !(← isType d.toExpr)
  let data ← named.filterM fun d => return !(← isProp d.type) && formulas.any (·.containsFVar d.fvarId)
  let rank (d : LocalDecl) := (blocked.count d.fvarId, blocked.size - (blocked.idxOf d.fvarId))
  let mut likely : Array Move := #[]
  let mut unlikely : Array Move := #[]
  let mut spare : Array Move := #[]
  for decl in named.insertionSort (fun a b => Prod.lexLt (rank b) (rank a)) do
    let some info ← inductiveOf? decl | continue
    let isFact ← isProp decl.type
    unless info.isRec && (data.any (·.fvarId == decl.fvarId) || isFact && (← read).project.owns (← getEnv) info.name) do
      continue
    let others := data.filter fun d => d.fvarId != decl.fvarId && !decl.type.containsFVar d.fvarId
      && changing.contains d.fvarId && !d.type.isForall
    let general := if others.isEmpty then "" else s!" generalizing {Auto.words (others.map (·.userName.toString))}"
    let plain : Move := { tactic := s!"induction {decl.userName}", alternatives := ← hasPlainFields info, isInduction := true }
    let move := { plain with tactic := plain.tactic ++ general }
    -- A quantified hypothesis is stronger, but `simp_all` sometimes makes less of it.
    if likely.isEmpty && !others.isEmpty then spare := #[plain]
    if isFact || blocked.contains decl.fvarId then likely := likely.push move else unlikely := unlikely.push move
  let mut functional : Array Move := #[]
  for call in calls do
    let name := call.getAppFn.constName!
    unless words.functions.contains name && (← isRecursiveDefinition name) do continue
    let varying ← varyingArguments #[call]
    let some text ← written? call | continue
    if varying.all (·.isFVar) then functional := functional.push { tactic := s!"fun_induction {text}", isInduction := true }
  return likely.extract 0 2 ++ functional.extract 0 2 ++ (likely.extract 2 4 ++ unlikely).extract 0 (if likely.isEmpty then 2 else 1)
    ++ spare

/-- Tries the goal as it is, which is attempt 0, and then each induction. Fails with each attempt's stuck goals. -/
def induct (words : Vocabulary) (goal : MVarId) (thorough := true) (wanted : Nat → Bool := fun _ => true) :
    M (Except (Array (Nat × Stuck)) Proof) :=
  naming goal fun goal => introducing goal fun goal => do
    let moves := (← inductions words goal).extract 0 (if thorough then 6 else 3)
    let attempts := #[byCases words goal thorough (if thorough || moves.isEmpty then 1 else 0)]
      ++ moves.map (follow goal · (byCases words · thorough 3))
    let mut failures := #[]
    for attempt in attempts, number in [0:attempts.size] do
      unless wanted number do continue
      match ← attempt with
      | .ok proof => return .ok proof
      | .error stuck => failures := failures.push (number, stuck)
    return .error failures

end Formalize.Auto
