import Formalize.Auto.Moves
/-! Terms read as polynomials with rational coefficients, and written back. -/
namespace Formalize.Algebra
open Lean Meta

/-- The numbers of its atoms, in order, each as often as its power. -/
abbrev Monomial := List Nat

def Monomial.times (a b : Monomial) : Monomial := a.merge b

/-- All monomials in so many atoms up to a degree, the lowest first. -/
def monomials (atoms degree : Nat) : Array Monomial :=
  (List.range degree).foldl (init := #[[]]) fun found d =>
    found ++ (found.filter (·.length == d)).flatMap fun m => (Array.range (m.headD (atoms - 1) + 1 |>.min atoms)).map (· :: m)

structure Polynomial where
  /-- The highest degree comes first, and no coefficient is zero. -/
  terms : Array (Monomial × Rat) := #[]
  deriving BEq, Inhabited

namespace Polynomial

def of (terms : Array (Monomial × Rat)) : Polynomial :=
  let sums := terms.foldl (init := ({} : Std.HashMap Monomial Rat)) fun sums (m, c) => sums.insert m (sums.getD m 0 + c)
  ⟨(sums.toArray.filter (·.2 != 0)).qsort fun (a, _) (b, _) => a.length > b.length || a.length == b.length && a < b⟩

def constant (c : Rat) : Polynomial := of #[([], c)]
def monomial (m : Monomial) : Polynomial := ⟨#[(m, 1)]⟩
def scale (p : Polynomial) (c : Rat) : Polynomial := of (p.terms.map fun (m, d) => (m, c * d))

instance : Add Polynomial := ⟨fun p q => of (p.terms ++ q.terms)⟩
instance : Sub Polynomial := ⟨fun p q => p + q.scale (-1)⟩
instance : Mul Polynomial := ⟨fun p q => of (p.terms.flatMap fun (a, c) => q.terms.map fun (b, d) => (a.times b, c * d))⟩

def degree (p : Polynomial) : Nat := (p.terms[0]?.map (·.1.length)).getD 0
def constant? (p : Polynomial) : Option Rat := if p.degree == 0 then some ((p.terms[0]?.map (·.2)).getD 0) else none
def atoms (p : Polynomial) : List Nat := (p.terms.toList.flatMap (·.1)).eraseDups

/-- The multiple whose coefficients are coprime integers, the first of them positive. -/
def primitive (p : Polynomial) : Polynomial :=
  let whole := p.scale (p.terms.foldl (·.lcm ·.2.den) 1 : Nat)
  let common : Nat := whole.terms.foldl (·.gcd ·.2.num.natAbs) 0
  whole.scale ((if whole.terms[0]?.any (·.2 < 0) then -1 else 1) / common)

/-- The quotient and the remainder. -/
def divide (p q : Polynomial) : Polynomial × Polynomial := Id.run do
  let some (lead, c) := q.terms[0]? | return ({}, p)
  let mut (quotient, rest) : Polynomial × Polynomial := ({}, p)
  for _ in [0:200] do
    let some (m, d) := rest.terms.find? (lead.isSublist ·.1) | break
    let part := of #[(lead.foldl List.erase m, d / c)]
    (quotient, rest) := (quotient + part, rest - part * q)
  return (quotient, rest)

def text (p : Polynomial) (atoms : Array String) : String := Id.run do
  let mut text := ""
  for (m, c) in p.terms.filter (·.2 > 0) ++ p.terms.filter (·.2 < 0) do
    let powers := m.eraseDups.map fun i => if m.count i == 1 then atoms[i]! else s!"{atoms[i]!} ^ {m.count i}"
    let factors := if c.num.natAbs == 1 && !m.isEmpty then powers else toString c.num.natAbs :: powers
    let sign := if text.isEmpty then (if c < 0 then "-" else "") else if c < 0 then " - " else " + "
    text := text ++ sign ++ " * ".intercalate factors ++ (if c.den == 1 then "" else s!" / {c.den}")
  return if text.isEmpty then "0" else text

end Polynomial

def parenthesised (text : String) : String :=
  let (_, loose) := text.foldl (init := (0, text.startsWith "-")) fun (depth, loose) c =>
    (if c == '(' then depth + 1 else if c == ')' then depth - 1 else depth, loose || c == ' ' && depth == 0)
  if loose then s!"({text})" else text

/-- A term that reads back as itself wherever it is put. -/
def spelt? (e : Expr) : MetaM (Option String) := do
  let some text ← withOptions (·.setBool `pp.coercions.types true) (Auto.written? e) | return none
  if e.hasFVar || (← inferType e).isConstOf ``Nat then return text
  return s!"({text} : {← ppExpr (← inferType e)})"

def allSpelt? (terms : Array Expr) : MetaM (Option (Array String)) := return (← terms.mapM spelt?).mapM id

/-- Its state holds the atoms. -/
abbrev ReadM := StateRefT (Array Expr) MetaM

def isField (type : Expr) : MetaM Bool := do
  let .ok field ← attempt (mkAppM ``Lean.Grind.Field #[type]) | return false
  return (← trySynthInstance field) matches .some _

/-- A difference of natural numbers is an atom, unless it is taken to be `exact`. -/
partial def read (e : Expr) (exact := false) : ReadM Polynomial := do
  let (e, read) := (e.cleanupAnnotations, (read · exact))
  let atom : ReadM Polynomial := do
    if let some i ← (← get).findIdxM? (withReducibleAndInstances <| isDefEq e ·) then return .monomial [i]
    modifyGet fun atoms => (.monomial [atoms.size], atoms.push e)
  if let some n := e.nat? then return .constant n
  match_expr e with
  | HAdd.hAdd _ _ _ _ a b => return (← read a) + (← read b)
  | HSub.hSub type _ _ _ a b => if type.isConstOf ``Nat && !exact then atom else return (← read a) - (← read b)
  | Nat.succ a => return (← read a) + .constant 1
  | HMul.hMul _ _ _ _ a b => return (← read a) * (← read b)
  | Neg.neg _ _ a => return (← read a).scale (-1)
  | HDiv.hDiv type _ _ _ a b =>
    if b.hasFVar || !(← isField type) then atom else
    if let some c := (← read b).constant? then return (← read a).scale c⁻¹ else atom
  | HPow.hPow _ exponent _ _ a n =>
    let some n := n.nat?.filter fun n => n ≤ 12 && exponent.isConstOf ``Nat | atom
    let base ← read a
    if base.terms.size ^ (n / 2) > 2000 then atom else return (List.replicate n base).foldl (· * ·) (.constant 1)
  | _ => atom

inductive Relation | equal | atMost | below | differs
  deriving BEq, Inhabited

def Relation.isOrder (relation : Relation) : Bool := relation == .atMost || relation == .below

/-- `left` stands in `relation` to `right`, and both have `type`. -/
structure Comparison where
  relation : Relation
  (type left right : Expr)
  deriving Inhabited

def comparison? (p : Expr) : Option Comparison :=
  match_expr p.cleanupAnnotations with
  | Eq type a b => some ⟨.equal, type, a, b⟩
  | Ne type a b => some ⟨.differs, type, a, b⟩
  | Not q => q.eq?.map fun (type, a, b) => ⟨.differs, type, a, b⟩
  | LE.le type _ a b => some ⟨.atMost, type, a, b⟩
  | GE.ge type _ b a => some ⟨.atMost, type, a, b⟩
  | LT.lt type _ a b => some ⟨.below, type, a, b⟩
  | GT.gt type _ b a => some ⟨.below, type, a, b⟩
  | _ => none

end Formalize.Algebra
