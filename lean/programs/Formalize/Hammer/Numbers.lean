import Formalize.Hammer.Instances
/-! Rules for whole numbers: bounds and enumeration, residues, and induction. -/
namespace Formalize.Hammer
open Lean Meta Auto Algebra

def View.whole (v : View) : Array LocalDecl := v.variables.filter (Test.isWhole ·.type)

/-- The bounds that hypotheses give a variable in so many words. -/
def View.bounds (v : View) (x : LocalDecl) : Option Int × Option Int := Id.run do
  let mut (low, high) : Option Int × Option Int := (if x.type.isConstOf ``Nat then some 0 else none, none)
  for c in v.facts.filterMap (comparison? ·.type) do
    unless c.relation.isOrder do continue
    let gap := if c.relation == .below then 1 else 0
    if c.right == x.toExpr then low := Option.merge max low (c.left.int?.map (· + gap))
    if c.left == x.toExpr then high := Option.merge min high (c.right.int?.map (· - gap))
  return (low, high)

def View.cases (v : View) (x : LocalDecl) : Option Nat := do
  let (low, high) := v.bounds x
  return ((← high) - (← low) + 1).toNat

def enumeration (v : View) : M (Array Offer) := do
  let bounded := (v.whole.filterMap fun x => (v.cases x).map (x, ·)).insertionSort (·.2 < ·.2)
  let some (x, count) := bounded[0]? | return #[]
  let mut offers := #[]
  -- The kernel runs through all cases faster than any tactic.
  if bounded.size == v.variables.size && bounded.all (·.1.type.isConstOf ``Nat) && bounded.foldl (· * ·.2) 1 ≤ 20000 then
    let limits ← bounded.mapM fun (x, _) => return s!"∀ {x.userName} ≤ {(v.bounds x).2.get!},"
    let facts ← v.facts.filterM fun fact => return (← Test.decision? fact.type).isSome && !has fact.type [`Real]
    let texts ← (facts.map (·.type) |>.push v.target).mapM fun e => return (← withOptions (·.setBool `pp.coercions.types true) (ppExpr e)).pretty 1000
    let given := bounded.map (s!"{·.1.userName} (by omega)") ++ facts.map (·.name)
    let claim := s!"{words limits} {" → ".intercalate (texts.toList.map fun text => if text.contains '→' || text.contains '↔' then s!"({text})" else text)}"
    offers := offers.push ⟨if count > 12 then 0 else 1, .close #[⟨s!"have key : {claim} := by decide +kernel", #[]⟩, ⟨s!"exact key {words given}", #[]⟩] 60000⟩
  if count > 130 then return offers
  let split := s!"interval_cases {x.userName}"
  let effort := 3000 + 600 * count
  return offers ++ #[closer s!"{split} <;> omega" #[] 0 effort, closer s!"{split} <;> simp_all" #[] 1 effort,
    closer s!"{split} <;> grind" #[] 2 effort, closer s!"{split} <;> norm_num at *" #[] 3 effort] ++ when (count ≤ 24) #[move split 2]

