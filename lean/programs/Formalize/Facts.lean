import Formalize.Judge.Canon
/-! What the blueprint needs to know of a declaration: its place, its parents and its axioms. -/
namespace Formalize
open Lean

private unsafe def addedTo (old : Environment) (before? : Option (PersistentHashMap.Node Name ConstantInfo))
    (after : PersistentHashMap.Node Name ConstantInfo) (found : Array Name) : Array Name := Id.run do
  if before?.any (ptrEq · after) then return found
  match after with
  | .collision names .. => found ++ names.filter (!old.constants.contains ·)
  | .entries entries =>
    let earlier := if let some (.entries es) := before? then es else #[]
    let mut found := found
    for entry in entries, i in [0:entries.size] do
      match entry with
      | .entry name _ => unless old.constants.contains name do found := found.push name
      | .ref node =>
        found := addedTo old (if let some (PersistentHashMap.Entry.ref n) := earlier[i]? then some n else none) node found
      | .null => pure ()
    return found

/-- The constants that `new` has and `old` lacks. Skips what the two tries share, so that the cost
does not grow with the file. -/
def addedConstants (old new : Environment) : Array Name :=
  unsafe addedTo old (some old.constants.map₂.root) new.constants.map₂.root #[]

def rangeOf? (env : Environment) (name : Name) : Option DeclarationRange :=
  (declRangeExt.find? env name <|> declRangeExt.find? (level := .server) env name).map (·.range)

/-- The declaration that a constructor, a field or a `where` helper is written inside. -/
partial def ownerOf (env : Environment) (name : Name) : Name := Id.run do
  let some inner := rangeOf? env name | return name
  for outer in [name.getPrefix, (userName name).getPrefix] do
    if let some range := rangeOf? env outer then
      if moduleOf env outer == moduleOf env name
          && !inner.pos.lt range.pos && !range.endPos.lt inner.endPos then
        return ownerOf env outer
  return name

/-- What `notation`, `syntax` and `macro` declare is no mathematics. -/
def isNotation (info : ConstantInfo) : Bool :=
  [``ParserDescr, ``TrailingParserDescr, ``Macro, ``PrettyPrinter.Unexpander].any info.type.isConstOf

def isNode (env : Environment) (name : Name) : Bool :=
  !(env.find? name).any isNotation && (rangeOf? env name).isSome && ownerOf env name == name && !name.hasMacroScopes
    && !(env.find? name matches some (.recInfo _) | some (.ctorInfo _))

structure Project where
  modules : NameSet
  /-- The axioms of library constants, which never change. -/
  axioms : IO.Ref (Std.HashMap Name (Array Name))

def Project.owns (project : Project) (env : Environment) (name : Name) : Bool :=
  (env.getModuleIdxFor? name).isNone || project.modules.contains (moduleOf env name)

def Project.libraryAxioms (project : Project) (name : Name) : MetaM (Array Name) := do
  if let some known := (← project.axioms.get)[name]? then return known
  let found ← collectAxioms name
  project.axioms.modify (·.insert name found)
  return found

/-- The other declarations of the project that `start` leads to, looking through `self`'s parts and
generated constants, and the axioms met on the way. -/
def Project.frontier (project : Project) (self : Name) (start : Array Name) :
    MetaM (Array Name × Array Name) := do
  let env ← getEnv
  let mut todo := start
  let mut seen : Std.HashSet Name := {self}
  let mut uses : NameSet := {}
  let mut axioms : NameSet := {}
  while !todo.isEmpty do
    let name := todo.back!
    todo := todo.pop
    if seen.contains name then continue
    seen := seen.insert name
    unless project.owns env name do
      axioms := (← project.libraryAxioms name).foldl (·.insert ·) axioms
      continue
    let some info := env.find? name | continue
    let isLocal := (env.getModuleIdxFor? name).isNone
    let generated := (rangeOf? env name).isNone && (isLocal || (userName name).isInternalDetail)
    if !generated && ownerOf env name != self then
      uses := uses.insert (ownerOf env name)
    else if !info matches .axiomInfo _ then
      todo := todo ++ mentions info
    else if isLocal || !env.header.isModule then
      axioms := axioms.insert name
    else
      -- A `module` sees an imported theorem as an axiom. Its name leads to its declaration.
      uses := uses.insert name
  return (uses.toArray, axioms.toArray)

/-- A hash of what a declaration says, which filling its holes leaves as it is, and the project's
other declarations that this depends on. -/
def Project.meaning (project : Project) (self : Name) : MetaM (UInt64 × Array Name) := do
  let env ← getEnv
  let mut todo := #[self]
  let mut seen : NameSet := {self}
  let mut found : UInt64 := 0
  let mut means := #[]
  while !todo.isEmpty do
    let info ← getConstInfo todo.back!
    todo := todo.pop
    let mut used := if let .inductInfo i := info then i.ctors.toArray else #[]
    for part in #[info.type] ++ (if let .defnInfo d := info then #[d.value] else #[]) do
      -- Tactics and other programs outside the logic are long, and no statement is about their proofs.
      let bare ← if isMetaCode env info.name || info.isUnsafe || info.isPartial then pure part else withoutProofs part
      found := mixHash found bare.hash
      used := used ++ bare.getUsedConstants
    for name in used do
      if seen.contains name || !project.owns env name then continue
      seen := seen.insert name
      if (rangeOf? env name).isNone || ownerOf env name == self then todo := todo.push name
      else means := means.push (ownerOf env name)
  return (found, means)

def Project.describe (project : Project) (name : Name) (shape := false) : MetaM Json := do
  let env ← getEnv
  let info ← getConstInfo name
  let (uses, axioms) ← project.frontier name (mentions info)
  let about ← if info matches .thmInfo _ then
    (·.1) <$> project.frontier name info.type.getUsedConstants else pure uses
  -- Nothing in the logic can rest on an unsafe definition, so only a `sorry` in one counts.
  let axioms := if info.isUnsafe then axioms.filter (· == ``sorryAx) else axioms
  let axioms := if info matches .axiomInfo _ then axioms.push name else axioms
  let refer (names : Array Name) := toJson <| names.map fun n =>
    ((moduleOf env n).toString, (userName n).toString)
  let range := (rangeOf? env name).getD default
  let shape ← if shape then (hash ·.1) <$> Canon.form (project.owns env) info else pure 0
  let (meaning, means) ← if info matches .thmInfo _ && !info.type.hasSorry then pure (info.type.hash, about) else
    pure ((← attempt (project.meaning name)).toOption.getD (info.type.hash, about))
  return Json.mkObj [
    ("meaning", toString meaning), ("means", refer means),
    ("name", (userName name).toString), ("kind", Canon.kind info), ("uses", refer uses),
    ("about", refer about), ("axioms", toJson (axioms.map (userName · |>.toString))),
    ("type_hash", toString info.type.hash), ("shape", toString shape),
    ("lines", toJson (range.pos.line, range.endPos.line)), ("levels", info.levelParams.length)]

def nodesAmong (env : Environment) (names : Array Name) : Array Name :=
  let place (name : Name) := ((rangeOf? env name).getD default).pos
  (names.filter (isNode env)).qsort fun a b =>
    (place a).lt (place b) || place a == place b && a.lt b

end Formalize
