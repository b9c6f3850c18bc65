import Formalize.Gate
/-! Queries in Loogle's syntax, such as `Nat.gcd, "comm", ⊢ _ ∣ _ → _ ∣ _`, and the declarations that fit them. -/
namespace Formalize.Library
open Lean Meta Elab

inductive Pattern
  /-- Each `?a` stands for the same term wherever it occurs. -/
  | hole (id : MVarId)
  | anything
  | numeral (n : Nat)
  | exactly (e : Expr)
  | call (head : Name) (arguments : Array Pattern)
  | arrow (premise conclusion : Pattern)
  | function (body : Pattern)
  deriving Inhabited

/-- Implicit arguments count only if the query is `typed`, so that `_ * 1` does not just mean `Nat`. -/
partial def Pattern.of (typed : Bool) (e : Expr) : MetaM Pattern := do
  let e := e.consumeMData
  if let some n := e.nat? then return .numeral n
  match e.getAppFn with
  | .mvar id =>
    -- Under a binder, a term with holes in it waits to be put in its place.
    if let some { mvarIdPending := pending, .. } ← getDelayedMVarAssignment? id then
      return ← pending.withContext do Pattern.of typed (← instantiateMVars (.mvar pending))
    return if e.isApp then .anything else .hole id
  | head@(.const name _) =>
    let parameters := (← getFunInfoNArgs head e.getAppNumArgs).paramInfo
    .call name <$> e.getAppArgs.mapIdxM fun i argument =>
      let counts := parameters[i]?.all fun p => p.isExplicit || typed && !p.isInstImplicit
      if counts then Pattern.of typed argument else pure .anything
  | .lit _ => return .exactly e
  | .forallE _ premise conclusion _ =>
    if conclusion.hasLooseBVars then return .anything
    return .arrow (← Pattern.of typed premise) (← Pattern.of typed conclusion)
  | .lam .. => lambdaBoundedTelescope e.getAppFn 1 fun _ body => do
    let body ← Pattern.of typed body
    return if body matches .call .. then .function body else .anything
  | _ => return .anything

partial def Pattern.heads : Pattern → Array Name
  | .call head arguments => #[head] ++ arguments.flatMap heads
  | .arrow premise conclusion => premise.heads ++ conclusion.heads
  | .function body => body.heads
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
  | .arrow premise conclusion =>
    if e.isArrow then (premise.fit e.bindingDomain! bound).bind (conclusion.fit (e.bindingBody!.lowerLooseBVars 1 1)) else none
  | .function body => if e.isLambda then body.fit e.bindingBody! bound else none

inductive Filter
  /-- In lower case. -/
  | named (fragment : String)
  | anywhere (pattern : Pattern)
  /-- Each premise has to fit a different hypothesis. -/
  | concludes (premises : List Pattern) (conclusion : Pattern)

def Filter.heads : Filter → List Name
  | .named _ => []
  | .anywhere pattern => pattern.heads.toList
  | .concludes premises conclusion => (conclusion :: premises).flatMap (·.heads.toList)

def Filter.fits (info : ConstantInfo) : Filter → MetaM Bool
  | .named fragment => return occurs fragment (userName info.name).toString.toLower
  | .anywhere pattern => return (info.type.find? (pattern.fit · [] |>.isSome)).isSome
  | .concludes premises pattern => forallTelescope info.type fun xs conclusion => do
    let rec assign : List Pattern → Array Expr → Bindings → Bool
      | [], _, _ => true
      | premise :: rest, left, bound => left.any fun h => (premise.fit h bound).any (assign rest (left.erase h))
    let hypotheses ← xs.mapM inferType
    return (pattern.fit conclusion []).any (assign premises hypotheses)

abbrev Query := List Filter

def Query.heads (query : Query) : List Name := (query.flatMap Filter.heads).eraseDups

def Query.fragments (query : Query) : List String := query.filterMap fun | .named fragment => fragment | _ => none

def Query.fits (query : Query) (info : ConstantInfo) : MetaM Bool := query.allM (·.fits info)

