import Formalize.Hammer.Logic
/-! Rules that rewrite a goal, or add what is known of its terms. -/
namespace Formalize.Hammer
open Lean Meta Auto Algebra

/-- What a hypothesis such as `∀ x, f x = …` or `∀ x, x ∈ s ↔ …` defines outright. -/
def defined? (type : Expr) : MetaM (Option FVarId) := forallTelescope type fun xs body => do
  if let some (member, condition) := body.iff? then
    let_expr Membership.mem _ _ _ set x := member | return none
    return set.fvarId?.filter fun set => xs == #[x] && !condition.containsFVar set
  let some (_, left, right) := body.eq? | return none
  let some f := (left.find? fun e => e.isFVar && !xs.contains e).map (·.fvarId!) | return none
  let plain := !xs.isEmpty && xs.toList.isSuffixOf left.getAppArgs.toList && !right.containsFVar f
  return if plain && (← whnfCore (left.stripArgsN xs.size)).getAppFn.isFVar then f else none

def definitions (v : View) : M (Array Offer) := v.facts.filterMapM fun fact => do
  let some f ← defined? fact.type | return none
  return (v.location? fun e => e != fact.type && e.containsFVar f).map (commit s!"simp only [{fact.name}]{·}")

def casts (v : View) : M (Array Offer) := do
  let cast := v.location? (has · [``Nat.cast, ``Int.cast, `Rat.cast])
  let mut offers := cast.toArray.flatMap fun place => #[move s!"push_cast{place}", move s!"norm_cast{place}" 1]
  -- The hypotheses may speak of whole numbers as rationals or reals.
  let wider := (v.facts.filterMap (comparison? ·.type)).find? fun c => Test.isNumeric c.type && !Test.isWhole c.type
  if let (some c, some wide) := ((comparison? v.target).filter (Test.isWhole ·.type), wider) then
    if let (some left, some right) := (← written? c.left, ← written? c.right) then
      let sign := match c.relation with | .equal => "=" | .atMost => "≤" | .below => "<" | .differs => "≠"
      offers := offers.push (move s!"suffices ({left} : {← ppExpr wide.type}) {sign} {right} by exact_mod_cast this")
  return offers

/-- Certificates need subtraction, so an inequality of natural numbers moves to the integers. -/
def integers (v : View) : M (Array Offer) := do
  let natural (e : Expr) := (comparison? e).any (·.type.isConstOf ``Nat)
  unless v.isArithmetic && v.isNonlinear do return #[]
  return (v.location? natural).toArray.map (move s!"zify{·}" (if v.target.isEq then 4 else 0))

def fractions (v : View) : M (Array Offer) := do
  let isFraction (e : Expr) := (e.isAppOfArity ``HDiv.hDiv 6 || e.isAppOfArity ``Inv.inv 3) && !Test.isWhole (e.getArg! 0)
  let some place := v.location? fun e => !e.isForall && (e.find? isFraction).isSome | return #[]
  let denominators := (← parts v.formulas isFraction).map (·.appArg!) |>.filter (·.hasFVar) |>.toList.eraseDups
  let mut offers := #[move s!"field_simp{place}" (if denominators.isEmpty then 6 else 0) (effort := 15000)]
  for denominator in denominators.take 4 do
    let some text ← spelt? denominator | continue
    let nonzero ← mkAppM ``Ne #[denominator, ← mkNumeral (← inferType denominator) 0]
    if v.facts.any (·.type == nonzero) || (← closes (← mkFreshExprMVar nonzero).mvarId! "positivity" 1000) then continue
    let relation := if v.has [``LE.le, ``LT.lt, ``GE.ge, ``GT.gt] then #[s!"0 < {text}", s!"{text} ≠ 0"] else #[s!"{text} ≠ 0"]
    let name ← newName
    return offers ++ relation.map (⟨0, .claim s!"have {name}" ·⟩)
  return offers

/-- The library's theorems are stated for what `simp` makes of a goal. -/
def normalForm (v : View) : M (Array Offer) := do
  if v.isPlain || v.history.contains `normalForm || !(← v.words.isMathematics) then return #[]
  return #[move (← simpWith "simp_all" #[]).text (if v.history.head? == some `containers then 0 else 2) (effort := 3000)]

def simplification (v : View) : M (Array Offer) := do
  let simp ← simpWith "simp" v.words.definitions
  return #[move "norm_num at *" 0 (effort := 12000), move s!"{simp.text} at *" 5, move (← simpWith "simp_all" v.words.definitions).text 6]
    ++ when (v.has [``HMul.hMul, ``HPow.hPow]) #[move "ring_nf at *" 1 (effort := 12000)]
    ++ when (v.has [``Not]) #[move "push Not at *" 6]
    ++ when ((comparison? v.target).any (·.relation.isOrder)) #[move "gcongr" 2 true]

/-- The library's definitions that say something in other words, such as `Nat.ModEq` or `Function.Injective`. -/
def View.unfoldable (v : View) (formulas := v.formulas) : M (Array Name) := do
  let env ← getEnv
  (formulas.flatMap (·.getUsedConstants)).toList.eraseDups.toArray.filterM fun name => do
    let some (.defnInfo info) := env.find? name | return false
    if env.isProjectionFn name || info.type.getForallBody.isSort && !info.type.getForallBody.isProp then return false
    if [``Not, ``Ne, ``GE.ge, ``GT.gt, ``ite, ``dite, `Finset.sum, `Finset.prod, `Finset.range, `Finset.Icc, `abs, `Nat.Prime, `setOf].contains name then return false
    if ← v.words.isRecursive <&&> isRecursiveDefinition name then return false
    return !(← isInstance name) && (← getReducibilityStatus name) matches .semireducible && !(← isMatcher name) && !name.isInternalDetail
      && (← isClass? info.type.getForallBody).isNone

def unfolding (v : View) : M (Array Offer) := do
  let names ← (← v.unfoldable).mapM fun name => return (name, ← nameHere name)
  if names.isEmpty then return #[]
  let all := (names.extract 0 6).map (·.2)
  return #[⟨0, .close #[← grindWith all] 4000⟩, ⟨0, .close #[← simpWith "simp_all" all] 2000⟩, ⟨2, .close #[← grindWith (all ++ v.words.lemmas)] 4000⟩]
    ++ when (all.size > 1) #[move s!"{Call.text ⟨"simp", all⟩} at *" 1 (effort := 2000)]
    ++ (names.extract 0 4).zipIdx.filterMap fun ((name, text), i) => (v.location? (has · [name])).map (move s!"unfold {text}{·}" (1 + 2 * i))

/-- Writes out predicates and sets, and those that they are defined by, until little but logic is left. -/
def spelling (v : View) : M (Array Offer) := do
  if v.history.any [`spelling, `unfolding, `premises].contains || !(← v.words.isMathematics) then return #[]
  let env ← getEnv
  let isNotion (name : Name) := name != `Set && (env.find? name).any fun info => info.type.getForallBody.isProp || info.type.getForallBody.isAppOf `Set
  let mut (names, formulas) := (#[], v.formulas)
  for _ in [0:3] do
    let deeper := (← v.unfoldable formulas).filter fun name => isNotion name && !names.contains name
    (names, formulas) := (names ++ deeper, formulas ++ deeper.filterMap (env.find? · >>= (·.value?)))
  let compares (head : Name) := formulas.any fun p => (p.find? fun e => e.isAppOf head && e.isApp && (e.getArg! 0).isAppOf `Set).isSome
  let laws := when (compares ``Eq) #["Set.ext_iff"] ++ when ([``HasSubset.Subset, ``LE.le].any compares) #["Set.subset_def"]
  -- The library's own `simp` lemmas may say more of a set than its definition does.
  let predicates := names.filter fun name => (env.find? name).any (·.type.getForallBody.isProp)
  let lists ← [predicates, names].eraseDups.mapM fun names => (· ++ laws) <$> (names.extract 0 10).mapM (nameHere ·)
  return (lists.filter (·.size > 1)).toArray.mapIdx fun place list => move s!"{Call.text ⟨"simp", list⟩} at *" place (effort := 4000)

/-- Uses an equation among the hypotheses on the target. -/
def rewriting (v : View) : M (Array Offer) := do
  let occurs (e : Expr) := e.hasFVar && (v.target.find? (· == e)).isSome
  let mut offers := #[]
  for fact in v.facts do
    let body := fact.type.getForallBody
    let some (left, right) := (body.eq?.map (·.2)) <|> body.iff? | continue
    if fact.type.isForall || occurs left then offers := offers.push (move s!"rw [{fact.name}]" (if fact.type.isForall then 3 else 0))
    if !fact.type.isForall && occurs right then offers := offers.push (move s!"rw [← {fact.name}]" 4)
    if body.iff?.isSome && fact.type.isForall then
      offers := offers ++ (v.location? (· != fact.type)).toArray.map (move s!"simp only [{fact.name}]{·}" 2)
  return offers ++ (v.facts.filter (·.type.isForall)).map fun fact => move s!"apply {fact.name}" 2 true

/-- What is known of a floor, a root, a power or an inverse, and what instances assume. -/
def characteristics (v : View) : M (Array Offer) := do
  if v.history.contains `characteristics then return #[]
  let table := [(`Int.floor, #["Int.floor_le", "Int.lt_floor_add_one"]), (`Int.ceil, #["Int.le_ceil", "Int.ceil_lt_add_one"]),
    (`Real.sqrt, #["Real.sqrt_nonneg", "Real.sq_sqrt'"]), (`Real.exp, #["Real.exp_pos"]), (`Real.sin, #["Real.sin_sq_add_cos_sq"])]
  let mut facts := #[]
  for term in ← parts v.formulas fun e => e.isApp && table.any (e.isAppOf ·.1) do
    if (← inferType term).isForall then continue
    let some text ← spelt? term.appArg! | continue
    facts := facts ++ ((table.lookup term.getAppFn.constName!).getD #[]).map (s!"{·} {parenthesised text}")
  for term in ← parts v.formulas (·.isAppOfArity ``Nat.gcd 2) do
    let (some a, some b) := (← spelt? term.appFn!.appArg!, ← spelt? term.appArg!) | continue
    facts := facts ++ #["Nat.gcd_dvd_left", "Nat.gcd_dvd_right", "Nat.gcd_mul_lcm"].map (s!"{·} {parenthesised a} {parenthesised b}")
  facts := facts ++ (v.facts.filter fun fact => fact.type.isAppOf `Nat.Prime && fact.type.hasFVar).map (·.name ++ ".two_le")
  for term in ← parts v.formulas fun e => e.isAppOfArity `Equiv.invFun 4 || e.isAppOfArity `DFunLike.coe 6 && (e.getArg! 4).isAppOf `Equiv.symm do
    let (bijection, law) := if term.isAppOf `Equiv.invFun then (term.getArg! 2, "right_inv") else ((term.getArg! 4).appArg!, "apply_symm_apply")
    if let some #[bijection, x] ← allSpelt? #[bijection, term.appArg!] then facts := facts.push s!"{parenthesised bijection}.{law} {parenthesised x}"
  for term in ← parts v.formulas fun e => e.isAppOfArity ``HPow.hPow 6 && e.appArg!.isFVar && (e.getArg! 0).isConstOf ``Nat do
    let some base := term.appFn!.appArg!.nat?.filter (· > 1) | continue
    let lower := v.facts.filter fun fact => (comparison? fact.type).any fun c => c.relation.isOrder && c.right == term.appArg! && c.left.nat?.isSome
    facts := facts.push s!"Nat.one_le_pow {← ppExpr term.appArg!} {base} (by decide)" ++ lower.map (s!"Nat.pow_le_pow_right (show 0 < {base} by decide) {·.name}")
  for decl in ← hypotheses do
    if decl.type.isAppOfArity ``NeZero 3 then facts := facts ++ (← spelt? decl.type.appArg!).toArray.map (s!"NeZero.ne {parenthesised ·}")
    if decl.type.isAppOfArity `Fact 1 then facts := facts ++ (← written? decl.type.appArg!).toArray.map (s!"(Fact.out : {·})")
  let lines := (← freshNames facts.size).zipWith (s!"have {·} := {·}") facts
  return when (!lines.isEmpty && lines.size ≤ 12) #[move (Script.text lines)]

end Formalize.Hammer
