import Formalize.Gate
/-! Type patterns, such as `List.length (List.map _ _)` or `_ ∣ _ → _ ∣ _`, and the statements that fit them. -/
namespace Formalize.Library
open Lean Meta Elab

inductive Pattern
  /-- Each `?a` stands for the same term wherever it occurs. -/
  | hole (id : MVarId)
  | anything
  | numeral (n : Nat)
  | exactly (e : Expr)
  | call (head : Name) (arguments : Array Pattern)
  deriving Inhabited

/-- Implicit arguments count only if the query is `typed`, so that `_ * 1` does not just mean `Nat`. -/
partial def Pattern.of (typed : Bool) (e : Expr) : MetaM Pattern := do
  let e := e.consumeMData
  if let some n := e.nat? then return .numeral n
  match e.getAppFn with
  | .mvar id => return if e.isApp then .anything else .hole id
  | head@(.const name _) =>
    let parameters := (← getFunInfoNArgs head e.getAppNumArgs).paramInfo
    .call name <$> e.getAppArgs.mapIdxM fun i argument =>
      let counts := parameters[i]?.all fun p => p.isExplicit || typed && !p.isInstImplicit
      if counts then Pattern.of typed argument else pure .anything
  | .lit _ => return .exactly e
  | _ => return .anything

partial def Pattern.heads : Pattern → Array Name
  | .call head arguments => #[head] ++ arguments.flatMap heads
  | _ => #[]

abbrev Bindings := List (MVarId × Expr)

partial def Pattern.fit (pattern : Pattern) (e : Expr) (bound : Bindings) : Option Bindings :=
  let e := e.consumeMData
  match pattern with
  | .anything => bound
  | .numeral n => if e.nat? == some n then bound else none
  | .exactly other => if e == other then bound else none
  | .hole id => match bound.lookup id with
    | some earlier => if earlier == e then bound else none
    | none => (id, e) :: bound
  | .call head arguments =>
    if e.isAppOf head && arguments.size ≤ e.getAppNumArgs then
      (arguments.zip e.getAppArgs).foldlM (fun bound (pattern, e) => pattern.fit e bound) bound
    else none

/-- With premises, each has to fit a different hypothesis. Without, it may fit any part of a statement. -/
structure Query where
  premises : List Pattern
  conclusion : Pattern

def Query.heads (query : Query) : List Name :=
  ((query.conclusion :: query.premises).flatMap (·.heads.toList)).eraseDups

def Query.fits (query : Query) (type : Expr) : MetaM Bool := do
  if query.premises.isEmpty then return (type.find? (query.conclusion.fit · [] |>.isSome)).isSome
  forallTelescope type fun xs conclusion => do
    let rec assign : List Pattern → Array Expr → Bindings → Bool
      | [], _, _ => true
      | premise :: rest, left, bound => left.any fun h => (premise.fit h bound).any (assign rest (left.erase h))
    let hypotheses ← xs.mapM inferType
    return (query.conclusion.fit conclusion []).any (assign query.premises hypotheses)

/-- A short name that means nothing here, such as `n` or `xs`, is read as `?n`. -/
private def withHoles (stx : Syntax) : TermElabM Syntax := do
  let binds := (Gate.everyNode stx).any fun node => ["fun", "λ", "∀", "∃"].contains (Gate.keyword node)
  stx.replaceM fun node => do
    if node.isOfKind ``Parser.Term.syntheticHole || node.isOfKind hygieneInfoKind || node.isOfKind ``Parser.Term.proj then
      return if node.isOfKind ``Parser.Term.proj then none else node
    let .str .anonymous name := node.getId | return none
    if binds || name.length > 2 || !(← resolveGlobalName node.getId).isEmpty then return none
    return some (← `(?$(⟨node⟩):ident)).raw

/-- Reads the query in `state`, and hands it to `action`. A query can be a model's text, so it is gated. -/
def withQuery (state : Command.State) (request : Json) (action : Query → MetaM Json) : IO Json := do
  let text ← field String request "pattern"
  let stx ← IO.ofExcept (Parser.runParserCategory state.env `term text)
  if (stx.find? (Gate.keyword · == "by")).isSome then throw (.userError "a pattern holds no tactics")
  withDeadline (← field Nat request "ms") fun cancel =>
    (·.1) <$> runCommand (Parser.mkInputContext text "pattern") state 0 (cancel := cancel) do
      if let some reason ← Gate.inspect false stx then throwError reason
      Command.liftTermElabM <| Term.withoutErrToSorry <| withTheReader Core.Context ({ · with maxHeartbeats := 0 }) do
        let e ← Term.elabTerm (← withHoles stx) none
        Term.synthesizeSyntheticMVarsNoPostponing (ignoreStuckTC := true)
        let typed := (stx.find? (·.isOfKind ``Parser.Term.typeAscription)).isSome
        let query ← forallTelescope (← instantiateMVars e) fun xs conclusion => do
          let premises ← (xs.filter (!conclusion.containsFVar ·.fvarId!)).mapM fun x => do Pattern.of typed (← inferType x)
          return Query.mk premises.toList (← Pattern.of typed conclusion)
        if query.heads.isEmpty then throwError "the pattern names nothing to look for"
        action query

/-- The project's own declarations in `state` that fit. -/
def ownMatches (project : Project) (state : Command.State) (request : Json) : IO Json :=
  withQuery state request fun query => do
    let env := state.env.setExporting false
    let imported := (env.header.moduleNames.zip env.header.moduleData).filter (project.modules.contains ·.1)
    let names := env.constants.map₂.foldl (fun names name _ => names.push name) (imported.flatMap (·.2.constNames))
    let found ← names.filterM fun name => pure (isNode env name) <&&> (env.find? name).elim (pure false) (query.fits ·.type)
    return Json.mkObj [("names", toJson (found.map (userName · |>.toString)))]

end Formalize.Library
