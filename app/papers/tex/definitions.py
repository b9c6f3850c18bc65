"""The commands that define macros and environments."""

from collections.abc import Callable
from functools import partial, wraps
from typing import Any

from .conditionals import number
from .environments import body_of
from .expander import Expander
from .library import Definition, NewCommand, substituted
from .meanings import CHARACTER, PRIMITIVES, Effect, Primitive, Run, TexMacro, primitive
from .tokens import ESCAPE, OPEN, PARAMETER, SPACE, Tokens, character, characters_of, control, spelt

NO_VALUE = "-NoValue-"
Argument = Callable[[Expander], Tokens]


def _definer(names: str) -> Callable[[Callable[[Expander], None]], Run]:
    """A definition stays in the text, for whoever reads the macros that were not expanded."""

    def register(define: Callable[[Expander], None]) -> Run:
        @wraps(define)
        def run(tex: Expander) -> None:
            command = tex.current
            with tex.recording() as taken:
                define(tex)
            written = spelt([command, *taken])
            if not tex.setting.library or (tex.setting.library == "sty" and "@" not in written):
                tex.pieces.append(f"{written}\n" if tex.setting.library else written)

        return primitive(names)(run)

    return register


def _placeless(tex: Expander, body: Tokens) -> Tokens:
    """What a macro makes stands where the macro is used, unless it is a whole environment that is written out."""
    written_out = "\\end" in body and all(each.catcode != PARAMETER for each in body)
    found: Tokens = []
    for token in body:
        if token.file and not (written_out and token == "\\begin"):
            tex.account_for(token)
            token = control(token, token.written)
        found.append(token)
    return found


def _macro(base: Any, body: Tokens, signature: str, arity: int, **attributes: object) -> TexMacro:
    made = base()
    made.__dict__.update(attributes, definition=body)
    return TexMacro(body, made.invoke, signature, arity)


def constant(body: Tokens, effect: Effect = Effect.NONE) -> TexMacro:
    return TexMacro(body, lambda _: body, effect=effect)


def _wanted(tex: Expander, command: str, name: str) -> bool:
    return not command.lower().startswith("\\provide") or tex.meaning(name) in (None, PRIMITIVES["\\relax"])


@_definer("def gdef edef xdef protected@edef protected@xdef")
def _def(tex: Expander) -> None:
    command, name, globally = tex.current, tex.command(), tex.is_global
    parameters: Tokens = []
    while (token := tex.take()) and token.catcode != OPEN:
        parameters.append(token)
    body = _placeless(tex, tex.until("}"))
    if command.endswith(("edef", "xdef")):
        body = tex.expanded(body)
    arity = sum(each.catcode == PARAMETER for each in parameters)
    # plasTeX would leave the `##` of a macro without parameters as it is.
    base = Definition if parameters else NewCommand
    macro = _macro(base, body, spelt(parameters), arity, args=parameters)
    tex.define(name, macro, globally or command.endswith(("gdef", "xdef")))


def _latex_macro(tex: Expander) -> TexMacro:
    count, default = spelt(tex.optional()).strip(), tex.optional()
    arity = int(count) if count in tuple("123456789") else 0
    signature = "".join(f"#{each + 1}" for each in range(arity)) + ("" if default is None else "[]")
    return _macro(NewCommand, _placeless(tex, tex.argument()), signature, arity, nargs=arity, opt=default)


@_definer("newcommand renewcommand providecommand DeclareRobustCommand newrobustcmd renewrobustcmd")
def _new_command(tex: Expander) -> None:
    command = tex.current
    tex.takes("*")
    name, macro = tex.command(), _latex_macro(tex)
    if _wanted(tex, command, name):
        tex.define(name, macro)


@_definer("DeclareMathOperator")
def _new_operator(tex: Expander) -> None:
    tex.takes("*")
    tex.define(tex.command(), constant(_placeless(tex, tex.argument())))


@_definer("newenvironment renewenvironment provideenvironment")
def _new_environment(tex: Expander) -> None:
    command = tex.current
    tex.takes("*")
    name, opening, closing = tex.name(), _latex_macro(tex), _placeless(tex, tex.argument())
    if _wanted(tex, command, f"\\{name}"):
        tex.define(f"\\{name}", opening)
        tex.define(f"\\end{name}", _macro(NewCommand, closing, "", 0))


@_definer("NewEnviron RenewEnviron")
def _new_environ(tex: Expander) -> None:
    """The `environ` package gives the environment's text to its code as `\\BODY`."""
    name, macro = tex.name(), _latex_macro(tex)

    def expansion(tex: Expander) -> Tokens:
        code = macro.expansion(tex)
        tex.define("\\BODY", constant(body_of(tex), Effect.STATES))
        return code

    tex.define(f"\\{name}", TexMacro(macro.body, expansion, effect=Effect.STATES))
    tex.define(f"\\end{name}", constant(_placeless(tex, tex.optional() or [])))


def _delimited(brackets: str, default: Tokens, tex: Expander) -> Tokens:
    return default if (found := tex.optional(brackets)) is None else found


