import Formalize.Test.Values
/-! Looking for values on which a statement fails: the small ones in order, then larger ones at random. -/
namespace Formalize.Test
open Lean Meta

/-- The truth of a closed proposition, as far as computing shows it. A quantifier takes more of `depth` than a connective. -/
partial def holds? (p : Expr) (depth := 40) : T (Option Bool) := do
  if depth == 0 then return none
  let inner (q : Expr) := holds? q (depth - 1)
  let either (a b : T (Option Bool)) : T (Option Bool) := do
    let first ← a
    if first == some true then return true
    let second ← b
    return if second == some true || first.isSome then second else none
  let denied (q : Expr) : T (Option Bool) := return (← inner q).map not
  let witnessed (type : Expr) (test : Expr → T (Option Bool)) : T (Option Bool) := do
    let samples ← smallest type 7 7
    let mut sure := !samples.isEmpty
    for sample in samples do
      match ← test sample with
      | some true => return true
      | none => sure := false
      | _ => pure ()
    return if sure && (← get).guess then some false else none
  let p := p.cleanupAnnotations.headBeta
  if let some value ← number? p then return value == 1
  if let some (_, a, b) := p.eq? then
    if (← inferType a).isProp then return ← inner (mkIff a b)
    if let .forallE name domain _ _ ← whnfD (← inferType a) then
      return ← inner (← withLocalDeclD name domain fun x => do mkForallFVars #[x] (← mkEq (a.app x) (b.app x)))
    if let (some a, some b) := (← normal? a, ← normal? b) then
      if let some answer ← same? a b then return answer
  if let some answer ← (← decision? p).bindM (truth? ·) then return answer
  match_expr p with
  | Not a => denied a
  | Or a b => either (inner a) (inner b)
  | And a b => return (← either (denied a) (denied b)).map not
  | Iff a b => (← inner a).bindM fun left => return (← inner b).map (· == left)
  | Exists type body => witnessed type fun x => holds? (body.beta #[x]) (depth - 8)
  | _ =>
    if let .forallE _ domain body _ := p then
      if ← isProp domain then either (denied domain) (inner (body.instantiate1 (assumed domain)))
      else return (← witnessed domain fun x => (·.map not) <$> holds? (body.instantiate1 x) (depth - 8)).map not
    else
      let some unfolded ← bounded 100 (do let q ← whnfCore p; return (← unfoldDefinition? q).getD q) | return none
      if unfolded == p then return none else inner unfolded

inductive Role | value | hypothesis | inst
  deriving BEq, Inhabited

/-- A binder or the conclusion, with the binders before it as loose variables. -/
structure Slot where
  role : Role
  type : Expr
  decision : Option Expr := none
  deriving Inhabited

/-- A statement whose type variables have been chosen. -/
structure Property where
  slots : Array Slot := #[]
  conclusion : Slot := default
  /-- Each argument of the original statement, with its name, in terms of the slots. -/
  arguments : Array (Name × Expr) := #[]

/-- What a hypothesis in `rest` says that `x` is. Numbers are left to be met by chance, which shows them as numerals. -/
def equated? (x : Expr) : (rest : Expr) → MetaM (Option Expr)
  | .forallE _ hypothesis rest _ => do
    let some (type, a, b) := hypothesis.eq?.filter fun _ => !hypothesis.hasLooseBVars | equated? x rest
    let other := if a == x then b else a
    if (a == x || b == x) && !other.containsFVar x.fvarId! && (other.isFVar || !isNumeric type || other.int?.isSome) then return other
    equated? x rest
  | _ => return none

/-- Puts `choice` for each type variable. Fails if it lacks an instance that the statement asks for, unless `spare` is that. -/
partial def specialise (statement choice : Expr) (spare : Option Expr := none) : MetaM (Option Property) :=
  go statement #[] {}
where
  go (rest : Expr) (xs : Array Expr) (found : Property) : MetaM (Option Property) := do
    let slot (role : Role) (type : Expr) : MetaM Slot := do
      let decision ← if role == .hypothesis then decision? type else pure none
      return { role, type := type.abstract xs, decision := decision.map (·.abstract xs) }
    let .forallE name domain body info := rest.cleanupAnnotations
      | return some { found with
          conclusion := ← slot .hypothesis rest, arguments := found.arguments.map fun (n, e) => (n, e.abstract xs) }
    let domain := domain.cleanupAnnotations
    let fixed (value : Expr) :=
      go (body.instantiate1 value) xs { found with arguments := found.arguments.push (name, value) }
    if domain.getForallBody.isSort && !domain.getForallBody.isProp then
      let family ← forallTelescope domain fun ys _ => mkLambdaFVars ys choice
      if ← fits family domain then return ← fixed family else return none
    if info.isInstImplicit && !domain.hasFVar then
      let some inst := (← quietly (synthInstance? domain)).join <|> (← spare.filterM (fits · domain)) | return none
      return ← fixed inst
    let role := if ← isProp domain then .hypothesis else if info.isInstImplicit then .inst else Role.value
    let slots := found.slots.push (← slot role domain)
    withLocalDecl name info domain fun x => do
      if let some value ← equated? x (body.instantiate1 x) then return ← fixed value
      go (body.instantiate1 x) (xs.push x) { found with slots, arguments := found.arguments.push (name, x) }

def Slot.holds? (slot : Slot) (given : Array Expr) : T (Option Bool) := do
  let p := slot.type.instantiateRev given
  let some decision := slot.decision | Test.holds? p
  if let some value ← number? p then return value == 1
  (← truth? (decision.instantiateRev given)).elim (Test.holds? p) (pure <| some ·)

def spent : T Bool := return (← get).fuel == 0 || (← processorMs) > (← get).deadline

/-- The number that meets the next equation among the hypotheses, if that is linear in the next slot and has no later one. -/
def Property.solution? (property : Property) (given : Array Expr) (type : Expr) : MetaM (Option Expr) := do
  unless isNumeric type do return none
  let place := given.size
  (property.slots.zipIdx.extract place).findSomeM? fun (slot, index) => withLocalDeclD `x type fun x => OptionT.run do
    guard (slot.role == .hypothesis && slot.type.isEq && slot.type.hasLooseBVar (index - place - 1))
    let later := Array.replicate (index - place - 1) (mkConst ``True)
    let equation := slot.type.instantiateRev (given.push x ++ later)
    let (left, right) := (← formula #[x] equation.appFn!.appArg!, ← formula #[x] equation.appArg!)
    let gap (value : Rat) : OptionT MetaM Rat := OptionT.mk <| pure do return (← left #[value]) - (← right #[value])
    let value := (← gap 0) / ((← gap 0) - (← gap 1))
    guard ((← gap value) == 0 && (value.den == 1 || !isWhole type) && (value ≥ 0 || !type.isConstOf ``Nat))
    let size ← mkNumeral type value.num.natAbs
    let size ← if value.den == 1 then pure size else mkAppM ``HDiv.hDiv #[size, ← mkNumeral type value.den]
    if value < 0 then mkAppM ``Neg.neg #[size] else pure size

/-- Extends `given` to an assignment on which the property fails. `offer` has the values to try for a slot,
each with what it leaves of `room`. -/
partial def Property.extend (property : Property) (offer : Nat → Expr → Nat → T (Array (Expr × Nat)))
    (room : Nat) (given : Array Expr := #[]) (solving := true) : T (Option (Array Expr)) := do
  let count : T Unit := modify fun s => { s with fuel := s.fuel - 1 }
  let some slot := property.slots[given.size]? | do
    count
    let answer ← property.conclusion.holds? given
    if answer == some true then modify fun s => { s with passed := s.passed + 1 }
    return if answer == some false then given else none
  let type := slot.type.instantiateRev given
  match slot.role with
  | .hypothesis =>
    if (← slot.holds? given) == some true then property.extend offer room (given.push (assumed type)) solving
    else count; return none
  | .inst =>
    let some (some inst) ← quietly (synthInstance? (← Core.betaReduce type)) | count; return none
    property.extend offer room (given.push inst) solving
  | .value =>
    let solved ← if solving then property.solution? given type else pure none
    for (value, left) in (← offer given.size type room) ++ solved.toArray.map (·, room) do
      if ← spent then break
      if let some found ← property.extend offer left (given.push value) solving then return found
    return none

def Property.small (property : Property) : T (Option (Array Expr)) := do
  let free := (Array.range property.slots.size).filter (property.slots[·]!.role == .value)
  let offer (index : Nat) (type : Expr) (room : Nat) : T (Array (Expr × Nat)) :=
    (if free.back? == index then #[room] else Array.range (room + 1)).flatMapM fun size =>
      return (← values type size).map (·, room - size)
  for size in [0:if free.isEmpty then 1 else 300] do
    if ← spent then break
    if let some found ← property.extend offer size then return found
  return none

/-- All combinations of each variable's first few values, which a bound on the total size reaches late. -/
def Property.even (property : Property) : T (Option (Array Expr)) := do
  let count := property.slots.countP (·.role == .value)
  if count < 2 then return none
  let fuel := (← get).fuel
  let each := ((List.range 40).takeWhile (· ^ count ≤ fuel)).getLastD 0
  property.extend (fun _ type _ => return (← smallest type each).map (·, 0)) 0

partial def Property.shrink (property : Property) (found : Array Expr) : T (Array Expr) := do
  for slot in property.slots, index in [0:found.size] do
    unless slot.role == .value do continue
    for simpler in ← shrinks found[index]! do
      let offer (i : Nat) (type : Expr) (_ : Nat) : T (Array (Expr × Nat)) := do
        let value := if i == index then simpler else found[i]!
        return if ← fits value type then #[(value, 0)] else #[]
      if let some smaller ← property.extend offer 0 (solving := false) then return ← property.shrink smaller
  return found

def Property.large (property : Property) (largest : Nat) : T (Option (Array Expr)) := do
  unless property.slots.any (·.role == .value) do return none
  for round in [0:(← get).fuel] do
    if ← spent then break
    let offer (_ : Nat) (type : Expr) (size : Nat) := do
      return (← random type (max (← below (size + 1)) (← below (size + 1)))).toArray.map (·, size)
    if let some found ← property.extend offer (2 + round % (largest - 1)) then return found
  return none

structure Budget where
  /-- How many assignments to try in order of size, and how many at random. -/
  small : Nat
  large : Nat
  ms : Nat
  largest : Nat := 5
  /-- How many of `choices` to try for the type variables. -/
  types : Nat := 1
  shrink : Bool := false
  /-- An instance for the last of `choices`. -/
  spare : Option Expr := none

/-- Pairs have zero divisors and no total order. The last carries the smallest group that is not commutative. -/
def choices : Array Expr := #[mkConst ``Nat, mkConst ``Int, mkConst ``Bool, mkConst ``Unit, mkConst ``Empty, mkConst `Rat,
  mkApp2 (mkConst ``Prod [0, 0]) (mkConst ``Int) (mkConst ``Int),
  let three := mkApp (mkConst ``Fin) (mkNatLit 3); mkApp2 (mkConst ``Sum [0, 0]) three three]

/-- In the lowest universes, where the `choices` live. -/
def lowered (e : Expr) : Expr :=
  let levels := (collectLevelParams {} e).params.toList
  e.instantiateLevelParams levels (levels.map fun _ => .zero)

/-- The arguments at which a closed statement is false, each with its binder's name. -/
def falsify (statement : Expr) (budget : Budget) : T (Option (Array (Name × Expr))) := do
  let statement := lowered statement
  let mut tried : Array Property := #[]
  modify ({ · with passed := 0 })
  let stop := (← processorMs) + budget.ms
  for choice in choices do
    if tried.size == budget.types then break
    let some (some property) ← quietly (specialise statement choice budget.spare) | continue
    if tried.any (·.arguments == property.arguments) then break
    tried := tried.push property
    let allow (fuel share : Nat) : T Unit := do
      let now ← processorMs
      modify ({ · with fuel, deadline := now + (stop - now) / share })
    allow budget.small (if budget.large == 0 then 1 else 3)
    let mut found ← property.small
    if found.isNone then
      allow (budget.large / 4) 2
      found ← property.even
      allow budget.large (if budget.types > 1 && property.arguments.size > property.slots.size then 2 else 1)
      if found.isNone then found ← property.large budget.largest
      if budget.shrink then
        let deadline := (← processorMs) + 500
        modify ({ · with fuel := 3000, deadline })
        found ← found.mapM property.shrink
    if let some given := found then return property.arguments.map fun (name, e) => (name, e.instantiateRev given)
  return none

end Formalize.Test
