import Formalize.Algebra.Polynomial
import Formalize.Algebra.Solvers
/-!
Finds the squares and products from which `linarith` proves a polynomial inequality.

A semidefinite program gives squares that, times products of the hypotheses, sum to a contradiction. They are rounded to
fractions, and a linear program keeps the few that are needed.
-/
namespace Formalize.Algebra
open Lean Meta

/-- Says that `value` is positive, if `strict`, and else that it is not negative. -/
structure Fact where
  value : Polynomial
  strict : Bool := false
  /-- Proofs of that, and of the weak form. They are empty for 1 and for the opposite of the goal. -/
  (proof weak : String := "")
  /-- Whether `linarith` has it without being told. -/
  known : Bool := false
  deriving Inhabited

def Fact.times (a b : Fact) : Fact :=
  if a.proof.isEmpty then b else
  let weak := s!"mul_nonneg {parenthesised a.weak} {parenthesised b.weak}"
  let strict := a.strict && b.strict
  { value := a.value * b.value, strict, weak
    proof := if strict then s!"mul_pos {parenthesised a.proof} {parenthesised b.proof}" else weak }

structure System where
  atoms : Array String
  facts : Array Fact
  /-- Polynomials that are zero, each with the name of its hypothesis. -/
  equations : Array (Polynomial × String)
  /-- The opposite of the goal. It has no name, so it cannot be a factor. -/
  denial : Array Fact

def System.degree (system : System) : Nat :=
  ((system.facts ++ system.denial).map (·.value) ++ system.equations.map (·.1)).foldl (max · ·.degree) 0

def one : Fact := { value := .constant 1, strict := true, known := true }

