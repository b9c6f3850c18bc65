import Formalize.Elaborate
/-!
Decides from its syntax alone whether untrusted text may be elaborated.

What passes is a proof, or theorems without attributes. Accepted text is later built with no sandbox,
so nothing passes that runs code, trusts compiled code, or changes how what follows is read.
-/
namespace Formalize.Gate
open Lean Elab Parser

/-- Keywords that run code or read files, in Lean itself and in the common libraries. -/
def runsCode : List String := [
  "run_tac", "run_conv", "run_cmd", "run_elab", "run_meta", "by_elab", "by_elabq", "run_tacq", "eval%",
  "evaln%", "unsafe", "include_str", "include_str%", "include_bytes", "dbg_trace", "sleep", "polyrith",
  "plausible", "slim_check", "count_heartbeats", "bv_check", "impossible", "idbg"]

def trustsCompiler : List String := ["native_decide", "bv_decide", "bv_decide?"]

def forbiddenNames : List String :=
  ["sorryAx", "ofReduceBool", "ofReduceNat", "reduceBool", "reduceNat", "trustCompiler", "lcProof"]

def configKinds : List Name := [``Tactic.valConfigItem, ``Tactic.config, `Lean.Parser.Term.valConfigItem]

def keyword (stx : Syntax) : String := String.join (stx.getAtomVal.splitOn " ")

/-- A tactic's configuration is evaluated as a program, so only literals may stand in it. -/
partial def isLiteral (stx : Syntax) : Bool :=
  match stx with
  | .ident _ _ name _ => [`true, `false, `none, `some, .anonymous].contains name
  | .node _ kind args =>
    if kind == ``Term.dotIdent then stx[1].getId.isAtomic
    else if kind == ``Term.structInstLVal then true
    else args.all isLiteral && (kind.getPrefix == .anonymous || [``Term.paren, ``Term.hygienicLParen, ``Term.app,
      ``Term.structInst, ``Term.structInstFields, ``Term.structInstField, ``Term.structInstFieldDef,
      ``Term.optEllipsis].contains kind)
  | _ => true

/-- What is wrong with one node, even if a library's macro produced it. -/
def danger? (stx : Syntax) : Option String :=
  if runsCode.contains (keyword stx) && !["dbg_trace", "sleep"].contains (keyword stx) then
    some s!"`{keyword stx}` runs code"
  else none

/-- What is wrong with one node of the text itself. -/
def objection? (native : Bool) (stx : Syntax) : Option String :=
  let word := keyword stx
  let last := match stx.getId.eraseMacroScopes with | .str _ s => s | _ => ""
  let isOption := configKinds.contains stx.getKind || stx.isOfKind ``Tactic.posConfigItem
  if runsCode.contains word then some s!"`{word}` runs code"
  else if !native && (trustsCompiler.contains word
      || isOption && (stx.find? (·.getId == `native)).isSome) then
    some "native evaluation adds an axiom that is not permitted"
  else if forbiddenNames.contains last then some s!"`{last}` is not a permitted axiom"
  else if word == "set_option" then some "`set_option` is not allowed: a proof has to fit the project's own options"
  else if word.startsWith "#" && word.length > 3 then some s!"`{word}` is a command, not part of a proof"
  else if stx.isOfKind ``Term.attributes then some "attributes are not allowed"
  else if isVersoCode stx.getKind then some "a Verso docstring's roles and code blocks can run code"
  else if stx.isQuot then some "a syntax quotation is not part of a proof"
  else if configKinds.contains stx.getKind && !isLiteral stx[3] then
    some "a tactic's configuration may only hold literals"
  else none

