"""Reads LaTeX as authors write it, on pylatexenc's tokens."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pylatexenc import latexwalker  # pyright: ignore[reportMissingTypeStubs]

from ...core.errors import Problem
from ...core.paper import RESULTS, Paper, Statement
from ...lean.runtime.files import read_text

MAX_CHARACTERS = 3_000_000
MAX_DEPTH = 40
SHORT = {"thm": "theorem", "prop": "proposition", "lem": "lemma", "cor": "corollary", "defn": "definition"}
KINDS = {kind: kind for kind in (*RESULTS, "definition")} | SHORT
# A proof that follows one of these belongs to the statement before it.
ASIDES = ("remark", "note", "notation")
DEFINERS = ("newcommand", "renewcommand", "providecommand", "DeclareRobustCommand")
VERBATIM = ("verbatim", "verbatim*", "lstlisting", "minted", "comment")
# A macro that only abbreviates mathematics is left for the reader, who gets its definition with the text.
STRUCTURAL = re.compile(r"\\(?:begin|end|label|input|include|uses|lean|newtheorem|\w*ref)\b")
LABEL = re.compile(r"\\label\s*(?:\[[^\]]*\])?\{[^}]*\}")
SPECIAL = re.compile(r"[\\%{}\[\]]")


class _Text:
    """A file or a macro's expansion, and a position in it."""

    def __init__(self, text: str, file: str, line: int = 1, fixed: bool = False) -> None:
        self.text, self._file, self._line, self._fixed = text, file, line, fixed
        self.at = self._counted = 0
        self._walker: Any = latexwalker.LatexWalker(text, tolerant_parsing=True)
        self._state = self._walker.make_parsing_state()

    def place(self) -> tuple[str, int]:
        self._line += 0 if self._fixed else self.text.count("\n", self._counted, self.at)
        self._counted = self.at
        return self._file, self._line

    def token(self) -> tuple[str, str, int] | None:
        """The kind, name and start of the next token that is not plain text."""
        if not (found := SPECIAL.search(self.text, self.at)):
            return None
        try:
            token = self._walker.get_token(found.start(), environments=False, parsing_state=self._state)
        except (latexwalker.LatexWalkerError, IndexError):
            return None
        self.at = max(token.pos + token.len - len(token.post_space or ""), found.end())
        return token.tok, token.arg if token.tok == "macro" else found[0], found.start()

    def takes(self, pattern: str) -> str:
        found = re.compile(rf"(?:\s|%.*\n)*({pattern})").match(self.text, self.at)
        self.at = found.end() if found else self.at
        return found[1] if found else ""

    def group(self, opening: str = "{") -> str | None:
        """The next argument, if there is one."""
        if not self.takes(re.escape(opening)):
            return None
        start, depth = self.at, 0
        while token := self.token():
            if token[0] != "macro" and not depth and token[1] == {"{": "}", "[": "]"}[opening]:
                return self.text[start : token[2]]
            depth += token[0] != "macro" and {"{": 1, "}": -1}.get(token[1], 0)
        file, line = self.place()
        raise Problem(
            f"{file}:{line - self.text.count(chr(10), start, self.at)}: a `{opening}` is never closed."
        )

    def names(self) -> list[str]:
        return [name.strip() for name in re.sub("%.*", "", self.group() or "").split(",") if name.strip()]


@dataclass
class _Block:
    kind: str
    place: str
    title: str
    # Where its text starts among the pieces, and how many environments are open around it.
    start: int
    depth: int
    text: str = ""
    labels: list[str] = field(default_factory=list[str])
    marks: dict[str, list[tuple[str, str]]] = field(default_factory=dict[str, list[tuple[str, str]]])
    proves: "_Block | None" = None


