import Formalize.Discover.Speculate
/-! Which way round to state a lemma, and what to call it, by the conventions of Lean's library. -/
namespace Formalize.Discover
open Lean Meta Auto

/-- Puts the side that `simp` should rewrite on the left. -/
def oriented (statement : Expr) (functions : Array Name) : MetaM Expr :=
  forallTelescope statement fun xs conclusion => do
    let (left, right) := sides conclusion
    let rank (e other : Expr) : MetaM (Nat × Nat) := do
      let parts ← dataIn e
      let covers := (← dataIn other).all fun x => !x.isFVar || parts.contains x
      return (2 * covers.toNat + (parts[0]?.any fun e => functions.any e.isAppOf).toNat, if parts.all (·.isFVar) then 0 else parts.size)
    -- A call on variables alone is what a closed form replaces.
    if functions.any left.isAppOf && (← dataIn left).countP (!·.isFVar) == 1 && !right.getUsedConstants.any left.isAppOf then
      return statement
    if Prod.lexLt (← rank left right) (← rank right left) then mkForallFVars xs (← equate right left) else return statement

private def symbols (e : Expr) : MetaM (List String) := do
  let relation := if e.isApp && !e.isEq && (← isProp e) then #[e] else #[]
  let named := (relation ++ (← dataIn e)).filterMap fun term =>
    if let some n := term.nat? then #["zero", "one", "two"][n]?
    else if term.isAppOf ``HAdd.hAdd && term.appArg!.nat? == some 1 then "succ"
    else match term.getAppFn with
      | .const (.str (.str .anonymous family) name) _ =>
        if family == "H" ++ toString (name.drop 1) then (toString (name.drop 1)).decapitalize else name
      | .const (.str _ name) _ => name
      | _ => none
  let plain (name : String) := String.ofList (name.decapitalize.toList.filter fun c => c.isAlphanum || c == '_')
  return (named.toList.map plain).filter (!["true", "false", ""].contains ·)

/-- Such as `rev_app`, `plus_comm`, `len_eq_length` or `sorted_insert_of_sorted`. -/
def suggestedName (statement : Expr) : MetaM String := forallTelescope statement fun _ conclusion => do
  let (left, right) := sides conclusion
  let (own, others) := ((← symbols left).take 3, ← symbols right)
  let variables := (← dataIn left).filter (·.isFVar)
  let permutes := left != right && isInstanceOf variables left right && (← weight left) == (← weight right)
  let parts :=
    if own.isEmpty then ["eq"]
    else if permutes then own ++ ["comm"]
    else if own.length == 2 && own.eraseDups.length == 1 && own == others then [own.head!, "assoc"]
    else if own.length == 1 && right.isAppOf ``Decidable.decide then own ++ ["eq", "decide"]
    else if own.length == 1 && !others.isEmpty && left != right then own ++ ["eq"] ++ others.take 2
    else if own.length == 1 && variables.size > variables.toList.eraseDups.length then own ++ ["self"]
    else own
  let conditions ← (← assumptions).toList.flatMapM fun h => do return (← symbols (← inferType h)).take 1
  return "_".intercalate (parts ++ (conditions.take 2).flatMap (["of", ·]))

/-- `taken` has the last parts of names that are in use, here or further on. -/
def freeName (suggested : String) (taken : Array String) : MetaM String := do
  let isFree (name : String) : MetaM Bool := do
    let full := (← getCurrNamespace).str name
    return !taken.contains name && (← resolveGlobalName (.mkSimple name)).isEmpty && !(← getEnv).contains full
      && (Parser.runParserCategory (← getEnv) `term name).toOption.any (·.isIdent)
  let names := suggested :: s!"{suggested}'" :: (List.range' 2 1000).map (s!"{suggested}_{·}")
  return (← names.findM? isFree).getD suggested

end Formalize.Discover
