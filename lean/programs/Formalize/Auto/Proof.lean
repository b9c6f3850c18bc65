/-! Writing out a proof that the search found, as a person would lay it out. -/
namespace Formalize.Auto

/-- Lines of tactics, indented relative to the first. -/
abbrev Script := Array String

/-- One of the goals that a tactic left, with its proof. -/
structure Branch where
  tag : String
  /-- Names given to the variables that the tactic introduced. -/
  names : Array String
  script : Script
  deriving Inhabited

def words (items : Array String) : String := " ".intercalate items.toList

def Script.indent (script : Script) : Script := script.map ("  " ++ ·)

def Script.text (script : Script) : String := "\n".intercalate script.toList

def Script.mentions (script : Script) (name : String) : Bool :=
  let spaced := script.text.map fun c => if "()[],⟨⟩.@\n".contains c then ' ' else c
  (spaced.splitOn " ").contains name

def Branch.isNamed (branch : Branch) : Bool := branch.names.any branch.script.mentions

/-- Its script, after naming the variables that the script refers to. -/
def Branch.standalone (branch : Branch) : Script :=
  let names := branch.names.toList.dropWhile (!branch.script.mentions ·)
  let names := names.toArray.map fun name => if branch.script.mentions name then name else "_"
  if names.isEmpty then branch.script else #[s!"rename_i {words names}"] ++ branch.script

def bullet (script : Script) : Script :=
  script.mapIdx fun i line => (if i == 0 then "· " else "  ") ++ line

/-- `alternatives` says that the tactic takes `with | constructor fields => …`. -/
def compose (tactic : String) (alternatives : Bool) (branches : Array Branch) : Script :=
  let first := branches[0]?.getD default
  let steps := (tactic.splitOn "\n").toArray
  let tactic := steps.back!
  steps.pop ++
  if branches.isEmpty then #[tactic]
  else if branches.size > 1 && first.script.size == 1
      && branches.all (fun b => b.script == first.script && !b.isNamed) then
    #[s!"{tactic} <;> {first.script[0]!}"]
  else if branches.size > 1 && !alternatives && branches.all (fun b => b.script == first.script && !b.isNamed) then
    #[tactic, "all_goals"] ++ first.script.indent
  else if alternatives then
    #[s!"{tactic} with"] ++ branches.flatMap fun b =>
      let head := s!"| {words (#[b.tag] ++ b.names)} =>"
      if b.script.size == 1 then #[s!"{head} {b.script[0]!}"] else #[head] ++ b.script.indent
  else if branches.size == 1 && tactic == "ext" && first.isNamed then #[s!"ext {words first.names}"] ++ first.script
  else if branches.size == 1 then #[tactic] ++ first.standalone
  else #[tactic] ++ branches.flatMap (bullet ·.standalone)

end Formalize.Auto