class _Reader:
    def __init__(self, main: Path) -> None:
        self.folder = main.parent
        self.pieces: list[str] = []
        self.size = 0
        self.kinds = dict(KINDS)
        # The number of arguments, the default of an optional first one, and the body.
        self.macros: dict[str, tuple[int, str | None, str]] = {}
        self.environments: list[str] = []
        self.open: list[_Block] = []
        self.blocks: list[_Block] = []
        self.labels: list[str] = []

    def emit(self, text: str, place: str) -> None:
        self.pieces.append(text)
        self.size += len(text) + 1
        if self.size > MAX_CHARACTERS:
            raise Problem(f"{place}: the paper is longer than the limit of {MAX_CHARACTERS:,} characters.")

    def file(self, path: Path, depth: int) -> None:
        text = read_text(path, lean=False).replace("\r\n", "\n").replace("\r", "\n")
        self.scan(_Text(text, str(path)), depth)

    def scan(self, text: _Text, depth: int) -> None:
        done = 0
        while token := text.token():
            kind, name, start = token
            if kind not in ("macro", "comment"):
                continue
            file, line = text.place()
            place = f"{file}:{line}"
            if depth > MAX_DEPTH:
                raise Problem(f"{place}: inputs or macros are nested without end.")
            self.emit(text.text[done:start], place)
            if kind == "macro" and self.command(text, name, place, depth):
                self.emit(text.text[start : text.at], place)
                self.entered()
            done = text.at
            if kind == "macro" and name == "endinput":
                return
        self.emit(text.text[done:], ":".join(map(str, text.place())))

    def entered(self) -> None:
        if self.open and self.open[-1].start < 0:
            self.open[-1].start = len(self.pieces)

    def mark(self, kind: str, names: list[str], place: str) -> None:
        if self.open:
            # As in leanblueprint, a second `\uses` replaces the first.
            self.open[-1].marks.pop("uses", None) if kind == "uses" else None
            self.open[-1].marks.setdefault(kind, []).extend((name, place) for name in names)

    def command(self, text: _Text, name: str, place: str, depth: int) -> bool:
        """Follows a macro. Returns whether it stays in the text."""
        if name in ("input", "include", "subfile", "usepackage"):
            return self.include(text, name, place, depth)
        if name in (*DEFINERS, "def", "newenvironment", "newtheorem", "spnewtheorem", "declaretheorem"):
            self.define(text, name)
        elif name in ("begin", "end"):
            return self.environment(text, name, place, depth)
        elif name == "label":
            # cleveref's `\label[type]{name}`
            text.group("[")
            self.labels.append(label := (text.group() or "").strip())
            if self.open and self.open[-1].depth == len(self.environments):
                self.open[-1].labels.append(label)
        elif name in ("lean", "uses", "proves"):
            self.mark(name, text.names(), place)
            return False
        elif name == "iffalse":
            nested = 1
            while nested and (token := text.token()):
                word = token[1] if token[0] == "macro" else ""
                nested += (word.startswith("if") and word != "iff") - (
                    word == "fi" or (word == "else" and nested == 1)
                )
            return False
        elif name == "verb":
            text.takes(r"\*?(?P<mark>\S).*?(?P=mark)")
        elif name in ("url", "href"):
            # A `%` in an address starts no comment.
            text.takes(r"\{[^{}\n]*\}")
        elif name in self.macros:
            self.expand(text, name, depth)
            return False
        return name not in ("leanok", "notready", "mathlibok")

    def expand(self, text: _Text, name: str, depth: int) -> None:
        count, default, body = self.macros[name]
        given = [] if default is None else [default if (first := text.group("[")) is None else first]
        given += [text.group() or "" for _ in range(count - len(given))]
        body = re.sub(r"#(\d)", lambda found: "".join(given[int(found[1]) - 1 : int(found[1])]), body)
        self.scan(_Text(body, *text.place(), fixed=True), depth + 1)

    def include(self, text: _Text, command: str, place: str, depth: int) -> bool:
        if command == "usepackage":
            text.group("[")
            for path in [path for name in text.names() if (path := self.folder / f"{name}.sty").is_file()]:
                self.file(path, depth + 1)
            return True
        name = (text.group() or text.takes(r"[^\s\\%}]+")).strip()
        # The text goes to a model, so nothing but LaTeX is read, wherever the paper points.
        path = self.folder / (name if name.endswith(".tex") else f"{name}.tex")
        if path.is_file() and path.resolve().suffix == ".tex":
            self.file(path, depth + 1)
        elif name != "glyphtounicode" and not (self.folder / name).is_file():
            raise Problem(f"{place}: `\\{command}{{{name}}}` names {path}, which does not exist.")
        return False

    def define(self, text: _Text, command: str) -> None:
        text.takes(r"\*")
        if command == "declaretheorem":
            options = text.group("[") or ""
            name = text.group() or ""
            title = re.search(r"(?:name|title)\s*=\s*\{?(\w[\w ]*)", f"{options},{text.group('[')}")
            self.declare(name, title[1] if title else name)
        elif command.endswith("theorem"):
            name = text.group() or ""
            text.group("[")
            self.declare(name, text.group() or name)
        else:
            name = (text.group() or text.takes(r"\\[A-Za-z@]+|\\.")).strip().removeprefix("\\")
            count = (
                str(text.takes(r"[^{]{0,60}(?=\{)").count("#"))
                if command == "def"
                else text.group("[") or "0"
            )
            default, body = None if command == "def" else text.group("["), text.group() or ""
            bodies = {name: body}
            if command == "newenvironment":
                bodies = {f"begin {name}": body, f"end {name}": text.group() or ""}
            if count.strip().isdigit() and STRUCTURAL.search(body) and name not in ("proof", *self.kinds):
                for key, each in bodies.items():
                    self.macros[key] = (
                        (0, None, each) if key.startswith("end ") else (int(count), default, each)
                    )

    def declare(self, name: str, title: str) -> None:
        words = re.findall("[a-z]+", title.lower())
        self.kinds[name] = next(
            (word for word in words if word in KINDS.values()), KINDS.get(name, title.lower())
        )

    def kind_of(self, environment: str) -> str | None:
        plain = environment.rstrip("*").lower()
        known = self.kinds.get(environment) or self.kinds.get(environment.rstrip("*")) or KINDS.get(plain)
        return "proof" if plain == "proof" else known

    def environment(self, text: _Text, command: str, place: str, depth: int) -> bool:
        name = (text.group() or "").strip()
        if f"{command} {name}" in self.macros:
            self.expand(text, f"{command} {name}", depth)
            return False
        if command == "end":
            if name in self.environments:
                del self.environments[len(self.environments) - self.environments[::-1].index(name) - 1 :]
            while self.open and self.open[-1].depth > len(self.environments):
                block = self.open.pop()
                block.text = LABEL.sub("", "".join(self.pieces[block.start :])).strip()
            text.at = len(text.text) if name == "document" else text.at
        elif name in VERBATIM:
            text.takes(rf"[\s\S]*?\\end\{{{re.escape(name)}\}}")
            return name != "comment"
        else:
            self.environments.append(name)
            title = None
            if name.rstrip("*") == "restatable":
                # thm-restate's `[title]{environment}{macro}`
                title, name, _ = text.group("[") or "", (text.group() or "").strip(), text.group()
            if kind := self.kind_of(name):
                title = text.group("[") or "" if title is None else title
                block = _Block(kind, place, title.strip(), -1, len(self.environments))
                stated = [each for each in self.blocks if each.kind != "proof" and each.depth == block.depth]
                stated = [each for each in stated if each.kind not in ASIDES]
                block.proves = stated[-1] if kind == "proof" and stated else None
                self.open.append(block)
                self.blocks.append(block)
        return True


