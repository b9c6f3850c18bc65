import Formalize.Hammer.Rule
import Formalize.Test.Trace
/-!
What might hold throughout a loop. Most guesses are parts of the specification, with the loop's state for its result and
the loop's index for a bound. The others compare the state with the inputs, or repeat what the loop has tested so far.
-/
namespace Formalize.Hammer
open Lean Meta Auto

structure Loop where
  /-- The call, with a variable for each argument that changes. -/
  call : Expr
  state : Array Expr
  start : Array Expr
  /-- The goal's target with `result` for the call, in several wordings, and its hypotheses. -/
  promises : Array Expr
  result : Expr
  premises : Array Expr
  inputs : Array Expr

abbrev Guesses := Array (MetaM Expr)

def substituted (e old new : Expr) : Expr := e.replace fun part => if part == old then new else none

/-- A formula and those that it is built from, down to its quantifiers. -/
partial def clauses (p : Expr) : Array Expr :=
  let p := p.cleanupAnnotations
  let inner := if p.isArrow then #[p.bindingDomain!, p.bindingBody!]
    else if [``And, ``Or, ``Not, ``Iff].any p.isAppOf then p.getAppArgs
    else if p.isAppOfArity ``ite 5 then p.getAppArgs.extract 3 else #[]
  (if p.isAppOf ``And then #[] else #[p]) ++ inner.flatMap clauses

/-- The predicate of a quantifier, and whether that is existential. -/
def quantified? (p : Expr) : MetaM (Option (Expr × Bool)) := do
  if let .forallE name type body _ := p then
    return if body.hasLooseBVars && !(← isProp type) then some (.lam name type body .default, false) else none
  let_expr Exists type body := p | return none
  return if body.isLambda && !(← isProp type) then some (body, true) else none

def isSequence (type : Expr) : Bool := type.isAppOfArity ``List 1 || type.isAppOfArity ``Array 1

def ofType (terms : Array Expr) (test : Expr → Bool) : MetaM (Array Expr) :=
  terms.filterM fun e => return test (← instantiateMVars (← inferType e))

def lengthOf (e : Expr) : MetaM Expr := do mkAppM (if (← inferType e).isAppOf ``List then ``List.length else ``Array.size) #[e]

/-- `∀ k, guard k → claim k`. -/
def forEvery (type : Expr) (guard claim : Expr → MetaM Expr) : MetaM Expr := do
  withLocalDeclD (readName (← freshName type (if type.isConstOf ``Nat then `k else .anonymous) #[])) type fun k => do
    mkForallFVars #[k] (← mkArrow (← guard k) (← claim k))

/-- The conditions that the loop's body tests. -/
def Loop.conditions (loop : Loop) : MetaM (Array Expr) := do
  let some body ← Test.unfolded? loop.call | return #[]
  return (← callsIn #[``ite, ``dite] #[← zetaReduce body]).map (·.getArg! 1)

/-- The specification's clauses, with a part of the state for the result. -/
def Loop.clauses (loop : Loop) : MetaM (Array Expr) := do
  let type ← inferType loop.result
  let stands ← ofType loop.state (· == type)
  return (loop.promises.flatMap Hammer.clauses).flatMap fun p =>
    if p.containsFVar loop.result.fvarId! then stands.map (substituted p loop.result) else #[p]

def Loop.bounds (loop : Loop) (indices : Array Expr) : MetaM Guesses := do
  let sizes ← (← ofType (loop.inputs ++ loop.state) isSequence).mapM lengthOf
  let compared := (← loop.conditions).filterMap Algebra.comparison? |>.flatMap fun c => #[c.left, c.right]
  let limits := (← ofType (sizes ++ loop.inputs ++ loop.start ++ compared ++ indices) (·.isConstOf ``Nat)).toList.eraseDups.toArray
  let moving := indices ++ sizes.filter fun size => loop.state.contains size.appArg!
  return moving.flatMap fun i => (limits.filter (· != i)).flatMap fun limit =>
    #[mkEq i limit, mkLE i limit, mkLE limit i] ++ (moving.filter fun j => j.lt i && j != limit).flatMap fun j =>
      #[mkEq (mkNatAdd i j) limit, mkEq (mkNatAdd (mkNatAdd i j) (mkNatLit 1)) limit]

/-- Quantifiers over the places before an index, or from it on. -/
def Loop.ranges (loop : Loop) (clauses indices : Array Expr) : MetaM Guesses := do
  let nat := mkConst ``Nat
  let mut guesses : Guesses := #[]
  for i in indices do
    let both (claim : Expr → MetaM Expr) : Guesses := #[forEvery nat (mkLT · i) claim, forEvery nat (mkLE i ·) claim]
    for p in clauses do
      let some (body, existential) ← quantified? p | continue
      unless body.bindingDomain! == nat do continue
      guesses := guesses ++ both fun k => pure (if existential then mkNot (body.beta #[k]) else body.beta #[k])
      if existential then
        guesses := guesses.push <| withLocalDeclD body.bindingName! nat fun k => do
          mkAppM ``Exists #[← mkLambdaFVars #[k] (mkAnd (← mkLT k i) (body.beta #[k]))]
    let first := loop.start[loop.state.idxOf i]!
    for condition in ← loop.conditions do
      -- A test of one element may hold of a whole range, as in a search by halving.
      for element in ← parts #[condition] fun e => e.isAppOfArity ``GetElem?.getElem! 8 && e.appArg! != i && e.appArg!.containsFVar i.fvarId! do
        let tested (k : Expr) := substituted condition element (element.appFn!.app k)
        for sign in [id, mkNot] do guesses := guesses ++ both fun k => do mkArrow (← mkLT k (← lengthOf element.appFn!.appArg!)) (sign (tested k))
      unless condition.containsFVar i.fvarId! && !(Algebra.comparison? condition).any (fun c => c.left == i || c.right == i) do continue
      for p in [condition, mkNot condition] do
        guesses := guesses ++ both (pure <| substituted p i ·)
        if first.nat? != some 0 then guesses := guesses.push <| forEvery nat (mkLT · i) fun k => do mkArrow (← mkLE first k) (substituted p i k)
  return guesses

/-- A loop that writes into an array leaves the other places as they were. It may work from both ends. -/
def Loop.frames (loop : Loop) (clauses indices : Array Expr) : MetaM Guesses := do
  let nat := mkConst ``Nat
  let some body ← Test.unfolded? loop.call | return #[]
  let writes ← callsIn #[``Array.set!, ``Array.setIfInBounds, ``Array.set, ``List.set] #[← zetaReduce body]
  let mut guesses : Guesses := #[]
  for array in ← ofType loop.state isSequence do
    let first := loop.start[loop.state.idxOf array]!
    let size ← lengthOf first
    let unchanged (k : Expr) : MetaM Expr := do
      mkArrow (← mkLT k size) (← mkEq (← mkAppM ``GetElem?.getElem! #[array, k]) (← mkAppM ``GetElem?.getElem! #[first, k]))
    for i in if writes.isEmpty then #[] else indices do
      guesses := guesses ++ #[forEvery nat (mkLT · i) unchanged, forEvery nat (mkLE i ·) unchanged]
      unless writes.any fun write => (write.getArg! 2).isAppOf ``HSub.hSub do continue
      guesses := guesses.push <| forEvery nat (mkLE i ·) fun k => do mkArrow (← mkLT (mkNatAdd k i) size) (← unchanged k)
      for (claim, existential) in ← clauses.filterMapM quantified? do
        if !existential && claim.bindingDomain! == nat then guesses := guesses.push (forEvery nat (fun k => mkLE size (mkNatAdd k i)) (pure <| claim.beta #[·]))
  return guesses

/-- What is left of a list that the loop goes through. -/
def Loop.remainders (loop : Loop) (clauses indices : Array Expr) : MetaM Guesses := do
  let mut guesses : Guesses := #[]
  for rest in ← ofType loop.state (·.isAppOf ``List) do
    let type ← inferType rest
    let member (list x : Expr) := mkAppM ``Membership.mem #[list, x]
    let others ← ofType (loop.state ++ loop.inputs) (· == type.appArg!)
    for whole in ← ofType (loop.inputs ++ loop.start).toList.eraseDups.toArray (· == type) do
      guesses := guesses.push (forEvery type.appArg! (member rest) (member whole))
        ++ indices.flatMap (fun i => #[``List.drop, ``List.take].map fun cut => do mkEq rest (← mkAppM cut #[i, whole]))
        ++ ((loop.premises.flatMap Hammer.clauses).filter whole.occurs).map (pure <| substituted · whole rest)
      let passed (claim : Expr → MetaM Expr) := forEvery type.appArg! (member whole) fun x => return mkOr (← member rest x) (← claim x)
      guesses := guesses ++ others.flatMap fun y => #[passed (mkLT · y), passed (mkLE · y), passed (mkLE y ·), passed fun x => mkNot <$> mkEq x y]
      for p in clauses do
        if let some (body, existential) ← quantified? p then
          unless body.bindingDomain! == type.appArg! do continue
          let claim (x : Expr) : MetaM Expr := pure ((if existential then mkNot else id) (body.beta #[x]))
          guesses := guesses.push (passed claim)
          -- A list of places need not have all those within the clause's own bound.
          if whole.isAppOf ``List.range' && (body.beta #[mkNatLit 0]).isArrow then
            let bound (k : Expr) : MetaM Expr := pure (body.beta #[k]).bindingDomain!
            guesses := guesses.push <| mkAnd <$> forEvery type.appArg! (member rest) bound
              <*> forEvery type.appArg! bound fun k => return mkOr (← member rest k) (body.beta #[k]).bindingBody!
  return guesses

/-- An accumulator holds the specification's own term for the part that is done, or lacks it for the rest. -/
def Loop.totals (loop : Loop) (accumulators indices : Array Expr) : MetaM Guesses := do
  let mut guesses : Guesses := #[]
  let wholes ← ofType (loop.inputs ++ loop.start.filter (·.hasFVar)).toList.eraseDups.toArray isSequence
  for total in accumulators do
    let type ← inferType total
    let terms ← ofType (← parts loop.promises fun e => e.isApp && e.hasFVar && !e.containsFVar loop.result.fvarId!) (· == type)
    let others := loop.state.filter (· != total)
    let mut partials : Guesses := #[]
    for term in terms.filter (fun e => !terms.any fun outer => outer != e && e.occurs outer) ++ (← ofType wholes (· == type)) do
      let mut pieces : Array (Expr × MetaM Expr) := #[]
      for i in indices.filter (· != total) do
        let counted := (← ofType (loop.inputs ++ (← wholes.mapM lengthOf)) (·.isConstOf ``Nat)).flatMap fun n =>
          #[(n, pure i), (mkApp (mkConst ``List.range) n, pure (mkApp (mkConst ``List.range) i))]
        let lists := (← ofType (← parts #[term] (·.hasFVar)) (·.isAppOf ``List)).filter fun e => e.isFVar || e.appArg!.isFVar
        pieces := pieces ++ counted ++ lists.flatMap fun whole => #[``List.take, ``List.drop].map fun cut => (whole, mkAppM cut #[i, whole])
      for whole in wholes do pieces := pieces ++ (← ofType others (· == (← inferType whole))).map (whole, pure ·)
      for (whole, piece) in pieces.filter (·.1.occurs term) do
        let part : MetaM Expr := substituted term whole <$> piece
        partials := partials ++ #[do mkEq total (← part), do mkEq (← mkAdd total (← part)) term, do mkEq (← mkAppM ``HAppend.hAppend #[total, ← part]) term,
          do mkEq (← mkAppM ``HAppend.hAppend #[← part, total]) term]
        if term.isAppOfArity ``List.foldl 5 && total.isFVar then
          partials := partials.push do mkEq (mkAppN term.getAppFn ((← part).getAppArgs.set! 3 total)) term
    guesses := guesses ++ partials
  return guesses

/-- The easiest to prove come first. -/
def Loop.guesses (loop : Loop) : MetaM (Array Expr) := do
  let indices ← ofType loop.state (·.isConstOf ``Nat)
  let clauses ← loop.clauses
  let listed ← (← ofType loop.state (·.isAppOf ``Array)).mapM (mkAppM ``Array.toList #[·])
  let kinds := #[← loop.bounds indices, clauses.map pure ++ (← loop.ranges clauses indices) ++ (← loop.frames clauses indices) ++ (← loop.totals (loop.state ++ listed) indices),
    ← loop.remainders clauses indices]
  let found ← kinds.flatMapM fun guesses =>
    return (← guesses.filterMapM (Test.quietly <| · >>= instantiateMVars)).insertionSort (·.sizeWithoutSharing < ·.sizeWithoutSharing)
  -- Tactics know little of these, and each has another wording.
  let awkward := [``Array.foldl, ``Array.all, ``Array.any, ``List.elem]
  found.toList.eraseDups.toArray.filterM fun p => pure (loop.state.any (p.containsFVar ·.fvarId!) && !has p awkward) <&&> isTypeCorrect p

end Formalize.Hammer
