import Formalize.Judge.Doubts
import Formalize.Protocol
/-! The audit's search for misstated theorems -/
namespace Formalize.Features
open Lean

/-- The hypotheses that a theorem does not need, and whether they contradict each other. -/
def doubts (own : Name → Bool) (info : TheoremVal) : MetaM (Array String × Bool) :=
  return (← Judge.needless info, ← Judge.isVacuous own info)

end Formalize.Features
