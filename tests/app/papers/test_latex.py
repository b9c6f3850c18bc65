"""Which statements a LaTeX source typesets."""

import logging
import time

import pytest

from formalize.app.papers import blueprints, latex, reading
from formalize.core.errors import Problem

YES = r"\begin{theorem}\label{yes}Kept.\end{theorem}"
NO = r"\begin{theorem}\label{no}Withdrawn.\end{theorem}"


def read(folder, body, preamble="", **files):
    """`parts__a_tex` is the file parts/a.tex."""
    text = rf"\documentclass{{article}}\newtheorem{{theorem}}{{Theorem}}{preamble}" + "\n\\begin{document}\n"
    for name, content in (files | {"main_tex": f"{text}{body}\n\\end{{document}}\n"}).items():
        path = folder / ".".join(name.replace("__", "/").rsplit("_", 1))
        path.parent.mkdir(parents=True, exist_ok=True)
        content = content.replace("YES", YES).replace("NO", NO) if isinstance(content, str) else content
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return reading.read(folder / "main.tex")


def labels(paper):
    return [each.label for each in paper.statements]


# A preamble, and a body of which LaTeX typesets YES and not NO.
CHOICES = [
    ("", r"\iffalse $a \iff b$ \iftrue NO\else NO\fi \else YES\fi"),
    ("", "\\iffalse % \\fi\nNO\\fi YES"),
    ("", r"\if01 NO\fi \if11 YES\fi"),
    ("", r"\iffalse \newif\ifold NO\fi YES"),
    ("", r"\ifcase 1 NO\or YES\or NO\else NO\fi"),
    ("", r"\unless\ifodd 3 NO\else YES\fi"),
    ("", r"\ifdefined\full NO\else YES\fi"),
    (r"\def\full{}", r"\ifx\full\undefined NO\else YES\fi"),
    (r"\def\a{x}\newcommand{\b}{x}", r"\ifx\a\b YES\else NO\fi"),
    (r"\let\version=y", r"\ifx\version y YES\else NO\fi"),
    (r"\newcommand{\blind}{1}", r"\if1\blind YES\fi \if0\blind NO\fi"),
    (r"\def\version{2}", r"\ifnum\version>1 YES\else NO\fi"),
    (r"\newcount\full \full=1", r"\ifnum\full=1 YES\else NO\fi"),
    (r"\newcounter{v}\setcounter{v}{2}", r"\ifnum\value{v}=2 YES\else NO\fi"),
    (r"\let\ifshort\iffalse", r"\ifshort NO\else YES\fi"),
    (r"\newif\iflong {\longtrue}", r"\iflong NO\else YES\fi"),
    (r"\newif\iflong {\global\longtrue}", r"\iflong YES\else NO\fi"),
    (r"\newif\iflong \newcommand{\full}{\longtrue}\AtBeginDocument{\full}", r"\iflong YES\else NO\fi"),
    (r"\newif\iflong \newcommand{\pick}[2]{\iflong#1\else#2\fi}", r"\pick{NO}{YES}"),
    (r"\def\a{1}\edef\b{\a}\def\a{0}", r"\if\b1 YES\else NO\fi"),
    (r"\makeatletter\@ifundefined{full}{\def\v{0}}{\def\v{1}}\makeatother", r"\if\v1 NO\else YES\fi"),
    (r"\newboolean{long}\setboolean{long}{true}", r"\ifthenelse{\boolean{long}}{YES}{NO}"),
    (r"\def\v{b}", r"\ifthenelse{\equal{\v}{a} \or \( 1 < 2 \and \not 1 = 1 \)}{NO}{YES}"),
    (r"\newtoggle{long}\toggletrue{long}\newbool{old}", r"\iftoggle{long}{YES}{NO}\ifbool{old}{NO}{}"),
    ("", r"\IfFileExists{absent.tex}{NO}{YES}"),
    (r"\newcommand{\hide}[1]{}", r"\hide{NO}YES"),
    (r"\newcommand{\comment}[1]{}", r"\comment{NO}YES"),
    (r"\makeatletter\newcommand{\hide}[1]{\@bsphack\@esphack}\makeatother", r"\hide{NO}YES"),
    (r"\long\def\hide#1\endhide{}", r"\hide NO\endhide YES"),
    (r"\newcommand{\unused}{NO}\newcommand{\main}{YES}", r"\main"),
    ("", r"\begin{comment} { NO\end{comment} YES"),
    (r"\excludecomment{short}\includecomment{long}", r"\begin{short}NO\end{short}\begin{long}YES\end{long}"),
    (r"\newenvironment{old}{\comment}{\endcomment}", r"\begin{old}NO\end{old}YES"),
    (r"\newenvironment{old}{\setbox0\vbox\bgroup}{\egroup}", r"\begin{old}NO\end{old}YES"),
    (r"\newcommand{\note}[1]{\comment{#1}}", r"\begin{center}\note{a}YES\end{center}"),
    (r"\NewEnviron{old}{}\NewEnviron{new}{\BODY}", r"\begin{old}NO\end{old}\begin{new}YES\end{new}"),
    (r"\NewDocumentEnvironment{old}{+b}{}{}", r"\begin{old}NO\end{old}YES"),
    (r"\NewDocumentCommand{\pick}{s o m m}{\IfBooleanTF{#1}{\IfValueT{#2}{#3}}{#4}}", r"\pick*[a]{YES}{NO}"),
    (r"\lstnewenvironment{code}{}{}", r"\begin{code}NO\end{code}\lstinline|NO|YES"),
    (r"\let\oldsection\section\renewcommand{\section}[1]{\oldsection{#1}\label{#1}}", r"\section{A}YES"),
    ("", r"$\ifdir$ \iffalse $\ifdir$ NO\fi YES"),
    (r"\excludeversion{a}\includeversion{b}", r"\processifversion{a}{NO}\processifversion{b}{YES}"),
    (r"\usepackage{changes}", r"\deleted[id=A]{NO}\replaced{YES}{NO}"),
    ("", r"YES\end{document} NO"),
]


