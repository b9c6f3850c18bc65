import Formalize.Protocol
/-! Writes declarations, with all that they use, in version 3.1.0 of the export format that other kernels read. -/
namespace Formalize.Judge.Export
open Lean

structure State where
  names : Std.HashMap Name Nat := {(.anonymous, 0)}
  levels : Std.HashMap Level Nat := {(.zero, 0)}
  terms : Std.HashMap Expr Nat := {}
  /-- Terms by their line. nanoda refuses a line that comes twice, and terms that differ in what we leave out have one. -/
  lines : Std.HashMap String Nat := {}
  written : NameSet := {}

abbrev M := ReaderT (Kernel.Environment × IO.FS.Handle) (StateRefT State IO)

def emit (fields : List (String × Json)) : M Unit := do (← read).2.putStrLn (Json.mkObj fields).compress

def object := Json.mkObj

partial def name (n : Name) : M Json := do
  if let some number := (← get).names[n]? then return number
  let pre ← name n.getPrefix
  let number ← modifyGet fun s => (s.names.size, { s with names := s.names.insert n s.names.size })
  emit [("in", number), match n with
    | .num _ i => ("num", object [("pre", pre), ("i", i)])
    | _ => ("str", object [("pre", pre), ("str", n.getString!)])]
  return number

def names (ns : List Name) : M Json := toJson <$> ns.mapM name

partial def level (u : Level) : M Json := do
  if let some number := (← get).levels[u]? then return number
  let content ← match u with
    | .succ a => pure ("succ", ← level a)
    | .max a b => pure ("max", toJson [← level a, ← level b])
    | .imax a b => pure ("imax", toJson [← level a, ← level b])
    | .param n => pure ("param", ← name n)
    | _ => throw (.userError "a level is not closed")
  let number ← modifyGet fun s => (s.levels.size, { s with levels := s.levels.insert u s.levels.size })
  emit [("il", number), content]
  return number

/-- Bound names, binder kinds, `nondep` and `mdata` are left out: no kernel looks at them. -/
partial def term (e : Expr) : M Json := do
  let e := e.consumeMData
  if let some number := (← get).terms[e]? then return number
  let bound (type body : Expr) : M (List (String × Json)) :=
    return [("name", 0), ("type", ← term type), ("body", ← term body)]
  let content ← match e with
    | .bvar i => pure ("bvar", toJson i)
    | .sort u => pure ("sort", ← level u)
    | .const n us => pure ("const", object [("name", ← name n), ("us", toJson (← us.mapM level))])
    | .app f a => pure ("app", object [("fn", ← term f), ("arg", ← term a)])
    | .lam _ type body _ => pure ("lam", object (("binderInfo", "default") :: (← bound type body)))
    | .forallE _ type body _ => pure ("forallE", object (("binderInfo", "default") :: (← bound type body)))
    | .letE _ type value body _ => pure ("letE", object (("nondep", false) :: ("value", ← term value) :: (← bound type body)))
    | .proj n i s => pure ("proj", object [("typeName", ← name n), ("idx", i), ("struct", ← term s)])
    | .lit (.natVal n) => pure ("natVal", toJson (toString n))
    | .lit (.strVal text) => pure ("strVal", toJson text)
    | _ => throw (.userError "a term is not closed")
  let line := (object [content]).compress
  let fresh := (← get).lines.size
  let number := (← get).lines.getD line fresh
  modify fun s => { s with terms := s.terms.insert e number, lines := s.lines.insert line number }
  if number == fresh then emit [("ie", number), content]
  return number

