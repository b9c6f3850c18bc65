import Formalize.Test.Evaluate
/-! Exact arithmetic at rational values. Lean cannot compute with real or complex numbers, and it is slow with the other numbers. -/
namespace Formalize.Test
open Lean Meta

/-- From the variables' values to a term's. A proposition is 1 or 0. -/
abbrev Formula := Array Rat → Option Rat

def isWhole (type : Expr) : Bool := type.isConstOf ``Nat || type.isConstOf ``Int

def isNumeric (type : Expr) : Bool := isWhole type || [``Rat, `Real, `Complex].any type.isConstOf

private def truth (b : Bool) : Option Rat := some (if b then 1 else 0)

private def power (a n : Rat) : Option Rat := do
  guard (n.den == 1 && (a.num.natAbs.log2 + a.den.log2 + 1) * n.num.natAbs < 40000)
  return a ^ n.num

private def root (q : Rat) : Option Rat := do
  let whole (n : Nat) := n.toFloat.sqrt.round.toUInt64.toNat
  let guess := mkRat (whole q.num.toNat) (whole q.den)
  guard (q ≤ 0 || guess * guess == q)
  return guess

private def isPrime (n : Nat) : Option Rat := do
  guard (n < 10 ^ 8)
  truth (n ≥ 2 && (n.toFloat.sqrt.toUInt64.toNat + 1).all fun d _ => d < 2 || n % d != 0)

private def falling (n k : Nat) : Option Rat := do
  guard (k ≤ 1000)
  return (k.fold (fun i _ found => found * (n - i)) 1 : Nat)

