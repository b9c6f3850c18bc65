import Formalize.Discover.Agenda
import Formalize.Hammer.Main
/-! What functions that build lists do to their elements: which they keep, how often, and in what order. -/
namespace Formalize.Discover
open Lean Meta Auto

/-- `orders` are the predicates on lists that the goal speaks of, such as `List.Pairwise (· ≤ ·)`. -/
def summaries (function : Name) (orders : Array Expr) (counts : Bool) : MetaM (Array Expr) := do
  let info ← getConstInfo function
  withLCtx {} #[] <| forallTelescope info.type fun xs type => do
    unless type.isAppOfArity ``List 1 do return #[]
    let call := mkAppN (.const function (info.levelParams.map .param)) xs
    let lists ← xs.filterM fun x => return (← inferType x) == type
    let items ← xs.filterM fun x => return (← inferType x) == type.appArg!
    let some last := lists.back? | return #[]
    let all ← items.foldrM (mkAppM ``List.cons #[·, ·]) (← lists.pop.foldrM (mkAppM ``HAppend.hAppend #[·, ·]) last)
    withLocalDeclD `a type.appArg! fun a => do
      let member (list : Expr) := mkAppM ``Membership.mem #[list, a]
      let count (list : Expr) := mkAppM ``List.count #[a, list]
      let kept : Array (MetaM Expr) := #[return mkIff (← member call) (← member all)] ++ if counts then #[do mkEq (← count call) (← count all)] else #[]
      let ordered : Array (MetaM Expr) := orders.flatMap fun order => #[pure (order.beta #[call]), lists.foldrM (fun list rest => liftM (mkArrow (order.beta #[list]) rest)) (order.beta #[call])]
      (kept.map (· >>= mkForallFVars (xs.push a)) ++ ordered.map (· >>= mkForallFVars xs)).filterMapM fun guess => Test.quietly do
        let statement ← guess
        check statement
        return statement

/-- Proves those that survive testing, callees first. -/
def summarise (goal : MVarId) : D Unit := do
  let env ← getEnv
  let words := (← get).words
  let formulas ← (← formulas goal).mapM fun p => do zetaReduce (← deltaExpand p (← words.functions.filterM fun f => not <$> isRecursiveDefinition f).contains)
  let orders := (← parts formulas (·.isAppOfArity ``List.Pairwise 2)).filter (!·.hasFVar)
  let counts := formulas.any (·.getUsedConstants.any [``List.Perm, ``List.isPerm, ``List.count].contains)
  if orders.isEmpty && !counts then return
  for function in words.functions.insertionSort (fun a b => (place env a).toList < (place env b).toList) do
    unless ← isRecursiveDefinition function do continue
    let mut settled := #[]
    for conjecture in ← summaries function orders counts do
      let conclusion := conjecture.getForallBody
      if settled.any (·.getAppFn == conclusion.getAppFn) || !(← experiment false (withoutModifyingEnv do Test.exposeRecursions conjecture; survives conjecture)) then continue
      let some statement ← statement? conjecture | continue
      let lemmaGoal ← goalOf statement.type
      let own ← lemmaGoal.withContext (vocabulary lemmaGoal #[])
      let words := { own with lemmas := (← get).words.lemmas }
      let some proof ← [during 1500 ((·.toOption) <$> Hammer.prove words lemmaGoal), (·.toOption) <$> induct words lemmaGoal].findSomeM? (m := M) id | continue
      adopt statement proof
      settled := settled.push conclusion

end Formalize.Discover
