/-! Small dense matrices of floats. What is computed with them only suggests a proof. -/
namespace Formalize.Algebra

@[specialize] def vector (size : Nat) (entry : Nat → Float) : FloatArray :=
  size.fold (fun i _ found => found.push (entry i)) (.emptyWithCapacity size)

@[specialize] partial def sum (count : Nat) (term : Nat → Float) (i := 0) (found := 0.0) : Float :=
  if i < count then sum count term (i + 1) (found + term i) else found

def dot (a b : FloatArray) : Float := sum a.size fun i => a.get! i * b.get! i

/-- `a + c * b` -/
def plus (a : FloatArray) (c : Float) (b : FloatArray) : FloatArray := vector a.size fun i => a.get! i + c * b.get! i

def times (c : Float) (a : FloatArray) : FloatArray := vector a.size (c * a.get! ·)

def largest (a : FloatArray) : Float := a.foldl (fun most x => max most x.abs) 0

/-- What is left of `a` beside some orthonormal vectors. -/
def beside (basis : Array FloatArray) (a : FloatArray) : FloatArray := basis.foldl (fun a b => plus a (-dot a b) b) a

/-- Extends orthonormal vectors by those that are needed to span `vectors` too, and gives the new ones. -/
def orthonormal (vectors : Array FloatArray) (basis : Array FloatArray := #[]) : Array FloatArray :=
  (·.extract basis.size) <| vectors.foldl (init := basis) fun basis a =>
    let rest := beside basis (beside basis a)
    if dot rest rest ≤ 1e-18 * dot a a then basis else basis.push (times (1 / (dot rest rest).sqrt) rest)

/-- A square matrix, row by row. -/
structure Matrix where
  size : Nat
  entries : FloatArray
  deriving Inhabited

namespace Matrix

@[inline] def get (a : Matrix) (i j : Nat) : Float := a.entries.get! (i * a.size + j)

@[inline] def of (size : Nat) (entry : Nat → Nat → Float) : Matrix := ⟨size, vector (size * size) fun k => entry (k / size) (k % size)⟩

def identity (size : Nat) : Matrix := of size fun i j => if i == j then 1 else 0

instance : Mul Matrix := ⟨fun a b => of a.size fun i j => sum a.size fun k => a.get i k * b.get k j⟩

def symmetric (a : Matrix) : Matrix := of a.size fun i j => (a.get i j + a.get j i) / 2

/-- The lower factor, if the matrix is positive definite. -/
def cholesky? (a : Matrix) : Option Matrix := do
  let n := a.size
  let mut l := vector (n * n) fun _ => 0
  for i in [0:n] do
    for j in [0:i + 1] do
      let rest := a.get i j - sum j fun k => l.get! (i * n + k) * l.get! (j * n + k)
      guard (i != j || rest > 0)
      l := l.set! (i * n + j) (if i == j then rest.sqrt else rest / l.get! (j * n + j))
  return ⟨n, l⟩

/-- Solves `l * lᵀ * x = b`. -/
def solve (l : Matrix) (b : FloatArray) : FloatArray := Id.run do
  let mut x := b
  for i in [0:l.size] do x := x.set! i ((x.get! i - sum i fun k => l.get i k * x.get! k) / l.get i i)
  for back in [0:l.size] do
    let i := l.size - 1 - back
    x := x.set! i ((x.get! i - sum back fun k => l.get (i + 1 + k) i * x.get! (i + 1 + k)) / l.get i i)
  return x

def inverse? (a : Matrix) : Option Matrix := a.cholesky?.map fun l =>
  let columns := (Array.range a.size).map fun j => l.solve (vector a.size fun i => if i == j then 1 else 0)
  of a.size fun i j => columns[j]!.get! i

/-- Vectors whose squares, with positive weights, sum to the matrix but for what is below `floor`.
Each comes with a place at which it is 1 and all later ones are 0. -/
def squares (a : Matrix) (floor : Float) : Array (Nat × FloatArray) := Id.run do
  let mut (a, found) := (a, #[])
  for _ in [0:a.size] do
    let p := (List.range a.size).foldl (fun best i => if a.get i i > a.get best best then i else best) 0
    if a.get p p < floor then break
    found := found.push (p, vector a.size (a.get p · / a.get p p))
    a := of a.size fun i j => a.get i j - a.get i p * a.get p j / a.get p p
  return found

end Matrix

def toFloat (q : Rat) : Float := Float.ofInt q.num / q.den.toFloat

/-- The simplest fraction that is so close to `x`. -/
partial def fraction (x tolerance : Float) (rest := x) (last : Int × Int := (1, 0)) (before : Int × Int := (0, 1)) : Rat :=
  let whole := rest.round.toInt64.toInt
  let next := (whole * last.1 + before.1, whole * last.2 + before.2)
  let q := Rat.divInt next.1 next.2
  if (toFloat q - x).abs > tolerance && q.den < 100000 && next.2 != 0 then fraction x tolerance (1 / (rest - rest.round)) next last else q

end Formalize.Algebra