def fields (info : ConstantInfo) : M Json := do
  for parameter in info.levelParams do discard (level (.param parameter))
  let head : List (String × Json) :=
    [("name", ← name info.name), ("levelParams", ← names info.levelParams), ("type", ← term info.type)]
  let safe : String × Json := ("isUnsafe", false)
  let rest : List (String × Json) ← match info with
    | .axiomInfo _ => pure [safe]
    | .thmInfo v => pure [("value", ← term v.value), ("all", ← names [v.name])]
    | .opaqueInfo v => pure [safe, ("value", ← term v.value), ("all", ← names [v.name])]
    | .defnInfo v =>
      let hints : Json := match v.hints with
        | .opaque => "opaque" | .abbrev => "abbrev" | .regular height => object [("regular", height.toNat)]
      pure [("value", ← term v.value), ("hints", hints), ("safety", "safe"), ("all", ← names [v.name])]
    | .quotInfo v => pure [("kind", match v.kind with | .type => "type" | .ctor => "ctor" | .lift => "lift" | .ind => "ind")]
    | .inductInfo v => pure [safe, ("numParams", v.numParams), ("numIndices", v.numIndices), ("all", ← names v.all),
        ("ctors", ← names v.ctors), ("numNested", v.numNested), ("isRec", v.isRec), ("isReflexive", v.isReflexive)]
    | .ctorInfo v =>
      pure [safe, ("induct", ← name v.induct), ("cidx", v.cidx), ("numParams", v.numParams), ("numFields", v.numFields)]
    | .recInfo v =>
      let rules ← v.rules.mapM fun rule =>
        return object [("ctor", ← name rule.ctor), ("nfields", rule.nfields), ("rhs", ← term rule.rhs)]
      pure [safe, ("all", ← names v.all), ("numParams", v.numParams), ("numIndices", v.numIndices),
        ("numMotives", v.numMotives), ("numMinors", v.numMinors), ("rules", toJson rules), ("k", v.k)]
  return object (head ++ rest)

/-- Writes a constant after those that it uses. An inductive type comes with its whole family. -/
partial def constant (n : Name) : M Unit := do
  let env := (← read).1
  let find : Name → Option ConstantInfo := env.find?
  let some info := find n | return
  if (← get).written.contains n then return
  let group : List ConstantInfo := match info with
    | .ctorInfo { induct := type, .. } | .recInfo { all := type :: _, .. } | .inductInfo { name := type, .. } =>
      if let some (.inductInfo v) := find type then
        let types := v.all.filterMap find
        let nested := (List.range v.numNested).map fun i => v.all.head!.str s!"rec_{i + 1}"
        types ++ (types.flatMap (fun (type : ConstantInfo) => type.inductiveVal!.ctors) ++ v.all.map (Name.str · "rec") ++ nested).filterMap find
      else []
    | .quotInfo _ => [``Quot, ``Quot.mk, ``Quot.lift, ``Quot.ind].filterMap find
    | _ => [info]
  modify fun s => { s with written := group.foldl (fun found (member : ConstantInfo) => found.insert member.name) s.written }
  for member in group do (mentions member).forM constant
  let of (wanted : ConstantInfo → Bool) : M Json := toJson <$> (group.filter wanted).mapM fields
  match info with
  | .axiomInfo _ => emit [("axiom", ← fields info)]
  | .thmInfo _ => emit [("thm", ← fields info)]
  | .defnInfo _ => emit [("def", ← fields info)]
  | .opaqueInfo _ => emit [("opaque", ← fields info)]
  | .quotInfo _ => for member in group do emit [("quot", ← fields member)]
  | _ => emit [("inductive", object [("types", ← of (· matches .inductInfo _)), ("ctors", ← of (· matches .ctorInfo _)),
      ("recs", ← of (· matches .recInfo _))])]

def write (env : Kernel.Environment) (roots : Array Name) (path : System.FilePath) : IO Unit := do
  let file ← IO.FS.Handle.mk path .write
  let all : M Unit := do
    emit [("meta", object [("exporter", object [("name", "formalize"), ("version", "1.0.0")]),
      ("lean", object [("githash", githash), ("version", versionString)]), ("format", object [("version", "3.1.0")])])]
    -- Literals stand for terms that mention these.
    (#[``Eq, ``Nat, ``Bool, ``Char.ofNat, `String.ofList, ``Quot] ++ roots).forM constant
  (all.run (env, file)).run' {}
  file.flush

end Formalize.Judge.Export
