import Formalize.Judge.Native
import Formalize.Protocol
/-! The audit of `native_decide` -/
namespace Formalize.Features
open Lean

def claimHolds (own : Name → Bool) (equations : Name → Option ConstantInfo) (info : ConstantInfo) : MetaM Bool :=
  Judge.claimHolds own equations info

end Formalize.Features