@pytest.mark.parametrize(("preamble", "body"), CHOICES)
def test_only_what_is_typeset_is_read(tmp_path, preamble, body):
    paper = read(tmp_path, body, preamble)
    assert [(each.label, each.text) for each in paper.statements] == [("yes", "Kept.")]
    assert "Withdrawn" not in paper.text.partition(r"\begin{document}")[2] or "lstinline" in body


# A preamble, and a body with the lemma `a`, titled `T`, that says `x`.
FORMS = [
    (r"\newtheorem{l}[theorem]{Lemme}", r"\begin {l}% note" + "\n[T]\\label{a}x\\end {l}"),
    (r"\newtheorem{l}{\protect\name}\providecommand{\name}{Key Lemma}", r"\begin{l}[T\label{a}]x\end{l}"),
    (r"\spnewtheorem*{l}{Lemma}{\bf}{\it}", r"\begin{l}[T]\begin{center}\label{a}\end{center}x\end{l}"),
    (r"\declaretheorem[name=Lemma]{k,l}", r"\begin{l}[name=T, label=a]x\end{l}"),
    (r"\newtheoremrep{l}{Lemma}", r"\begin{lrep}[T]\label{a}x\end{lrep}"),
    (r"\newtcbtheorem[auto counter]{l}{Lemma}{colback=red}{}", r"\begin{l}{T}{a}x\end{l}"),
    (r"\def\declare#1#2{\newtheorem{#1}{#2}}\declare{l}{Lemma}", r"\begin{l}[T]\label{a}x\end{l}"),
    (r"\newcommand{\l}[3][T]{\begin{lemma}[#1]\label{#2}#3\end{lemma}}", r"\l{a}{x}"),
    (
        r"\newtheorem{i}{Lemma}\newenvironment{l}[1]{\def\thei{#1}\i}{\endi}",
        r"\begin{l}{7}[T]\label{a}x\end{l}",
    ),
    (r"\newenvironment{l}{\par\noindent\textbf{Lemma.}\itshape}{\par}", r"\begin{l}[T]\label{a}x\end{l}"),
    (r"\NewDocumentEnvironment{l}{O{T}m}{\begin{lemma}[#1]}{\label{#2}\end{lemma}}", r"\begin{l}{a}x\end{l}"),
    (
        r"\newtheorem{l}{Lemma}\let\old\l\let\endold\endl\renewenvironment{l}{\old}{\endold}",
        r"\def\name{a}\begin{l}[T]\label{\name}x\end{l}",
    ),
]


@pytest.mark.parametrize(("preamble", "body"), FORMS)
def test_a_statement_under_any_name(tmp_path, preamble, body):
    paper = read(tmp_path, body + r"\begin{proof}p\end{proof}", preamble)
    (found,) = paper.statements
    assert (found.label, found.kind, found.title, found.proof) == ("a", "lemma", "T", "p")
    assert (found.text.removeprefix(r"\begin{center}\end{center}"), found.place[-11:]) == ("x", "/main.tex:3")
    assert paper.warnings == ()


