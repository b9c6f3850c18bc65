import Formalize.Shape
/-! Edits that might shorten a proof. The caller keeps those after which it still checks. -/
namespace Formalize.Tidy
open Lean Parser

structure Edit where
  span : Span
  /-- The part of `span` that stays. -/
  keep : Span
  /-- Whether it removes a list of attempts or an unused helper, and so is tried even when time is short. -/
  needed : Bool := false

/-- Drops one item, with the separator after it or, for the last, before it. -/
def dropOne (items : Array Syntax) : Array Edit := Id.run do
  let spans := items.filterMap span?
  if spans.size < 2 then return #[]
  spans.mapIdx fun i (start, stop) =>
    let span := if h : i + 1 < spans.size then (start, spans[i + 1].1) else (spans[i - 1]!.2, stop)
    { span, keep := (span.1, span.1) }

def editsAt (stx : Syntax) : Array Edit := Id.run do
  let some span := span? stx | return #[]
  let only (parts : Array Syntax) (needed := false) : Array Edit :=
    (parts.filterMap span?).map ({ span, keep := ·, needed })
  if stx.isOfKind ``Tactic.tacticSeq1Indented then return dropOne stx[0].getSepArgs
  if stx.isOfKind ``Tactic.first then return only (stx[1].getArgs.map (·[1])) true
  if stx.isOfKind ``Tactic.tacticTry_ then return only #[stx[1]] true
  if stx.isOfKind ``Tactic.«tactic_<;>_» then return only #[stx[0], stx[2]]
  if stx.isOfKind ``Tactic.paren then return only #[stx[1]]
  let takesLemmas := [``Tactic.simp, ``Tactic.simpAll, ``Tactic.dsimp, `Lean.Parser.Tactic.grind,
    ``Tactic.simpaArgsRest].contains stx.getKind || stx[0].getAtomVal ∈ ["norm_num", "aesop"]
  unless takesLemmas do return #[]
  let some list := stx.getArgs.find? (·[0].getAtomVal == "[") | return #[]
  let some (start, stop) := span? list | return #[]
  return #[{ span := (start - 1, stop), keep := (stop, stop) }] ++ dropOne list[1].getSepArgs

/-- `exact?`, `simp?` and the like, which print the tactic that should stand in their place. -/
def isSearch (stx : Syntax) : Bool :=
  let word := stx[0].getAtomVal
  word.length > 2 && (word.endsWith "?" || word.endsWith "?%" || word.endsWith "?!")

def describe (text : Syntax) (origin : Nat) (helpers : Array Syntax := #[]) : Json :=
  let nodes := subtrees text
  let whole : Array Edit := (helpers.filterMap span?).map fun span => ⟨span, (span.1, span.1), true⟩
  let edits := whole ++ nodes.flatMap editsAt |>.map fun edit => Json.mkObj [
    ("span", toJson (edit.span.from origin)), ("keep", toJson (edit.keep.from origin)),
    ("needed", edit.needed)]
  let searches := nodes.filter isSearch |>.filterMap span? |>.map (·.from origin)
  Json.mkObj [("edits", toJson edits), ("searches", toJson searches)]

end Formalize.Tidy
