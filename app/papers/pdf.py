"""Reads a paper in PDF. A model finds its statements, since the extracted text has lost the formulas' layout."""

import base64
import io
import logging
import re
import unicodedata
from operator import itemgetter

import pypdf

from ...core.errors import Problem
from ...core.paper import RESULTS, Paper, Statement

MAX_PDF_BYTES, MAX_PAGES = 20_000_000, 100
_PAGE = re.compile(r"^\[page (\d+)\]$", re.MULTILINE)
# Extraction often puts a space after a capital, and a class may put a mark before the heading.
_KIND = "|".join(f"{kind[0].upper()} ?(?:{kind[1:]}|{kind[1:].upper()})" for kind in (*RESULTS, "definition"))
_HEADING = re.compile(
    rf"^(?:\d+ ?)?(?:[▶►◮I] ?)?(?:Main )?(?P<kind>{_KIND}) ?(?P<number>[A-Z]?\.?\d+(?:\.\d+)*|[A-Z]\b)"
    r" ?(?:[(\[](?P<title>[\s\S]{0,150}?)[)\]] ?[.:]?|[.:](?!\d))(?=\s*\S)",
    re.MULTILINE,
)


def read(name: str, data: bytes) -> Paper:
    if len(data) > MAX_PDF_BYTES:
        raise Problem(f"{name} is larger than the limit of {MAX_PDF_BYTES // 10**6} MB.")
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    try:
        pages = pypdf.PdfReader(io.BytesIO(data)).pages
        if len(pages) > MAX_PAGES:
            raise Problem(f"{name} has more than the limit of {MAX_PAGES} pages.")
        texts = [page.extract_text() for page in pages]
    except (pypdf.errors.PyPdfError, ValueError, KeyError) as error:  # pyright: ignore
        raise Problem(f"{name} cannot be read as a PDF: {error}.") from None
    text = "\n\n".join(f"[page {number}]\n{each}" for number, each in enumerate(texts, 1))
    scanned = f"{name} has no text, as in a scan. Only the blueprinter, which sees the pages, can read it."
    return Paper(
        name,
        text.encode(errors="replace").decode(),
        pdf=base64.b64encode(data).decode(),
        pages=len(pages),
        warnings=() if "".join(texts).strip() else (scanned,),
    )


def headings(paper: Paper) -> list[Statement]:
    """The numbered statements that show in the text, each with the words that follow its heading."""
    found: list[tuple[bool, Statement]] = []
    # This takes ligatures apart, as in `Deﬁnition`.
    text = re.sub("[ﬀ-ﬆ]", lambda each: unicodedata.normalize("NFKC", each[0]), paper.text)
    _, *parts = _PAGE.split(text)
    for number, page in zip(parts[::2], parts[1::2], strict=True):
        for each in _HEADING.finditer(page):
            kind, words = each["kind"].replace(" ", "").lower(), page[each.end() : each.end() + 200].strip()
            place, title = f"{paper.name}, page {number}", each["title"] or ""
            runs_on = re.search(r"(?:[a-z]|,)\s*\Z", page[max(0, each.start() - 20) : each.start()])
            found.append((bool(runs_on), Statement(f"{kind}-{each['number']}", kind, place, words, title)))
    # A sentence that ends in `Lemma 2.` may start a line too, so a heading that follows a full stop is preferred.
    best = {each.label: each for _, each in sorted(found, key=itemgetter(0))[::-1]}
    return [each for _, each in found if best[each.label] is each]
