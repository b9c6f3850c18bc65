"""Reads a source's tokens in TeX's order, and follows the commands that bear on its statements."""

import re
from dataclasses import dataclass, field
from itertools import chain

from ....core.errors import Problem
from ..sources import PaperFiles
from . import kinds
from .library import Scopes
from .meanings import PRIMITIVES, Effect, Meaning, Piece, Primitive, TexMacro, TheoremType
from .stream import CannotFollow, TokenStream
from .tokens import CLOSE, ESCAPE, OPEN, TexFile, TexToken, Tokens, control, spelt

MAX_GROUP_DEPTH = 255
# What following one command costs, in the steps that the stream counts.
COMMAND_STEPS = 20
# leanblueprint's. A paper may mean something else by them.
MARKS = ("\\lean", "\\uses", "\\proves", "\\leanok", "\\notready", "\\mathlibok")
_REDEFINABLE = (*MARKS, "\\comment", "\\import", "\\url", "\\href")
_INTERNAL = re.compile(
    r"\\(?:.*[@:].*\w|\w+[@:]|advance|futurelet|afterassignment|numexpr|loop|the|foreach|setbox)"
)
_SWITCH = re.compile(r"\\if(?!f$)[a-zA-Z@]+")
# What a class or a package makes of these has no bearing on statements, and would only garble their text.
_LAYOUT = re.compile(
    r"\\(?:\W|item|part|chapter|(?:sub)*section|paragraph|(?:make)?title|author|caption|footnote|frame|emph"
    r"|cite[pt]?|(?:eq|page)?ref|bibliography|tableofcontents)"
)
_UNDELIMITED = re.compile(r"(?:#\d)*(?:\[\])?|xparse")
_has = dict[str, object].__contains__


@dataclass
class FileSetting:
    """What holds while one file is read."""

    # Its own, from the paper's folder.
    folder: str = ""
    # Where its inputs are looked for, before the paper's folder.
    folders: tuple[str, ...] = ()
    # `cls` or `sty` in a class or a package, and in what those read.
    library: str = ""
    options: tuple[str, ...] = ()
    declared_options: dict[str, Tokens] = field(default_factory=dict[str, Tokens])
    # The category codes to go back to at its end.
    categories: list[str] | None = None