def test_the_text_stays_as_the_author_wrote_it(tmp_path):
    text = "If $\\Gamma \\proves{} \\N$ and é~$x^{2}_i \\le y$,\n\\emph{then} 5\\% \\\\ hold.\n\nSo $[0, 1)$ by \\ref{a}."
    package = r"\RequirePackage{amsmath}\newcommand{\N}{\mathbb{N}}\def\emph#1{\@it{#1}}\def\[{\begin{x}}\def\ref#1{}"
    preamble = r"\usepackage{own}\newcommand{\proves}{\vdash}"
    body = f"\\begin{{theorem}}[On $[0, 1)$] {text} \\[ z \\]% private\n\\end{{theorem}}"
    paper = read(tmp_path, body, preamble, own_sty=package)
    assert (paper.statements[0].text, paper.statements[0].title) == (text + r" \[ z \]", "On $[0, 1)$")
    assert r"\newcommand{\N}{\mathbb{N}}" in paper.text and r"\newcommand{\proves}{\vdash}" in paper.text
    assert "private" not in paper.text and "@" not in paper.text


def test_files_and_their_options(tmp_path):
    def lemma(label):
        return rf"\begin{{lemma}}\label{{{label}}}\end{{lemma}}"

    paper = read(
        tmp_path,
        r"\subimport{parts/}{a}\input d \subfile{e}\def\part#1{\the\page\include{#1.tex}}\part{f}\iflong YES\fi\ifold NO\fi",
        r"\usepackage[long]{own}",
        own_sty=r"\newif\iflong\newif\ifold\DeclareOption{long}{\longtrue}\DeclareOption{old}{\oldtrue}"
        r"\ProcessOptions\def\again{\iftrue\fi\again}\again\newcommand{\broken}{",
        parts__a_tex=lemma("a") + r"\input{b}\subimport{deep/}{c}",
        parts__b_tex=lemma("b"),
        parts__deep__c_tex=lemma("c"),
        d_tex="\\endinput" + lemma("d") + "\nNO",
        e_tex=r"\documentclass[main]{subfiles}\begin{document}" + lemma("e") + r"\end{document}NO",
        f_tex=("\ufeff%\r" + lemma("f")).encode(),
    )
    assert labels(paper) == [*"abcdef", "yes"]
    assert paper.statements[5].place.endswith("f.tex:2")


def test_what_was_not_read_is_reported(tmp_path):
    body = r"""\iffalse NO\fi
\begin{mainthm}A.\end{mainthm}
\noindent{\bf Theorem 3.} B.
\ifjournal NO\fi
% NO
\verb|NO| YES YES
\begin{stmt}C.\end{stmt} \begin{proof}\end{proof} \begin{center}\end{center} \begin{proof}\end{proof}
\newcommand{\unused}{NO}"""
    paper = read(tmp_path, body, r"\input{xy}")
    told = [
        r"main.tex:1: `\input{xy}` is not read",
        r"main.tex:6: `\ifjournal` is not defined",
        "main.tex:4: `mainthm` looks like a theorem and was not read",
        "main.tex:9: `stmt` looks like a theorem and was not read",
        "main.tex:3 (and 6, 10): left out 3 statements",
        "main.tex:5: this looks like a theorem's heading",
        "main.tex:8 has the same label, so this one is `yes-2`",
    ]
    assert [each in warning for each, warning in zip(told, paper.warnings, strict=True)] == [True] * len(told)
    assert [each.label for each in paper.targets(["yes-2"])] == ["yes-2"]


def test_bytes_that_are_not_utf_8(tmp_path):
    assert read(tmp_path, r"\input{a}", a_tex=b"% Erd\xf6s\n" + YES.encode()).targets([])[0].text == "Kept."
    for saved in (YES.replace("Kept", "2 × 2").encode("cp1252"), YES.encode("utf-16")):
        with pytest.raises(Problem, match=r"a\.tex:1.* not UTF-8"):
            read(tmp_path, r"\input{a}", a_tex=saved).targets([])


