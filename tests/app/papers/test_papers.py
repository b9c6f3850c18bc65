import re
import subprocess
import sys
from pathlib import Path

import pypdf
from keyboard import at_dashboard
from loopback import calls, says

from formalize.app.papers import blueprints, latex

PAPER = r"""
\begin{definition}\label{d} The double of $n$ is $n + n$. \end{definition}
\begin{theorem}\label{a} If $0 < n$ then $n$ is less than its double. \end{theorem}
\begin{theorem}\label{b} So $1$ is less than its double. \end{theorem}
"""
YES = calls("answer", reason="They agree.", yes=True)


def entry(lean, source="", *uses, sketch="Arithmetic."):
    return {
        "lean": lean,
        "prose": "As in the paper.",
        "sketch": sketch * lean.startswith("theorem"),
        "uses": list(uses),
        "source": source,
    }


def test_review_probes_approval_and_extension(project, model):
    project.write("paper.tex", PAPER)
    double, right = (
        entry("def double (n : Nat) : Nat := n + n", "d"),
        entry("theorem grows (n : Nat) (h : 0 < n) : n < double n", "a"),
    )
    drafts = [
        [double, entry(right["lean"], "d")],
        [double, entry("theorem grows (n : Nat) : n < double n", "a")],
        [
            entry("def double (n : Nat) : Nat := 7", "d"),
            entry("theorem grows (n : Nat) (h : n < 0) : n - 1 < double n", "a"),
        ],
        [double, entry("theorem grows (n : Nat) (h : 0 < n) : n ≤ double n", "a")],
        [double, entry("theorem spare : ∃ r : Nat, r * r = 1522756"), right | {"uses": ["spare"]}],
        [entry("theorem one : 1 < double 1", "b", sketch="By `grows`.")],
        [entry("theorem one : 1 < double 1", "b", "grows")],
    ]

    def answer(request):
        if request.role == "blueprinter":
            entries = drafts.pop(0)
            gaps = [{"node": "spare", "explanation": "The paper skips this."}] if len(entries) == 3 else []
            return calls(
                "submit_blueprint", entries=entries, targets=[entries[-1]["lean"].split()[1]], gaps=gaps
            )
        if request.role == "translator":
            return says("A literal reading.")
        probes = request.opening.partition("## The probes")[2].strip()
        return YES if probes in ("", "They found nothing.") else calls("answer", reason=probes, yes=False)

    model.answer = answer
    shown = project.run("plan", "--paper", "paper.tex", "--target", "a").out
    told = [request.last for request in model.asked("blueprinter")[1:]]
    assert "wrong keyword for `d`" in told[0]
    assert "It is false for n = 0" in told[1]
    assert all(sign in told[2] for sign in ("`double`: It ignores its argument `n`", "vacuous", "stops at 0"))
    assert "holds without its hypotheses" in told[3]
    blind = model.asked("translator")[-1].opening
    assert "theorem claim (n : Nat)" in blind
    assert "paper" not in blind
    assert "A literal reading." in model.asked("reviewer")[-1].opening
    assert "a, paper.tex:2" in shown
    assert "formalize_paper" not in project.read("Paper/Paper.lean")

    assert "waits for `formalize approve`" in project.run("prove", code=1).out
    assert "sorry" in project.read("Paper/Paper.lean")
    project.run("approve", "grows")
    project.run("plan", "--paper", "paper.tex", "--unattended")
    assert "cites `grows`, which is not among its `uses`" in model.asked("blueprinter")[-1].last
    out = project.run("prove").out
    assert "PASS: 2 of 2" in out
    assert "theorem spare" not in project.read("Paper/Paper.lean")
    assert "The paper skips this." in project.run("audit").out
    assert "No person reviewed the statements of one," in out


async def test_a_large_paper_spreads_over_modules_and_is_approved_in_the_dashboard(
    project, model, monkeypatch
):
    project.write("long.md", "\n\n".join(f"**Theorem 1.{n}.** $c_{n} = {n}$." for n in range(1, 8)))
    # With the six targets of the first batch, these fill a module.
    project.lake(
        Long="".join(f"def c{n} : Nat := {n}\n" for n in range(1, 55)), Long2=(own := "import P.Long\n")
    )
    theorems = [entry(f"theorem t{n} : c{n} = {n}", f"theorem-1.{n}") for n in range(1, 8)]
    batches = [theorems[:6], theorems[6:]]

    def answer(request):
        if request.role == "blueprinter":
            entries = batches.pop(0)
            targets = [each["lean"].split()[1] for each in entries]
            return calls("submit_blueprint", entries=entries, targets=targets)
        return says("A literal reading.") if request.role == "translator" else YES

    model.answer = answer
    assert "7 targets stated" in project.run("plan", "--paper", "long.md").out
    assert "theorem t7" not in project.read("P/Long.lean")
    assert project.read("P/Long2.lean") == own
    assert re.match(r"(?s)import P.Long .*theorem t7", project.read("P/Long3.lean"))
    assert "stated already" in project.run("plan", "--paper", project.root / "long.md").out

    async with at_dashboard(project, monkeypatch, ".", start=True, model="none") as at:
        await at.select("t1")
        await at.press("R")
        await at.until(lambda: len(at.feed.proposals) == 6)
        await at.select("t7")
        await at.press("o")
        await at.apply("Theorem 1.7", "theorem t7 : c7 = 7")
        await at.becomes(t7="proved")
        assert [each.node for each in at.feed.proposals] == ["t2", "t3", "t4", "t5", "t6"]
        await at.sees("To take it back, use drop")
        # Undoing a rejection asks for the review again, and dropping a target withdraws it.
        await at.press("z")
        await at.apply("dropped the target t1")
        await at.select("t2")
        await at.press("X")
        await at.until(lambda: {each.node for each in at.feed.proposals} == {"t1", "t3", "t4", "t5", "t6"})
    assert project.read("P/Long.lean").count("sorry") == 6


