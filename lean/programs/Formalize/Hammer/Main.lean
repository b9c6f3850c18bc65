import Formalize.Hammer.Algebraic
import Formalize.Hammer.Invariant
import Formalize.Hammer.Numbers
import Formalize.Hammer.Premises
import Formalize.Hammer.Search
/-! The rules, and their costs. -/
namespace Formalize.Hammer
open Lean Meta Auto

def advance (name : Name) (cost : Nat) (offers : View → M (Array Offer)) : Rule := { name, cost, offers, advances := true }
def other (name : Name) (cost : Nat) (offers : View → M (Array Offer)) : Rule := { name, cost, offers, advances := false }

/-- The rule at its own cost where the test holds, and at `otherwise` elsewhere. -/
def Rule.favoured (rule : Rule) (test : View → Bool) (otherwise : Nat) : Array Rule :=
  #[rule.only test, { rule with cost := otherwise }.only (!test ·)]

/-- In this order, since the first that commits to a move shuts out the others. -/
def first : Array Rule := #[
  other `immediate 0 immediate, advance `introduction 0 introduction, advance `definitions 0 definitions,
  advance `preservation 0 preservation, advance `recursion 0 recursion, (other `usual 0 usual).only (·.isRoot),
  advance `unpacking 0 unpacking, advance `substitution 0 substitution, advance `updating 0 updating, advance `members 0 members,
  advance `remainder 0 remainder,
  (other `usual 0 usual).only (!·.isRoot), advance `ending 0 ending]

def logic : Array Rule := #[
  advance `splitting 1 splitting, advance `opening 2 opening, advance `witnesses 2 witnesses, other `slower 3 slower,
  other `instances 3 (instances false), other `rewriting 4 rewriting, advance `containers 3 containers, advance `flags 1 flags, advance `choosing 2 choosing,
  other `simplification 5 simplification, other `denial 5 denial, other `instances 5 (instances true), other `steered 5 steered]

def numbers : Array Rule := #[
  other `squares 1 (squares 0), advance `peeling 1 peeling, advance `listing 1 listing, advance `enumeration 1 enumeration,
  other `integers 1 integers, advance `absolutes 2 absolutes, advance `residues 2 residues, advance `fractions 2 fractions,
  advance `induction 3 induction, other `characteristics 3 characteristics, advance `bounding 3 bounding, advance `solving 3 solving,
  (other `rationals 1 rationals).only (·.isRoot), advance `commonDivisors 1 commonDivisors, advance `cancellation 2 cancellation, other `expansion 2 expansion,
  advance `expanding 1 expanding, advance `differences 3 differences, advance `generalising 4 generalising, other `casts 4 casts, other `squares 5 (squares 1), other `squares 9 (squares 2)]

def programs : Array Rule := #[
  advance `abstracting 0 abstracting, advance `unwrapping 0 unwrapping, advance `folding 0 folding, advance `branching 0 branching, other `stepping 0 stepping, other `grounding 0 grounding, advance `indexing 1 indexing, other `rewording 1 rewording,
  advance `closedForms 3 closedForms,
  (advance `invariants 2 (invariants 4)).only (·.isFolded)] ++ (advance `invariants 0 (invariants 1)).favoured (·.isFolded) 4

/-- Other theorems seldom help with a goal of plain arithmetic. -/
def theorems : Array Rule := #[other `known 5 (known true), other `consequences 3 consequences, (advance `descending 4 descending).only (fun v => v.isRoot && !v.isPlain),
    (other `premises 1 (premises true)).only (·.history.head?.any [`descending, `normalForm].contains), advance `normalForm 1 normalForm,
    advance `spelling 2 spelling,
    (other `combined 2 combined).only (!·.isPlain), (other `premises 2 (premises false)).only (!·.isPlain)]
  ++ #[(other `known 1 (known false), 7), ({ other `analogy 1 analogy with verbatim := true }, 9), (other `unfolding 2 unfolding, 4), (other `premises 4 (premises true), 12),
    (other `library 9 library, 14)].flatMap fun (rule, otherwise) => rule.favoured (!·.isPlain) otherwise

def rules : Array Rule := first ++ numbers ++ programs ++ logic ++ theorems

def prove (words : Vocabulary) (goal : MVarId) : M (Except (Array Expr) Proof) := naming goal (bestFirst rules words)

end Formalize.Hammer
