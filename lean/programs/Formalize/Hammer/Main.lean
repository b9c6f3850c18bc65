import Formalize.Hammer.Numbers
import Formalize.Hammer.Premises
import Formalize.Hammer.Search
/-! The rules, and their costs. -/
namespace Formalize.Hammer
open Lean Meta Auto

def advance (name : Name) (cost : Nat) (offers : View → M (Array Offer)) : Rule := ⟨name, cost, offers, true⟩
def other (name : Name) (cost : Nat) (offers : View → M (Array Offer)) : Rule := ⟨name, cost, offers, false⟩

def rules : Array Rule := #[
  other `immediate 0 immediate, advance `introduction 0 introduction, advance `definitions 0 definitions, other `usual 0 usual,
  advance `unpacking 0 unpacking, advance `substitution 0 substitution,
  other `squares 1 (squares 0), advance `splitting 1 splitting, advance `peeling 1 peeling, advance `listing 1 listing,
  advance `enumeration 1 enumeration, advance `opening 2 opening, advance `absolutes 2 absolutes, advance `witnesses 2 witnesses,
  advance `residues 2 residues, advance `fractions 2 fractions, other `integers 1 integers, other `slower 3 slower,
  advance `induction 3 induction, other `instances 3 (instances false), other `characteristics 3 characteristics,
  advance `bounding 3 bounding, advance `solving 3 solving, other `rewriting 4 rewriting, other `casts 4 casts,
  other `unfolding 4 unfolding, other `simplification 5 simplification, other `denial 5 denial,
  other `instances 5 (instances true), other `squares 5 (squares 1), other `steered 5 steered, other `squares 9 (squares 2),
  -- The library seldom has the lemma for a goal of plain arithmetic.
  (other `premises 4 premises).only (!·.isPlain), (other `library 8 library).only (!·.isPlain),
  (other `premises 12 premises).only (·.isPlain), (other `library 14 library).only (·.isPlain)]

def prove (words : Vocabulary) (goal : MVarId) : M (Except (Array Expr) Proof) := naming goal (bestFirst rules words)

end Formalize.Hammer