/-- The goal's comparisons in `type`. Atoms get the signs that `positivity` finds. -/
def system? (goal : MVarId) (type : Expr) : Auto.M (Option System) := goal.withContext do
  let discrete := type.isConstOf ``Int
  let difference (c : Comparison) : ReadM Polynomial := return (← read c.right) - (← read c.left)
  let collect : ReadM System := do
    let mut system : System := ⟨#[], #[], #[], #[]⟩
    if let some c := (comparison? (← instantiateMVars (← goal.getType))).filter (·.type == type) then
      let gap := if discrete && c.relation == .atMost then 1 else 0
      let value := (← difference c).scale (-1) - .constant gap
      system := { system with denial := #[{ value, strict := c.relation == .atMost && !discrete, known := true }] }
    for decl in ← Auto.hypotheses do
      let some c := (comparison? (← instantiateMVars decl.type)).filter (·.type == type) | continue
      unless ← Auto.isAccessible decl do continue
      let (name, value) := (decl.userName.toString, ← difference c)
      let shifted (rule : String) := if c.left.nat? == some 0 then name else s!"{rule}.2 {name}"
      let add (strict : Bool) (value : Polynomial) (proof : String) (known := true) := { system with
        facts := system.facts.push { value, strict, proof, known, weak := if strict then s!"{parenthesised proof}.le" else proof } }
      system := match c.relation with
        | .equal => { system with equations := system.equations.push (value, name) }
        | .atMost => add false value (shifted "sub_nonneg")
        | .differs => add true (value * value) s!"mul_self_pos.2 (sub_ne_zero.2 {name})" false
        | .below => if discrete then add false (value - .constant 1) s!"sub_nonneg.2 (Int.add_one_le_of_lt {name})"
          else add true value (shifted "sub_pos")
    return system
  let mut (system, atoms) ← collect.run #[]
  if atoms.size > 9 then return none
  let some texts ← allSpelt? atoms | return none
  for atom in atoms, text in texts, i in [0:atoms.size] do
    if atom.isFVar then continue
    for (relation, sign) in [(``LT.lt, "<"), (``LE.le, "≤")] do
      let .ok claim ← attempt (do mkAppM relation #[← mkNumeral type 0, atom]) | continue
      unless ← Auto.closes (← mkFreshExprMVar claim).mvarId! "positivity" 1000 do continue
      let proof := s!"show 0 {sign} {text} by positivity"
      let strict := sign == "<"
      system := { system with facts := system.facts.push { value := .monomial [i], strict, proof, weak := if strict then s!"({proof}).le" else proof } }
      break
  return some { system with atoms := texts.map parenthesised }

/-- The products of up to three different facts, with 1 as the empty one. -/
def System.products (system : System) (degree : Nat) : Array Fact := Id.run do
  let facts := system.facts.filter (·.value.degree > 0)
  let mut (found, last) := (#[one], #[(one, 0)])
  for _ in [0:3] do
    last := last.flatMap fun (product, start) => (facts.zipIdx.extract start).filterMap fun (fact, i) =>
      if product.value.degree + fact.value.degree ≤ degree then some (product.times fact, i + 1) else none
    if found.size > 1 && found.size + last.size > 130 then break
    found := found ++ last.map (·.1)
  return found

/-- Each equation times each monomial, with the proof that this is zero. -/
def System.multiples (system : System) (degree : Nat) : Array Fact :=
  system.equations.flatMap fun (value, name) => (monomials system.atoms.size (degree - value.degree)).map fun m =>
    { value := value * .monomial m, known := m.isEmpty
      proof := s!"congrArg ({(Polynomial.monomial m).text system.atoms} * ·) {name}" }

/-- A product times a square. -/
def System.squared (system : System) (product : Fact) (root : Polynomial) : Fact :=
  if root.degree == 0 then product else
  let root := root.primitive
  let proof := s!"sq_nonneg {parenthesised (root.text system.atoms)}"
  product.times { value := root * root, proof, weak := proof }

/-- The sums and differences of any two. -/
def pairs (roots : Array Polynomial) : Array Polynomial :=
  roots.zipIdx.flatMap fun (a, i) => (roots.extract 0 i).flatMap fun b => #[a - b, a + b]

def coordinates (places : Std.HashMap Monomial Nat) (p : Polynomial) : FloatArray :=
  p.terms.foldl (fun found (m, c) => found.set! places[m]! (toFloat c)) (vector places.size fun _ => 0)

def System.places (system : System) (degree : Nat) : Std.HashMap Monomial Nat :=
  .ofList (monomials system.atoms.size degree).zipIdx.toList

/-- The proofs of those of `facts`, and of the equations' multiples, that together contradict the system. -/
def System.select? (system : System) (degree : Nat) (facts : Array Fact) : Option (Array String) := do
  let places := system.places degree
  let multiples := (system.multiples degree).flatMap fun fact => #[fact, { fact with value := fact.value.scale (-1) }]
  let all := system.denial ++ (multiples ++ facts).insertionSort fun a b => a.known && !b.known
  let columns := all.map fun fact =>
    let column := coordinates places fact.value
    column.push (if fact.strict then max 1e-9 (largest column) else 0)
  let used ← combination? columns ((vector places.size fun _ => 0).push 1)
  return ((used.qsort.map (all[·]!)).filter (!·.known)).map (·.proof) |>.toList.eraseDups.toArray

/-- Exact polynomials that span what the squares of a Gram matrix span, and the squares themselves, rounded within that span. -/
def rounded (basis : Array Monomial) (gram : Matrix) (floor tolerance : Float) : Array Polynomial × Array Polynomial :=
  let squares := gram.squares floor
  let reduced := squares.foldr (init := []) fun (place, row) later =>
    (place, later.foldl (fun row (other, pivot) => plus row (-row.get! other) pivot) row) :: later
  let span := reduced.toArray.map fun (place, row) =>
    (place, Polynomial.of (basis.mapIdx fun i m => (m, fraction (row.get! i) (3 * floor.sqrt * (0.05 + (row.get! i).abs)))))
  (span.map (·.2), squares.map fun (_, row) => span.foldl (fun sum (place, p) => sum + p.scale (fraction (row.get! place) tolerance)) {})

/-- Lists of hints, the shortest kinds first. Rounding can mislead, so `works` has the last word. -/
def System.hints? (system : System) (degree : Nat) (works : Array String → Auto.M Bool) : Auto.M (Option (Array String)) := do
  let count := (List.range system.atoms.size).foldl (fun n i => n * (degree + i + 1) / (i + 1)) 1
  if count > 220 then return none
  let products := system.products degree
  let bases := products.map fun product => monomials system.atoms.size ((degree - product.value.degree) / 2)
  let tried ← IO.mkRef (#[] : Array (Array String))
  let attempt (roots : Array (Array Polynomial)) : Auto.M (Option (Array String)) := do
    if roots.foldl (· + ·.size) 0 * count > 300000 || (← Auto.expired) then return none
    let squares := (products.zip roots).flatMap fun (product, roots) => (roots.filter (·.degree > 0)).map (system.squared product)
    let some hints := system.select? degree (system.facts ++ products ++ squares) | return none
    if (← tried.modifyGet fun all => (all.contains hints, all.push hints)) then return none
    return if ← works hints then hints else none
  if let some hints ← attempt (bases.map fun basis => let roots := basis.map .monomial; roots ++ pairs roots) then return hints
  if degree < 2 || bases.foldl (· + ·.size ^ 2) 0 * count > 250000 then return none
  let places := system.places degree
  let unit (p : Polynomial) := let column := coordinates places p; times (1 / max 1e-30 (largest column)) column
  let cells := ((products.zip bases).append (system.denial.map (·, #[[]]))).flatMap fun (product, basis) =>
    basis.flatMap fun a => basis.map fun b => unit (product.value * .monomial (a.times b))
  -- What the equations' multiples can cancel is no constraint.
  let free := orthonormal ((system.multiples degree).map (unit ·.value))
  let directions := orthonormal ((Array.range count).map fun i => vector count fun j => if i == j then 1 else 0) free
  let constraints := (directions.map fun direction => vector cells.size (dot direction cells[·]!)).filter (largest · > 1e-10)
  let some grams ← semidefinite? (bases.map (·.size) ++ system.denial.map fun _ => 1) constraints (← readThe Auto.Context).cancel | return none
  [(1e-6, 0.1), (1e-6, 0.01), (1e-9, 0.003), (1e-4, 0.01), (1e-9, 1e-5)].findSomeM? fun (floor, tolerance) =>
    attempt <| (bases.zip grams).map fun (basis, gram) =>
      let (span, squares) := rounded basis gram floor tolerance
      squares ++ span ++ pairs span

end Formalize.Algebra
