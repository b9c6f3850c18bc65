import Formalize.Auto.Vocabulary
/-! Closing a goal at once, with the tactics that the file's imports offer. -/
namespace Formalize.Auto
open Lean Meta

/-- A tactic with its list of lemmas. -/
structure Call where
  tactic : String
  items : Array String := #[]
  deriving Inhabited

def Call.text (call : Call) : String :=
  if call.items.isEmpty then call.tactic else s!"{call.tactic} [{", ".intercalate call.items.toList}]"

def simpWith (tactic : String) (items : Array String) : M Call :=
  return ⟨tactic, items ++ (← (← get).erased.mapM fun name => return s!"-{← nameHere name}")⟩

/-- `grind` fails outright on a lemma in which it finds no pattern, so such ones are left out. -/
def grindWith (items : Array String) : M Call := do
  let accepts (items : Array String) : M Bool := withLCtx {} #[] do
    closes (← mkFreshExprMVar (mkConst ``True)).mvarId! (Call.text ⟨"grind", items⟩) 2000
  let unknown := items.filter (!(← get).grindable.contains ·)
  let all ← pure unknown.isEmpty <||> accepts unknown
  for item in unknown do
    let fit ← pure all <||> accepts #[item]
    modify fun s => { s with grindable := s.grindable.insert item fit }
  return ⟨"grind", items.filter ((← get).grindable.getD · false)⟩

/-- Drops each item that is not needed, many at a time while that works. -/
def fewest (items : Array String) (works : Array String → M Bool) : M (Array String) := do
  let mut (kept, groups) := (items, if items.isEmpty then [] else [items])
  repeat
    let group :: rest := groups | break
    groups := rest
    if ← works (kept.filter (!group.contains ·)) then kept := kept.filter (!group.contains ·)
    else if group.size > 4 then groups := group.extract 0 (group.size / 2) :: group.extract (group.size / 2) :: groups
    else if group.size > 1 then groups := group.toList.map (#[·]) ++ groups
  return kept

/-- Drops each lemma that the calls can do without. -/
def trim (goal : MVarId) (calls : Array Call) (effort : Nat) : M Script := do
  let works (calls : Array Call) := closes goal (Script.text (calls.map (·.text))) effort
  let mut calls := calls
  if calls[0]!.tactic == "simp_all" then
    let plain := calls.modify 0 ({ · with tactic := "simp" })
    if ← works plain then calls := plain
  for index in (List.range calls.size).reverse do
    let holding (items : Array String) := calls.modify index ({ · with items })
    calls := holding (← fewest calls[index]!.items (works <| holding ·))
  return calls.map (·.text)

/-- Tactics of Mathlib and Aesop. They parse only where the file imports them. -/
def libraryClosers (words : Vocabulary) (root : Bool) : Array Call :=
  #[⟨"ring", #[]⟩, ⟨"linarith", #[]⟩, ⟨"positivity", #[]⟩, ⟨"norm_num", words.definitions⟩, ⟨"tauto", #[]⟩, ⟨"aesop", #[]⟩]
  ++ if root then #["nlinarith", "field_simp", "abel", "group", "gcongr", "fun_prop", "bv_omega"].map (⟨·, #[]⟩) else #[]

/-- Tries the closers, cheapest first. If all fail, `stuck` sees what `simp_all` made of the goal.
At the `root` they get more effort, and may not repeat a refused proof. -/
partial def closeOr (goal : MVarId) (words : Vocabulary) (root : Bool) (stuck : MVarId → M α) :
    M (Except α Proof) := goal.withContext do
  let effort := if root then 20000 else 3000
  let erased := (← get).erased.size
  let found (calls : Array Call) : M (Option Proof) := do
    let proof ← deferred (trim goal calls (max (2 * effort) 10000))
    if root then proof.unlessRefused else return proof
  let first (calls : Array Call) (effort : Nat) : M (Option Proof) := calls.findSomeM? fun call => do
    if ← closes goal call.text effort then found #[call] else return none
  let facts := words.definitions ++ words.lemmas
  let mut cheap := #["rfl", "assumption", "omega"]
  if let .ok (some id) ← tentatively (attempt (withReducible (findLocalDeclWithType? (← goal.getType)))) then
    if ← isAccessible (← id.getDecl) then cheap := #[s!"exact {← id.getUserName}"] ++ cheap
  if root then cheap := cheap ++ #["trivial", "decide", "nofun"]
  if let some proof ← first (cheap.map (⟨·, #[]⟩)) (effort / 3) then return .ok proof
  let simp ← simpWith "simp_all" facts
  let before ← Meta.saveState
  let simplified ← step goal simp.text (max effort 8000)
  let after ← Meta.saveState
  before.restore
  if simplified matches some [] then
    if let some proof ← found #[simp] then return .ok proof
  let mut others := #[]
  unless words.lemmas.isEmpty do others := others.push (← simpWith "simp_all" words.definitions)
  let folded := words.outer.size < words.definitions.size && !words.lemmas.isEmpty
  if folded then others := others.push (← simpWith "simp_all" (words.outer ++ words.lemmas))
  if root || simplified.isNone then others := others.push (← simpWith "simp" facts)
  if let some proof ← first others (effort / 2) then return .ok proof
  if (← get).erased.size != erased then return ← closeOr goal words root stuck
  let rest := if let some [rest] := simplified then some rest else none
  let thereafter (calls : Array Call) : M (Option Proof) := rest.bindM fun rest => calls.findSomeM? fun call => do
    if ← tentatively (after.restore *> closes rest call.text effort) then found #[simp, call] else return none
  let grind ← grindWith (facts ++ words.rules)
  let plain ← if root && !facts.isEmpty then pure #[← grindWith (words.definitions ++ words.rules), ⟨"grind", #[]⟩] else pure #[]
  let sparing ← if folded then pure #[← grindWith (words.outer ++ words.lemmas)] else pure #[]
  for closer in [
      thereafter #[⟨"omega", #[]⟩], first (sparing.push grind) effort,
      thereafter (if root || !words.lemmas.isEmpty then #[grind] else #[]),
      first (plain.filter (·.text != grind.text) ++ libraryClosers words root) effort,
      thereafter #[⟨"linarith", #[]⟩, ⟨"ring", #[]⟩]] do
    if let some proof ← closer then return .ok proof
  .error <$> tentatively do
    if rest.isSome then after.restore
    stuck (rest.getD goal)

def close (goal : MVarId) (words : Vocabulary) (root : Bool) : M (Option Proof) :=
  (·.toOption) <$> closeOr goal words root fun _ => pure ()

end Formalize.Auto
