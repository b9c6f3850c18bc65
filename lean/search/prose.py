"""What a library says about a declaration outside of its docstring: in a module's comments, and in lists of topics."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, cast

# Mathlib names its notions and its famous theorems in these.
TOPIC_LISTS = ("overview.yaml", "undergrad.yaml", "100.yaml", "1000.yaml")
_CODE = re.compile(r"`([^`\s]+)[^`]*`")
_ITEM = re.compile(r"\n\s*\n|\n\s*[*-] |\n#+ |(?<=[a-z`]\.)\s+(?=[A-Z])")
_HEADING = re.compile(r"^\s*#+ (.*)", re.MULTILINE)
MAX_REMARK_CHARACTERS = 300


def remarks(comments: Iterable[tuple[int, str]], names: Iterable[str]) -> dict[str, str]:
    """For each of a module's declarations, the sentences and list items of its comments that name it."""
    by_ending = defaultdict[str, list[str]](list)
    for name in names:
        for ending in {name, name.partition(".")[2], name.rpartition(".")[2]}:
            by_ending[ending].append(name)
    found = defaultdict[str, str](str)
    for _, comment in comments:
        for item in _ITEM.split(comment):
            for name in dict.fromkeys(n for code in _CODE.findall(item) for n in by_ending.get(code, ())):
                found[name] += f"{_CODE.sub('', item)[:MAX_REMARK_CHARACTERS]}\n"
    return found


def headings(comments: Sequence[tuple[int, str]]) -> list[tuple[int, str]]:
    """The line at which each section starts, and its heading. The first is the module's title."""
    return [(line, found[1]) for line, comment in comments if (found := _HEADING.search(comment))]


def _titled(title: str, value: object) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield value, title
    elif isinstance(value, dict):
        table = cast(dict[Any, Any], value)
        if "title" in table:
            for name in [table.get("decl"), *(table.get("decls") or ())]:
                yield from _titled(str(table["title"]), name)
        else:
            for key, inner in table.items():
                yield from _titled(str(key), inner)


def titles(packages: Iterable[Path]) -> dict[str, str]:
    """What the packages' lists of topics call each declaration. A list that cannot be read is passed over."""
    import yaml

    found = defaultdict[str, str](str)
    for file in (package / "docs" / name for package in packages for name in TOPIC_LISTS):
        try:
            for name, title in _titled("", yaml.safe_load(file.read_bytes())):
                found[name] += f"{title}\n"
        except (OSError, yaml.YAMLError):
            continue
    return found
