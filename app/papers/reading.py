"""Reads a paper in LaTeX, Markdown or PDF."""

import base64
import logging
from pathlib import Path

from ...core.errors import Problem
from ...core.paper import Paper
from . import latex, markdown

# What a model can be shown whole, with room left to answer.
MAX_CHARACTERS = 400_000
MAX_PDF_BYTES, MAX_PAGES = 20_000_000, 100


def _pdf(path: Path) -> Paper:
    import pypdf

    if path.stat().st_size > MAX_PDF_BYTES:
        raise Problem(f"{path} is larger than the limit of {MAX_PDF_BYTES // 10**6} MB.")
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    try:
        pages = pypdf.PdfReader(path).pages
        if len(pages) > MAX_PAGES:
            raise Problem(f"{path} has more than the limit of {MAX_PAGES} pages.")
        text = "\n\n".join(f"[page {number}]\n{page.extract_text()}" for number, page in enumerate(pages, 1))
    except (pypdf.errors.PyPdfError, ValueError, KeyError) as error:  # pyright: ignore
        raise Problem(f"{path} cannot be read as a PDF: {error}.") from None
    return Paper(
        str(path),
        text.encode(errors="replace").decode(),
        pdf=base64.b64encode(path.read_bytes()).decode(),
        pages=len(pages),
    )


def read(path: Path) -> Paper:
    readers = {".tex": latex.read, ".md": markdown.read, ".markdown": markdown.read, ".pdf": _pdf}
    if not path.is_file():
        raise Problem(f"There is no such file: {path}")
    if path.suffix.lower() not in readers:
        raise Problem(
            f"{path} is not a paper that formalize reads: its name has to end in .tex, .md or .pdf."
        )
    paper = readers[path.suffix.lower()](path)
    if len(paper.text) > MAX_CHARACTERS:
        raise Problem(
            f"{path}:1: it is longer than the limit of {MAX_CHARACTERS:,} characters. Give it in parts."
        )
    places: dict[str, str] = {}
    for each in paper.statements:
        if each.label in places:
            raise Problem(f"{each.place}: {places[each.label]} has the label `{each.label}` too. Rename one.")
        places[each.label] = each.place
    return paper
