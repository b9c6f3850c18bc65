import Formalize.Test.Trace
/-!
Finds the small terms that agree with a given one on sample values, as QuickSpec does.
Terms are built bottom up, and of those that agree on every sample only the first is built on.
-/
namespace Formalize.Discover
open Lean Meta Test

/-- Closed values by number, and what each function gave on them. Number 0 is "could not be computed". -/
structure Table where
  numbers : Std.HashMap Expr Nat := {}
  values : Array Expr := #[default]
  results : Std.HashMap Nat Nat := {}

abbrev E := StateRefT Table T

def number (value : Expr) : E Nat := do
  if let some known := (← get).numbers[value]? then return known
  modifyGet fun t => (t.values.size, { t with numbers := t.numbers.insert value t.values.size, values := t.values.push value })

def evaluate (e : Expr) : E Nat := do
  let some value ← normal? e 150 | return 0
  if value.approxDepth > 60 || value.rawNatLit?.any (· > 300) then return 0 else number value

def call (function : Nat) (arguments : Array Nat) : E Nat := do
  let key := arguments.foldl (· * 2 ^ 20 + ·) 0 * 2 ^ 20 + function
  if let some known := (← get).results[key]? then return known
  let values := (← get).values
  let result ← if arguments.contains 0 then pure 0 else evaluate (values[function]!.beta (arguments.map (values[·]!)))
  modify fun t => { t with results := t.results.insert key result }
  return result

/-- A function at particular types. Types are positions in a list of them. -/
structure Operation where
  term : Expr
  inputs : Array Nat
  output : Nat

def arithmetic : Array Name :=
  #[``HAdd.hAdd, ``HMul.hMul, ``HSub.hSub, ``HDiv.hDiv, ``HMod.hMod, ``HPow.hPow, ``Max.max, ``Min.min, ``LE.le, ``LT.lt]

/-- Functions about which Lean's tactics already know a great deal. -/
def standard : Array Name := #[``Eq] ++ arithmetic ++ #[``not, ``and, ``or, ``HAppend.hAppend, ``Membership.mem,
  ``List.length, ``List.reverse, ``List.take, ``List.drop, ``List.map, ``List.filter, ``List.zip, ``List.flatten,
  ``List.flatMap, ``List.sum, ``List.count, ``List.dropLast, ``List.takeWhile, ``List.dropWhile, ``List.replicate,
  ``List.all, ``List.any]

def arity (name : Name) : MetaM Nat := do
  forallTelescope (← getConstInfo name).type fun xs _ =>
    return (← xs.filterM (·.fvarId!.getBinderInfo <&> (·.isExplicit))).size

/-- Each way to apply the function within `types`. A decidable relation counts as a Boolean function. -/
partial def operations (types : Array Expr) (name : Name) : MetaM (Array Operation) := do
  let count ← arity name
  let allowed ← (Array.range types.size).filterM fun i =>
    if arithmetic.contains name then return [``Nat, ``Int].any types[i]!.isConstOf
    else return name != ``Eq || !types[i]!.isConstOf ``Bool
  let rec extend (xs : Array Expr) (inputs : Array Nat) : MetaM (Array Operation) := do
    if xs.size < count then
      return ← allowed.flatMapM fun i => withLocalDeclD `x types[i]! fun x => extend (xs.push x) (inputs.push i)
    let some body ← quietly (mkAppM name xs) | return #[]
    let some body ← if ← isProp body then decision? body else pure body | return #[]
    let some output := types.idxOf? (← instantiateMVars (← inferType body)) | return #[]
    return #[{ term := ← instantiateMVars (← mkLambdaFVars xs body), inputs, output }]
  if count > 3 then return #[] else extend #[] #[]

def builders (types : Array Expr) (output : Nat) : MetaM (Array Operation) := do
  let type := types[output]!
  if (← literals? type 0).isSome then
    let numerals := (← #[0, 1, 2].filterMapM fun n => quietly (mkNumeral type n)).map (Operation.mk · #[] output)
    let next := Operation.mk (.lam `n type (mkNatAdd (.bvar 0) (mkNatLit 1)) .default) #[output] output
    return if type.isConstOf ``Nat then numerals.push next else numerals
  (← constructors type).filterMapM fun term => do
    forallTelescope (← inferType term) fun fields _ =>
      return ((← fields.mapM inferType).mapM types.idxOf?).map ({ term, inputs := ·, output })

