import Formalize.Hammer.Analogy
import Formalize.Hammer.Instances
/-! Choosing theorems for a goal, from the project and the library: those that share its rare constants, and apply to it. -/
namespace Formalize.Hammer
open Lean Meta Auto

structure Premise where
  name : Name
  symbols : Array Name
  deriving Inhabited

structure Index where
  modules : Array Name := #[]
  premises : Array Premise := #[]
  /-- The places in `premises` of those that have a symbol. -/
  users : Std.HashMap Name (Array Nat) := {}
  deriving Inhabited

def premise? (env : Environment) (info : ConstantInfo) : Option Premise := do
  guard (wasOriginallyTheorem env info.name && !(userName info.name).isInternalDetail && !Linter.isDeprecated env info.name && !isReservedName env info.name)
  guard (![`inj, `injEq, `sizeOf_spec, `eq_def, `congr_simp].any (·.isSuffixOf info.name))
  return ⟨info.name, symbols env info.type⟩

def Index.add (index : Index) (premise : Premise) : Index :=
  let { modules, premises, users } := index
  let users := premise.symbols.foldl (fun users symbol => users.alter symbol fun found => (found.getD #[]).push premises.size) users
  { modules, premises := premises.push premise, users }

initialize imported : IO.Ref Index ← IO.mkRef {}

def importedIndex : M Index := do
  let env ← getEnv
  let modules := env.header.moduleNames
  if (← imported.get).modules == modules then return ← imported.get
  let mut index : Index := { modules }
  for module in modules, data in env.header.moduleData do
    if [`Lean, `Std.Tactic, `Std.Time, `Std.Sat, `Init.Grind, `Init.Omega, `Mathlib.Tactic, `Aesop].any (·.isPrefixOf module) then continue
    for info in data.constants do
      if let some premise := (premise? env info).filter (!isPrivateName ·.name) then index := index.add premise
  imported.set index
  return index

/-- The best first. A constant that a theorem shares with the goal counts for it, the more so the rarer it is, and any other against it.
Without the `library`, they are the file's own and those that its neighbours cite. -/
def ranked (v : View) (library : Bool) (count : Nat) : M (Array Name) := do
  let env ← getEnv
  let context ← read
  let cited ← cited
  let own := ((← env.getLocalConstantInfos).map (·.toConstantInfo) ++ (cited.toList.eraseDups.toArray.filter env.isImportedConst).filterMap env.find?).filterMap (premise? env)
  let index ← if library then importedIndex else pure (own.foldl Index.add {})
  let weight (symbol : Name) := ((index.premises.size + 30).toFloat / ((index.users.getD symbol #[]).size + 3).toFloat).log
  let target := symbols env v.target
  let around := (← formulas v.goal).flatMap (symbols env) |>.toList.eraseDups
  let share (symbol : Name) : Float := if target.contains symbol then 1 else if around.contains symbol then 0.6 else if isClass env symbol then 0 else -0.7
  let near := around.foldl (init := ({} : Std.HashSet Nat)) fun near symbol =>
    let users := index.users.getD symbol #[]
    if users.size > 12000 then near else near.insertMany users
  -- A theorem of the same name in another namespace often says the same of a simpler type.
  let isNamesake (name : Name) := name.isStr && context.declaration.any fun own => own.isStr && own.getString! == name.getString!
  let scored := (own ++ when library ((near.toArray.map (index.premises[·]!)).filter (!cited.contains ·.name))).filterMap fun premise =>
    let bonus := [(context.project.owns env premise.name, 3), (cited.contains premise.name, 5), (isNamesake premise.name, 6)].foldl (fun sum (due, n) => if due then sum + n else sum) 0
    let score := premise.symbols.foldl (fun sum symbol => sum + share symbol * weight symbol) bonus
    if context.avoided.contains (userName premise.name) || context.declaration == some premise.name then none else some (premise.name, score)
  return ((scored.qsort fun a b => a.2 > b.2 || a.2 == b.2 && a.1.lt b.1).extract 0 count).map (·.1)

inductive Use | concludes | rewrites | rewritesBack | follows
  deriving BEq

/-- How a theorem fits the goal, with all of its instances. -/
def uses (v : View) (name : Name) : MetaM (Array Use) := do
  let fits (test : Array Expr → Expr → MetaM Bool) : MetaM Bool := withoutModifyingState do
    let fit ← Test.bounded 300 <| withReducibleAndInstances do
      let (xs, kinds, body) ← forallMetaTelescope (← inferType (← mkConstWithFreshMVarLevels name))
      test xs body <&&> (xs.zip kinds).allM fun (x, kind) => do
        pure !kind.isInstImplicit <||> x.mvarId!.isAssigned <||> return !(← trySynthInstance (← inferType x)) matches .none
    return fit.getD false
  let occurs (side : Expr × Expr → Expr) := fits fun _ body => do
    let some pattern := ((body.eq?.map (·.2)) <|> body.iff?).map side | return false
    pure !pattern.getAppFn.isMVar <&&> v.formulas.anyM fun formula => do
      -- Terms under a binder count too.
      forallTelescope formula fun xs body => do (#[body] ++ (← xs.mapM inferType)).anyM fun e => (·.hasLooseBVars) <$> kabstract e pattern
  let tests := #[(Use.concludes, fits fun _ body => pure !body.getAppFn.isMVar <&&> isDefEq body v.target), (.rewrites, occurs (·.1)), (.rewritesBack, occurs (·.2)),
    (.follows, fits fun xs _ => xs.anyM fun x => do
      let type ← inferType x
      pure !type.getAppFn.isMVar <&&> isProp type <&&> v.facts.anyM (isDefEq type ·.type))]
  return (← tests.filterM (·.2)).map (·.1)

/-- The theorems that a person would reach from a hypothesis with a dot, such as `hs.mem`. -/
def consequences (v : View) : M (Array Offer) := do
  let env ← getEnv
  let subjects := v.facts.filterMap fun fact => (fact.type.getAppFn.constName?.filter fun head => !elementary.contains head && !env.isProjectionFn head).map (fact.name, ·)
  if subjects.isEmpty then return #[]
  let ranked := (← ranked v false 200) ++ (← if (← read).library then ranked v true 600 else pure #[])
  let terms ← subjects.flatMapM fun (fact, head) => do
    let own := ((ranked.map userName).filter (·.getPrefix == head)).map (s!"{fact}.{·.getString!}")
    ((distinct own).extract 0 12).filterM fun term => return (← tentatively (step v.goal s!"have := @{term}" 500)).isSome
  let mut offers := #[]
  for count in ([4, 12].map (min terms.size)).eraseDups.filter (· > 0) do
    let chosen := terms.extract 0 count
    offers := offers ++ #[⟨count / 6, .close #[← simpWith "simp" chosen] 3000⟩]
  return offers ++ (terms.extract 0 10).zipIdx.flatMap fun (term, place) =>
    #[move s!"apply {term}" (place / 2) true, move s!"simp only [{term}]" (1 + place / 2), move s!"have {"h_" ++ (term.splitOn ".").getLast!} := @{term}" (2 + place)]

/-- Goes over to the type that the goal's terms coerce to, of which more is known. -/
def descending (v : View) : M (Array Offer) := do
  if v.history.contains `descending then return #[]
  let env ← getEnv
  let coerces (e : Expr) : MetaM Bool := e.getAppArgs.anyM fun argument => return (← argument.getAppFn.constName?.bindM (getCoeFnInfo? ·)).isSome
  let laws ← (← ranked v (← read).library 120).filterMapM fun name => forallTelescope (env.find? name).get!.type fun _ body => do
    let some (left, right) := body.iff? | return none
    let (first, second) := (← coerces left, ← coerces right)
    unless first != second && (← uses v name).contains (if first then .rewritesBack else .rewrites) do return none
    return s!"{if first then "← " else ""}{← nameHere name}"
  return when (!laws.isEmpty) #[move s!"{Call.text ⟨"simp only", laws.extract 0 4⟩} at *\ntry push_cast at *"]

def premises (library : Bool) (v : View) : M (Array Offer) := do
  if library && !(← read).library then return #[]
  let mut fitting : Array (String × Array Use) := #[]
  let ranked ← ranked v library (if library then 250 else 40)
  for name in ranked do
    if fitting.size == 32 || (← expired) then break
    let uses ← uses v name
    unless uses.isEmpty do fitting := fitting.push (← nameHere name, uses)
  let best (count : Nat) (wanted : Array Use → Bool) := ((fitting.filter (wanted ·.2)).extract 0 count).map (·.1)
  let mut offers := (best 12 (·.contains .concludes)).flatMap (fun name => #[closer s!"apply {name} <;> assumption" (effort := 500)])
    ++ (best 12 (·.contains .concludes)).mapIdx fun i name => move s!"apply {name}" (1 + i) true
  for (count, cost) in [(6, 0), (16, 1), (32, 4)] do
    if fitting.size ≤ (if count > 6 then count / 2 else 0) then break
    let forward := best count fun uses => uses.contains .rewrites || uses.contains .concludes
    offers := offers ++ #[⟨cost, .close #[← grindWith (when (count == 16) v.words.definitions ++ best count fun _ => true)] 10000⟩, ⟨cost, .close #[← simpWith "simp_all" forward] 1500⟩]
  let chained := best 10 fun uses => uses.contains .concludes || uses.contains .follows
  -- A theorem that nearly fits may do so after some rewriting.
  let env ← getEnv
  let isRelated (name : Name) := (env.find? name).any fun info => (symbols env info.type).any fun symbol =>
    !elementary.contains symbol && !env.isProjectionFn symbol && v.has [symbol]
  let swaps := #[(``HMul.hMul, "mul_comm"), (``HAdd.hAdd, "add_comm"), (``Max.max, "sup_comm"), (``Min.min, "inf_comm")].filter (has v.target [·.1])
  let near := swaps.map (·.2) ++ (best 6 fun _ => true) ++ (← ((ranked.extract 0 10).filter isRelated).mapM (nameHere ·))
  offers := offers ++ when (!chained.isEmpty) #[closer "solve_by_elim" chained 1 2000] ++ #[⟨2, .close #[← grindWith near.toList.eraseDups.toArray] 8000⟩]
  let everywhere := if v.facts.isEmpty then "" else " at *"
  let rewrites := best 8 (·.contains .rewrites)
  for name in rewrites, i in [0:rewrites.size] do
    offers := offers ++ #[⟨1 + i / 2, .close #[← simpWith "simp_all" #[name]] 800⟩, move s!"rw [{name}]{everywhere}" (2 + i)]
  return offers ++ (best 5 (·.contains .rewritesBack)).mapIdx fun i name => move s!"rw [← {name}]{everywhere}" (3 + i)

end Formalize.Hammer