/-- The least and the greatest value of `x` at which the facts can hold, if a search of small values suggests that there are such. -/
def extremes (x : LocalDecl) (others : Array LocalDecl) (facts : Array Expr) : M (Option Int × Option Int) := do
  let others := others.filter fun y => y.fvarId != x.fvarId && facts.any (·.containsFVar y.fvarId)
  let tests ← facts.filterMapM fun fact => cheapTest? (#[x.toExpr] ++ others.map (·.toExpr)) fact
  if tests.isEmpty || others.size > 2 then return (none, none)
  let (far, breadth) := #[(1200, 0), (150, 80), (45, 12)][others.size]!
  let rests := others.foldl (fun tuples y => tuples.flatMap fun tuple => (samples y.type breadth).map tuple.push) #[#[]]
  let values ← (samples x.type far).filterMapM fun value => do
    if ← expired then return none
    return if rests.any fun rest => tests.all (· (#[value] ++ rest)) then some value.num else none
  let some first := values[0]? | return (none, none)
  let inside (n : Int) := if 3 * n.natAbs < 2 * far then some n else none
  return (inside (values.foldl min first), inside (values.foldl max first))

def bounding (v : View) : M (Array Offer) := do
  if v.whole.any fun x => (v.cases x).any (· ≤ 24) then return #[]
  let opening := s!"have {← newName}"
  let mut offers := #[]
  for x in v.whole.extract 0 3 do
    let (low, high) := v.bounds x
    if low.isSome && high.isSome then continue
    let about := v.facts.filter fun fact => fact.type.containsFVar x.fvarId && !fact.type.isForall
    for fact in about do
      let_expr Dvd.dvd _ _ divisor multiple := fact.type | continue
      if divisor == x.toExpr && multiple.nat?.isSome then
        offers := offers.push (move s!"{opening} : {x.userName} ≤ {multiple.nat?.get!} := {x.type}.le_of_dvd (by decide) {fact.name}")
    -- A bound that an equation's own constant gives is the easiest to prove.
    let equations := about.filter (·.type.isEq)
    let relaxed ← equations.filterMapM fun fact => do
      let some (_, left, right) := fact.type.eq? | return none
      if right.hasFVar then return none else Test.quietly (mkAppM ``LE.le #[left, right])
    let signs := (v.facts.map (·.type)).filter fun e => (comparison? e).any (·.relation != .equal)
    let guesses ← (relaxed.map (signs.push ·) |>.push (v.facts.map (·.type))).mapM (extremes x v.whole ·)
    let claims := guesses.flatMap fun (least, greatest) =>
      if high.isNone then greatest.toArray.map (s!"{x.userName} ≤ {·}") else least.toArray.map (s!"{·} ≤ {x.userName}")
    offers := offers ++ (distinct claims).mapIdx fun i claim => ⟨3 * i + offers.size, .claim opening claim⟩
  return offers

/-- Claims that a variable is one of the few rationals that meet an equation in it alone. -/
def solving (v : View) : M (Array Offer) := do
  for x in v.variables.filter fun x => Test.isNumeric x.type && !Test.isWhole x.type do
    let facts := (v.facts.map (·.type)).filter (·.containsFVar x.fvarId)
    let tests ← facts.filterMapM fun fact => return (← cheapTest? #[x.toExpr] fact).map (fact, ·)
    unless tests.any (·.1.isEq) && !facts.any (·.isAppOf ``Or) do continue
    let roots := ((samples x.type 100).filter fun value => tests.all (·.2 #[value])).toList.eraseDups
    let claim := " ∨ ".intercalate (roots.map (s!"{x.userName} = {numeral ·}"))
    if roots.length ∈ [1, 2, 3, 4] && claim != toString (← ppExpr v.target) then return #[⟨0, .claim s!"have {← newName}" claim⟩]
  return #[]

/-- A finset of numbers that a hypothesis describes is written out. -/
def listing (v : View) : M (Array Offer) := v.facts.filterMapM fun fact => forallBoundedTelescope fact.type (some 1) fun xs body => do
  let (#[x], some (member, condition)) := (xs, body.iff?) | return none
  let_expr Membership.mem type container _ set _ := member | return none
  unless set.isFVar && Test.isWhole type && container.isAppOf `Finset do return none
  let some test ← cheapTest? #[x] condition | return none
  let members := ((samples type 1200).filter (test #[·])).qsort (· < ·)
  if members.size > 30 then return none
  let listed := if members.isEmpty then "∅" else s!"\{{", ".intercalate (members.toList.map numeral)}}"
  return some ⟨0, .claim "obtain rfl" s!"{← ppExpr set} = {listed}"⟩

/-- Membership of a finset that is written out is a disjunction. -/
def members (v : View) : M (Array Offer) := do
  let isListed (e : Expr) := (e.find? fun part => part.isAppOfArity ``Membership.mem 5 && (part.getArg! 3).isAppOf ``Insert.insert).isSome
  return when v.isPlain ((v.location? isListed).toArray.map (commit s!"simp only [Finset.mem_insert, Finset.mem_singleton]{·}"))

def moduli (formulas : Array Expr) : MetaM (Array Nat) := do
  let found ← (← parts formulas (·.isApp)).filterMapM fun e => do
    let modulus ← match e.getAppFnArgs with
      | (``HMod.hMod, #[_, _, _, _, _, m]) | (``Dvd.dvd, #[_, _, m, _]) | (`Nat.ModEq, #[m, _, _]) | (`Int.ModEq, #[m, _, _]) => Test.number? m
      | (`Even, _) | (`Odd, _) => pure (some 2)
      | _ => pure none
    return (modulus.map (·.num.natAbs)).filter (· > 1)
  return found.toList.eraseDups.toArray

/-- Writes a variable as `m * k + r`. In an exponent, `m` is the period of the base's powers. -/
def residues (v : View) : M (Array Offer) := do
  let all ← moduli v.formulas
  let ofPowers ← moduli (v.formulas.filter (has · [``HPow.hPow]))
  let powers ← parts v.formulas (·.isAppOfArity ``HPow.hPow 6)
  let products ← parts v.formulas fun e => e.isAppOfArity ``HMul.hMul 6 && e.appArg!.hasFVar && e.appFn!.appArg!.hasFVar
  let reducing := #["Nat.dvd_iff_mod_eq_zero", "Nat.ModEq", "pow_add", "pow_mul", "Nat.add_mod", "Nat.mul_mod", "Nat.pow_mod"]
  let mut offers := #[]
  for x in v.whole do
    let inside (e : Expr) := e.containsFVar x.fvarId
    let bases := (powers.filter (inside ·.appArg!)).filterMap (·.appFn!.appArg!.nat?)
    let periods := ofPowers.flatMap fun m => bases.filterMap fun base => (List.range' 1 12).find? (base ^ · % m == 1)
    unless !bases.isEmpty || (powers ++ products).any inside do continue
    let tests ← v.facts.filterMapM fun fact => cheapTest? #[x.toExpr] fact.type
    let k ← freshName (mkConst ``Nat) .anonymous #[]
    for m in (if bases.isEmpty then all else periods).filter (· > 1) |>.extract 0 2 do
      if m > 1000 then continue
      let possible := (List.range m).filter fun r => !bases.isEmpty || (List.range 12).any fun q => tests.all (· #[(m * q + r : Nat)])
      if possible.length > 13 || possible.isEmpty then continue
      let forms := possible.map fun r => s!"{x.userName} = {m} * {k}" ++ if r == 0 then "" else s!" + {r}"
      let split := s!"obtain ⟨{k}, {" | ".intercalate (possible.map fun _ => "rfl")}⟩ : ∃ {k}, {" ∨ ".intercalate forms} := ⟨{x.userName} / {m}, by omega⟩"
      offers := offers ++ #[⟨0, .close #[⟨split, #[]⟩, if bases.isEmpty then ⟨"all_goals grind", #[]⟩ else ⟨"all_goals simp", reducing⟩] 20000⟩, move split 1]
        ++ when (!bases.isEmpty && !v.facts.isEmpty) #[⟨1, .close #[⟨split, #[]⟩, ⟨"all_goals simp_all", reducing⟩] 20000⟩]
  return offers

/-- Induction on a natural number that bounds a sum, or is an exponent or an argument. It starts at its lower bound. -/
def induction (v : View) : M (Array Offer) := do
  if v.history.contains `induction then return #[]
  let counting ← parts v.formulas fun e => isCall e || e.isAppOfArity ``HPow.hPow 6
    || [`Finset.range, `Finset.Icc, `Finset.Ico, `Nat.factorial, `Nat.choose, `Nat.fib, `Nat.iterate, ``List.take, ``List.range].any e.isAppOf
  let mut offers := #[]
  for x in v.variables.filter (·.type.isConstOf ``Nat) do
    let likely := counting.any fun e => (if e.isAppOf ``HPow.hPow then e.appArg! else e).containsFVar x.fvarId
    unless likely || v.target.containsFVar x.fvarId && (← moduli v.formulas).isEmpty && !v.isArithmetic do continue
    let cost := if likely then 0 else 8
    let lower := v.facts.filter fun fact => (comparison? fact.type).any fun c => c.right == x.toExpr && c.relation.isOrder
    let tactics := lower.map (s!"induction {x.userName}, {·.name} using Nat.le_induction") |>.push s!"induction {x.userName}"
    offers := offers ++ tactics.mapIdx fun i tactic => ⟨cost + 4 * i, .move { tactic, alternatives := true, isInduction := true } false⟩
  return offers

/-- Takes the last term off a sum, a product or a factorial, which lets an induction hypothesis apply. -/
def peeling (v : View) : M (Array Offer) := do
  let lemmas := [(`Finset.sum, ["Finset.sum_range_succ", "Finset.sum_Icc_succ_top (by omega)", "Finset.sum_Ico_succ_top (by omega)"]),
    (`Finset.prod, ["Finset.prod_range_succ", "Finset.prod_Icc_succ_top (by omega)", "Finset.prod_Ico_succ_top (by omega)"]),
    (`Nat.factorial, ["Nat.factorial_succ"])].flatMap fun (head, lemmas) => if has v.target [head] then lemmas else []
  let sums := v.location? (has · [`Finset.sum, `Finset.prod])
  let spelt := sums.toArray.map fun place => move s!"simp only [Finset.sum_range_succ, Finset.prod_range_succ]{place}" 3
  return spelt ++ when (v.history.contains `induction) (lemmas.toArray.map (move s!"rw [{·}]")
    ++ when (has v.target [``HPow.hPow]) #[move "ring_nf at *" 1])

end Formalize.Hammer