/-- The subterms that are data, outermost first. Numerals count as having none. -/
partial def dataIn (e : Expr) (found : Array Expr := #[]) : MetaM (Array Expr) := do
  let e := e.consumeMData
  if let .forallE _ domain body _ := e then return ← (if body.hasLooseBVars then pure found else dataIn domain found >>= (dataIn body ·))
  if ← isProof e then return found
  let type ← inferType e
  if type.isSort && !type.isProp || (← isClass? type).isSome then return found
  let found := if type.isProp then found else found.push e
  if e.nat?.isSome then return found
  e.getAppArgs.foldlM (fun found argument => dataIn argument found) found

def weight (e : Expr) : MetaM Nat := (·.size) <$> dataIn e

structure Sample where
  term : Expr
  values : Array Nat
  deriving Inhabited

/-- The smallest term, of at most `limit` symbols, that agrees with `goal` on samples and that `accept` takes.
`xs` are all the variables and hypotheses in scope. -/
partial def equalTerm? (xs : Array Expr) (goal : Expr) (functions : Array Name) (limit : Nat)
    (accept : Expr → T Bool) : E (Option Expr) := do
  let points ← assignments xs 20
  let closed (e : Expr) (point : Array Expr) := lowered ((e.abstract xs).instantiateRev point)
  let sampled (e : Expr) : E (Array Nat) := points.mapM fun point => do
    if (← whnf (← inferType e)).isForall then number (closed e point) else evaluate (closed e point)
  let wanted ← sampled goal
  let checked := (Array.range points.size).filter (wanted[·]! != 0)
  if checked.size < 3 then return none
  -- Rare values rule out wrong terms soonest.
  let checked := checked.insertionSort fun i j => wanted.count wanted[i]! < wanted.count wanted[j]!
  let variables ← xs.filterM fun x => return (← dataIn x).size == 1
  let mut types ← (#[goal] ++ variables ++ (← dataIn goal)).mapM fun e => do instantiateMVars (← inferType e)
  for type in types do
    if type.isAppOfArity ``List 1 then types := types.push type.appArg!
  types := types.toList.eraseDups.toArray
  let all := (← (Array.range types.size).flatMapM (builders types ·)) ++ (← functions.flatMapM (operations types ·))
  let all ← all.mapM fun op => return (op, ← number (closed op.term points[0]!))
  -- By size, then by type.
  let mut bank : Array (Array (Array Sample)) := #[.replicate types.size #[]]
  let mut seen : Std.HashSet (Nat × Array Nat) := {(0, wanted)}
  let deadline := (← processorMs) + 700
  for size in [1:limit + 1] do
    let known := bank
    let rec tuples (inputs : List Nat) (room : Nat) : Array (Array Sample) := match inputs with
      | [] => if room == 0 then #[#[]] else #[]
      | type :: rest => (Array.range (min (room + 1) known.size)).flatMap fun share =>
        let later := if known[share]![type]!.isEmpty then #[] else tuples rest (room - share)
        if later.isEmpty then #[] else known[share]![type]!.flatMap fun first => later.map (#[first] ++ ·)
    let keep := size < limit && (size ≤ 3 || size == 4 && seen.size < 60)
    let mut level : Array (Array Sample) := .replicate types.size #[]
    if size == 1 then
      for x in variables do
        let type := types.idxOf (← instantiateMVars (← inferType x))
        let values ← sampled x
        if type == 0 && checked.all (fun i => values[i]! == wanted[i]!) then
          if ← accept x then return x
        level := level.modify type (·.push ⟨x, values⟩)
        seen := seen.insert (type, values)
    for (op, id) in all do
      unless keep || op.output == 0 do continue
      if (← processorMs) > deadline then return none
      for arguments in tuples op.inputs.toList (size - 1) do
        let valueAt (i : Nat) := call id (arguments.map (·.values[i]!))
        let term (_ : Unit) := op.term.beta (arguments.map (·.term))
        if op.output == 0 && (← valueAt checked[0]!) == wanted[checked[0]!]! then
          if ← checked.allM (fun i => return [0, wanted[i]!].contains (← valueAt i)) <&&> accept (term ()) then return term ()
        unless keep && (size == 1 || (term ()).hasFVar) do continue
        let values ← (Array.range points.size).mapM valueAt
        if seen.contains (op.output, values) || 3 * values.count 0 > values.size then continue
        seen := seen.insert (op.output, values)
        level := level.modify op.output (·.push ⟨term (), values⟩)
    if keep then bank := bank.push level
  return none

end Formalize.Discover