def test_bad_papers_change_nothing_and_a_pdf_goes_as_a_document(project, model):
    project.write("empty.tex", "Nothing.")
    assert "no theorem" in project.run("plan", "--paper", "empty.tex", code=2).err
    assert [path.name for path in project.root.iterdir()] == ["empty.tex"]
    writer = pypdf.PdfWriter()
    writer.add_blank_page(100, 100)
    writer.write(project.root / "scan.pdf")
    missing = [{"source": "Theorem 1, page 1", "prerequisite": "class field theory"}]
    model.answer = lambda _: calls("submit_blueprint", entries=[], targets=[], missing=missing)
    assert "The library lacks: class field theory" in project.run("plan", "--paper", "scan.pdf", code=1).err
    assert model.requests[0].body["messages"][0]["content"][0]["source"]["media_type"] == "application/pdf"
    assert project.read("Paper/Scan.lean") == ""
    project.write("lakefile.toml", 'name = "tool"\n[[lean_exe]]\nname = "Main"\n')
    project.write("Main.lean", "def main : IO Unit := pure ()\n")
    assert "no `lean_lib`" in project.run("plan", "--paper", "scan.pdf", code=2).err


# Stands in for LeanArchitect, with the syntax that it documents. `test_architect.py` has the real package.
ARCHITECT = """
import Lean
syntax used := "-"? (ident <|> str)
syntax usedList := "[" used,* "]"
syntax setting := ident " := " (docComment <|> usedList)
syntax (name := blueprint) "blueprint" (str)? ("(" setting ")")* : attr
initialize Lean.registerBuiltinAttribute { name := `blueprint, descr := "", add := fun _ _ _ => pure () }
def Architect.getLeanNamesOfLatexLabel (_ : Lean.Environment) (label : String) : Array Lean.Name :=
  if label == "lem:other" then #[`other] else #[]
macro "sorry_using" "[" ident,* "]" : tactic => `(tactic| sorry)
macro "sorry_using" "[" ident,* "]" : term => `(sorry)
"""
GUIDED = """
import P.Architect
def twice (n : Nat) := n + n
theorem step (n : Nat) : twice n = 2 * n := sorry_using []
theorem other : 1 = 1 := rfl
@[blueprint "l" (statement := /-- Twice is even. -/) (proof := /-- Rewrite. -/) (proofUses := ["lem:other"])]
theorem even (n : Nat) : twice n % 2 = 0 := by
  sorry_using [step]
theorem «top & 100%» : twice 2 % 2 = 0 := by sorry
theorem last : twice 4 % 2 = 0 := by sorry
"""
LATEX = r"""
\begin{lemma}\label{even}\lean{even, Nat.mul_mod_right} Even. \end{lemma}
\begin{lemma}\label{unstated}\uses{even} A step with no Lean yet. \end{lemma}
\begin{theorem}\label{last}\lean{last} Four doubled is even. \end{theorem}
\begin{proof}\uses{unstated, renamed} Specialise. \end{proof}
\input{../print/generated.bbl}
"""


def test_existing_blueprints_are_read_and_the_export_builds_with_leanblueprint(project):
    project.lake(Architect=ARCHITECT, A=GUIDED)
    project.write("blueprint/src/content.tex", LATEX.replace("mul_mod_right", "no_such"))
    assert "content.tex:1: `\\lean` names `Nat.no_such`" in project.run("init", code=2).err
    assert not (project.root / ".formalize").exists()
    project.write("blueprint/src/content.tex", LATEX)
    told = project.run("init").err
    assert "3 statements and 2 edges from content.tex, which guide 2 declarations" in told
    assert "content.tex:4: `\\uses` names `renamed`" in told and "content.tex:5: `\\input" in told
    nodes = project.status().nodes
    assert (set(nodes["even"]["uses"]), nodes["last"]["uses"]) == (
        {"twice", "step", "other"},
        ["twice", "even"],
    )
    assert (nodes["even"]["target"], nodes["last"]["target"]) == (False, True)
    page = project.run("export", "--format", "html").out
    assert all(prose in page for prose in ("Twice is even.", "Four doubled is even.", "<svg"))
    project.run("prove", "--only", "step", "--only", "P/Architect.lean")
    assert "sorry_using []" not in project.read("P/A.lean")
    assert '"step" -> "even";' in project.run("export", "--format", "dot").out

    assert (
        "left alone" in project.run("export", "--format", "leanblueprint", "-o", "blueprint/src", code=2).err
    )
    project.run("export", "--format", "leanblueprint", "-o", "out/src")
    content = project.read("out/src/content.tex")
    proofs = [proof.partition("\\end{proof}")[0] for proof in content.split("\\begin{proof}")[1:]]
    assert ["\\leanok" in proof for proof in proofs] == [True, True, False, False, False]
    assert ("even", "step") in blueprints.graph(latex.read(project.root / "out/src/web.tex")).edges
    plastex = [Path(sys.executable).with_name("plastex"), "-c", "plastex.cfg", "web.tex"]
    done = subprocess.run(plastex, cwd=project.root / "out/src", capture_output=True, text=True)
    assert done.returncode == 0 and "ERROR" not in done.stderr + done.stdout, done.stderr
    assert "step" in project.read("out/web/dep_graph_document.html")
