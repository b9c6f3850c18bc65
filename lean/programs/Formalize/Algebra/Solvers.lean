import Formalize.Algebra.Matrix
/-! Feasibility of linear and semidefinite programs, in floats. -/
namespace Formalize.Algebra

/-- Columns of which a positive combination is `goal`, which has no negative entry. It is the first phase of the simplex
method, and it prefers early columns. -/
def combination? (columns : Array FloatArray) (goal : FloatArray) : Option (Array Nat) := do
  let n := columns.size
  let columns := columns.map fun column => times (1 / max 1e-30 (largest column)) column
  -- The last entry is the right side. The one before it is a nudge to that, which keeps the method from cycling.
  let mut rows := (Array.range goal.size).map fun i =>
    ((vector n (columns[·]!.get! i)).push (1 + (i * 37 % 101).toFloat / 101)).push (goal.get! i)
  let mut basis : Array (Option Nat) := .replicate goal.size none
  let mut gains := rows.foldl (plus · 1 ·) (vector (n + 2) fun _ => 0)
  for _ in [0:20 * goal.size] do
    let worth (j : Nat) := gains.get! j / (8 + j.toFloat)
    let entering := n.fold (fun j _ best => if worth j > worth best then j else best) 0
    if gains.get! entering < 1e-10 then break
    let ratio (i : Nat) := (max 0 (rows[i]!.get! (n + 1)) + 1e-11 * rows[i]!.get! n) / rows[i]!.get! entering
    let first :: others := (List.range goal.size).filter (rows[·]!.get! entering > 1e-9) | gains := gains.set! entering 0; continue
    let leaving := others.foldl (fun best i => if ratio i < ratio best then i else best) first
    let pivot := times (1 / rows[leaving]!.get! entering) rows[leaving]!
    let cleared (row : FloatArray) := if row.get! entering == 0 then row else plus row (-row.get! entering) pivot
    rows := (rows.map cleared).set! leaving pivot
    gains := cleared gains
    basis := basis.set! leaving entering
  guard ((rows.zip basis).all fun (row, column) => column.isSome || (row.get! (n + 1)).abs < 1e-9)
  return (rows.zip basis).filterMap fun (row, column) => column.filter fun _ => row.get! (n + 1) > 1e-11

/-- Cuts a vector into square blocks. -/
def blocks (sizes : Array Nat) (flat : FloatArray) : Array Matrix :=
  (·.1) <| sizes.foldl (init := (#[], 0)) fun (found, start) n =>
    (found.push ⟨n, vector (n * n) fun k => flat.get! (start + k)⟩, start + n * n)

def flatten (blocks : Array Matrix) : FloatArray := blocks.foldl (fun flat block => block.entries.foldl (·.push ·) flat) .empty

/-- Positive semidefinite blocks of total trace 1 that are orthogonal to each of `constraints`, and whose rank is as high as
can be. It is a primal-dual interior point method with the HKM direction. -/
def semidefinite? (sizes : Array Nat) (constraints : Array FloatArray) (cancel : IO.CancelToken) : BaseIO (Option (Array Matrix)) := do
  let identity := flatten (sizes.map .identity)
  let dimension := dot identity identity
  let rows := #[identity] ++ orthonormal constraints
  let rowBlocks := rows.map (blocks sizes)
  let definite (flat : FloatArray) := (blocks sizes flat).all (·.cholesky?.isSome)
  let advance (flat direction : FloatArray) : Float :=
    0.95 * ((List.range 40).map (0.8 ^ ·.toFloat / 0.95) |>.find? (definite <| plus flat · direction) |>.getD 0)
  let mut (x, z, bound, pace) := (times (1 / dimension) identity, identity, -1.0, 0.3)
  for _ in [0:70] do
    let gap := dot x z / dimension
    if bound > 1e-7 || (← cancel.isSet) then return none
    if gap < 1e-14 then break
    let some inverses := (blocks sizes z).mapM (·.inverse?) | break
    let xs := blocks sizes x
    let scaled := rowBlocks.map fun row => flatten ((Array.range sizes.size).map fun b => (xs[b]! * row[b]! * inverses[b]!).symmetric)
    let some schur := (Matrix.of rows.size fun i j => if j > i then 0 else dot rows[i]! scaled[j]! * (if i == j then 1 + 1e-14 else 1)).cholesky? | break
    let centre := times (pace * gap) (flatten inverses)
    let dy := schur.solve (vector rows.size fun i => (if i == 0 then 1 else 0) - dot rows[i]! centre)
    let dz := rows.size.fold (fun i _ dz => plus dz (-dy.get! i) rows[i]!) (times 0 z)
    let dx := rows.size.fold (fun i _ dx => plus dx (dy.get! i) scaled[i]!) (plus centre (-1) x)
    let (primal, dual) := (advance x dx, advance z dz)
    (x, z, bound) := (plus x primal dx, plus z dual dz, bound + dual * dy.get! 0)
    pace := if min primal dual > 0.7 then 0.15 else 0.5
    if max primal dual < 1e-3 then break
  return if (rows.extract 1).all fun row => (dot row x).abs < 1e-5 then some (blocks sizes x) else none

end Formalize.Algebra
