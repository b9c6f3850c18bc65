"""`plan --paper FILE --dry-run`, on each form in which a paper comes."""

import gzip
import io
import re
import shutil
import tarfile
import tomllib
from pathlib import Path

import pypdf
import pytest
from driver import Project
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from formalize.app.papers import archives, destination, reading
from formalize.core.errors import Problem

CASES = Path(__file__).parent / "cases"
MAIN = rb"\documentclass{article}\begin{document}\input{parts/a}\end{document}"
PART = rb"\begin{theorem}[Sum]\label{sum}Even plus even is even.\end{theorem}"
LONE = MAIN.replace(rb"\input{parts/a}", PART)


@pytest.fixture
def folder(tmp_path):
    """It needs no Lean."""
    return Project(tmp_path)


def tar(members):
    """A member that is given as text is a link."""
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            if isinstance(content, str):
                member.type, member.linkname, content = tarfile.SYMTYPE, content, b""
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return data.getvalue()


def pdf(*lines):
    writer, content = pypdf.PdfWriter(), DecodedStreamObject()
    page = writer.add_blank_page(600, 800)
    font = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
    font = DictionaryObject({NameObject(key): NameObject(value) for key, value in font.items()})
    page["/Resources"][NameObject("/Font")] = DictionaryObject({NameObject("/F"): font})
    content.set_data(
        f"BT /F 10 Tf 14 TL 50 700 Td {' '.join(f'({each}) Tj T*' for each in lines)} ET".encode()
    )
    page.replace_contents(content)
    writer.write(data := io.BytesIO())
    return data.getvalue()


@pytest.mark.parametrize("case", sorted(each.name for each in CASES.iterdir()))
def test_reported_cases(folder, case):
    shutil.copytree(CASES / case, folder.root, dirs_exist_ok=True)
    expected, before = tomllib.loads(folder.read("case.toml")), set(folder.root.rglob("*"))
    done = folder.run(*expected["run"].split()[1:], code=expected["exit"])
    assert all(re.search(each, done.out) for each in expected["shows"]), done.out
    assert not any(re.search(each, done.out + done.err) for each in expected.get("hides", ()))
    assert set(folder.root.rglob("*")) == before


def test_the_list_comes_before_a_fault_and_warnings_go_to_stderr(folder):
    folder.write("a.tex", PART + b"\n\\begin{mainthm}\\end{mainthm}\n\\input{gone}")
    done = folder.run("plan", "--paper", "a.tex", "--dry-run", code=2)
    assert done.out == "sum  theorem  a.tex:1  (Sum) Even plus even is even.\n"
    assert "warning: a.tex:2: `mainthm` looks like a theorem" in done.err
    assert "a.tex:3: `\\input{gone}` names gone.tex, which does not exist" in done.err


def test_a_pdf_lists_the_headings_in_its_text(folder):
    lines = ["This will follow from", "Lemma 2. We go on.", "Theorem 1.1 (Sum). Even plus even is even."]
    folder.write("2301.00001v2", gzip.compress(pdf(*lines, "Lemma 2. Zero is even.", "Lemma 2 says so.")))
    *rows, last = folder.run("plan", "--paper", "2301.00001v2", "--dry-run").out.splitlines()
    assert re.fullmatch(r"theorem-1\.1 +theorem .*page 1 +\(Sum\) Even plus even is even\..*", rows[0])
    assert re.fullmatch(r"lemma-2 +lemma .*page 1 +Zero is even\..*", rows[1])
    assert last.startswith("2 statements in the text of 1 page")


SOURCES = {"./paper.tex": MAIN, "./parts/a.tex": PART, "fig.png": b"\x89PNG\0"}


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("arXiv-2301.00001v1.tar.gz", gzip.compress(tar(SOURCES))),
        ("2301.00001", gzip.compress(tar(SOURCES))),
        ("unzipped-by-a-browser.tar.gz", tar(SOURCES)),
        ("arXiv-2301.00001v1.gz", gzip.compress(LONE)),
        ("0211159", LONE),
        ("folder.tgz", gzip.compress(tar({f"top/{name}": each for name, each in SOURCES.items()}))),
        ("letter.tar", tar(SOURCES | {"a-letter.tex": rb"\documentclass{letter}"})),
        (
            "named.tar",
            tar(
                SOURCES
                | {"old.tex": rb"\documentclass{a}" + PART * 2, "00README.XXX": b"paper.tex toplevelfile"}
            ),
        ),
        (
            "json.tar",
            tar(
                SOURCES
                | {"old.tex": rb"\documentclass{a}" + PART * 2}
                | {"00README.json": b'{"sources": [{"filename": "paper.tex", "usage": "toplevel"}]}'}
            ),
        ),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_an_archive_as_it_is_downloaded(folder, name, data):
    paper = reading.read(path := folder.write(name, data))
    assert [(each.label, each.text) for each in paper.targets([])] == [("sum", "Even plus even is even.")]
    assert (paper.name, paper.warnings, list(folder.root.iterdir())) == (str(path), (), [path])


def test_a_download_names_its_module():
    names = ["arXiv-2301.00001v2.tar.gz", "2301.00002", "0211159", "my-note.tar.gz", "note-20240101.tex"]
    modules = ["Arxiv2301_00001", "Arxiv2301_00002", "Arxiv0211159", "MyNote", "Note"]
    assert [destination.module_name(Path(name)) for name in names] == modules


def test_an_archive_leads_nowhere_else_and_says_what_it_leaves(folder):
    secret = folder.write("secret.tex", "hunter2")
    main = LONE.replace(rb"\end{document}", rb"\input{link}\input{../secret}" + PART.replace(b"sum", b"b"))
    members = {"main.tex": main, "link.tex": str(secret), "../secret.tex": b"hunter2", "extra.tex": LONE}
    paper = reading.read(folder.write("in/paper.tar", tar(members)))
    assert "hunter2" not in paper.text and "link.tex, which does not exist" in paper.faults[0]
    assert "lies outside the archive" in paper.warnings[0]
    assert "extra.tex is a document of its own" in paper.warnings[1]


@pytest.mark.parametrize(
    ("data", "told"),
    [
        (gzip.compress(tar(SOURCES))[:-30], "is damaged"),
        (tar(SOURCES)[:1030], "is damaged"),
        (gzip.compress(tar({"paper.html": b"<p>"})), "holds no LaTeX file"),
        (gzip.compress(b"x" * 200_000), "unpacks to more than the limit"),
        (b"<html>Access denied</html>", "is not a paper that formalize reads"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_bad_download_is_named(folder, monkeypatch, data, told):
    monkeypatch.setattr(archives, "MAX_UNPACKED_BYTES", 100_000)
    with pytest.raises(Problem, match=told):
        reading.read(folder.write("2301.00001", data))
