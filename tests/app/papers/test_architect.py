"""LeanArchitect itself. `LEAN_ARCHITECT` is the folder of a built copy."""

import os

import pytest

PACKAGE = os.environ.get("LEAN_ARCHITECT")
pytestmark = pytest.mark.skipif(not PACKAGE, reason="LEAN_ARCHITECT is not set")

BASE = """
import Architect
@[blueprint "def:twice" (statement := /-- The double of $n$. -/)]
def twice (n : Nat) := n + n
@[blueprint "lem:pair"] theorem left : 1 = 1 := rfl
@[blueprint "lem:pair"] theorem right : 2 = 2 := rfl
@[blueprint] theorem unlabelled : 3 = 3 := rfl
theorem informal : 4 = 4 := rfl
"""
MAIN = """
import P.Base
namespace N
@[blueprint "lem:step"]
theorem step (n : Nat) : twice n = 2 * n := by sorry_using []
@[blueprint "lem:spare"] theorem spare : 5 = 5 := rfl
@[blueprint "thm:even" (statement := /-- Twice is even. -/) (proof := /-- Rewrite. -/)
  (uses := ["unlabelled", "lem:in-latex"])
  (proofUses := ["lem:step", "lem:pair", -right, spare, -"lem:spare", "lem:nowhere"]) (title := "lem:spare")]
theorem even (n : Nat) : twice n % 2 = 0 := by sorry
@[blueprint]
theorem last : twice 4 % 2 = 0 := by
  /-- Specialise. -/
  sorry_using [even]
end N
"""


def test_labels_lead_to_their_declarations(project, lake):
    project.lake(Base=BASE, Main=MAIN)
    lakefile = project.read("lakefile.toml")
    project.write("lakefile.toml", f'{lakefile}\n[[require]]\nname = "LeanArchitect"\npath = "{PACKAGE}"\n')
    project.write("blueprint/src/content.tex", r"\begin{lemma}\label{lem:in-latex}\lean{informal}\end{lemma}")
    lake(project.root, "build")
    project.run("init")
    nodes = project.status().nodes
    assert set(nodes["N.even"]["uses"]) == {"twice", "N.step", "left", "unlabelled", "informal"}
    assert set(nodes["N.last"]["uses"]) == {"twice", "N.even"}
    assert "Twice is even." in project.run("export", "--format", "html").out
    project.run("prove", "--model", "none")
    assert "sorry" not in project.read("P/Main.lean")
