import Formalize.Hammer.Programs
import Formalize.Hammer.Search
/-! Reasoning about sequences place by place. -/
namespace Formalize.Hammer
open Lean Meta Auto Algebra

def accessors : List Name := [``GetElem.getElem, ``GetElem?.getElem?, ``GetElem?.getElem!]

/-- These put a statement about a whole sequence in terms of its places. -/
def byPlace (formulas : Array Expr) : Array String :=
  let mirrored := formulas.any fun p => (p.find? fun e => [``Eq, ``Ne, ``BEq.beq, ``bne].any e.isAppOf && e.isApp && e.appArg!.isAppOf ``List.reverse).isSome
  when mirrored #["ne_eq", "beq_iff_eq", "bne_iff_ne", "true_and", "List.ext_getElem_iff"] ++ #["List.forall_mem_iff_forall_getElem", "List.find?_eq_some_iff_getElem", "List.find?_eq_none", "Option.map_eq_some_iff",
  "Option.map_eq_none_iff", "List.all_eq_true", "↓Array.all_eq_true", "List.getElem_zipIdx", "List.length_zipIdx", "Array.getElem_mapIdx", "Array.size_mapIdx",
  "List.getElem_reverse", "List.length_reverse", "Array.getElem_extract", "List.getElem_drop", "List.getElem_take", "Array.length_toList", "Array.getElem_toList"]

def indexing (v : View) : M (Array Offer) := do
  if v.history.contains `indexing || !v.has (``List.reverse :: accessors) then return #[]
  let wholes := [``List.find?, ``List.all, ``Array.all, ``List.zipIdx, ``List.reverse, ``Array.drop, ``Array.take, ``Array.extract, ``List.drop, ``List.take]
  return (v.location? (has · wholes)).toArray.map (move s!"{Call.text ⟨"simp only", byPlace v.formulas⟩}{·}")

/-- What is left of a list from some place on tells the element there, and what is left after it. -/
def remainder (v : View) : M (Array Offer) := do
  let some fact := v.facts.find? (·.type.eq?.any fun (_, left, right) => left.isAppOf ``List.cons && right.isAppOf ``List.drop) | return #[]
  let name ← newName
  return #[commit s!"have {name} := congrArg List.head? {fact.name}\nreplace {fact.name} := congrArg List.tail {fact.name}
simp only [List.head?_cons, List.head?_drop, List.tail_cons, List.tail_drop] at {name} {fact.name}"]

/-- Replaces each fact about all places by its instances at the goal's own places. `grind` would go on to instances of those, and get lost. -/
def grounding (v : View) : M (Array Offer) := do
  let isNat (e : Expr) := e.isConstOf ``Nat
  let places := (← callsIn accessors.toArray v.formulas).map fun e => e.getArg! (if e.isAppOf ``GetElem?.getElem! then 7 else 6)
  let counters := (v.variables.filter (isNat ·.type)).map (·.toExpr)
  let places ← (places ++ counters).toList.eraseDups.toArray.filterM fun e => return isNat (← inferType e)
  let places := (← (places.extract 0 4).filterMapM (readable? ·)).map parenthesised
  if places.isEmpty || !v.has accessors then return #[]
  let mut (instances, spent) := (#[], #[])
  for written in v.facts do
    let fact := { written with type := ← spelledOut v.words written.type }
    let isOrder := fact.type.isAppOf ``List.Pairwise
    let count ← if isOrder then pure 2 else forallTelescope fact.type fun xs _ => return ((← xs.mapM (inferType ·)).takeWhile isNat).size
    unless count == 1 || count == 2 do continue
    let head := if isOrder then s!"List.pairwise_iff_getElem.mp {fact.name}" else if fact.type.bindingInfo!.isExplicit then fact.name else s!"@{fact.name}"
    let tuples := if count == 1 then places else (places.extract 0 3).flatMap fun i => ((places.extract 0 3).filter (· != i)).map (s!"{i} {·}")
    (instances, spent) := (instances ++ tuples.map (s!"{head} {·}"), spent ++ when (!isOrder && (← v.words.predicates).all (!written.type.isAppOf ·)) #[fact.name])
  for e in ← parts v.formulas fun e => e.isAppOfArity ``HMod.hMod 6 && e.appArg!.hasFVar do
    let some texts := (← #[e.appFn!.appArg!, e.appArg!].mapM (readable? ·)).mapM id | continue
    let bounds := if isNat (e.getArg! 0) then #["Nat.mod_lt"] else #["Int.emod_lt_of_pos", "Int.emod_nonneg"]
    instances := instances ++ bounds.map (s!"@{·} {words (texts.map parenthesised)}")
  if instances.isEmpty then return #[]
  let clearing := when (!spent.isEmpty) #[s!"clear {words spent}"]
  let grind ← grindWith v.words.definitions
  let script (instances : Array String) (last := clearing.push grind.text) : Script := instances.map (s!"have := {·}") ++ last
  let works (script : Script) := closes v.goal script.text 15000
  unless ← works (script instances) do return #[]
  let proof ← deferred do
    let needed ← fewest instances (works <| script ·)
    return (← [script needed #["grind"], script needed (clearing.push "grind")].findM? works).getD (script needed)
  return #[⟨0, .found proof⟩]

/-- A list that a loop is given, but that is computed first, may as well be any list. -/
def abstracting (v : View) : M (Array Offer) := do
  if v.history.any [`invariants, `recursion].contains then return #[]
  let calls ← callsIn (← v.words.recursive) #[v.target]
  let given ← (calls.flatMap (·.getAppArgs)).filterM fun e => return has e [``String.toList] && !calls.any (·.occurs e) && (← inferType e).isAppOf ``List
  let some list := given[0]? | return #[]
  if has v.target (← v.words.predicates).toList then
    return #[⟨0, .insist { tactic := Call.text ⟨"simp only", (← (← v.words.predicates).mapM (nameHere ·)) ++ #["← String.length_toList", "String.toList_ofList"]⟩ }⟩]
  let name ← freshName (← inferType list) .anonymous #[]
  return (← readable? list).toArray.map (⟨0, .insist { tactic := s!"generalize {·} = {name} at *" }⟩)

end Formalize.Hammer
