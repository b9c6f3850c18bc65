import Formalize.Protocol
/-! What a command's syntax says: where its body, its docstring and its `sorry`s are. -/
namespace Formalize
open Lean Elab Parser

/-- Byte offsets. -/
abbrev Span := Nat × Nat

def span? (stx : Syntax) : Option Span :=
  return ((← stx.getPos?).byteIdx, (← stx.getTailPos?).byteIdx)

def Span.from (span : Span) (origin : Nat) : Span := (span.1 - origin, span.2 - origin)

def slice (bytes : ByteArray) (span : Span) : String :=
  String.fromUTF8! (bytes.extract span.1 span.2)

partial def subtrees (stx : Syntax) (found : Array Syntax := #[]) : Array Syntax :=
  if stx.isOfKind choiceKind then subtrees stx[0] found
  else stx.getArgs.foldl (fun found child => subtrees child found) (found.push stx)

/-- A hash of what Lean's parser made of a command, less its docstrings and the part at `without`. -/
partial def syntaxHash (stx : Syntax) (without : Option Span := none) : UInt64 :=
  match stx with
  | .node _ kind parts => parts.foldl (init := hash kind) fun found part =>
    if part.isOfKind ``Command.docComment || without.isSome && span? part == without then found
    else mixHash found (syntaxHash part without)
  | .atom _ text => hash text
  | .ident _ _ name _ => hash name
  | .missing => 0

/-- `stop` admits every goal, and the tactics after it never run. -/
def isStop (stx : Syntax) : Bool := stx.isOfKind ``Tactic.tacticStop_

/-- A search that admits its goal if it finds no proof. -/
def mayAdmit (stx : Syntax) : Bool := ["apply?", "rw?", "hint", "plausible"].contains stx[0].getAtomVal

def isSorry (stx : Syntax) : Bool :=
  [``Term.sorry, ``Tactic.tacticSorry, ``Tactic.tacticAdmit].contains stx.getKind || isStop stx
    || stx[0].getAtomVal == "sorry_using"

/-- The declarations that LeanArchitect has filed under a label, here or in an import. -/
def labelled (env : Environment) (label : String) : Array Name :=
  match unsafe env.evalConst (Environment → String → Array Name) {} `Architect.getLeanNamesOfLatexLabel with
  | .ok find => (find env label).map fun name => (privateToUserName? name).getD name
  | .error _ => #[]

/-- The options of LeanArchitect's `@[blueprint …]`: for each, its docstring or its names. A label stands for its
declarations, and stays in its quotes if it has none. -/
def architect (env : Environment) (declaration : Syntax) : List (String × Json) := Id.run do
  let some mark := declaration[0][1].find? (·[0].getAtomVal == "blueprint") | return []
  let names (stx : Syntax) : Array String := (subtrees stx).flatMap fun part =>
    match part.isStrLit? with
    | some label =>
      let found := labelled env label
      if found.isEmpty then #[s!"\"{label}\""] else found.map toString
    | none => if part.isIdent then #[part.getId.toString] else #[]
  (subtrees mark).toList.filterMap fun option => do
    let sign ← option.getArgs.findIdx? (·.getAtomVal == ":=")
    let (key, value) := (option[sign - 1], option[sign + 1])
    let parts := subtrees value
    -- What follows a `-` is excluded by the author. A label gives a full name, and the author may write less.
    let excluded := parts.filter (·[0][0].getAtomVal == "-") |>.flatMap (names ·[1])
    let same (a b : String) := s!".{a}".endsWith s!".{b}" || s!".{b}".endsWith s!".{a}"
    let prose := parts.filter (·[0].getAtomVal == "/--") |>.map (commentText ·[1])
    let listed := (names value).filter fun name => !excluded.any (same name)
    return (if key.isIdent then key.getId.toString else key.getAtomVal, toJson (prose ++ listed))

def expandOnce? (stx : Syntax) : Command.CommandElabM (Option Syntax) := do
  try
    let some (_, result) ← liftMacroM (expandMacroImpl? (← getEnv) stx) | return none
    liftMacroM (liftExcept result)
  catch _ => return none

/-- The one declaration that a command makes, under `… in` and macros such as `lemma`. -/
partial def declaration? (stx : Syntax) : Command.CommandElabM (Option Syntax) := do
  if stx.isOfKind ``Command.declaration then return stx
  if stx.isOfKind ``Command.in then return ← declaration? stx[2]
  if stx.isOfKind choiceKind then return ← declaration? stx[0]
  let some expanded ← expandOnce? stx | return none
  declaration? expanded

def isTheorem (declaration : Syntax) : Bool := declaration[1].isOfKind ``Command.theorem

def isExample (declaration : Syntax) : Bool := declaration[1].isOfKind ``Command.example

def hasAttributes (declaration : Syntax) : Bool := !declaration[0][1].isNone

def body? (declaration : Syntax) : Option Syntax :=
  let isBody (stx : Syntax) :=
    [``Command.declValSimple, ``Command.declValEqns, ``Command.whereStructInst].contains stx.getKind
  declaration[1].getArgs.findSome? fun stx => if isBody stx then stx else if isBody stx[0] then stx[0] else none

def signatureNode? (declaration : Syntax) : Option Syntax :=
  declaration[1].getArgs.find? fun stx => stx.isOfKind ``Command.declSig || stx.isOfKind ``Command.optDeclSig

/-- A declaration's binders and type. -/
def signature? (declaration : Syntax) : Option Span := signatureNode? declaration >>= span?

/-- Where the colon between them is. -/
def colon? (declaration : Syntax) : Option Nat := return (← span? (← signatureNode? declaration)[1]).1

/-- Whether nothing after a theorem can depend on this body. `rfl` marks the theorem for `dsimp`,
and `where` and `let rec` declare names. -/
def isReplaceable (body : Syntax) : Bool :=
  body[1].getId.eraseMacroScopes != `rfl && (body.find? (·.isOfKind ``Term.letRecDecl)).isNone

def withBody (command : Syntax) (body : Syntax) (axiomName : Name) : Syntax :=
  let stub := Unhygienic.run `(Command.declValSimple| := $(mkCIdent axiomName) _)
  Id.run <| command.replaceM fun stx =>
    pure <| if stx.getKind == body.getKind && span? stx == span? body then some stub.raw else none

/-- The name that a command tries to declare, for when it fails to. -/
def writtenName? (command : Syntax) (scope : Command.Scope) : Option Name := do
  let name := (← command.find? (·.isOfKind ``Command.declId))[0].getId.eraseMacroScopes
  guard !name.isAnonymous
  return if name.getRoot == `_root_ then name.replacePrefix `_root_ .anonymous
    else scope.currNamespace ++ name

end Formalize
