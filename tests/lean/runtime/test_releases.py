"""Syntax that other releases of Lean make is recognised too."""

import subprocess

from formalize.lean.runtime import executables

CLAIMS = """
open Lean Formalize
#guard [`Lean.Doc.Syntax.role, `Lean.Doc.Parser.Inline.role, `Lean.Doc.Parser.Block.directive].all isVersoCode
#guard ![`Lean.Doc.Parser.Inline.text, `command, .anonymous].any isVersoCode
#guard [mkAtom "a -/", mkNullNode #[mkAtom "a ", mkAtom "-/"]].all (commentText · == "a -/")
#guard occurs "b c" (trimmed " ab c ") && !occurs " a" (trimmed " ab c ") && after? "a" "ab" == some "b"
"""


def test_both_spellings_are_known(launcher):
    text = executables.sources()["Formalize/Releases"] + CLAIMS
    done = subprocess.run(
        [launcher.toolchain.program("lean"), "--stdin"], input=text, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stdout
