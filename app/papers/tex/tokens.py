"""plasTeX's tokens, with where and how the author wrote them."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import Any

from .library import Tokenizer

# TeX's category codes.
ESCAPE, OPEN, CLOSE, PARAMETER, SPACE, LETTER, OTHER = 0, 1, 2, 6, 10, 11, 12
_SPECIAL = (ESCAPE, OPEN, CLOSE, 9, 14, 15)
_BLANK = re.compile(r"[ \t]*\n?")


class TexToken(str):
    """A character, or a control sequence with its backslash."""

    catcode: int
    written: str
    # Where a control sequence stands, unless that is in a definition.
    file: "TexFile | None" = None
    offset = 0


Tokens = list[TexToken]


def _token(text: str, catcode: int, written: str) -> TexToken:
    made = TexToken(text)
    made.catcode, made.written = catcode, written
    return made


character = cache(_token)


def control(name: str, written: str = "") -> TexToken:
    return _token(name, ESCAPE, written or name)


def characters_of(text: str) -> Tokens:
    return [character(each, OTHER, each) for each in text]


def braced(tokens: Tokens) -> Tokens:
    return [character("{", OPEN, "{"), *tokens, character("}", CLOSE, "}")]


def joined(pieces: Iterable[str]) -> str:
    """A control word is kept apart from a letter that an expansion has put after it."""
    found: list[str] = []
    for piece in filter(None, pieces):
        if found and piece[0].isalpha() and found[-1][0] == "\\" and found[-1][1:].isalpha():
            found.append(" ")
        found.append(piece)
    return "".join(found)


def spelt(tokens: Iterable[TexToken] | None) -> str:
    return joined(each.written for each in tokens or ())


@cache
def _plain_text(special: str) -> re.Pattern[str]:
    return re.compile(f"[^{re.escape(special)}]*")


class TexFile:
    """A file that is being read, and the tokens that have been put back before the rest of it."""

    def __init__(self, path: str, text: str, scopes: Any, is_library: bool) -> None:
        self.is_library = is_library
        # The tokenizer fails on a `^^` at the very end.
        self.path, self.text, self._scopes = path, f"{text}\n", scopes
        self._tokenizer = Tokenizer(self.text, scopes)
        self._tokens: Iterator[Any] = iter(self._tokenizer)
        self._end = len(self.text)
        # The next one is the last.
        self.pending: Tokens = []

    @cached_property
    def _line_ends(self) -> list[int]:
        return [found.start() for found in re.finditer("\n", self.text)]

    @cached_property
    def last_fi(self) -> int:
        return max((found.start() for found in re.finditer(r"\\fi(?![a-zA-Z])", self.text)), default=-1)

    def line(self, offset: int) -> int:
        return 1 + bisect_left(self._line_ends, offset)

    @property
    def offset(self) -> int:
        return self._tokenizer.tell() - len(self._tokenizer._charBuffer)

    def _seek(self, offset: int) -> None:
        self._tokenizer._charBuffer.clear()
        self._tokenizer.seek(offset)
        self._tokenizer.state = Tokenizer.STATE_M

    def end_after_line(self) -> None:
        self._end = self.text.find("\n", self.offset) + 1 or self._end
        self._tokenizer.source.truncate(self._end)

    def token(self) -> TexToken | None:
        if (found := next(self._tokens, None)) is None:
            return None
        text, catcode = str.__str__(found), found.catcode
        if catcode == SPACE:
            return character(" ", SPACE, "\n" if self.text[self.offset - 1] == "\n" else " ")
        if catcode != ESCAPE:
            return character(text, catcode, text)
        end = self.offset
        if text.startswith("active::"):
            return character(text[-1], OTHER, text[-1])
        if text == "par" and self.text[end - 1] == "\n":
            return control("\\par", "\n\n")
        blank = _BLANK.match(self.text, end) if text[-1:].isalpha() else None
        made = control(f"\\{text}", f"\\{text}{blank[0][-1:] if blank else ''}")
        made.file, made.offset = self, end - len(made)
        return made

    def raw(self, pattern: re.Pattern[str]) -> str | None:
        """Takes the text that comes next, if it matches, without making tokens of it."""
        if self.pending or not (found := pattern.match(self.text, self.offset, self._end)):
            return None
        self._seek(found.end())
        return found[0]

    def plain(self) -> str:
        """Takes the text up to the next command, brace or comment. Most of a paper goes this quick way."""
        if self.pending or self._tokenizer.state != Tokenizer.STATE_M:
            return ""
        categories, start = self._scopes.categories, self.offset
        special = "".join([categories[code] for code in _SPECIAL]) or "\\"
        found = _plain_text(special).match(self.text, start, self._end)
        if text := found[0].rstrip() if found else "":
            self._seek(start + len(text))
        return text
