"""Tells Lean's words from comments and strings, for where Lean cannot be asked or would take too long."""

import re

_START = re.compile(r'--|/-|"')


# With these, a quote or a dash need not mean what it seems to.
_DOUBTFUL = re.compile(r"""\\"|'"'|\br#*"|«[^»]*["-]|[^\s(\[{⟨,/-](?:--|/-)""")


def without_prose(text: str) -> str:
    """The text less its comments and plain strings, or all of it if there is any doubt where those are."""
    pieces, at = list[str](), 0
    while found := _START.search(text, at):
        if _DOUBTFUL.search(text, max(at - 1, 0), found.end() + 1):
            return text
        pieces.append(text[at : found.start()])
        at, depth = found.end(), 1
        if found[0] == "--":
            at = end if (end := text.find("\n", at)) >= 0 else len(text)
        elif found[0] == "/-":
            # As in Lean, the character after the first mark is no part of another.
            for mark in re.compile("/-|-/").finditer(text, at + 1):
                at, depth = mark.end(), depth + (1 if mark[0] == "/-" else -1)
                if not depth:
                    break
        elif (end := text.find('"', at)) < 0 or re.search(r"[{\\]", text[at:end].replace("\\n", "")):
            return text
        else:
            at = end + 1
    return " ".join([*pieces, text[at:]])
