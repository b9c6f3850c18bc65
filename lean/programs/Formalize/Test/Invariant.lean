import Formalize.Test.Trace
/-!
Choosing a loop invariant among guesses, by examples, as in ICE learning. It has to hold at each state that a run reaches,
to fail at each state from which the loop breaks its promise, and to hold after a step wherever it held before.
-/
namespace Formalize.Test
open Lean Meta

/-- Values for the inputs, and then for the loop's state. -/
abbrev Point := Array Expr

structure Learning where
  /-- The guesses, and last the loop's promise. -/
  formulas : Array Expr
  variables : Array Expr
  reached : Array Point
  /-- States that differ a little from those that are reached. -/
  near : Array Point
  successor : Point → MetaM (Option Point)
  /-- Looks among the smallest states for one that meets some guesses and breaks the promise. -/
  challenge : Array Nat → T (Option Point)
  slots : Std.HashMap Nat Slot := {}
  known : Std.HashMap (Nat × Point) (Option Bool) := {}
  successors : Std.HashMap Point (Option Point) := {}

abbrev L := StateRefT Learning T

def holdsAt (point : Point) (formula : Nat) : L (Option Bool) := do
  let { known, slots, formulas, variables, .. } ← get
  if let some answer := known[(formula, point)]? then return answer
  let closed (e : Expr) := lowered (e.abstract variables)
  let slot ← slots[formula]?.getDM do
    return { role := .hypothesis, type := closed formulas[formula]!, decision := (← decision? formulas[formula]!).map closed }
  let answer ← slot.holds? point
  modify fun l => { l with slots := l.slots.insert formula slot, known := l.known.insert (formula, point) answer }
  return answer

def next? (point : Point) : L (Option Point) := do
  let next ← (← get).successors[point]?.getDM do (← get).successor point
  modify fun l => { l with successors := l.successors.insert point next }
  return next

/-- The promise is the same from every state of a run, and quickest to compute from the last. -/
def last (point : Point) : Nat → L Point
  | 0 => pure point
  | fuel + 1 => do (← next? point).elim (pure point) (last · fuel)

/-- Whether the chosen guesses let through a state that breaks the promise, or whose step breaks one of them. -/
def admits (chosen : Array Nat) (point : Point) : L Bool := do
  unless ← chosen.allM fun guess => return (← holdsAt point guess) == some true do return false
  if (← holdsAt (← last point 12) ((← get).formulas.size - 1)) == some false then return true
  (← next? point).elim (pure false) fun next => chosen.anyM fun guess => return (← holdsAt next guess) == some false

def objection? (chosen : Array Nat) : L (Option Point) := do
  let { near, challenge, .. } ← get
  if let some point ← near.findM? (admits chosen ·) then return point
  let found := (← challenge chosen).filter (!near.contains ·)
  modify ({ · with near := found.toArray ++ near })
  return found

/-- Adds the first guess that rules out a state that must not pass, until there is none. Then drops those that it can. -/
partial def learn (allowed : Array Nat) (stop : IO Bool) (chosen : Array Nat := #[]) : L (Option (Array Nat)) := do
  if chosen.size > 12 || (← stop) then return none
  let reached := (← get).reached
  let some bad ← objection? chosen |
    some <$> chosen.foldlM (init := chosen) fun kept guess => return if (← objection? (kept.erase guess)).isSome then kept else kept.erase guess
  let some guess ← allowed.findM? fun guess => do
    pure ((← holdsAt bad guess) == some false) <&&> reached.allM fun point => return (← holdsAt point guess) == some true
    | -- A guess that no other supports cannot stay.
      let some next := (← get).successors[bad]?.join | return none
      let some lost ← chosen.findM? fun guess => return (← holdsAt next guess) == some false | return none
      learn (allowed.erase lost) stop (chosen.erase lost)
  learn allowed stop (chosen.push guess)

/-- A value like this one. -/
partial def varied (value : Expr) : T Expr := do
  if let some n := value.rawNatLit? then return mkRawNatLit (if (← below 2) == 0 then n + 1 else n - 1)
  if value.isAppOfArity ``Array.mk 2 then return value.appFn!.app (← varied value.appArg!)
  if let some (type, items) := value.listLit? then
    let altered := items.set (← below (max 1 items.length)) ((← random type 3).getD (items.headD value))
    let some changed ← pick #[altered, altered, items.reverse, items.rotateLeft, items.drop 1, items.dropLast, items.take 1 ++ items] | unreachable!
    if (← below 3) > 0 then return ← mkListLit type changed
  return (← random (← inferType value) 3).getD value

/-- Up to `count` invariants for `call`, each a few of the guesses. The loop's `state` begins at `start`, and `promise` is to hold at the end. -/
def invariants (inputs state start : Array Expr) (call promise : Expr) (guesses : Array Expr) (count : Nat) (stop : IO Bool) :
    T (Array (Array Expr)) := withoutModifyingEnv do
  exposeRecursions (mkAppN promise (← inputs.mapM (inferType ·)))
  let (variables, places) := (inputs ++ state, state.map call.getAppArgs.idxOf)
  let run (point : Point) (fuel : Nat) : MetaM (Array Point) := do
    return (← trace (lowered (call.replaceFVars variables point)) fuel).map fun arguments => point.extract 0 inputs.size ++ places.map (arguments[·]!)
  let points := (← assignments inputs 30 6) ++ (← assignments inputs 30 3)
  let runs ← points.mapM fun point => run (point ++ start.map (·.replaceFVars inputs point)) 8
  let reached := (runs.insertionSort (·.size > ·.size)).flatten.extract 0 120
  if runs.all (·.size ≤ 1) then return #[]
  let near ← (Array.range 300).mapM fun round => do
    let mut point := (← pick reached).getD #[]
    for _ in [0:1 + round % 3] do
      let place := inputs.size + (← below state.size)
      -- The value comes from elsewhere in the same run, from another run, or from nowhere.
      let donors := if (← below 2) == 0 then reached else reached.filter (·.extract 0 inputs.size == point.extract 0 inputs.size)
      let (fresh, donor) := ((← below 2) == 0, (← pick donors).getD point)
      point := point.set! place (← if fresh then varied point[place]! else pure donor[place]!)
    return point
  let learning : Learning := {
    formulas := guesses.push promise, variables, reached, near := near.toList.eraseDups.toArray
    successor := fun point => return (← run point 1)[1]?
    challenge := fun chosen => do
      let statement ← mkForallFVars variables (← chosen.foldrM (mkArrow guesses[·]! ·) promise)
      return (← falsify statement { small := 300, large := 0, ms := 200 }).map fun found => (found.extract 0 variables.size).map (·.2) }
  StateRefT'.run' (s := learning) do
    let all := Array.range guesses.size
    let some first ← learn all stop | return #[]
    let mut found := #[first.qsort (· < ·)]
    -- Any one of its guesses may be hard to prove, and others may do instead.
    let cuts := all.filter (guesses[·]!.getUsedConstants.any [``List.take, ``List.drop, ``List.length].contains)
    for without in (if first.any cuts.contains then #[cuts] else #[]) ++ found[0]!.reverse.map (#[·]) do
      if found.size == count then break
      let other := (← learn (all.filter (!without.contains ·)) stop).map (·.qsort (· < ·))
      found := found ++ (other.filter (!found.contains ·)).toArray
    return found.map (·.map (guesses[·]!))

end Formalize.Test
