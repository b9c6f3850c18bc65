"""The tokens still to be read, a command's arguments, and the limits on both."""

import time
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from typing import Any

from ....core.errors import Problem
from .tokens import CLOSE, ESCAPE, OPEN, SPACE, TexFile, TexToken, Tokens

MAX_CHARACTERS, MAX_FILES, MAX_FILE_DEPTH = 3_000_000, 5_000, 40
# A step is one token that a macro makes. These are for one use of a macro, and for the whole paper.
MAX_STEPS, MAX_TOTAL_STEPS = 1_000_000, 5_000_000
# A class or a package may loop on what is not followed here, so its commands are given up early.
MAX_LIBRARY_STEPS = 30_000
# Of processor time, for whatever is slow and takes few steps.
MAX_SECONDS = 30


class CannotFollow(Problem):
    """A command cannot be followed to its end. In a class or a package, that costs only this command."""


class TokenStream:
    def __init__(self) -> None:
        self.files: list[TexFile] = []
        self._characters = self._opened = self._steps = self._total_steps = 0
        self._deadline = time.thread_time() + MAX_SECONDS
        # The last command that stands in a file itself, and not in a definition.
        self.last: TexToken | None = None
        self._taken: Tokens | None = None

    @property
    def place(self) -> str:
        if self.last and self.last.file:
            return f"{self.last.file.path}:{self.last.file.line(self.last.offset)}"
        return f"{self.files[-1].path}:1"

    def open(self, file: TexFile) -> None:
        self.files.append(file)
        self._characters += len(file.text)
        self._opened += 1
        if len(self.files) > MAX_FILE_DEPTH:
            raise Problem(f"{self.place}: inputs are nested without end.")
        if self._characters > MAX_CHARACTERS or self._opened > MAX_FILES:
            raise Problem(
                f"{self.place}: with its inputs, this is past the limit of {MAX_CHARACTERS:,} characters "
                f"or {MAX_FILES:,} files."
            )

    def spend(self, steps: int) -> None:
        self._steps += steps
        self._total_steps += steps
        if time.thread_time() > self._deadline:
            raise Problem(f"{self.place}: reading has taken more than the limit of {MAX_SECONDS} seconds.")
        if self._total_steps > MAX_TOTAL_STEPS:
            raise Problem(f"{self.place}: macros expand past the limit of {MAX_TOTAL_STEPS:,} steps.")
        if self._steps > (MAX_LIBRARY_STEPS if self.files[-1].is_library else MAX_STEPS):
            self._steps = 0
            raise CannotFollow(f"{self.place}: macros expand without end (the limit is {MAX_STEPS:,} steps).")

    def take(self) -> TexToken | None:
        """The next token of the current file."""
        file = self.files[-1]
        if file.pending:
            token = file.pending.pop()
        else:
            token, self._steps = file.token(), 0
        if token and self._taken is not None:
            self._taken.append(token)
        return token

    def push(self, tokens: Tokens) -> None:
        self.spend(len(tokens))
        self.files[-1].pending += reversed(tokens)

    def put_back(self, token: TexToken | None) -> None:
        if token:
            self.files[-1].pending.append(token)
            if self._taken and self._taken[-1] is token:
                self._taken.pop()

    @contextmanager
    def recording(self) -> Generator[Tokens]:
        """The tokens that are taken meanwhile."""
        outer, self._taken = self._taken, []
        try:
            yield self._taken
        finally:
            self._taken = outer

    def peek(self) -> TexToken | None:
        """The next token that is no space. The spaces are dropped."""
        while (token := self.take()) and token.catcode == SPACE:
            pass
        self.put_back(token)
        return token

    def takes(self, text: str) -> bool:
        """Takes that token if it comes next, and otherwise not even a space."""
        spaces: Tokens = []
        while (token := self.take()) and token.catcode == SPACE:
            spaces.append(token)
        if token != text:
            for each in (token, *reversed(spaces)):
                self.put_back(each)
        return token == text

    def until(self, closing: str) -> Tokens:
        """Up to a token that is outside all braces."""
        found: Tokens = []
        depth = 0
        while token := self.take():
            if not depth and token == closing:
                return found
            depth += (token.catcode == OPEN) - (token.catcode == CLOSE)
            found.append(token)
        raise CannotFollow(f"{self.place}: the `{closing}` that ends an argument never comes.")

    def optional(self, brackets: str = "[]") -> Tokens | None:
        return self.until(brackets[1]) if self.takes(brackets[0]) else None

    def argument(self) -> Tokens:
        if not (token := self.peek()) or token.catcode == CLOSE:
            return []
        self.take()
        return self.until("}") if token.catcode == OPEN else [token]

    def command(self) -> str:
        """An argument that is the name of a command."""
        return next((str(each) for each in self.argument() if each.catcode == ESCAPE), "")

    # plasTeX's macros read their arguments through these two.

    def itertokens(self) -> Iterator[TexToken]:
        yield from iter(self.take, None)
        raise CannotFollow(f"{self.place}: an argument never ends.")

    def readArgument(self, spec: str = "", default: Tokens | None = None, **_: Any) -> Tokens | None:
        found = self.optional(spec) if spec else self.argument()
        return default if found is None else found
