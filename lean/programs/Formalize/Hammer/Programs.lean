import Formalize.Hammer.Closers
import Formalize.Test.Values
/-! Rules for specifications of programs over lists, arrays and strings. -/
namespace Formalize.Hammer
open Lean Meta Auto

/-- The formula with the project's predicates written out. -/
def spelledOut (words : Vocabulary) (p : Expr) : M Expr := do
  zetaReduce (← deltaExpand p (← words.predicates).contains)

/-- These say of Booleans and whole sequences what `grind` can use element by element. -/
def elementwise : List String := ["List.all_eq_true", "List.any_eq_true", "Array.all_eq_true", "Array.any_eq_true", "List.mem_range",
  "decide_eq_true_eq", "List.isPerm_iff", "List.elem_eq_mem", "List.contains_eq_mem", "← Array.foldl_toList"]

/-- Another way to say each of some constants. `simp` and `grind` do not try these by themselves. -/
def rewordings : List (List Name × List String) := [
  ([``List.Pairwise], ["List.pairwise_iff_getElem"]), ([``List.Perm, ``List.isPerm], ["List.isPerm_iff", "List.perm_iff_count"]),
  ([``String.length], ["← String.length_toList"]), ([``Array.foldl], ["← Array.foldl_toList"]),
  ([``List.find?], ["List.find?_eq_some_iff_getElem"]), ([``List.instMembership], ["List.mem_iff_getElem"]),
  ([``Array.instMembership], ["Array.mem_iff_getElem"]), ([``Array.eraseIdx!], ["Array.eraseIdx!"]), ([`Set], ["Set.ext_iff"])]
  ++ [``UInt8, ``UInt16, ``UInt32, ``UInt64].map fun type => ([type], ["ne_eq", s!"← {type}.toBitVec_inj"] ++ ["xor", "and", "or", "not"].map (s!"{type}.toBitVec_{·}"))

/-- What `grind` does not know by itself of the formulas' sequences and their indices. -/
def sequenceLemmas (formulas : Array Expr) : Array String :=
  let mentions (names : List Name) := formulas.any (has · names)
  let indexed := mentions [``GetElem?.getElem!, ``GetElem.getElem, ``GetElem?.getElem?, ``Array.toList]
  let always := #[([``List.take], #["List.take_succ_eq_append_getElem", "List.take_of_length_le"]), ([``List.range], #["List.range_succ"]),
    ([``List.drop], #["List.drop_eq_getElem_cons", "List.drop_eq_nil_of_le"]), ([``List.isPerm], #["List.isPerm_iff"]), ([``Array.foldl], #["=_ Array.foldl_toList"]),
    ([``Array.all], #["Array.all_eq_true"]), ([``Array.any], #["Array.any_eq_true"])]
  let byIndex := #[([``List.Pairwise], #["List.pairwise_iff_getElem"]), ([``HMod.hMod], #["Int.emod_lt_of_pos", "Int.emod_nonneg", "Nat.mod_lt"]),
    (if mentions [``GetElem?.getElem!] then [``GetElem.getElem, ``List.Pairwise, ``Array.all, ``Array.any] else [], #["=_ getElem!_pos"]),
    (if mentions [``Array.toList] then [``List.any, ``List.all, ``List.instMembership] else [], #["Array.getElem_mem"])]
  (always ++ when indexed byIndex).flatMap fun (names, lemmas) => when (mentions names) lemmas

def successor? (env : Environment) (name : Name) : Option Name := (Linter.getDeprecatedNewName env name).filter env.contains

/-- Opens the functions that stand between the target and a recursion or a deprecated name, or else all that are not recursive. -/
def unwrapping (v : View) : M (Array Offer) := do
  let predicates ← v.words.predicates
  let (recursive, plain) ← v.words.functions.toList.partitionM (isRecursiveDefinition ·)
  let env ← getEnv
  let reach (names : List Name) : MetaM (List Name) := plain.filterM fun name => do
    let leads (used : Name) := ([``List.foldl, ``Array.foldl, ``ForIn.forIn] ++ recursive ++ names).contains used || (successor? env used).isSome
    return !predicates.contains name && (← getConstInfo name).value!.getUsedConstants.any leads
  let wrappers ← reach (← reach (← reach []))
  let opened (names : List Name) (place : String) (cost : Nat) : M (Array Offer) := do
    unless (if place.isEmpty then has v.target names else v.has names) do return #[]
    return #[move s!"{Call.text ⟨"simp only", ← names.toArray.mapM (nameHere ·)⟩}{place}" cost]
  let isStep := v.history.contains `recursion && !v.history.contains `invariants
  let cost := if has v.target (wrappers ++ if isStep then [] else recursive) then 6 else if has v.target plain then 0 else 3
  let all ← (v.location? (has · plain)).toArray.flatMapM (opened plain · cost)
  let simp ← simpWith "simp" v.words.definitions
  return (← opened wrappers "" 0) ++ all ++ when (has v.target plain) #[move s!"{simp.text} at *" (cost + 1) (effort := 15000)]

/-- The operator that stands for a function, such as `^^^` for `UInt8.xor`. -/
def operator? (e : Expr) : Option Name := do
  let .const (.str type name) _ := e.getAppFn | none
  guard (e.getAppNumArgs == 2 && (Test.signed ++ Test.wrapping ++ [``Nat]).contains type)
  [("xor", ``HXor.hXor), ("land", ``HAnd.hAnd), ("lor", ``HOr.hOr), ("add", ``HAdd.hAdd), ("sub", ``HSub.hSub), ("mul", ``HMul.hMul), ("div", ``HDiv.hDiv),
    ("mod", ``HMod.hMod), ("pow", ``HPow.hPow), ("max", ``Max.max), ("min", ``Min.min)].lookup name

/-- The library has its theorems about operators, and under the new name of what it has deprecated. -/
def updating (v : View) : M (Array Offer) := do
  let env ← getEnv
  let target := v.target.replace fun e => (e.constName?.bind (successor? env)).map (.const · e.constLevels!)
  let target ← transform target (post := fun e => do
    return .done ((← (operator? e).bindM fun name => Test.quietly (mkAppM name e.getAppArgs)).getD e))
  if target == v.target then return #[]
  return (← readable? target).toArray.map (commit s!"change {·}")

def rewording (v : View) : M (Array Offer) := do
  let places := rewordings.filterMap fun (names, lemmas) => (v.location? (has · names)).map (s!"simp only [{", ".intercalate lemmas}]{·}")
  let booleans := v.location? (has · [``List.all, ``List.any, ``Array.all, ``Array.any, ``List.elem])
  let lemmas := sequenceLemmas (← v.formulas.mapM (spelledOut v.words ·))
  let isList := v.target.eq?.any (·.1.isAppOf ``List)
  return booleans.toArray.map (move s!"simp only [{", ".intercalate elementwise}]{·}") ++ places.toArray.map (move · 2)
    ++ when isList #[move "apply List.ext_getElem" 3]
    ++ (← if lemmas.isEmpty then pure #[] else return #[⟨0, .close #[← grindWith (v.words.definitions ++ v.words.lemmas ++ v.rules ++ lemmas)] 10000⟩])

/-- Writes a `for` loop that has no early exit, or a fold over an array, as a fold over a list. -/
def folding (v : View) : M (Array Offer) := do
  unless has v.target [``ForIn.forIn, ``Array.foldl] && !v.history.contains `folding do return #[]
  let ranges := (#[`Std.Range, `Std.Legacy.Range].filter (has v.target [·])).flatMap fun range => #[s!"{range}.forIn_eq_forIn_range'", s!"{range}.size"]
  let lemmas := #["← Array.foldl_toList"] ++ when (has v.target [``ForIn.forIn]) (ranges ++ #["Nat.add_sub_cancel", "Nat.div_one", "Nat.sub_zero",
    "← Array.forIn_toList", "pure_bind", "bind_pure", "← apply_ite pure", "← apply_ite ForInStep.yield", "List.forIn_pure_yield_eq_foldl", "Id.run_pure"])
  return #[move (Call.text ⟨"simp only", lemmas⟩)]

/-- The calls of the project's recursive functions or, if there are none, the folds. -/
def View.loops (v : View) (formulas : Array Expr) : MetaM (Array Expr) := do
  let own ← callsIn (← v.words.recursive) formulas
  if own.isEmpty then callsIn #[``List.foldl] formulas else pure own

/-- Induction along a function's own recursion. -/
def recursion (v : View) : M (Array Offer) := do
  if v.history.count `recursion ≥ max 1 (v.history.count `invariants) then return #[]
  (← v.loops v.formulas).filterMapM fun call => do
    unless (← varyingArguments #[call]).all fun x => x.isFVar && call.getAppArgs.count x == 1 do return none
    return (← readable? call).map fun text =>
      let move : Move := { tactic := s!"fun_induction {text}", isInduction := true, effort := 20000 }
      ⟨0, if v.history.contains `invariants then .insist move else .move move false⟩

/-- A loop that starts at fixed values may end at once. -/
def stepping (v : View) : M (Array Offer) := do
  (← callsIn (← v.words.recursive) #[v.target]).filterMapM fun call => do
    if (← varyingArguments #[call]).any (·.hasFVar) then return none
    return some ⟨0, .close #[⟨s!"unfold {← nameHere call.getAppFn.constName!}", #[]⟩, ⟨"grind", #[]⟩] 4000⟩

/-- Cases on what a program's `match` or `if` looks at. -/
def branching (v : View) : M (Array Offer) := do
  let env ← getEnv
  let matching (e : Expr) := (e.find? (isMatcherAppCore env)).isSome
  return when (matching v.target || !v.words.functions.isEmpty && has v.target [``ite, ``dite]) #[move "split"] ++ (v.facts.filter (matching ·.type)).map (move s!"split at {·.name}" 2)

end Formalize.Hammer
