import Formalize.Protocol
/-!
The canonical form of a declaration: equal for two declarations exactly when they say the same.

It leaves out bound names, universe names, embedded proofs, private prefixes and `sorry` labels, and
puts the content of a generated constant (a matcher, an unnamed instance) in place of its name.
-/
namespace Formalize.Canon
open Lean Meta

structure Context where
  /-- Whether a constant belongs to the project, and so has to be compared and not just named. -/
  own : Name → Bool
  bound : Array Expr := #[]
  /-- The generated constants being spelt out, which only unsafe ones can re-enter. -/
  inside : List Name := []

structure State where
  /-- Each distinct subterm is one row, which refers to earlier rows by number. -/
  rows : Array String := #[]
  numbers : Std.HashMap String Nat := {}
  seen : Std.HashMap (ExprStructEq × Nat) Nat := {}
  levels : Array Name := #[]
  reached : Array Name := #[]

abbrev M := ReaderT Context (StateRefT State MetaM)

def row (text : String) : M Nat := do
  if let some number := (← get).numbers[text]? then return number
  modifyGet fun s =>
    (s.rows.size, { s with rows := s.rows.push text, numbers := s.numbers.insert text s.rows.size })

def level : Level → M String
  | .zero | .mvar _ => pure "0"
  | .succ a => return s!"(s {← level a})"
  | .max a b => return s!"(max {← level a} {← level b})"
  | .imax a b => return s!"(imax {← level a} {← level b})"
  | .param name => do
    unless (← get).levels.contains name do modify fun s => { s with levels := s.levels.push name }
    return s!"u{(← get).levels.idxOf name}"

def isGenerated (info : ConstantInfo) : Bool :=
  let name := userName info.name
  info matches .defnInfo _ && (name.isInternalDetail || name.hasMacroScopes ||
    name.components.any (·.toString.startsWith "inst"))

def kind : ConstantInfo → String
  | .thmInfo _ => "theorem"
  | .axiomInfo _ => "axiom"
  | .opaqueInfo _ => "opaque"
  | .defnInfo _ => "def"
  | _ => "inductive"

mutual
partial def constant (name : Name) : M Nat := do
  unless (← read).own name do return ← row s!"library {repr name.toString}"
  let info ← getConstInfo name
  if isGenerated info && !(← read).inside.contains name then
    let outer ← modifyGet fun s =>
      ((s.seen, s.levels), { s with seen := {}, levels := info.levelParams.toArray })
    let number ← withReader (fun c => { c with bound := #[], inside := name :: c.inside }) do
      declaration info
    modify fun s => { s with seen := outer.1, levels := outer.2 }
    return number
  let reached : List Name := match info with
    | .ctorInfo c => [c.induct]
    | .recInfo r => r.all
    | _ => [name]
  modify fun s => { s with reached := s.reached ++ reached.filter (!s.reached.contains ·) }
  -- Two private constants can share a name, so the row also says which of them is meant.
  row s!"own {repr (userName name).toString} {reached.map (← get).reached.idxOf}"

partial def under (type body : Expr) : M String :=
  withLocalDeclD `x type fun x => do
    let type ← term type
    withReader (fun c => { c with bound := c.bound.push x }) do
      return s!"{type} {← term (body.instantiate1 x)}"

partial def term (e : Expr) : M Nat := do
  let key : ExprStructEq × Nat := (e, (← read).bound.size)
  if let some number := (← get).seen[key]? then return number
  let number ← spell e
  modify fun s => { s with seen := s.seen.insert key number }
  return number

partial def spell (e : Expr) : M Nat := do
  if ← isProof e then return ← row "proof"
  if e.isAppOf ``sorryAx then return ← row "sorry"
  if e.isAppOfArity ``autoParam 2 then return ← term e.appFn!.appArg!
  match e with
  | .fvar _ => row s!"bound {(← read).bound.idxOf e}"
  | .sort u => row s!"sort {← level u}"
  | .const name us => row s!"const {← constant name} {← us.mapM level}"
  | .app f a => row s!"app {← term f} {← term a}"
  | .lam _ type body _ => row s!"fun {← under type body}"
  | .forallE _ type body info => row s!"forall {info.isExplicit} {← under type body}"
  | .letE _ type value body _ =>
    row s!"let {← term type} {← term value} {← term (body.instantiate1 value)}"
  | .lit (.natVal n) => row s!"nat {n}"
  | .lit (.strVal s) => row s!"string {repr s}"
  | .mdata _ e => term e
  | .proj name index e => row s!"proj {← constant name} {index} {← term e}"
  | .bvar _ | .mvar _ => throwError "the declaration is not closed"

partial def declaration (info : ConstantInfo) : M Nat := do
  let head := s!"{kind info} {info.isUnsafe} {info.isPartial} {← term info.type}"
  match info with
  | .defnInfo { value, .. } | .opaqueInfo { value, .. } => row s!"{head} := {← term value}"
  | .inductInfo i =>
    let constructors ← i.ctors.mapM fun c => do pure (← constant c, ← term (← getConstInfo c).type)
    row s!"{head} {i.numParams} {← i.all.mapM constant} {constructors}"
  | _ => row head
end

/-- The canonical text of a declaration, and the project's named declarations that it mentions. -/
def form (own : Name → Bool) (info : ConstantInfo) : MetaM (String × Array Name) := do
  -- A definition is applied to universes by position. A theorem only occurs in proofs.
  let levels := if info matches .thmInfo _ then #[] else info.levelParams.toArray
  let (_, state) ← (declaration info).run { own, inside := [info.name] } |>.run { levels }
  return ("\n".intercalate state.rows.toList, state.reached)

end Formalize.Canon
