"""TeX's conditionals, and those of the `ifthen` package.

plasTeX's own take any command that starts with `\\if`, even `\\iff`, for one that a `\\fi` closes, and they read both
branches before either is followed.
"""

import operator
from collections.abc import Callable

from .expander import Expander
from .meanings import CHARACTER, PRIMITIVES, Effect, Primitive, TexMacro, primitive
from .stream import CannotFollow
from .tokens import ESCAPE, SPACE, TexToken, Tokens, characters_of, control, spelt

Test = Callable[[Expander], bool]
RELATIONS = {"<": operator.lt, "=": operator.eq, ">": operator.gt}
_TESTS: dict[Primitive, Test] = {}


def _ends_branch(tex: Expander, token: TexToken) -> bool:
    return token.catcode == ESCAPE and tex.meaning(token) in (ELSE, OR, FI)


def _next_expanded(tex: Expander) -> TexToken | None:
    """A test never takes the end of its own branch."""
    while token := tex.take():
        if _ends_branch(tex, token):
            return tex.put_back(token)
        if not tex.expand(token):
            break
    return token


def number(tex: Expander) -> int:
    """A register that nothing has set is 0."""
    sign, digits = 1, ""
    while (token := _next_expanded(tex)) and token in (" ", "+", "-", "="):
        sign *= -1 if token == "-" else 1
    if token == "`":
        code = ord((tex.take() or " ")[-1])
        tex.peek()
        return code
    if token and token.catcode == ESCAPE:
        return 13 if token == "\\active" else 0
    while token and token in "0123456789" and len(digits) < 12:
        digits, token = digits + token, _next_expanded(tex)
    if token and token.catcode != SPACE:
        tex.put_back(token)
    return sign * int(digits or 0)


def _opens_branch(tex: Expander) -> bool:
    """Of a command that is not defined. One that braces follow has no `\\fi`, and nor has a symbol in a formula."""
    file = tex.files[-1]
    may_end = len(file.pending) > 1 or file.offset <= file.last_fi
    return tex.peek() not in ("{", "}", "$", "\\)", "\\]") and may_end


def _skip(tex: Expander, *stops: Primitive) -> Primitive:
    """Drops tokens up to one of the stops, or to the `\\fi`, and says which it was."""
    depth, before = 0, ""
    while token := tex.take():
        if token.catcode != ESCAPE:
            tex.files[-1].plain()
            continue
        meaning = tex.meaning(token)
        if isinstance(meaning, Primitive):
            if not depth and (meaning is FI or meaning in stops):
                tex.conditionals -= meaning is FI
                return meaning
            depth += meaning.conditional - (meaning is FI)
        elif before not in ("\\newif", "\\let", "\\def", "\\ifx", "\\ifdefined") and tex.is_foreign_switch(
            token
        ):
            depth += _opens_branch(tex)
        before = token
    raise CannotFollow(f"{tex.place}: the `\\fi` that ends this conditional never comes.")


def _branch(tex: Expander, holds: bool) -> None:
    tex.conditionals += 1
    if not holds:
        _skip(tex, ELSE)


@primitive("else or", expands=True)
def _else(tex: Expander) -> Tokens | None:
    if tex.conditionals:
        _skip(tex)


@primitive("fi", expands=True)
def _fi(tex: Expander) -> Tokens | None:
    tex.conditionals = max(0, tex.conditionals - 1)


ELSE, OR, FI = PRIMITIVES["\\else"], PRIMITIVES["\\or"], PRIMITIVES["\\fi"]


def _conditional(names: str, effect: Effect = Effect.STEERS) -> Callable[[Test], Test]:
    def register(test: Test) -> Test:
        made = Primitive(lambda tex: _branch(tex, test(tex)), effect, expands=True, conditional=True)
        PRIMITIVES.update({f"\\{name}": made for name in names.split()})
        _TESTS[made] = test
        return test

    return register


_conditional("iftrue")(lambda _: True)
_conditional("iffalse")(lambda _: False)
_conditional("ifodd")(lambda tex: number(tex) % 2 == 1)
_conditional("ifdefined")(lambda tex: tex.meaning(tex.take() or "") is not None)
_conditional("ifcsname")(lambda tex: tex.meaning(_built_name(tex)) is not None)
_conditional("ifmmode ifhmode ifvmode ifinner ifdim ifvoid ifhbox ifvbox ifeof", Effect.OPAQUE)(
    lambda _: False
)


@_conditional("if")
def _same_character(tex: Expander) -> bool:
    first, second = (each if each and each.catcode != ESCAPE else "" for each in _pair(tex))
    return first == second


@_conditional("ifcat")
def _same_category(tex: Expander) -> bool:
    first, second = (each.catcode if each else ESCAPE for each in _pair(tex))
    return first == second


def _pair(tex: Expander) -> list[TexToken | None]:
    return [tex.take() if (each := _next_expanded(tex)) == "\\noexpand" else each for _ in range(2)]


@_conditional("ifx")
def _same_meaning(tex: Expander) -> bool:
    def meaning(token: TexToken | None) -> object:
        found = tex.meaning(token) if token and token.catcode == ESCAPE else token
        if isinstance(found, TexMacro) and found.signature == CHARACTER:
            return found.body[0]
        return (found.signature, found.body) if isinstance(found, TexMacro) else found

    return meaning(tex.take()) == meaning(tex.take())


