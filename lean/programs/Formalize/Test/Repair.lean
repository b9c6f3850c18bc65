import Formalize.Test.Falsify
/-! The hypothesis that a false statement most likely lacks: the weakest of the usual ones with which it passes its tests. -/
namespace Formalize.Test
open Lean Meta

/-- The usual side conditions on the variables, and on the formula's divisors. Those that are preferred come first. -/
def sideConditions (variables : Array Expr) (formula : Expr) : MetaM (Array Expr) := do
  let number (e : Expr) (n : Nat) : MetaM Expr := do mkNumeral (← inferType e) n
  let divisors ← IO.mkRef #[]
  formula.forEach fun e => do
    let divides := e.isAppOfArity ``HDiv.hDiv 6 || e.isAppOfArity ``HMod.hMod 6 || e.isAppOfArity ``Inv.inv 3
    if divides && !e.hasLooseBVars && e.appArg!.hasFVar then divisors.modify (·.push e.appArg!)
  let single : Array (Expr → MetaM Expr) := #[fun x => do mkLE (← number x 0) x, fun x => do mkLT (← number x 0) x,
    fun x => do mkAppM ``Ne #[x, ← number x 0], fun x => do mkLE (← number x 1) x, fun x => do mkLT (← number x 1) x,
    fun x => do mkAppM ``Ne #[x, ← mkAppOptM ``List.nil #[(← inferType x).getArgD 0 x]], fun x => do mkLT (mkNatLit 0) (← mkAppM ``Array.size #[x]),
    (mkAppM `Finset.Nonempty #[·]), (mkAppM `Set.Nonempty #[·]), (mkAppM `Function.Injective #[·]), (mkAppM `Function.Surjective #[·]),
    (mkAppM `Monotone #[·]), fun x => do mkLE x (← number x 1), fun x => do mkAppM ``Ne #[x, ← number x 1]]
  let paired : Array (Expr → Expr → MetaM Expr) := #[mkLE, mkLT, fun a b => mkAppM ``Ne #[a, b], fun a b => mkAppM `Disjoint #[a, b],
    fun a b => do guard (isWhole (← inferType a)); mkAppM ``Dvd.dvd #[a, b],
    fun a b => mkAppM `Commute #[a, b], fun a b => do mkLT a (← mkAppM ``List.length #[b]),
    fun a b => do mkLE a (← mkAppM ``List.length #[b]), fun a b => do mkLT a (← mkAppM ``Array.size #[b])]
  let subjects := (variables ++ (← divisors.get)).toList.eraseDups.toArray
  let each ← single.mapM fun condition => subjects.filterMapM (quietly <| condition ·)
  let pairs ← paired.flatMapM fun condition => variables.flatMapM fun a => (variables.filter (· != a)).filterMapM (quietly <| condition a ·)
  let all := (each.extract 0 3).filterMap fun conditions => if conditions.size > 1 then some (mkAndN conditions.toList) else none
  return (each.flatten ++ pairs ++ all).toList.eraseDups.toArray

/-- Prints the hypothesis. `budget` is for each test. -/
def repair? (statement : Expr) (budget : Budget) (stop : BaseIO Bool) : MetaM (Option String) := forallTelescope statement fun xs conclusion => do
  let variables ← xs.filterM fun x => do
    let decl ← x.fvarId!.getDecl
    return decl.binderInfo != .instImplicit && !decl.userName.hasMacroScopes && !(← isProof x) && !(← isType x)
  let formula := mkAppN conclusion (← xs.mapM inferType)
  StateRefT'.run' (s := ({} : State)) do
    let mut best : Option (Expr × Nat) := none
    for condition in ← sideConditions variables formula do
      if ← stop then break
      let mended ← mkForallFVars xs (← mkArrow condition conclusion)
      if condition == conclusion || (← falsify mended { budget with small := 150, large := 0 }).isSome then continue
      -- The weakest lets the most values through. An earlier one keeps its place against one that is only a little weaker.
      let passed := (← get).passed
      if passed < 5 || best.any (3 * passed ≤ 4 * ·.2) then continue
      if (← falsify mended budget).isNone then best := some (condition, passed)
    best.mapM fun (condition, _) => return (← ppExpr condition).pretty 1000

end Formalize.Test