def _flag(token: str, tex: Expander) -> Tokens:
    return [control("\\BooleanTrue" if tex.takes(token) else "\\BooleanFalse")]


def _signature(tex: Expander) -> list[Argument] | None:
    """xparse's argument specification, unless it has a type that is not known here."""
    found: list[Argument | None] = []
    tex.push([*tex.argument(), end := control("\\relax")])
    with tex.recording():
        while (letter := tex.take()) and letter is not end:
            if letter in ("o", "O", "g", "G", "d", "D", "r", "R"):
                pair = {"o": "[]", "g": "{}"}.get(letter.lower()) or f"{tex.take()}{tex.take()}"
                default = tex.argument() if letter.isupper() else characters_of(NO_VALUE)
                found.append(partial(_delimited, pair, default))
            elif letter in ("s", "t"):
                found.append(partial(_flag, "*" if letter == "s" else tex.take() or ""))
            elif letter not in (" ", "+", "!"):
                found.append({"m": Expander.argument, "b": body_of}.get(letter))
    return None if None in found else [each for each in found if each]


def _document_macro(tex: Expander, environment: str = "") -> TexMacro:
    arguments = _signature(tex)
    body = _placeless(tex, tex.argument())
    closing = _placeless(tex, tex.argument()) if environment else []
    if arguments is None:
        return TexMacro([], lambda _: [], effect=Effect.OPAQUE)

    def expansion(tex: Expander) -> Tokens:
        given = [None, *(read(tex) for read in arguments)]
        if environment:
            tex.define(f"\\end{environment}", constant(substituted(closing, given)))
        return substituted(body, given)

    effect = Effect.STATES if body_of in arguments else Effect.NONE
    return TexMacro(body + closing, expansion, "xparse", len(arguments), effect)


_VERBS = ("New", "Renew", "Provide", "Declare")


@_definer(" ".join(f"{verb}{kind}DocumentCommand" for verb in _VERBS for kind in ("", "Expandable")))
def _new_document_command(tex: Expander) -> None:
    command, name, macro = tex.current, tex.command(), _document_macro(tex)
    if _wanted(tex, command, name):
        tex.define(name, macro)


@_definer(" ".join(f"{verb}DocumentEnvironment" for verb in _VERBS))
def _new_document_environment(tex: Expander) -> None:
    command, name = tex.current, tex.name()
    macro = _document_macro(tex, name)
    if _wanted(tex, command, f"\\{name}"):
        tex.define(f"\\{name}", macro)


@_definer("let")
def _let(tex: Expander) -> None:
    name = tex.command()
    tex.takes("=")
    tex.peek()
    if not (source := tex.take()):
        return
    meaning = tex.meaning(source)
    if source.catcode != ESCAPE:
        meaning = TexMacro([source], lambda _: characters_of(source), CHARACTER)
    elif tex.is_foreign_switch(source):
        meaning = PRIMITIVES["\\iffalse"]
    elif not meaning and "undefined" not in source:
        # A command that is not known here may well be one of LaTeX's.
        meaning = Primitive(lambda tex: tex.emit(tex.current.written), Effect.NONE)
    tex.define(name, meaning)


@primitive("global", Effect.NONE)
def _global(tex: Expander) -> Tokens | None:
    following = tex.peek() or ""
    tex.is_global = following.endswith(("def", "let", "true", "false", "expandafter", "long"))


@primitive("newif")
def _new_if(tex: Expander) -> Tokens | None:
    name = tex.command()
    tex.define(name, PRIMITIVES["\\iffalse"], globally=True)
    for value in ("true", "false"):
        setter = partial(Expander.define, name=name, meaning=PRIMITIVES[f"\\if{value}"])
        tex.define(f"\\{name[3:]}{value}", Primitive(setter), globally=True)


@primitive("newcount")
def _new_count(tex: Expander) -> Tokens | None:
    name, value = tex.command(), characters_of("0")

    def use(tex: Expander) -> Tokens | None:
        """It is assigned to where it stands as a command, and gives its value anywhere else."""
        if tex.current is not tex.executing:
            return [*value, character(" ", SPACE, " ")]
        if (tex.peek() or "x") in "=-0123456789":
            value[:] = characters_of(str(number(tex)))
        return None

    tex.define(name, Primitive(use, Effect.NONE, expands=True), globally=True)


@primitive("catcode")
def _catcode(tex: Expander) -> Tokens | None:
    """Only letters are made and unmade: other changes serve tricks of typesetting that are not followed."""
    code, category = number(tex), number(tex)
    if 0 < code < 128 and chr(code) in "@_:" and category in (8, 11, 12):
        tex.scopes.catcode(chr(code), category)


@primitive("begingroup", Effect.NONE)
def _begin_group(tex: Expander) -> Tokens | None:
    tex.begin_group()


@primitive("endgroup", Effect.NONE)
def _end_group(tex: Expander) -> Tokens | None:
    tex.scopes.pop()
