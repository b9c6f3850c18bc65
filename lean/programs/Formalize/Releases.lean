import Lean
import Std.Internal.UV.System
/-!
What differs between Lean 4.24 and 4.37. No other module names API that one of those releases lacks.

Each `first` takes the first spelling that the toolchain accepts, and the newest comes first. No version is
compared, so nightlies and later releases work for as long as one of the spellings does.
-/
namespace Formalize
open Lean Elab

/-- Lean's own came in 4.26. -/
def String.ofList (chars : List Char) : String := chars.foldl (·.push ·) ""

/-- Less the white space at both ends. Since 4.27, the parts of a string are slices. -/
def trimmed (text : String) : String := by first
  | exact text.trimAscii.toString
  | exact text.trim

def after? (start text : String) : Option String := (text.dropPrefix? start).map toString

/-- Before 4.27, `String.contains` only looks for a character. -/
def occurs (part text : String) : Bool := part.isEmpty || (text.splitOn part).length > 1

def isMetaCode (env : Environment) (name : Name) : Bool := by first
  | exact Lean.isMarkedMeta env name
  | exact Lean.isMeta env name

/-- Not every release has Lean's own. -/
def isInstanceCore (env : Environment) (name : Name) : Bool :=
  (Meta.instanceExtension.getState env).instanceNames.contains name

/-- The names that a binder of `variable` declares. Newer releases give identifiers. -/
def binderNames (binder : Syntax) : Command.CommandElabM (Array Name) := by first
  | exact (·.map Syntax.getId) <$> (Command.getBracketedBinderIds binder : Command.CommandElabM (Array Syntax))
  | exact Command.getBracketedBinderIds binder

/-- The text of a docstring's body, with its closing mark. Newer releases make a node of the two. -/
def commentText (body : Syntax) : String := body.getAtomVal ++ body[0].getAtomVal ++ body[1].getAtomVal

/-- Whether a node is a part of a Verso docstring that can run code. Their kinds are in `Lean.Doc.Syntax` before
4.36, and below `Lean.Doc.Parser` from then on. -/
def isVersoCode (kind : SyntaxNodeKind) : Bool :=
  (`Lean.Doc).isPrefixOf kind && ["role", "codeblock", "directive", "command"].contains kind.getString!

/-- The processor time that this process has used. Searches go by it, so a busy machine finds the same proofs.
The call is internal to Lean, so the clock stands in if it changes. -/
def processorMs : IO Nat := by first
  | exact Std.Internal.UV.System.getrusage >>= fun usage => pure (usage.userTime + usage.systemTime).toNat
  | exact IO.monoMsNow.toIO

end Formalize
