import Formalize.Test.Arithmetic
/-! Values of any type, as a person would write them: all of one size, or one at random. -/
namespace Formalize.Test
open Lean Meta

structure State where
  values : Std.HashMap (Expr × Nat) (Array Expr) := {}
  /-- Seeded, so that the same file always gives the same result. -/
  seed : UInt64 := 1
  /-- How many more assignments may be tried. -/
  fuel : Nat := 0
  deadline : Nat := 0
  /-- How many assignments met the hypotheses and the conclusion. -/
  passed : Nat := 0
  /-- Whether a quantifier may be judged by its first few instances. -/
  guess : Bool := true

abbrev T := StateRefT State MetaM

def below (bound : Nat) : T Nat := modifyGet fun s =>
  let seed : UInt64 := s.seed * 6364136223846793005 + 1442695040888963407
  ((seed.toNat / 2 ^ 33) % bound, { s with seed })

def pick (items : Array α) : T (Option α) := return items[← below items.size]?

/-- The most values that are kept of one type and size. -/
def plenty := 150

def signed : List Name := [``Int, `Rat, `Real, `Complex, ``Int8, ``Int16, ``Int32, ``Int64]

def wrapping : List Name := [``Fin, ``BitVec, ``UInt8, ``UInt16, ``UInt32, ``UInt64, `ZMod]