partial def everyNode (stx : Syntax) (found : Array Syntax := #[]) : Array Syntax :=
  stx.getArgs.foldl (fun found child => everyNode child found) (found.push stx)

/-- A library's macro could wrap a keyword that runs code, so its expansions are searched too. -/
partial def hidden? (stx : Syntax) (fuel : Nat) : Command.CommandElabM (Option String) := do
  if let some reason := danger? stx then return reason
  if let some reason ← stx.getArgs.findSomeM? (hidden? · fuel) then return reason
  if fuel == 0 then return none
  let env ← getEnv
  (macroAttribute.getEntries env stx.getKind).findSomeM? fun entry => do
    let module := (moduleOf env entry.declName).getRoot
    let builtin := !env.contains entry.declName && (userName entry.declName).getRoot == `Lean
    if builtin || module == `Init || module == `Lean then return none
    let expanded ← try liftMacroM (entry.value stx) catch _ => pure .missing
    hidden? expanded (fuel - 1)

def inspect (native : Bool) (stx : Syntax) : Command.CommandElabM (Option String) := do
  if let some reason := (everyNode stx).findSome? (objection? native) then return reason
  hidden? stx 3

/-- Text for a hole has to be one tactic block on its own, so it cannot reach past the hole. -/
def parseTactics (state : Command.State) (text : String) : Except String Syntax := do
  let scope := state.scopes.head!
  let input := mkInputContext text "proof"
  let context : ParserModuleContext := {
    env := state.env, options := scope.opts
    currNamespace := scope.currNamespace, openDecls := scope.openDecls }
  let parser := andthenFn whitespace Tactic.tacticSeq.fn
  let result := parser.run input context (getTokenTable state.env) (mkParserState text)
  if !result.allErrors.isEmpty then throw s!"it does not parse as tactics: {result.toErrorMsg input}"
  if result.pos.byteIdx < text.utf8ByteSize then
    let place := input.fileMap.toPosition result.pos
    throw s!"it does not parse as tactics from line {place.line}, column {place.column + 1} on \
      (all steps of a block start in the same column)"
  return result.stxStack.back

/-- A helper has to be a theorem with at most `open … in`, `omit … in`, a docstring and `private` before it.
A plan may also have plain definitions and types. -/
partial def helper (native definitions : Bool) (stx : Syntax) : Command.CommandElabM (Option String) := do
  if stx.isOfKind ``Command.in && [``Command.open, ``Command.omit].contains stx[0].getKind then
    return (← inspect native stx[0]) <|> (← helper native definitions stx[2])
  let declaration ← if stx.isOfKind ``Command.in then pure none else declaration? stx
  let isDefinition (d : Syntax) := [``Command.definition, ``Command.abbrev, ``Command.inductive].contains d[1].getKind
    || d[1][0].isOfKind ``Command.structureTk
  let some declaration := declaration.filter fun d => isTheorem d || definitions && isDefinition d
    | return s!"only `theorem`{if definitions then ", `def`, `abbrev`, `inductive` and `structure`" else ""} \
        declarations may be added"
  let isNoncomputable (modifier : Syntax) := definitions && modifier[0].isOfKind ``Command.noncomputable
  if (declaration[0].getArgs.extract 3 8).any fun m => !m.isNone && !isNoncomputable m then
    return "a helper takes no modifier but `private`"
  -- Lean gives a meaning to names such as `f._unsafe_rec`.
  let names := (everyNode stx).filter (·.isOfKind ``Command.declId) |>.map (·[0].getId)
  if names.any fun name => (name.replacePrefix `_root_ .anonymous).isInternal then
    return "no part of a name may start with `_`"
  if (stx.find? (·.isOfKind ``Command.computedFields)).isSome then return "computed fields are not allowed"
  inspect native stx

/-- In its place, text can parse differently than alone. This looks at all that lies within `spans`. -/
def inPlace (native : Bool) (spans : Array Span) (stx : Syntax) : Option String :=
  (everyNode stx).findSome? fun node => do
    let (start, _) ← span? node
    guard (spans.any fun (a, b) => a ≤ start && start < b)
    objection? native node

end Formalize.Gate