partial def formula (variables : Array Expr) (e : Expr) : OptionT MetaM Formula := do
  let e := e.cleanupAnnotations.headBeta
  if let some i := variables.idxOf? e then return (·[i]?)
  if let some n := e.rawNatLit? then return fun _ => some n
  let unary (a : Expr) (f : Rat → Option Rat) : OptionT MetaM Formula := return (← formula variables a) >=> f
  let binary (a b : Expr) (f : Rat → Rat → Option Rat) : OptionT MetaM Formula := do
    let (a, b) := (← formula variables a, ← formula variables b)
    return fun values => do f (← a values) (← b values)
  let choice (c : Expr) (yes no : Formula) : OptionT MetaM Formula := do
    let c ← formula variables c
    return fun values => do if (← c values) == 0 then no values else yes values
  let over (set body : Expr) (start : Rat) (combine : Rat → Rat → Rat) : OptionT MetaM Formula := do
    let (low, high, closed) ← match set.getAppFnArgs with
      | (`Finset.range, #[n]) => pure (mkRawNatLit 0, n, 0)
      | (`Finset.Ico, #[_, _, _, a, b]) => pure (a, b, 0)
      | (`Finset.Icc, #[_, _, _, a, b]) => pure (a, b, 1)
      | _ => failure
    let (low, high) := (← formula variables low, ← formula variables high)
    let term ← withLocalDeclD `i (← inferType set).appArg! fun i => formula (variables.push i) (body.beta #[i])
    return fun values => do
      let first ← low values
      let count := ((← high values) - first).num + closed |>.toNat
      guard (count ≤ 3000)
      count.foldM (fun i _ found => combine found <$> term (values.push (first + i))) start
  if let .forallE _ a b _ := e then
    guard (!b.hasLooseBVars && (← isProp a))
    return ← choice a (← formula variables b) fun _ => some 1
  let (head, args) := e.getAppFnArgs
  let (type, a, b) := (args[0]?.getD e, args[args.size - 2]?.getD e, args.back?.getD e)
  let whole := isWhole type
  match head, args.size with
  | ``Not, 1 => unary b (truth <| · == 0)
  | ``And, 2 => choice a (← formula variables b) fun _ => some 0
  | ``Or, 2 => choice a (fun _ => some 1) (← formula variables b)
  | ``Iff, 2 => binary a b (truth <| · == ·)
  | ``False, 0 => return fun _ => some 0
  | ``ite, 5 => choice args[1]! (← formula variables a) (← formula variables b)
  | ``Nat.succ, 1 => unary b (some <| · + 1)
  | ``Nat.gcd, 2 | ``Int.gcd, 2 => binary a b fun x y => some (x.num.gcd y.num : Nat)
  | ``Nat.lcm, 2 => binary a b fun x y => some (x.num.lcm y.num : Nat)
  | `Nat.factorial, 1 => unary b fun n => falling n.num.toNat n.num.toNat
  | `Nat.choose, 2 => binary a b fun n k => return (← falling n.num.toNat k.num.toNat) / (← falling k.num.toNat k.num.toNat)
  | `Real.sqrt, 1 => unary b root
  | `Complex.ofReal, 1 | `Complex.re, 1 => formula variables b
  | `Complex.im, 1 => unary b fun _ => some 0
  | `Complex.mk, 2 => binary a b fun x y => if y == 0 then some x else none
  | `Real.exp, 1 | `Real.cos, 1 => unary b fun x => if x == 0 then some 1 else none
  | `Real.sin, 1 => unary b fun x => if x == 0 then some 0 else none
  | `Real.log, 1 => unary b fun x => if x == 0 || x * x == 1 then some 0 else none
  | `Nat.Prime, 1 => unary b (isPrime ·.num.toNat)
  | `Nat.ModEq, 3 | `Int.ModEq, 3 => formula variables (← unfoldDefinition e)
  | `Finset.sum, 5 => guard (isNumeric args[1]!); over a b 0 (· + ·)
  | `Finset.prod, 5 => guard (isNumeric args[1]!); over a b 1 (· * ·)
  | _, _ =>
    guard (isNumeric type)
    match head, args.size with
    | ``OfNat.ofNat, 3 => formula variables a
    | ``Nat.cast, 3 | ``Int.cast, 3 | `Rat.cast, 3 => formula variables b
    | ``Neg.neg, 3 => unary b (some <| -·)
    | ``Inv.inv, 3 => unary b (some ·⁻¹)
    | `abs, 4 | `Norm.norm, 3 => unary b fun x => some (max x (-x))
    | `Int.floor, _ => unary b (some ·.floor)
    | `Int.ceil, _ => unary b (some ·.ceil)
    | ``Max.max, 4 => binary a b (some <| max · ·)
    | ``Min.min, 4 => binary a b (some <| min · ·)
    | ``HAdd.hAdd, 6 => binary a b (some <| · + ·)
    | ``HMul.hMul, 6 => binary a b (some <| · * ·)
    | ``HSub.hSub, 6 => binary a b fun x y => some (if type.isConstOf ``Nat then max 0 (x - y) else x - y)
    | ``HDiv.hDiv, 6 => binary a b fun x y => some (if whole then (x.num / y.num : Int) else x / y)
    | ``HMod.hMod, 6 => guard whole; binary a b fun x y => some (x.num % y.num : Int)
    | ``HPow.hPow, 6 => binary a b power
    | ``Eq, 3 => binary a b (truth <| · == ·)
    | ``Ne, 3 => binary a b (truth <| · != ·)
    | ``LE.le, 4 => binary a b (truth <| · ≤ ·)
    | ``LT.lt, 4 => binary a b (truth <| · < ·)
    | ``GE.ge, 4 => binary a b (truth <| · ≥ ·)
    | ``GT.gt, 4 => binary a b (truth <| · > ·)
    | ``Dvd.dvd, 4 => guard whole; binary a b fun x y => truth (y.num % x.num == 0)
    | `Even, 3 => guard whole; unary b (truth <| ·.num % 2 == 0)
    | `Odd, 3 => guard whole; unary b (truth <| ·.num % 2 == 1)
    | _, _ => failure

/-- The value of a closed term. -/
def number? (e : Expr) : MetaM (Option Rat) := return (← (formula #[] e).run).bind (· #[])

end Formalize.Test
