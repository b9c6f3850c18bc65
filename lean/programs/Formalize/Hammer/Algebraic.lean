import Formalize.Hammer.Instances
/-! Rules that do by algebra what `omega` and `linarith` cannot see. -/
namespace Formalize.Hammer
open Lean Meta Auto Algebra

/-- A closed statement about reals that are all rational is one that the kernel can compute. -/
def rationals (v : View) : M (Array Offer) := do
  unless has v.target [`Real] && has v.target [`Finset.sum, `Finset.prod] && (← Test.number? v.target) == some 1 do return #[]
  let text := (← withOptions (fun o => [`pp.numericTypes, `pp.coercions.types, `pp.funBinderTypes].foldl (·.setBool · true) o) (ppExpr v.target)).pretty 1000
  let key := s!"have key : {text.replace "ℝ" "ℚ"} := by decide +kernel"
  let endings := #[#["replace key := congrArg (Rat.cast : ℚ → ℝ) key", "push_cast at key", "exact key"], #["exact_mod_cast key"]]
  return endings.map fun ending => ⟨0, .close ((#[key] ++ ending).map (⟨·, #[]⟩)) 60000⟩

def isDifference (e : Expr) := e.isAppOfArity ``HSub.hSub 6 && (e.getArg! 0).isConstOf ``Nat

/-- A term of natural numbers as a polynomial, if the coefficients show that no subtraction in it is cut off at zero. -/
def expanded? (e : Expr) : MetaM (Option String) := do
  let isPositive (part : Expr) : MetaM Bool := return (← (read part true).run' #[]).terms.all (·.2 > 0)
  unless ← (← parts #[e] isDifference).allM isPositive do return none
  let (p, atoms) ← (read e true).run #[]
  return (← allSpelt? atoms).map (p.text <| ·.map parenthesised)

/-- Writes differences without subtraction. If that holds only from some value of a variable on, the values below are cases of their own. -/
def expanding (v : View) : M (Array Offer) := do
  unless v.isNonlinear do return #[]
  let all := (← parts v.formulas isDifference).filter (·.hasFVar)
  let plain ← all.filterMapM fun e => return (← expanded? e).map (e, ·)
  let outer := plain.filter fun (e, _) => !plain.any fun (other, _) => other != e && e.occurs other
  let rules ← outer.filterMapM fun (e, text) => return (← readable? e).map (s!"show {·} = {text} by grind")
  if !rules.isEmpty then
    return (v.location? fun p => outer.any (·.1.occurs p)).toArray.map (commit s!"{Call.text ⟨"simp only", rules⟩}{·}")
  let splits ← (v.variables.filter fun x => x.type.isConstOf ``Nat && all.any (·.containsFVar x.fvarId)).reverse.filterMapM fun x => do
    let isEnough (shift : Nat) := (all.filter (·.containsFVar x.fvarId)).allM fun e =>
      (·.isSome) <$> expanded? (e.replaceFVar x.toExpr (mkNatAdd x.toExpr (mkNatLit shift)))
    return (← [1, 2, 3].findM? (isEnough ·)).map fun shift => s!"rcases {x.userName} with {String.join (List.replicate shift "_ | ")}{x.userName}"
  return (splits.extract 0 2).mapIdx fun place split => move split (3 * place)

/-- Moves a subtraction of natural numbers to the other side, or writes a variable as a successor. -/
def differences (v : View) : M (Array Offer) := do
  let mut offers := #[]
  if let some (_, left, right) := v.target.eq?.filter (isDifference ·.2.2) then
    if let some text ← readable? (← mkEq (mkNatAdd left right.appArg!) right.appFn!.appArg!) then
      offers := offers.push (move s!"suffices {text} by omega" 0 true)
  let lowered := (← parts #[v.target] fun e => isDifference e && e.appFn!.appArg!.isFVar && e.appArg!.nat?.isSome).map (·.appFn!.appArg!)
  let splits ← lowered.toList.eraseDups.toArray.mapM fun x => do
    let name ← x.fvarId!.getUserName
    return s!"obtain ⟨{name}, rfl⟩ : ∃ k, {name} = k + 1 := ⟨{name} - 1, by omega⟩"
  return offers ++ when (!splits.isEmpty) #[move (Script.text (splits.push "simp only [Nat.add_sub_cancel]"))]

/-- A common divisor of two linear terms divides the constant that is left when their variable cancels. -/
def commonDivisors (v : View) : M (Array Offer) := do
  if v.history.contains `commonDivisors then return #[]
  (← parts v.formulas (·.isAppOfArity ``Nat.gcd 2)).filterMapM fun term => OptionT.run (m := MetaM) do
    let (a, b) := (term.appFn!.appArg!, term.appArg!)
    let ((p, q), _) ← (do return (← read a, ← read b) : ReadM _).run #[]
    guard (p.degree > 0 && q.degree > 0)
    let ratio := q.terms[0]!.2 / p.terms[0]!.2
    let (m, n) : Rat × Rat := (ratio.num, ratio.den)
    let some rest := (p.scale m - q.scale n).constant?.filter (· != 0) | failure
    let (a, b) := (← OptionT.mk (spelt? a), ← OptionT.mk (spelt? b))
    let side (name : String) (factor : Rat) := s!"((Nat.gcd_dvd_{name} {parenthesised a} {parenthesised b}).mul_left {factor})"
    let sides := if rest > 0 then #[side "left" m, side "right" n] else #[side "right" n, side "left" m]
    let names ← freshNames 2
    return move <| Script.text #[s!"have {names[0]!} : Nat.gcd {parenthesised a} {parenthesised b} ∣ {rest.num.natAbs} := by convert Nat.dvd_sub {words sides} using 1; grind",
      s!"have {names[1]!} := Nat.le_of_dvd (by decide) {names[0]!}"]

/-- Where `a ≠ b`, the factor `a - b` cancels from the difference of two equations. -/
def cancellation (v : View) : M (Array Offer) := do
  if v.history.contains `cancellation then return #[]
  let equations := (v.facts.filterMap (comparison? ·.type)).filter fun c => c.relation == .equal && Test.isNumeric c.type && !c.type.isConstOf ``Nat
  let apart := (v.facts.filterMap fun fact => (comparison? fact.type).map (fact.name, ·)).filter fun (_, c) =>
    (c.relation == .differs || c.relation == .below) && c.left.isFVar && c.right.isFVar
  let names ← freshNames 2
  for first in equations, place in [0:4] do
    for second in (equations.extract 0 place).filter (·.type == first.type) do
      let (gap, atoms) ← (do return ((← read first.left) - (← read first.right)) - ((← read second.left) - (← read second.right)) : ReadM _).run #[]
      for (name, c) in apart do
        let (some a, some b) := (atoms.findIdx? c.left.occurs, atoms.findIdx? c.right.occurs) | continue
        let (quotient, rest) := gap.divide (.monomial [a] - .monomial [b])
        let some texts ← allSpelt? atoms | continue
        if rest.terms.isEmpty && quotient.degree > 0 then
          let side (sign : Rat) := (Polynomial.of ((quotient.primitive.scale sign).terms.filter (·.2 > 0))).text (texts.map parenthesised)
          let cast := s!"have {names[1]!} : {texts[a]!} {if c.relation == .below then "<" else "≠"} {texts[b]!} := by exact_mod_cast {name}"
          let equation := s!"have {names[0]!} : {side 1} = {side (-1)} := by grind"
          return #[move (Script.text (if c.type == first.type then #[equation] else #[cast, equation, s!"norm_cast at {names[0]!}"])) (effort := 20000)]
  return #[]

/-- An inequality whose difference expands to positive terms. -/
def expansion (v : View) : M (Array Offer) := do
  let some c := (comparison? v.target).filter fun c => c.relation.isOrder && !c.type.isConstOf ``Nat | return #[]
  let opening := if c.relation == .below then "refine sub_pos.mp ?_" else "refine sub_nonneg.mp ?_"
  return when v.isNonlinear #[⟨0, .close #[⟨opening, #[]⟩, ⟨"ring_nf", #[]⟩, ⟨"positivity", #[]⟩] 30000⟩]

/-- Puts a variable for a number that only the hypotheses describe. -/
def generalising (v : View) : M (Array Offer) := do
  let terms ← (← parts #[v.target] fun e => isCall e || [`Equiv.invFun, `DFunLike.coe].any e.isAppOf).filterM fun e =>
    return Test.isNumeric (← inferType e) && v.facts.any (e.occurs ·.type)
  let some text ← terms.back?.bindM (written? ·) | return #[]
  return when (v.isNonlinear) #[move s!"generalize {text} = {← freshName (← inferType terms.back!) .anonymous #[]} at *"]

end Formalize.Hammer
