import Formalize.Hammer.Rule
import Formalize.Test.Falsify
/-! Best-first search. A task's cost is that of all the moves before it and its own, and the cheapest task runs next. -/
namespace Formalize.Hammer
open Lean Meta Auto

/-- A goal that has been reached, perhaps in several ways. -/
structure Node where
  proof : Option Proof := none
  waiting : Array (Proof → M Unit) := #[]
  /-- Whether a proof of it is still of use. -/
  wanted : BaseIO Bool

structure Search where
  rules : Array Rule
  words : Vocabulary
  /-- By cost, and then by age. -/
  agenda : IO.Ref (Std.TreeMap Nat (M Unit))
  count : IO.Ref Nat
  nodes : IO.Ref (Std.HashMap (UInt64 × Array Name) (IO.Ref Node))
  /-- Goals that moves left, with their cost. -/
  reached : IO.Ref (Array (Nat × IO.Ref Node × M Expr))

structure Path where
  cost : Nat := 0
  history : List Name := []
  goals : List UInt64 := []
  wanted : BaseIO Bool := pure true

def isFalse (goal : MVarId) : M Bool := do
  let statement ← statementOf goal
  return (← attempt ((Test.falsify statement { small := 40, large := 0, ms := 40 }).run' { guess := false })) matches .ok (some _)

/-- Several tactics compute powers of numerals, and Lean aborts where an exponent is above 2 ^ 24. -/
def hasHugePower (goal : MVarId) : M Bool := goal.withContext do
  let isPower (e : Expr) := e.isAppOfArity ``HPow.hPow 6 && !e.hasFVar
  (← parts (← formulas goal) isPower).anyM fun e => return (← Test.number? e.appArg!).any (·.num > 2 ^ 24)

/-- Leaves out the lines that the rest can do without. Only a move's own `count` first lines are tried. -/
partial def pruned (goal : MVarId) (script : Script) (count : Nat) : M Script := do
  let works (script : Script) := closes goal script.text 40000
  if count == 0 then return script
  if ← works (script.extract count) then return script.extract count
  if count == 1 then return script
  let mut script := script
  for i in (List.range count).reverse do
    let name := (script[i]!.splitOn " ")[1]?.getD ""
    -- A later line may work `at` the fact that this one names.
    let shorter := (script.eraseIdxIfInBounds i).mapIdx fun j line => match line.splitOn " at " with
      | [tactic, names] => if j < i then line else words (#[tactic, "at"] ++ (names.splitOn " ").filter (· != name))
      | _ => line
    let shorter := shorter.filter (!·.endsWith " at")
    if ← works shorter then script := shorter
  return script

def claimed (opening statement : String) (proof rest : Script) : Script :=
  let head := s!"{opening} : {statement} := by"
  (if proof.size == 1 && head.length + proof[0]!.length < 90 then #[s!"{head} {proof[0]!}"] else #[head] ++ proof.indent) ++ rest

mutual
/-- Proves the goals one at a time. Each that is proved makes the next cheaper. -/
partial def Search.all (search : Search) (goals : List MVarId) (path : Path) (state : Meta.SavedState)
    (succeed : List Proof → M Unit) : M Unit := do
  let goal :: rest := goals | succeed []
  state.restore
  search.visit goal path fun proof => search.all rest { path with cost := path.cost * 2 / 3 } state (succeed <| proof :: ·)

/-- Says whether the action applied. -/
partial def Search.act (search : Search) (goal : MVarId) (path : Path) (succeed : Proof → M Unit) (action : Action) : M Bool := do
  let before ← Meta.saveState
  let finish (write : M Script) : M Unit := do before.restore; succeed (← deferred write)
  let follow (move : Move) (risky : Bool) : M Bool := do
    let some branches ← (branches? goal move).run | return false
    if ← branches.anyM (hasHugePower ·.1) then return false
    if ← pure risky <&&> branches.anyM (isFalse ·.1) then return false
    if let #[(only, _)] := branches then
      if path.goals.contains (← goalKey only) then return false
    search.all (branches.toList.reverse.map (·.1)) path (← Meta.saveState) fun proofs => finish do
      let script ← layOut goal move ((branches.map (·.2)).zip proofs.reverse.toArray)
      if branches.size == 1 && !move.alternatives then pruned goal script (move.tactic.splitOn "\n").length else return script
    return true
  match action with
  | .found proof => succeed proof; return true
  | .close calls effort =>
    unless ← closes goal (Script.text (calls.map (·.text))) effort do return false
    finish (trim goal calls (2 * effort))
    return true
  | .move move risky => follow move risky
  | .insist move => follow move false
  | .commit tactic => follow { tactic, effort := 10000 } false
  | .claim opening statement =>
    let some [claim, rest] ← step goal s!"refine (fun (claim : {statement}) => ?rest) ?claim\nrotate_left" | return false
    let some [rest] ← step rest s!"{opening} := claim\ntry clear claim" | return false
    if ← isFalse claim then return false
    search.all [claim, rest] path (← Meta.saveState) fun proofs => finish do
      let scripts ← proofs.mapM (·.write)
      return if ← closes goal scripts[1]!.text 40000 then scripts[1]! else claimed opening statement scripts[0]! scripts[1]!
    return true

partial def Search.visit (search : Search) (goal : MVarId) (path : Path) (succeed : Proof → M Unit) : M Unit := goal.withContext do
  let key := (← goalKey goal, (← hypotheses).map (·.userName))
  if path.goals.contains key.1 then return
  if let some node := (← search.nodes.get)[key]? then
    if let some proof := (← node.get).proof then return ← succeed proof
    if ← (← node.get).wanted then return ← node.modify fun n => { n with waiting := n.waiting.push succeed }
  let node ← IO.mkRef { waiting := #[succeed], wanted := path.wanted : Node }
  search.nodes.modify (·.insert key node)
  let wanted : BaseIO Bool := do pure (← node.get).proof.isNone <&&> path.wanted
  let succeed (proof : Proof) : M Unit := do
    unless (← node.get).proof.isNone do return
    let some proof ← if path.goals.isEmpty then proof.unlessRefused else pure (some proof) | return
    (← node.modifyGet fun n => (n.waiting, { n with proof })).forM (· proof)
  let state ← Meta.saveState
  let committed ← IO.mkRef false
  let v ← view goal search.words path.history
  unless v.isRoot do search.reached.modify (·.push (path.cost, node, state.restore *> statementOf goal))
  for rule in search.rules do
    if rule.verbatim && !path.goals.isEmpty then continue
    let now (task : M Unit) : M Unit := do
      if ← pure (rule.verbatim || !(← committed.get)) <&&> wanted then state.restore; goal.withContext task
    let later (cost : Nat) (task : M Unit) : M Unit := do
      let age ← search.count.modifyGet fun n => (n, n + 1)
      search.agenda.modify (·.insert (cost <<< 32 + age) (now task))
    let cost := path.cost + rule.cost * (1 + path.history.count rule.name)
    later cost do
      let offers ← rule.offers v
      for offer in offers do
        let safe := offer.action matches .commit _
        let next : Path := { wanted, goals := key.1 :: path.goals
                             cost := if safe then path.cost else (cost + offer.cost + (if rule.advances then path.cost else cost + offer.cost)) / 2
                             history := if safe then path.history else rule.name :: path.history }
        let task : M Unit := do if (← search.act goal next succeed offer.action) && (safe || offer.action matches .insist _) then committed.set true
        if offer.cost > 0 then later (cost + offer.cost) task else now task
end

/-- A proof, or else the statements of the two nearest goals that stayed open. -/
def bestFirst (rules : Array Rule) (words : Vocabulary) (goal : MVarId) : M (Except (Array Expr) Proof) := tentatively do
  let search : Search := { rules, words, agenda := ← IO.mkRef {}, count := ← IO.mkRef 0, nodes := ← IO.mkRef {}, reached := ← IO.mkRef #[] }
  let result ← IO.mkRef none
  search.visit goal {} (result.set <| some ·)
  while (← result.get).isNone && !(← expired) do
    let some (place, task) := (← search.agenda.get).minEntry? | break
    search.agenda.modify (·.erase place)
    -- One rule's error must not end the search.
    discard <| controlAt MetaM fun run => do
      match ← attempt (run task) with | .ok done => pure done | .error _ => run (pure ())
  if let some proof ← result.get then return .ok proof
  let left ← (← search.reached.get).filterM fun (_, node, _) => return (← node.get).proof.isNone
  .error <$> ((left.insertionSort (·.1 < ·.1)).extract 0 2).mapM (·.2.2)

end Formalize.Hammer
