"""Reads a paper in LaTeX, Markdown or PDF, or an archive of its sources."""

from dataclasses import replace
from pathlib import Path

from ...core.errors import Problem
from ...core.paper import RESULTS, Paper
from . import archives

# What a model can be shown whole, with room left to answer.
MAX_CHARACTERS = 400_000
MAX_DOCUMENTS = 8
FORMATS = "LaTeX (.tex), Markdown (.md), PDF, or LaTeX sources as arXiv packs them (.tar.gz, .gz)"


def _results(paper: Paper) -> int:
    return sum(each.kind in RESULTS for each in paper.statements)


def _from_archive(path: Path, data: bytes) -> Paper:
    """Beside the paper there may be a supplement or a letter. The paper is the one with the most results."""
    from . import latex

    documents = archives.documents(path, data)
    if len(documents) > MAX_DOCUMENTS:
        raise Problem(f"{path} holds {len(documents)} documents. Unpack it, and give the paper's main file.")
    papers: list[Paper] = []
    problems: list[Problem] = []
    for sources, main in documents:
        try:
            papers.append(latex.read_source(sources, main))
        except Problem as problem:
            problems.append(problem)
    if problems and not any(map(_results, papers)):
        raise problems[0]
    chosen = max(papers, key=_results)
    others = [
        f"{each.name} is a document of its own, whose statements were not read. To read it, unpack the archive."
        for each in papers
        if each is not chosen and _results(each)
    ]
    return replace(chosen, name=str(path), warnings=(*chosen.warnings, *others, *map(str, problems)))


def _by_format(path: Path) -> Paper:
    """arXiv names a download after the paper's number, so the content decides where the name does not."""
    with path.open("rb") as file:
        packed = archives.is_packed(file.read(512))
    suffix = "" if packed else path.suffix.lower()
    if suffix in (".md", ".markdown"):
        from . import markdown

        return markdown.read(path)
    if suffix in (".tex", ".ltx", ".latex"):
        from . import latex

        return latex.read(path)
    data = archives.unpacked(path)
    if suffix == ".pdf" or data.startswith(b"%PDF"):
        from . import pdf

        return pdf.read(str(path), data)
    if not packed and (b"\0" in data or not archives.CLASS.search(data)):
        raise Problem(f"{path} is not a paper that formalize reads: {FORMATS}.")
    return _from_archive(path, data)


def read(path: Path) -> Paper:
    if not path.is_file():
        raise Problem(f"There is no such file: {path}")
    if not (real := path.resolve()).is_relative_to(path.parent.resolve()):
        raise Problem(f"{path} is a link that leads out of its folder. If you mean {real}, give that path.")
    try:
        paper = _by_format(path)
    except OSError as error:
        raise Problem(f"Cannot read {path}: {error.strerror}.") from None
    if len(paper.text) > MAX_CHARACTERS:
        fault = f"{path}:1: it is longer than the limit of {MAX_CHARACTERS:,} characters. Give it in parts."
        return replace(paper, faults=(*paper.faults, fault))
    return paper