class Expander(TokenStream):
    def __init__(self, sources: PaperFiles, blueprint: bool) -> None:
        super().__init__()
        self.sources, self.blueprint = sources, blueprint
        self.scopes = Scopes()
        self.scopes.top.update(PRIMITIVES)
        self.settings: list[FileSetting] = []
        self.pieces: list[Piece] = []
        self.warnings: list[str] = []
        self.faults: list[str] = []
        # The files of the text, and the commands in them that were followed, or stand in a definition.
        self.texts: dict[str, TexFile] = {}
        self.accounted: set[tuple[str, int]] = set()
        # The options of the class and of each package.
        self.loaded: dict[str, tuple[str, ...]] = {}
        self.in_preamble = self.is_global = False
        self.documents = self.conditionals = 0
        # Those that are open, each with whether its own code was expanded.
        self.environments: list[tuple[str, bool]] = []
        # The command that is being followed, and the one that it serves, which stands in the running text.
        self.current = self.executing = control("\\relax")
        # The effects found so far, and the names whose meaning they rest on.
        self._effects: dict[TexMacro, Effect] = {}
        self._consulted: set[str] = set()

    @property
    def setting(self) -> FileSetting:
        return self.settings[-1]

    def enter(self, path: str, text: str, setting: FileSetting) -> None:
        self.open(file := TexFile(path, text, self.scopes, bool(setting.library)))
        self.settings.append(setting)
        if setting.library:
            setting.categories = self.scopes.categories
            self.scopes.catcode("@", 11)
        else:
            self.texts[path] = file

    def leave(self) -> None:
        self.files.pop()
        if categories := self.settings.pop().categories:
            self.scopes.top.categories = self.scopes.categories = categories

    def emit(self, *pieces: Piece) -> None:
        if not self.setting.library:
            self.pieces += pieces

    def warn(self, text: str) -> None:
        if not self.setting.library:
            self.warnings.append(f"{self.place}: {text}")

    def account_for(self, token: TexToken) -> None:
        if token.file:
            self.accounted.add((token.file.path, token.offset))

    def begin_group(self) -> None:
        if max(self.scopes.depth, len(self.environments)) > MAX_GROUP_DEPTH:
            raise Problem(f"{self.place}: groups are nested deeper than the limit of {MAX_GROUP_DEPTH}.")
        self.scopes.push()

    def meaning(self, name: str) -> Meaning | None:
        for scope in reversed(self.scopes.contexts):
            # A scope's own `get` and `in` are slow, since they copy all the scopes around it.
            if _has(scope, name):
                return scope[name]
        return None

    def define(self, name: str, meaning: Meaning | None, globally: bool = False) -> None:
        """The commands that the reader acts on keep their meaning, whatever a class makes of them."""
        globally, self.is_global = globally or self.is_global, False
        if name in PRIMITIVES and (name not in _REDEFINABLE or (self.blueprint and name in MARKS)):
            return
        if self.settings and self.setting.library and _LAYOUT.fullmatch(name):
            return
        for scope in self.scopes.contexts if globally else ():
            scope.pop(name, None)
        self.scopes.contexts[0 if globally else -1][name] = meaning
        if name in self._consulted:
            self._effects.clear()
            self._consulted.clear()

    def effect(self, macro: TexMacro) -> Effect:
        """Of the macro, and of all that it uses."""
        if macro not in self._effects:
            found, seen, waiting = Effect.NONE, {macro}, [macro]
            while waiting:
                each = waiting.pop()
                self.spend(1 + len(each.commands) + len(each.environments))
                found |= each.effect | (Effect.STEERS if each.drops_argument else Effect.NONE)
                if any("#" in name or kinds.named(name) for name in each.environments):
                    found |= Effect.STATES
                for name in chain(each.commands, (f"\\{name}" for name in each.environments)):
                    self._consulted.add(name)
                    match self.meaning(name):
                        case TexMacro() as used if used not in seen:
                            seen.add(used)
                            waiting.append(used)
                        case Primitive(effect=effect):
                            found |= effect
                        case TheoremType():
                            found |= Effect.STATES
                        case None if _INTERNAL.fullmatch(name) or _SWITCH.fullmatch(name):
                            found |= Effect.OPAQUE
                        case _:
                            pass
            self._effects[macro] = found
        return self._effects[macro]

    def is_foreign_switch(self, token: TexToken) -> bool:
        """Whether this looks like a conditional of a package that is not in the paper's folder."""
        return bool(_SWITCH.fullmatch(token)) and not self.meaning(token)

    def follow(self, token: TexToken, meaning: Primitive | TexMacro) -> None:
        self.spend(COMMAND_STEPS)
        self.current = token
        if tokens := meaning.run(self) if isinstance(meaning, Primitive) else meaning.expansion(self):
            self.push(tokens)

    def expand(self, token: TexToken) -> bool:
        """Takes one step of expansion, if TeX would and we can."""
        meaning = self.meaning(token) if token.catcode == ESCAPE else None
        if isinstance(meaning, TexMacro):
            if Effect.OPAQUE in self.effect(meaning):
                return False
        elif token.catcode == ESCAPE and self.is_foreign_switch(token):
            meaning = PRIMITIVES["\\if@foreign"]
        elif not (isinstance(meaning, Primitive) and meaning.expands):
            return False
        self.follow(token, meaning)
        return True

    def expanded(self, tokens: Tokens) -> Tokens:
        """As `\\edef` expands them."""
        if all(each.catcode != ESCAPE for each in tokens):
            return tokens
        found: Tokens = []
        self.push([*tokens, end := control("\\relax")])
        with self.recording():
            while (token := self.take()) is not end:
                if not token:
                    raise CannotFollow(f"{self.place}: a macro reads past the end of its argument.")
                if token in ("\\noexpand", "\\unexpanded") and self.peek() is not end:
                    found += self.argument()
                elif token != "\\protect" and not self.expand(token):
                    found.append(token)
        return found

    def name(self) -> str:
        """An argument that names a file, a label or an environment."""
        return spelt(self.expanded(self.argument())).replace("\n", " ").strip()

    def names(self, tokens: Tokens | None) -> tuple[str, ...]:
        return tuple(
            filter(None, map(str.strip, spelt(self.expanded(tokens or [])).replace("\n", " ").split(",")))
        )

    def _is_given_statements(self, macro: TexMacro) -> bool:
        """Such a macro may hide them, so it is followed as far as it can be, opaque or not."""
        if self.setting.library or not macro.arity or not _UNDELIMITED.fullmatch(macro.signature):
            return False
        with self.recording() as taken:
            macro.expansion(self)
        self.push(taken)
        return any(each in ("\\begin", "\\input", "\\include") for each in taken)

    def _command(self, token: TexToken) -> None:
        self.last, self.executing = token if token.file else self.last, token
        meaning = self.meaning(token)
        if isinstance(meaning, TexMacro):
            effect = self.effect(meaning)
            if Effect.STATES not in effect and effect != Effect.STEERS:
                meaning = meaning if Effect.STEERS in effect and self._is_given_statements(meaning) else None
        elif isinstance(meaning, TheoremType):
            meaning = PRIMITIVES["\\begin@theorem"]
        elif self.is_foreign_switch(token):
            meaning = PRIMITIVES["\\if@foreign"]
        if meaning:
            self.follow(token, meaning)
        else:
            self.emit(token.written)

    def run(self) -> None:
        while self.files:
            if not (token := self.take()):
                self.leave()
            elif token.catcode != ESCAPE:
                if token.catcode == OPEN:
                    self.begin_group()
                elif token.catcode == CLOSE:
                    self.scopes.pop()
                self.emit(token.written + self.files[-1].plain())
            else:
                try:
                    self._command(token)
                except (CannotFollow, RecursionError, ValueError) as error:
                    if self.setting.library:
                        self.files[-1].pending.clear()
                    elif isinstance(error, CannotFollow):
                        raise
                    else:
                        cause = "nests without end" if isinstance(error, RecursionError) else "is ill-formed"
                        raise Problem(f"{self.place}: `{token}`, or a macro that it uses, {cause}.") from None
