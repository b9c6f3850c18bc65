import Formalize.Auto.Main
import Formalize.Test.Repair
/-! From a failed test to a proof of the statement's negation. -/
namespace Formalize.Auto
open Lean Meta

/-- Values for the statement's binders, as arguments to write after `@h` and as a person reads them. -/
structure Instance where
  arguments : Array String := #[]
  shown : Array String := #[]

def Instance.add (found : Instance) (name : Name) (argument shown : String) : Instance :=
  let name := if name.hasMacroScopes then "_" else name.toString
  ⟨found.arguments.push (if argument.contains ' ' || argument.startsWith "-" then s!"({argument})" else argument),
    found.shown.push s!"{name} = {shown}"⟩

def Instance.skip (found : Instance) (argument : String) : Instance :=
  { found with arguments := found.arguments.push argument }

/-- The symmetries of a triangle. It is written out, since a file that has groups need not import any example of one. -/
def dihedral :=
  let checked := "by simp only [Sum.forall]; decide"
  "({ mul := Sum.elim (fun a => Sum.map (a + ·) (· - a)) (fun a => Sum.elim (.inr <| a + ·) (.inl <| · - a)), one := .inl 0, "
  ++ s!"inv := Sum.map (-·) id, mul_assoc := {checked}, one_mul := {checked}, mul_one := {checked}, inv_mul_cancel := {checked}"
  ++ " } : Group (Fin 3 ⊕ Fin 3))"

