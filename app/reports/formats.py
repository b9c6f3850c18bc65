"""The report as text, JSON, Markdown and HTML. Lean's and a model's words stay text in each."""

import json
import re
import textwrap
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import jinja2

from ...core.calls import adapter
from ...core.columns import side_by_side
from ...core.report import Report, faults
from ...core.text import dollars, visible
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
    return visible(environment.get_template(template).render(faults=faults, colours=COLOURS, **variables))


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


FORMATS: dict[str, Callable[[Report], str]] = {
    "text": lambda report: render("audit.txt.jinja", report=report),
    "json": as_json,
    "md": lambda report: render("audit.md.jinja", report=report),
    "html": lambda report: render("audit.html.jinja", report=report, drawing=draw(report.graph)),
}
