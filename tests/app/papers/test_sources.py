from pathlib import Path

import pypdf
import pytest

from formalize.app.papers import blueprints, reading
from formalize.core.errors import Problem

NOTE = Path(__file__).parent / "note" / "note.tex"


def read(tmp_path, text, name="paper.tex"):
    (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return reading.read(tmp_path / name)


def test_a_note_with_inputs_own_names_and_comments():
    paper = reading.read(NOTE)
    assert [(each.label, each.kind) for each in paper.statements] == [
        ("def:tri", "definition"),
        ("lem:closed", "lemma"),
        ("lem:pair", "lemma"),
        ("def:cubes", "definition"),
        ("thm:cubes", "theorem"),
        ("thm:three", "theorem"),
    ]
    cubes = paper.targets(["Nicomachus"])[0]
    assert (Path(cubes.place).name, cubes.text) == (
        "cubes.tex:9",
        "For every $n$ we have $C_n = T_n^2$.",
    )
    assert cubes.proof.startswith("By induction") and "{lem:pair}" in cubes.proof
    assert len(paper.targets([])) == 2
    assert "earlier draft" not in paper.text
    assert r"\newcommand{\N}" in paper.text


def test_macros_that_stand_for_environments_and_what_is_not_typeset(tmp_path):
    text = r"""\declaretheorem[name=Main Theorem]{main}
\newcommand{\bt}[1]{\begin{main}\label{#1}}\def\et{\end{main}}
\newenvironment{fact}[1][x]{\begin{lemma}[#1]}{\end{lemma}}
\iffalse \begin{theorem} $a \iff b$ \end{theorem} \fi
\begin{verbatim} \begin{theorem} 100% \end{verbatim} \verb|\begin{theorem}|
\bt{a} 50\% of $[0, 1)$ \begin{equation}\label{eq} x \end{equation} \et
\begin{fact}[Named] y \end{fact}
\begin{proof}[Proof of \ref{a}] late \end{proof}
"""
    for saved in (text, text.replace("\n", "\r\n").encode("utf-8-sig")):
        first, second = read(tmp_path, saved).statements
        assert (first.label, first.kind, first.place[-2:], first.proof) == ("a", "theorem", ":6", "late")
        assert first.text.startswith(r"50\% of $[0, 1)$")
        assert (second.label, second.title, second.text, second.proof) == ("lemma-1", "Named", "y", "")


def test_markdown_and_pdf(tmp_path):
    text = "# Note\n\nTheorem provers are nice.\n\n**Lemma 1.** a\n\n*Proof.* b\n\n```\n**Theorem 9.** code\n```\n\n## Theorem 2 (Main)\n\nc\n"
    lemma, theorem = read(tmp_path, text, "paper.md").statements
    assert (lemma.label, lemma.text, lemma.proof[:10]) == ("lemma-1", "**Lemma 1.** a", "*Proof.* b")
    assert (theorem.label, theorem.title, theorem.place[-3:]) == ("theorem-2", "Main", ":13")
    writer = pypdf.PdfWriter()
    writer.add_blank_page(100, 100)
    writer.write(tmp_path / "paper.pdf")
    assert reading.read(tmp_path / "paper.pdf").pages == 1


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("no statements", r"paper.tex:1: it has no theorem"),
        ("\n\\input{gone}", r"paper.tex:2: .*gone.tex, which does not exist"),
        ("\\input{paper}", r"paper.tex:1: .*without end"),
        ("\n\\begin{theorem} x", r"paper.tex:2: this theorem is never ended"),
        (
            "\\begin{lemma}\\label{a}\\uses{b}\\end{lemma}\\begin{lemma}\\label{b}\\uses{a}\\end{lemma}",
            r"paper.tex:1: .*cycle",
        ),
        ("\\begin{lemma}\\label{a}\\end{lemma}\n" * 2, r"paper.tex:2: .*paper.tex:1 has the label `a` too"),
        pytest.param("x" * 400_001, r"paper.tex:1: .*limit", id="long"),
    ],
)
def test_bad_input_names_the_file_and_the_line(tmp_path, text, told):
    with pytest.raises(Problem, match=told):
        paper = read(tmp_path, text)
        paper.targets([])
        blueprints.graph(paper)


def test_markdown_heads_as_people_write_them(tmp_path):
    parts = [
        "**Theorem 1.1.** a",
        "**Theorem 1.2** b",
        "Theorem 1.1 says that this is no statement.",
        "**Lemma 3** (Name) c",
        "**Remark.** An aside.",
        "*Proof.* of c",
        "**Lemma A.1 [f(x)].** d",
        "**Proof of Theorem 1.1.** of a",
        "Proof-carrying code is no proof.",
        "## 2. Theorem 3: The bound",
        "**Main Theorem.** e",
        "__Theorem 4'.__ f",
        "**Theorem 4 (on f(x)).** g",
        "**Lemma 3.** again",
    ]
    for ending in ("\n", "\r\n", "\r"):
        found = read(tmp_path, (2 * ending).join(parts), "paper.md").statements
        assert [(each.label, each.title) for each in found] == [
            ("theorem-1.1", ""),
            ("theorem-1.2", ""),
            ("lemma-3", "Name"),
            ("lemma-A.1", "f(x)"),
            ("theorem-3", "The bound"),
            ("theorem-4-2", ""),
            ("theorem-4'", ""),
            ("theorem-4", "on f(x)"),
            ("lemma-3-2", ""),
        ]
        assert (found[2].text, found[2].proof, found[3].proof) == (parts[3], parts[5], "")
        assert found[0].proof.startswith(parts[7])


def test_latex_of_common_packages(tmp_path):
    text = r"""\newtheorem{rem}{Remark}
\begin{restatable}[Named]{theorem}{again}\label{a} x \end{restatable}
\begin{rem} aside \end{rem}
\begin{proof} of a \end{proof}
\begin{Lemma}\label[lemma]{b} \url{a%20b} y \end{Lemma}
"""
    first, remark, second = read(tmp_path, text).statements
    assert (first.label, first.kind, first.title, first.text) == ("a", "theorem", "Named", "x")
    assert (first.proof, remark.proof) == ("of a", "")
    assert (second.label, second.kind, second.text) == ("b", "lemma", r"\url{a%20b} y")