def instanceOf (spare : Option Expr) (values : Array (Name × Expr)) : MetaM Instance :=
  values.foldlM (init := {}) fun found (name, value) => do
    let print (proofs : Bool) := withOptions
      (·.setBool `pp.proofs proofs |>.setBool `pp.deepTerms true |>.setBool `pp.fieldNotation false) do
      return " ".intercalate (((← ppExpr value).pretty 10000).splitOn "\n")
    if value.isAppOf ``lcProof then return found.skip "?_"
    if spare == some value then
      return ⟨found.arguments.push dihedral, found.shown.modify (found.shown.size - 1) (· ++ " as the rotations and reflections of a triangle")⟩
    if (← isClass? (← inferType value)).isSome then return found.skip "inferInstance"
    return found.add name (← print true) (← print false)

/-- Asks Plausible, if the file imports it. It reports a counterexample as an error with lines `x := 0`. -/
def plausible? (statement : Expr) : M (Option Instance) := tentatively do
  let some stx ← parse "plausible" | return none
  let goal ← mkFreshExprSyntheticOpaqueMVar statement
  let .error error ← attempt <| withTheReader Core.Context ({ · with cancelTk? := (← read).cancel }) <|
    Elab.Term.TermElabM.run' <| Elab.Tactic.run goal.mvarId! <| Elab.Tactic.withoutRecover (Elab.Tactic.evalTactic stx)
    | return none
  let assigned := ((← error.toMessageData.toString).splitOn "\n").filterMap fun line =>
    match line.splitOn " := " with
    | name :: value@(_ :: _) => some (name, " := ".intercalate value)
    | _ => none
  if assigned.isEmpty then return none
  forallTelescope statement fun xs _ => OptionT.run <| xs.foldlM (init := {}) fun found x => do
    let decl ← x.fvarId!.getDecl
    if decl.binderInfo.isInstImplicit then return found.skip "inferInstance"
    if ← isProp decl.type then return found.skip "?_"
    let some value := assigned.lookup decl.userName.toString | failure
    return found.add decl.userName value value

/-- Applies the statement to the values, and proves its hypotheses and the opposite of its conclusion. -/
def disprove (goal : MVarId) (found : Instance) : M (Option Script) := tentatively do
  let opening := #["intro h", s!"refine absurd ({words (#["@h"] ++ found.arguments)}) ?_ <;> clear h"]
  let some goals ← step goal (Script.text opening) | return none
  let mut scripts := #[]
  for goal in goals do
    if ← goal.isAssigned then continue
    let computed ← #["decide", "decide +kernel", "simp", "simp [Set.ext_iff]"].findM? (closes goal · 20000)
    let some script ← (computed.map fun tactic => pure (some #[tactic])).getD (solve goal #[]) | return none
    let some [] ← step goal (Script.text script) 50000 | return none
    scripts := scripts.push script
  return opening ++ scripts.flatMap bullet

/-- The hole's goal is `¬ statement`. A `quick` request costs a true statement a few milliseconds. -/
def refute (project : Project) (request : Json) (hole : Hole) (cancel : IO.CancelToken) : IO Json := do
  let quick := fieldD request "quick" false
  let ms ← field Nat request "ms"
  let budget : Test.Budget := if quick then { small := 60, large := 0, ms := 80 }
    else { small := 4000, large := 4000, ms := ms / 2, largest := 9, types := 5, shrink := true }
  let found ← hole.goals[0]?.bindM fun goal => atGoal project request goal cancel fun id _ => do
    let some statement := (← instantiateMVars (← id.getType)).cleanupAnnotations.not? | return none
    let tested : M (Option Instance) := do
      withoutModifyingEnv do
        Test.exposeRecursions statement
        let spare ← if !quick && statement.getUsedConstants.contains `Group then elaborated? dihedral else pure none
        -- Each type gets a short test before the first ones get a long one.
        let budgets := if quick then [budget] else [{ budget with small := 150, large := 0, ms := ms / 4, types := Test.choices.size }, budget]
        (← budgets.findSomeM? fun budget => (Test.falsify statement { budget with spare }).run' { guess := !quick }).mapM (instanceOf spare ·)
    for source in if quick then [tested] else [tested, plausible? statement] do
      let some found ← source | continue
      if let some script ← disprove id found then return some (script, found.shown)
    -- Tests say nothing against a statement that cannot be computed, or that claims existence.
    if quick then return none
    let words ← vocabulary id #[]
    (← close id words true).mapM fun proof => return (← proof.write, #[])
  return Json.mkObj [("proof", toJson (found.map (·.1.text))),
    ("counterexample", ", ".intercalate ((found.map (·.2)).getD #[]).toList)]

/-- Values at which tests find the hole's own goal false. Lean has not checked that. -/
def test (project : Project) (request : Json) (hole : Hole) (cancel : IO.CancelToken) : IO Json := do
  let found ← hole.goals.findSomeM? fun goal => atGoal project request goal cancel fun id _ => withoutModifyingEnv do
    let statement ← statementOf id
    Test.exposeRecursions statement
    (← (Test.falsify statement { small := 300, large := 100, ms := 300, shrink := true }).run' { guess := false }).mapM (instanceOf none ·)
  return Json.mkObj [("proof", Json.null), ("counterexample", toJson (found.map (", ".intercalate ·.shown.toList)))]

/-- The hole's goal is `¬ statement`. Suggests a hypothesis that would make the statement true. -/
def repair (project : Project) (request : Json) (hole : Hole) (cancel : IO.CancelToken) : IO Json := do
  let found ← hole.goals[0]?.bindM fun goal => atGoal project request goal cancel fun id _ => withoutModifyingEnv do
    let some statement := (← instantiateMVars (← id.getType)).cleanupAnnotations.not? | return none
    Test.exposeRecursions statement
    let spare ← if statement.getUsedConstants.contains `Group then elaborated? dihedral else pure none
    let budget : Test.Budget := { small := 1000, large := 400, ms := 250, largest := 9, types := Test.choices.size, spare }
    -- Where tests do not find it false, they cannot tell what mends it.
    if (← (Test.falsify statement budget).run' {}).isNone then return none
    Test.repair? statement budget cancel.isSet
  return Json.mkObj [("hypothesis", toJson found)]

/-- The hole's goal is `¬ statement`. Says whether the statement's hypotheses prove `False`. -/
def contradictory (project : Project) (request : Json) (hole : Hole) (cancel : IO.CancelToken) : IO Json := do
  let found ← hole.goals[0]?.bindM fun goal => atGoal project request goal cancel fun id theorems => do
    let some statement := (← instantiateMVars (← id.getType)).cleanupAnnotations.not? | return none
    let absurdity ← forallTelescope statement fun xs _ => mkForallFVars xs (mkConst ``False)
    if (← (Test.falsify absurdity { small := 300, large := 100, ms := 300 }).run' { guess := false }).isSome then
      return none
    let (_, goal) ← (← mkFreshExprSyntheticOpaqueMVar absurdity).mvarId!.intros
    goal.withContext (solve goal theorems)
  return Json.mkObj [("contradictory", found.isSome)]

end Formalize.Auto
