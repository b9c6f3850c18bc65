"""Reads a paper in LaTeX, Markdown or PDF."""

import base64
import logging
import re
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt

from ...core.errors import Problem
from ...core.paper import RESULTS, Paper, Statement
from ...lean import source
from . import latex

# What a model can be shown whole, with room left to answer.
MAX_CHARACTERS = 400_000
MAX_PDF_BYTES, MAX_PAGES = 20_000_000, 100
_OPENS = re.compile(
    rf"[*_]*({'|'.join([*RESULTS, 'definition', 'proof'])})\b\s*(\d[\w.]*?|[A-Z]\d*\b)?\s*"
    r"(?:\((.*?)\))?[*_]*\s*(?:[.:—–]|$|\((.*?)\)[.:])",
    re.IGNORECASE,
)


def _markdown(path: Path) -> Paper:
    """A statement starts with a heading or a paragraph such as `**Lemma 2 (name).**`, and runs to the next."""
    text = source.read(path, lean=False).replace("\r\n", "\n")
    lines, tokens = text.split("\n"), MarkdownIt().parse(text)
    starts = [
        (token.map[0], found)
        for before, token in pairwise(tokens)
        if token.type == "inline" and token.map
        if (found := _OPENS.match(token.content)) or before.type == "heading_open"
    ]
    statements: list[Statement] = []
    for (line, found), (end, _) in zip(starts, [*starts[1:], (len(lines), None)], strict=False):
        body = "\n".join(lines[line:end]).strip()
        if found and (kind := found[1].lower()) != "proof":
            number = found[2] or 1 + sum(each.kind == kind for each in statements)
            statements.append(
                Statement(f"{kind}-{number}", kind, f"{path}:{line + 1}", body, found[3] or found[4] or "")
            )
        elif found and statements:
            statements[-1] = replace(statements[-1], proof=body)
    return Paper(str(path), text, tuple(statements))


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
    readers = {".tex": latex.read, ".md": _markdown, ".markdown": _markdown, ".pdf": _pdf}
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
    return paper