/-- A short name that means nothing here, such as `n` or `xs`, is read as `?n`. -/
private def withHoles (stx : Syntax) : TermElabM Syntax := do
  let binds := (Gate.everyNode stx).any fun node =>
    Gate.keyword node == "fun" || "λ∀∃∑∏⋃⋂⨆⨅∫".contains (Gate.keyword node).front
  stx.replaceM fun node => do
    if node.isOfKind ``Parser.Term.syntheticHole || node.isOfKind hygieneInfoKind || node.isOfKind ``Parser.Term.proj then
      return if node.isOfKind ``Parser.Term.proj then none else node
    let .str .anonymous name := node.getId | return none
    if binds || name.length > 2 || !(← resolveGlobalName node.getId).isEmpty then return none
    return some (← `(?$(⟨node⟩):ident)).raw

/-- Each term, and whether a turnstile stands before it. A comma ends a term if it can, which it cannot in `∃ x, p x`. -/
def parseFilters (env : Environment) : List String → Except String (List (Bool × Syntax))
  | [] => return []
  | piece :: rest =>
    let text := trimmed piece
    let parse (text : String) := Parser.runParserCategory env `term text "query"
    -- `|-a| = |a|` has no turnstile.
    let parsed := match parse text, after? "⊢" text <|> after? "|-" text with
      | .error _, some term => (true, ·) <$> parse term
      | whole, _ => (false, ·) <$> whole
    match parsed, rest with
    | .ok filter, rest => (filter :: ·) <$> parseFilters env rest
    | .error _, next :: rest => parseFilters env (s!"{piece},{next}" :: rest)
    | .error message, [] => throw message
termination_by pieces => pieces.length

def elabFilter (concludes : Bool) (stx : Syntax) : TermElabM Filter := Term.withoutModifyingElabMetaStateWithInfo do
  if let some fragment := stx.isStrLit? then return .named fragment.toLower
  if stx.isIdent then
    let pattern := Pattern.call (← resolveGlobalConstNoOverload stx) #[]
    return if concludes then .concludes [] pattern else .anywhere pattern
  let e ← Term.elabTerm (← withHoles stx) none
  Term.synthesizeSyntheticMVarsNoPostponing (ignoreStuckTC := true)
  let typed := (stx.find? (·.isOfKind ``Parser.Term.typeAscription)).isSome
  forallTelescope (← instantiateMVars e) fun xs conclusion => do
    let premises ← (xs.filter (!conclusion.containsFVar ·.fvarId!)).mapM fun x => do Pattern.of typed (← inferType x)
    let pattern ← Pattern.of typed conclusion
    return if concludes || !premises.isEmpty then .concludes premises.toList pattern else .anywhere pattern

/-- Runs `action`, which elaborates `terms`. They can be a model's text, so they are gated. -/
def withGated (state : Command.State) (terms : Array Syntax) (cancel : Option IO.CancelToken) (action : TermElabM Json) : IO Json :=
  (·.1) <$> runCommand (Parser.mkInputContext "" "query") state 0 (cancel := cancel) do
    for stx in terms do
      if (stx.find? (Gate.keyword · == "by")).isSome then throwError "a pattern holds no tactics"
      if let some reason ← Gate.inspect false stx then throwError reason
    Command.liftTermElabM <| Term.withoutErrToSorry <| withTheReader Core.Context ({ · with maxHeartbeats := 0 }) action

/-- Reads the query in `state`, and hands it to `action`. -/
def withQuery (state : Command.State) (request : Json) (action : Query → MetaM Json) : IO Json := do
  let pattern ← field String request "pattern"
  let pieces := if pattern.endsWith "," then (pattern.splitOn ",").dropLast else pattern.splitOn ","
  let terms ← IO.ofExcept (parseFilters state.env pieces)
  withDeadline (← field Nat request "ms") fun cancel => withGated state (terms.toArray.map (·.2)) cancel do
    let query : Query ← terms.mapM fun (concludes, stx) => elabFilter concludes stx
    if query.heads.isEmpty && query.fragments.all (·.isEmpty) then throwError "the pattern names nothing to look for"
    action query

/-- The project's own declarations in `state` that fit. -/
def ownMatches (project : Project) (state : Command.State) (request : Json) : IO Json :=
  withQuery state request fun query => do
    let env := state.env.setExporting false
    let imported := (env.header.moduleNames.zip env.header.moduleData).filter (project.modules.contains ·.1)
    let names := env.constants.map₂.foldl (fun names name _ => names.push name) (imported.flatMap (·.2.constNames))
    let found ← names.filterM fun name => pure (isNode env name) <&&> (env.find? name).elim (pure false) query.fits
    return Json.mkObj [("names", toJson (found.map (userName · |>.toString)))]

end Formalize.Library
