"""Turns what the librarian lists of a module into rows of the index."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping

from . import prose
from .index import Row
from .requests import ModuleContent


def rows(module: str, content: ModuleContent, titles: Mapping[str, str]) -> Iterator[Row]:
    remarks = prose.remarks(content.comments, (each[0] for each in content.declarations))
    headings = prose.headings(content.comments)
    for name, kind, doc, constants, given, conclusion, line in content.declarations:
        above = headings[: bisect_right(headings, line, key=lambda heading: heading[0])]
        topic = " ".join([module.partition(".")[2], *(text for _, text in above[:1] + above[1:][-1:])])
        title = titles.get(name, "") + remarks.get(name, "")
        yield Row(name, module, kind, doc, constants, given, conclusion, title, topic)
