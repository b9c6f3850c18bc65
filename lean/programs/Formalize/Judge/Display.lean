import Formalize.Judge.Canon
/-! What the report shows of a declaration. It is printed with the library's notation and none of the project's. -/
namespace Formalize.Judge
open Lean Meta

def show' (e : Expr) : MetaM String := do
  match ← attempt (withOptions (pp.funBinderTypes.set · true) (ppExpr e)) with
  | .ok text => return text.pretty 96
  | .error _ => return toString e

def display (info : ConstantInfo) : MetaM String := do
  let head := s!"{Canon.kind info} {userName info.name} : {← show' info.type}"
  match info with
  | .defnInfo { value, .. } | .opaqueInfo { value, .. } =>
    -- The body of a recursive definition is in a generated one.
    let isBody (name : Name) := name.isStr && ["_f", "_unary", "_mutual"].contains name.getString!
    return s!"{head} :=\n{← show' (← deltaExpand value isBody)}"
  | .inductInfo i => i.ctors.foldlM (init := head) fun text name => do
    return s!"{text}\n| {userName name} : {← show' (← getConstInfo name).type}"
  | _ => return head

/-- The same with more and more detail, for when two declarations that differ print alike. -/
def details (info : ConstantInfo) : MetaM (List String) :=
  let typed := [`pp.numericTypes, `pp.coercions.types, `pp.piBinderTypes, `pp.letVarTypes]
  [typed, [`pp.explicit, `pp.universes, `pp.letVarTypes]].mapM fun names =>
    withOptions (names.foldl (·.set · true)) (display info)

def isProjection (env : Environment) (info : ConstantInfo) : Bool :=
  env.find? info.name.getPrefix matches some (.inductInfo _) && info.value?.any (·.getLambdaBody matches .proj _ _ (.bvar 0))

/-- The project's definitions that a statement reaches, instances included, the nearest first. -/
def definitionsUnder (own : Name → Bool) (root : Name) : MetaM (Array Name) := do
  let mut queue := #[root]
  let mut seen : NameSet := {root}
  let mut found := #[]
  let mut i := 0
  while i < queue.size do
    let info ← getConstInfo queue[i]!
    let mut used := if let .inductInfo type := info then type.ctors.toArray else #[]
    for part in #[info.type] ++ (if info matches .thmInfo _ then #[] else (info.value? true).toArray) do
      used := used ++ (← withoutProofs part).getUsedConstants
    for name in used do
      if own name && !seen.contains name then
        seen := seen.insert name
        queue := queue.push name
    let generated := (userName info.name).isInternalDetail || info matches .ctorInfo _ | .recInfo _
    if i > 0 && !generated && !isProjection (← getEnv) info then found := found.push info.name
    i := i + 1
  return found

end Formalize.Judge
