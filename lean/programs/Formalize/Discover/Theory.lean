import Formalize.Auto.Search
import Formalize.Discover.Naming
/-! The lemmas that a search has proved so far. -/
namespace Formalize.Discover
open Lean Meta Auto

structure Lemma where
  name : String
  statement : Statement
  proof : Proof

structure Theory where
  words : Vocabulary
  taken : Array String
  /-- Each may use those before it. -/
  lemmas : Array Lemma := #[]
  /-- Where the hole's own goal was last stuck. -/
  nearest : Array Expr := #[]
  /-- Conjectures that survived testing and were not proved. -/
  unproved : Array Statement := #[]
  log : Array String := #[]
  table : IO.Ref Table
  tests : IO.Ref Test.State

abbrev D := StateRefT Theory M

def experiment (fallback : α) (action : E α) : D α := do
  if ← expired then return fallback
  let theory ← get
  return (← Test.quietly (withLCtx {} #[] (action theory.table theory.tests))).getD fallback

def goalOf (statement : Expr) : MetaM MVarId := do
  let goal ← mkFreshExprMVarAt {} #[] statement .syntheticOpaque
  return (← goal.mvarId!.introNP statement.getNumHeadForalls).2

/-- Declares a lemma, so that tactics can name it. Its text is checked once it is written out. -/
def adopt (statement : Statement) (proof : Proof) : D Unit := do
  let type := statement.type
  let declared : D String := do
    let name ← freeName (← withLCtx {} #[] (suggestedName type)) (← get).taken
    addDecl <| .axiomDecl {
      name := (← getCurrNamespace).str name, levelParams := (collectLevelParams {} type).params.toList, type, isUnsafe := false }
    modify fun t => { t with lemmas := t.lemmas.push { name, statement, proof }, log := t.log.push s!"proved {statement.text name}" }
    return name
  -- An earlier stage may have proved the same.
  let name ← (((← get).lemmas.find? (·.statement.type == type)).map (·.name)).getDM declared
  let rewrites := !(sides type.getForallBody).1.isBVar
  modify fun t => { t with
    unproved := t.unproved.filter (·.type != type)
    words := if rewrites then { t.words with lemmas := t.words.lemmas.push name }
      else { t.words with rules := t.words.rules.push name } }

/-- The lemmas that the script needs, however indirectly, each with its proof. -/
def writeOut (preamble script : Script) : D (Array String) := do
  let mut scripts := script
  let mut texts := #[]
  for lemma in (← get).lemmas.reverse do
    unless scripts.mentions lemma.name do continue
    let own ← lemma.proof.write
    scripts := scripts ++ own
    texts := texts.push (Script.text (preamble ++ #[lemma.statement.text lemma.name ++ " := by"] ++ own.indent))
  return texts.reverse

/-- Sorts callees before their callers. -/
def place (env : Environment) (name : Name) : Array Nat :=
  #[((env.getModuleIdxFor? name).map (·.toNat)).getD env.header.modules.size, ((rangeOf? env name).map (·.pos.line)).getD 0]

/-- The functions that a closed form of `function` may use: those of fewer arguments, then those defined earlier. -/
def simplerThan (function : Name) : D (Array Name) := do
  let rank (name : Name) : MetaM (Array Nat) := return #[← arity name] ++ place (← getEnv) name
  (← get).words.functions.filterM fun other => return (← rank other).toList < (← rank function).toList

end Formalize.Discover