def test_a_paper_runs_nothing_and_reads_only_latex_of_its_folder(tmp_path, monkeypatch):
    folder, ran = tmp_path / "paper", tmp_path / "ran"
    folder.mkdir()
    for name in ("secret.tex", "secret.sty", "paper/.env"):
        (tmp_path / name).write_text(r"\newcommand{\key}{hunter2}")
    (folder / "link.tex").symlink_to(tmp_path / "secret.tex")
    (folder / "inner.tex").symlink_to(folder / ".env")
    (folder / "up").symlink_to(tmp_path)
    (folder / "kpsewhich").write_text(f"#!/bin/sh\n: > {ran}\n")
    (folder / "kpsewhich").chmod(0o755)
    monkeypatch.setenv("PATH", str(folder))
    monkeypatch.chdir(folder)
    monkeypatch.syspath_prepend(folder)
    names = ["../secret", tmp_path / "secret.tex", "link", "inner", "up/secret", ".env"]
    body = "\n".join(rf"\input{{{name}}}" for name in names)
    body += rf"\import{{../}}{{secret}}\immediate\write18{{touch {ran}}}\openout1={ran} YES"
    paper = read(
        folder,
        body,
        r"\usepackage{own,../secret}",
        own_py=f"open({str(ran)!r}, 'w')",
        plastex_cfg="[general]\nplugins=own\npackages-dirs=.",
    )
    assert labels(paper) == ["yes"] and "hunter2" not in paper.text and not ran.exists()
    assert sum("is not read: the file" in each for each in paper.warnings) == len(names) + 2
    with pytest.raises(Problem, match="link that leads out of its folder"):
        reading.read(folder / "link.tex")
    assert type(logging.getLogger("made after plasTeX was imported")) is logging.Logger


@pytest.mark.parametrize(
    ("body", "told"),
    [
        (r"\def\a{\iftrue\fi\a}\a", "macros expand without end"),
        (r"\def\a#1{\iftrue\fi\a{#1#1}}\a{x}", "macros expand without end"),
        (r"\def\a{\a\a}\edef\b{\a}", "macros expand without end"),
        (r"\def\a{\ifnum\a}\a", "nests without end"),
        (r"\def\a{xxxxxxxxxx}" + r"\edef\a{\a\a\a\a\a\a\a\a\a\a}" * 9, "macros expand without end"),
        (r"\def\a{{\iftrue\fi\a}}\a", "groups are nested deeper"),
        (r"\input{big}" * 4, "limit of 3,000,000 characters"),
        (r"\iffalse YES", r"the `\\fi` that ends this conditional never comes"),
        (r"\newcommand{\a}{ YES", "the `}` that ends an argument never comes"),
        (r"\newcommand{\a}[1]{#x}\a{}", "is ill-formed"),
    ],
)
def test_runaway_input_ends_quickly_and_names_the_line(tmp_path, body, told):
    start = time.process_time()
    with pytest.raises(Problem, match=rf"main\.tex:3: .*{told}"):
        read(tmp_path, body, big_tex="x" * 900_000)
    assert time.process_time() - start < 10


def test_a_blueprint_has_the_graph_that_leanblueprint_draws(tmp_path):
    (tmp_path / "blueprint/src").mkdir(parents=True)
    (tmp_path / "generated.tex").write_text(r"\begin{dfn}\label{d}\lean{A.b_c}\end{dfn}")
    (web := tmp_path / "blueprint/src/web.tex").write_text(
        r"""\usepackage[dep_graph, thms=dfn+lemma+theorem]{blueprint}\newcommand{\uses}[1]{}
\newtheorem{dfn}{Definition}\newtheorem{intro}{Theorem}
\expandafter\gdef\csname node@d\endcsname{\input{../../generated}}\def\node#1{\csname node@#1\endcsname}\node{d}\input{../print/later.bbl}
\begin{intro}\label{i}\uses{d}\end{intro}
\begin{lemma}\label{a}\label{alias}\uses{d,
  gone}\end{lemma}
\begin{lemma}\label{b}\begin{enumerate}\item\label{part}\uses{d}\end{enumerate}\end{lemma}
\ifplastex\begin{theorem}\label{c}\uses{a}\uses{part}\end{theorem}\fi
\begin{proof}\proves{b}\uses{alias}\end{proof}
"""
    )
    paper = latex.read(web, tmp_path)
    graph = blueprints.graph(paper)
    assert (set(graph), set(graph.edges)) == (set("abcd"), {("a", "d"), ("b", "a")})
    assert paper.statements[0].lean[0][0] == "A.b_c" and paper.faults == ()
    missing, stale = paper.warnings
    assert r"web.tex:3: `\input{../print/later.bbl}` is not read" in missing
    assert r"web.tex:5: `\uses` names `gone`, and nothing has that label" in stale
