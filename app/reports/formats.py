"""The report as text, JSON, Markdown and HTML. Lean's and a model's words stay text in each."""

import json
import re
import textwrap
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import jinja2

from ...core.calls import adapter
from ...core.columns import side_by_side
from ...core.report import Report, doubts, faults
from ...core.text import dollars, visible
from ...lean.project.location import LOCK
from .drawing import COLOURS, draw


def code(value: object) -> str:
    """A Markdown code span, which nothing in it can end."""
    text = " ".join(str(value).split())
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def fenced(text: str) -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}\n{text}\n{fence}"


def _plain(value: object) -> str:
    return re.sub(r"([\\`*_\[\]<>|#!&~])", r"\\\1", " ".join(str(value).split()))


def _indented(text: str, width: int) -> str:
    return textwrap.indent(text, " " * width)


def render(template: str, **variables: object) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        undefined=jinja2.StrictUndefined,
        autoescape=lambda name: ".html" in (name or ""),
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    filters: Any = {
        "beside": side_by_side,
        "code": code,
        "fenced": fenced,
        "plain": _plain,
        "dollars": dollars,
        "inset": _indented,
    }
    environment.filters.update(filters)  # pyright: ignore[reportUnknownMemberType]
    return visible(
        environment.get_template(template).render(faults=faults, doubts=doubts, colours=COLOURS, **variables)
    )


def as_json(report: Report) -> str:
    whole = adapter(Report).dump_python(report, mode="json")
    audit = whole.pop("audit")
    targets = [
        {
            "name": each.step.name,
            "file": each.step.file,
            "line": each.step.line,
            "passed": each.passed,
            "faults": faults(each),
        }
        | {key: value for key, value in asdict(each).items() if key != "step"}
        for each in report.audit.judgements
    ]
    del audit["judgements"]
    first = {
        "passed": report.audit.passed,
        "headline": report.headline,
        "caveats": report.caveats,
        "targets": targets,
    }
    return json.dumps(first | audit | whole, indent=1) + "\n"


def _annotation(level: str, report: Report, text: str, file: str = "", line: int = 0) -> str:
    """One workflow command. Nothing in a text can end it, or begin another."""

    def escaped(value: str, marks: str) -> str:
        return re.sub(f"[%\r\n{marks}]", lambda found: f"%{ord(found[0]):02X}", visible(value))

    place = f" file={escaped(report.prefix + file, ':,')},line={max(line, 1)}" if file else ""
    return f"::{level}{place}::{escaped(text, '')}\n"


def as_annotations(report: Report) -> str:
    """For GitHub Actions, which shows each at its line of a pull request."""
    audit, mark = report.audit, partial(_annotation, "error", report)
    lines = [_annotation("notice" if audit.passed else "error", report, report.headline)]
    lines += [mark(message, file, line) for file, line, message in audit.build_errors]
    lines += [mark(audit.obstacle)] if audit.obstacle else []
    for place in audit.placeholders:
        file, _, line = place.rpartition(":")
        lines.append(mark("This uses sorry.", file, int(line)))
    for each in report.detailed:
        told = [*faults(each), *(side_by_side(difference) for difference in each.differences)]
        for level, texts in (("error", told), ("warning", doubts(each))):
            text = "\n".join([f"{each.step.name}:", *texts])
            lines += [_annotation(level, report, text, each.step.file, each.step.line)] if texts else []
    lines += [
        _annotation("warning", report, f"{each.target}: {each.what}", LOCK) for each in report.lock_changes
    ]
    return "".join([*lines, *(_annotation("warning", report, caveat) for caveat in report.caveats)])


FORMATS: dict[str, Callable[[Report], str]] = {
    "text": lambda report: render("audit.txt.jinja", report=report),
    "json": as_json,
    "github": as_annotations,
    "md": lambda report: render("audit.md.jinja", report=report),
    "html": lambda report: render("audit.html.jinja", report=report, drawing=draw(report.graph)),
}
