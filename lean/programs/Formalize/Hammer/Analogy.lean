import Formalize.Hammer.Closers
/-! Proof by analogy: a theorem's neighbours often have its proof, with `right` for `left` or `Ioc` for `Icc`. -/
namespace Formalize.Hammer
open Lean Meta Auto

/-- The text in runs of letters and digits, and the runs between those. -/
def tokens (text : String) : List String := (text.toList.splitBy (·.isAlphanum == ·.isAlphanum)).map String.ofList

def nameWords (name : Name) : List String := (tokens (userName name).toString).filter (·.all Char.isAlphanum)

/-- The neighbour's proof, with the words swapped in which its name differs from `own`. -/
def transposed (own : Name) (neighbour : Neighbour) : String :=
  let (theirs, ours) := (nameWords neighbour.name, nameWords own)
  let swaps := (theirs.zip ours).filter fun (a, b) => a != b
  if theirs.length != ours.length || swaps.length > 3 then neighbour.proof else
  String.join ((tokens neighbour.proof).map fun word => ((swaps ++ swaps.map Prod.swap).lookup word).getD word)

/-- Those with the most similar names, and of those the nearest. -/
def closest (count : Nat) : M (Array Neighbour) := do
  let context ← read
  let own := nameWords (context.declaration.getD .anonymous)
  let likeness (neighbour : Neighbour) :=
    let theirs := nameWords neighbour.name
    20 * theirs.countP own.contains / (theirs.length + own.length)
  return (context.neighbours.insertionSort (likeness · > likeness ·)).extract 0 count

/-- The theorems that the closest neighbours' proofs name. -/
def cited : M (Array Name) := do
  let own := (← read).declaration.getD .anonymous
  let isPart (c : Char) := isIdRest c || c == '.'
  let words := (← closest 6).toList.flatMap fun neighbour => (transposed own neighbour).toList.splitBy (isPart · == isPart ·)
  let env ← getEnv
  let found ← (words.map String.ofList).eraseDups.flatMapM fun word => (·.map (·.1)) <$> resolveGlobalName (readName word)
  return (found.filter (wasOriginallyTheorem env)).toArray

def analogy (_ : View) : M (Array Offer) := do
  let own := (← read).declaration.getD .anonymous
  let proofs := (← closest 10).toList.flatMap fun neighbour => [transposed own neighbour, neighbour.proof]
  return proofs.eraseDups.toArray.zipIdx.flatMap fun (proof, place) =>
    let steps := ((proof.splitOn "\n").splitBy fun _ line => line.startsWith " " || line.startsWith "|").map "\n".intercalate
    let starts := if place < 6 then [steps.length, steps.length - 1, 1].eraseDups.filter (· > 0) else []
    #[closer proof (cost := place / 4) (effort := 6000)]
      ++ ((starts.map steps.take).filter (·.all (!·.contains '\n'))).toArray.map fun steps => move ("\n".intercalate steps) (3 + place) true

end Formalize.Hammer