def read(path: Path) -> Paper:
    reader = _Reader(path)
    reader.file(path, 0)
    if reader.open:
        raise Problem(f"{reader.open[0].place}: this {reader.open[0].kind} is never ended.")
    stated = [block for block in reader.blocks if block.kind != "proof"]
    by_label = {label: block for block in stated for label in block.labels}
    proofs: dict[int, list[_Block]] = {}
    for proof in (block for block in reader.blocks if block.kind == "proof"):
        named = [name for name, _ in proof.marks.get("proves", [])] + re.findall(
            r"ref\*?\{([^}]*)\}", proof.title
        )
        proofs.setdefault(id(next((by_label[n] for n in named if n in by_label), proof.proves)), []).append(
            proof
        )
    statements: list[Statement] = []
    for block in stated:
        own = proofs.get(id(block), [])

        def marks(kind: str, blocks: list[_Block]) -> tuple[tuple[str, str], ...]:
            found = [mark for each in blocks for mark in each.marks.get(kind, [])]
            # A statement can have several labels.
            return tuple(
                (by_label[n].labels[0] if n in by_label and kind != "lean" else n, at) for n, at in found
            )

        number = 1 + sum(each.kind == block.kind for each in statements)
        statements.append(
            Statement(
                block.labels[0] if block.labels else f"{block.kind.replace(' ', '-')}-{number}",
                block.kind,
                block.place,
                block.text,
                block.title,
                "\n\n".join(proof.text for proof in own),
                marks("lean", [block]),
                marks("uses", [block]),
                marks("uses", own),
            )
        )
    return Paper(
        str(path),
        re.sub(r"\n\s*\n\s*\n", "\n\n", "".join(reader.pieces)).strip(),
        tuple(statements),
        tuple(reader.labels),
    )