@_conditional("ifnum")
def _compares(tex: Expander) -> bool:
    left = number(tex)
    tex.peek()
    relation = RELATIONS.get(_next_expanded(tex) or "")
    return bool(relation and relation(left, number(tex)))


def _case(tex: Expander) -> None:
    left = number(tex)
    tex.conditionals += 1
    while left and _skip(tex, ELSE, OR) is OR:
        left -= 1


PRIMITIVES["\\ifcase"] = Primitive(_case, expands=True, conditional=True)


@primitive("unless", expands=True)
def _unless(tex: Expander) -> Tokens | None:
    if isinstance(meaning := tex.meaning(tex.take() or ""), Primitive) and meaning in _TESTS:
        _branch(tex, not _TESTS[meaning](tex))


@primitive("if@foreign")
def _foreign(tex: Expander) -> Tokens | None:
    token = tex.current
    if not _opens_branch(tex):
        if tex.peek() == "{":
            tex.warn(f"`{token}` is not defined in the paper's files, so all its branches are read.")
        return [control(f"\\@{token[1:]}", token.written)]
    tex.warn(f"`{token}` is not defined in the paper's files, and is taken to be false.")
    return _branch(tex, False)


def _built_name(tex: Expander) -> str:
    name = "\\"
    while (token := tex.take()) and token != "\\endcsname":
        if not tex.expand(token):
            name += token
        if len(name) > 1000:
            raise CannotFollow(f"{tex.place}: the `\\endcsname` of this `\\csname` never comes.")
    return name


@primitive("csname", expands=True)
def _csname(tex: Expander) -> Tokens | None:
    if tex.meaning(name := _built_name(tex)) is None:
        is_global = tex.is_global
        tex.is_global = False
        tex.define(name, PRIMITIVES["\\relax"])
        tex.is_global = is_global
    return [control(name)]


@primitive("relax", Effect.NONE)
def _relax(tex: Expander) -> Tokens | None:
    """A name that `\\csname` made may be a command of a package, and stays in the text."""
    if tex.current != "\\relax":
        tex.emit(tex.current.written)


@primitive("expandafter", Effect.NONE, expands=True)
def _expandafter(tex: Expander) -> Tokens | None:
    first, second = tex.take(), tex.take()
    if second and not tex.expand(second):
        tex.put_back(second)
    tex.put_back(first)


@primitive("number", Effect.NONE, expands=True)
def _number(tex: Expander) -> Tokens | None:
    return characters_of(str(number(tex)))


@primitive("detokenize", Effect.NONE, expands=True)
def _detokenize(tex: Expander) -> Tokens | None:
    return characters_of(spelt(tex.argument()))


@primitive("string meaning", Effect.OPAQUE, expands=True)
def _string(tex: Expander) -> Tokens | None:
    return characters_of(tex.take() or "")


def _either(tex: Expander, holds: bool) -> Tokens:
    yes, no = tex.argument(), tex.argument()
    return yes if holds else no


@primitive("@ifnextchar kernel@ifnextchar")
def _if_next(tex: Expander) -> Tokens | None:
    wanted, yes, no = tex.argument(), tex.argument(), tex.argument()
    return yes if [tex.peek()] == wanted else no


@primitive("@ifpackageloaded @ifclassloaded")
def _if_loaded(tex: Expander) -> Tokens | None:
    return _either(tex, tex.name() in tex.loaded)


@primitive("ifstrequal", expands=True)
def _if_equal(tex: Expander) -> Tokens | None:
    return _either(tex, tex.argument() == tex.argument())


def _atom(tex: Expander) -> bool:
    token = tex.peek()
    if token not in (
        "\\not",
        "\\NOT",
        "\\(",
        "\\equal",
        "\\boolean",
        "\\isundefined",
        "\\isodd",
        "\\isempty",
    ):
        if token != "\\lengthtest":
            return _compares(tex)
        tex.warn("`\\lengthtest` is taken to be false.")
    tex.take()
    match token:
        case "\\not" | "\\NOT":
            return not _atom(tex)
        case "\\(":
            holds = _formula(tex)
            tex.takes("\\)")
            return holds
        case "\\equal":
            return tex.name() == tex.name()
        case "\\boolean":
            return tex.meaning(f"\\if{tex.name()}") is PRIMITIVES["\\iftrue"]
        case "\\isundefined":
            return tex.meaning(tex.command()) is None
        case "\\isodd":
            return tex.name()[-1:] in tuple("13579")
        case _:
            return not tex.argument() and token == "\\isempty"


def _formula(tex: Expander) -> bool:
    """`ifthen` goes from left to right."""
    holds = _atom(tex)
    while (token := tex.peek()) in ("\\and", "\\AND", "\\or", "\\OR"):
        tex.take()
        holds = (all if token in ("\\and", "\\AND") else any)([holds, _atom(tex)])
    return holds


@primitive("ifthenelse")
def _if_then_else(tex: Expander) -> Tokens | None:
    tex.push([*tex.argument(), control("\\relax"), control("\\relax"), end := control("\\relax")])
    holds = _formula(tex)
    while (token := tex.take()) and token is not end:
        pass
    return _either(tex, holds)