/-- The values of a type that has literals. -/
def literals? (type : Expr) (size : Nat) : MetaM (Option (Array Expr)) := do
  let .const name _ := type.getAppFn | return none
  let numeral (n : Nat) : MetaM (Array Expr) := do return (← quietly (mkNumeral type n)).toArray
  if name == ``Nat then return some #[mkNatLit size]
  if name == ``Char then return some (if size < 26 then #[toExpr (Char.ofNat (97 + size))] else #[])
  if name == ``String then
    let words := #[#[""], #["a"], #["b", " ", "aa"], #["ab", "ba", "A", "é"]]
    return some ((words[size]?.getD #["".pushn 'a' size]).map mkStrLit)
  if signed.contains name then
    let mut positive ← numeral size
    -- A fraction counts its denominator, or its numerator if that is larger.
    if isNumeric type && !isWhole type then
      for other in (List.range' 1 (min 3 (size - 1))).filter (·.gcd size == 1) do
        let pair := (← numeral other) ++ (← numeral size)
        positive := positive ++ (← (if other == 1 then #[pair] else #[pair, pair.reverse]).filterMapM (quietly <| mkAppM ``HDiv.hDiv ·))
    if size == 0 then return positive
    return some (positive ++ (← positive.filterMapM fun n => quietly (mkAppM ``Neg.neg #[n])))
  unless wrapping.contains name do return none
  let width := (← (if type.isApp then normal? type.appArg! else pure none)).bind (·.rawNatLit?)
  let count := if name == ``BitVec then 2 ^ width.getD 0 else width.getD <|
    2 ^ ([(``UInt8, 8), (``UInt16, 16), (``UInt32, 32)].lookup name).getD 64
  if 2 * size > count || count == 0 then return some #[]
  -- What goes wrong in such a type goes wrong near its top.
  return some ((← (if 2 * size < count then numeral size else pure #[]))
    ++ (← (if size > 0 then numeral (count - size) else pure #[])))

def isSetType (type : Expr) : Bool := type.isAppOfArity `Finset 1 || type.isAppOfArity `Set 1

/-- The subsets of some items that have a size. An item counts its place among them. -/
def subsets (type : Expr) (items : Array Expr) (size : Nat) : MetaM (Array Expr) := do
  let all := items.foldr (fun item all => all ++ all.map (item :: ·)) #[[]]
  let rec literal : List Expr → MetaM Expr
    | [] => mkAppOptM ``EmptyCollection.emptyCollection #[type, none]
    | [item] => mkAppOptM ``Singleton.singleton #[type.appArg!, type, none, item]
    | item :: rest => do mkAppM ``Insert.insert #[item, ← literal rest]
  (all.filter (·.foldl (· + 1 + items.idxOf ·) 0 == size)).filterMapM (quietly <| literal ·)

/-- The constructors of a type without indices, applied to its parameters. -/
def constructors (type : Expr) : MetaM (Array Expr) := do
  let .const name levels := type.getAppFn | return #[]
  let some (.inductInfo info) := (← getEnv).find? name | return #[]
  if name == ``Array then return #[mkAppN (.const ``List.toArray levels) type.getAppArgs]
  return info.ctors.toArray.map fun c => mkAppN (.const c levels) (type.getAppArgs.extract 0 info.numParams)

def proof? (p : Expr) : MetaM (Option Expr) := do
  let some decision ← decision? p | return none
  if (← truth? decision) == some true then quietly (mkDecideProof p) else return none

def fits (value type : Expr) : MetaM Bool := do
  let actual ← inferType value
  pure (actual == type) <||> (·.getD false) <$> quietly (isDefEq actual type)

mutual
/-- A constructor with fields counts one, unless it is the only one. A number counts its magnitude. -/
partial def values (type : Expr) (size : Nat) : T (Array Expr) := do
  if let some known := (← get).values[(type, size)]? then return known
  modify fun s => { s with values := s.values.insert (type, size) #[] }
  let found ← do
    if let some found ← literals? type size then pure found else
    if isSetType type then subsets type ((← (Array.range 3).flatMapM (values type.appArg! ·)).extract 0 3) size else
    let type ← whnfD type
    if let some found ← literals? type size then pure found
    else if type.isProp then pure (if size == 0 then #[mkConst ``False, mkConst ``True] else #[])
    else if let .forallE _ domain range _ := type then functions domain range size
    else
      let all ← constructors type
      let built ← all.mapM fun c => do
        let cost := if all.size > 1 && (← inferType c).isForall then 1 else 0
        if size < cost then pure #[] else (← applications c (size - cost)).filterM (fits · type)
      pure (built.flatMap (·.extract 0 (plenty / all.size + 10)))
  modify fun s => { s with values := s.values.insert (type, size) found }
  return found

partial def applications (head : Expr) (size : Nat) : T (Array Expr) := do
  let .forallE _ domain rest _ ← inferType head | return if size == 0 then #[head] else #[]
  if ← isProp domain then
    let some proof ← proof? domain | return #[]
    return ← applications (head.app proof) size
  let mut found := #[]
  for share in [(if rest.isForall then 0 else size):size + 1] do
    for value in ← values domain share do
      if found.size < plenty then found := found ++ (← applications (head.app value) (size - share))
  return found

/-- Constants, the identity, arithmetic, and functions that single out one argument. -/
partial def functions (domain range : Expr) (size : Nat) : T (Array Expr) := do
  if range.hasLooseBVars then return #[]
  withLocalDeclD (if range.isForall then `x else `y) domain fun x => do
    let mut bodies ← values range size
    let nat := mkConst ``Nat
    if size == 1 && domain == range then bodies := bodies.push x
    if size == 2 && domain == nat && range == nat then bodies := bodies.push (mkNatAdd x (mkNatLit 1))
    if let .forallE _ second result _ := range then
      if size == 1 && result == domain then bodies := bodies.push (.lam `y second x .default)
      if size == 2 && [domain, second, result].all (· == nat) then
        bodies := bodies ++ #[mkNatAdd, mkNatSub].map fun op => .lam `y nat (op x (.bvar 0)) .default
    for share in [0:size] do
      for special in (← values domain share).extract 0 3 do
        let some test ← quietly (mkEq x special) | continue
        if range.isProp && share + 1 == size then bodies := bodies.push test
        if range.isProp then continue
        for usual in (← values range 0).extract 0 2 do
          for other in (← values range (size - 1 - share)).extract 0 3 do
            if other != usual then bodies := bodies ++ (← quietly (mkAppM ``ite #[test, other, usual])).toArray
    bodies.mapM (mkLambdaFVars #[x] ·)
end

def smallest (type : Expr) (count : Nat) (sizes := 5) : T (Array Expr) := do
  let mut found := #[]
  for size in [0:sizes] do
    if found.size < count then found := found ++ (← values type size)
  return found.extract 0 count

/-- `size` bounds its numbers and the number of its recursive constructors. -/
partial def random (type : Expr) (size : Nat) : T (Option Expr) := do
  let listed : T (Option Expr) := do
    if let some value ← pick (← values type (← below (size + 1))) then return value
    pick (← smallest type 12)
  if (← literals? type 0).isSome || isSetType type then return ← listed
  let type ← whnfD type
  let all ← constructors type
  if all.isEmpty || size == 0 || (← literals? type 0).isSome then return ← listed
  let branches (c : Expr) : MetaM Nat := do
    forallTelescope (← inferType c) fun fields _ => return (← fields.mapM inferType).count type
  let recursive ← all.filterM fun c => return (← branches c) > 0
  let some head ← pick (if !recursive.isEmpty && (← below (size + 1)) > 0 then recursive else all) | return none
  let share := (size - 1) / max 1 (← branches head)
  let mut value := head
  repeat
    let .forallE _ domain _ _ ← inferType value | break
    let least := if (← literals? domain 0).isSome then 2 else 0
    let room := if domain == type then share else if all.size == 1 then size else max least (size - 1)
    let some field ← if ← isProp domain then proof? domain else random domain room | return ← listed
    value := value.app field
  if ← fits value type then return value else listed

/-- Simpler values of the same type. -/
partial def shrinks (value : Expr) : T (Array Expr) := do
  let type ← inferType value
  let first := (← smallest type 12).takeWhile (· != value)
  if let some n := value.nat? then
    return first ++ (← (if n > 4 then #[n / 2, n - 1].mapM (mkNumeral type ·) else pure #[]))
  let mut found := first.filter (·.sizeWithoutSharing ≤ value.sizeWithoutSharing)
  unless value.isAppOf ``List.toArray || (← isConstructorApp value) do return found
  let fields := value.getAppArgs
  if ← fields.anyM (isProof ·) then return found
  for field in fields, i in [0:fields.size] do
    if ← isType field then continue
    if (← inferType field) == type then found := found.push field
    for simpler in ← shrinks field do
      let smaller := mkAppN value.getAppFn (fields.set! i simpler)
      if ← isTypeCorrect smaller <&&> fits smaller type then found := found.push smaller
  return found

end Formalize.Test
