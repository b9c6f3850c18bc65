"""Environments, the declarations of theorems, and the marks inside them."""

import re
from functools import partial

from . import kinds
from .expander import Expander
from .meanings import (
    PRIMITIVES,
    Begun,
    Effect,
    Ended,
    Marking,
    Primitive,
    TexMacro,
    TheoremType,
    primitive,
)
from .stream import CannotFollow
from .tokens import Tokens, braced, characters_of, control, spelt

VERBATIM = ("verbatim", "Verbatim", "lstlisting", "minted", "alltt", "filecontents")
_VERB = re.compile(r"\*?(?:\[[^\]\n]*\])?(?:\{[^}\n]*\}|(\S).*?\1)")
_ADDRESS = re.compile(r"\{[^{}\n]*\}")


def _end_of(name: str) -> Tokens:
    return [control("\\end"), *braced(characters_of(name))]


def body_of(tex: Expander) -> Tokens:
    """The tokens up to the `\\end` of the innermost environment, which is left to be read."""
    name, depth = tex.environments[-1][0] if tex.environments else "", 0
    found: Tokens = []
    while token := tex.take():
        found.append(token)
        if token in ("\\begin", "\\end"):
            found += braced(argument := tex.argument())
            if spelt(argument) == name and (depth := depth + (1 if token == "\\begin" else -1)) < 0:
                tex.push(_end_of(name))
                return found[: -len(argument) - 3]
    raise CannotFollow(f"{tex.place}: this `{name}` is never ended.")


def _raw_body(tex: Expander) -> str:
    """As `body_of`, for a text that need not be LaTeX."""
    name = re.escape(tex.environments[-1][0])
    text = tex.files[-1].raw(re.compile(rf"(?s).*?(?=\\end\s*\{{{name}\}})"))
    return spelt(body_of(tex)) if text is None else text


def _emit_verbatim(tex: Expander, start: int, text: str) -> None:
    tex.emit(text)
    tex.accounted.update((tex.files[-1].path, start + at.start()) for at in re.finditer(r"\\begin", text))


@primitive("comment", Effect.STATES)
def _comment(tex: Expander) -> Tokens | None:
    """It hides the rest of the environment whose code calls it. In running text it is some package's note."""
    if tex.current.file or not (tex.environments and tex.environments[-1][1]):
        return tex.emit(tex.current.written)
    _raw_body(tex)
    return None


@primitive("shown@environment", Effect.STATES)
def _shown(tex: Expander) -> Tokens | None:
    """A version that is included is no group, so what it defines outlives it."""
    tex.scopes.pop()


@primitive("verbatim@environment", Effect.NONE)
def _verbatim(tex: Expander) -> Tokens | None:
    if tex.environments:
        _emit_verbatim(tex, tex.files[-1].offset, _raw_body(tex))


@primitive("verb lstinline url href", Effect.NONE)
def _verb(tex: Expander) -> Tokens | None:
    """A `%` in these starts no comment."""
    tex.emit(tex.current.written)
    file, pattern = tex.files[-1], _ADDRESS if tex.current in ("\\url", "\\href") else _VERB
    _emit_verbatim(tex, file.offset, file.raw(pattern) or "")


def _declare(tex: Expander, declared: TheoremType) -> None:
    closing = Primitive(partial(_close_statement, declared.name), Effect.STATES)
    tex.define(f"\\{declared.name}", declared, globally=True)
    tex.define(f"\\end{declared.name}", closing, globally=True)


@primitive(
    "newtheorem renewtheorem spnewtheorem spn@wtheorem spdefaulttheorem newtheoremrep newmdtheoremenv "
    "mdtheorem newframedtheorem newshadedtheorem newboxedtheorem",
    Effect.STATES,
)
def _new_theorem(tex: Expander) -> Tokens | None:
    command = tex.current
    tex.takes("*")
    tex.optional()
    name, _, caption, _ = tex.name(), tex.optional(), tex.argument(), tex.optional()
    for each in (name, f"{name}rep") if command == "\\newtheoremrep" else (name,):
        _declare(tex, TheoremType(each, caption))


@primitive("declaretheorem", Effect.STATES)
def _declare_theorem(tex: Expander) -> Tokens | None:
    before, names, after = tex.optional(), tex.names(tex.argument()), tex.optional()
    title = re.search(r"(?:^|,)\s*(?:name|title|heading)\s*=([^,]*)", f"{spelt(before)},{spelt(after)}")
    for name in names:
        _declare(tex, TheoremType(name, characters_of(title[1] if title else name)))


@primitive("newtcbtheorem NewTcbTheorem DeclareTcbTheorem", Effect.STATES)
def _new_box_theorem(tex: Expander) -> Tokens | None:
    _, name, caption, _, prefix = tex.optional(), tex.name(), tex.argument(), tex.argument(), tex.name()
    _declare(tex, TheoremType(name, caption, prefix))
    _declare(tex, TheoremType(f"{name}*", caption, prefix))


def _open_statement(tex: Expander, name: str, kind: str, title: Tokens | None) -> None:
    written = spelt(title)
    labels = re.findall(r"\\label\s*\{([^}]*)\}", written)
    plain = re.sub(r"\\label\s*\{[^}]*\}", "", written).strip()
    # thmtools takes keys in place of a title.
    if keys := dict(re.findall(r"(?:^|,)\s*(name|note|label|restate)\s*=\s*(\{[^}]*\}|[^,]*)", plain)):
        plain = (keys.get("name") or keys.get("note") or "").strip("{} ")
        labels += [keys["label"].strip("{} ")] if "label" in keys else []
    tex.emit(f"\\begin{{{name}}}{f'[{written}]' if written else ''}", Begun(name, tex.place, kind, plain))
    tex.emit(*(Marking("label", (label,), tex.place) for label in labels))


def _close_statement(name: str, tex: Expander) -> None:
    tex.emit(Ended(name), f"\\end{{{name}}}")


def _kind(tex: Expander, declared: TheoremType) -> str:
    return kinds.captioned(spelt(tex.expanded(declared.caption)), declared.name)


def _open_declared(tex: Expander, name: str, declared: TheoremType) -> None:
    title, label = tex.optional(), ""
    if declared.prefix is not None:
        title, label = tex.argument(), "" if name.endswith("*") else tex.name()
    _open_statement(tex, name, _kind(tex, declared), title)
    if label:
        tex.emit(Marking("label", (f"{declared.prefix}:{label}" if declared.prefix else label,), tex.place))


@primitive("begin@theorem")
def _begin_theorem(tex: Expander) -> Tokens | None:
    """`\\lemma`, as the code of another environment may say for `\\begin{lemma}`."""
    if isinstance(declared := tex.meaning(tex.current), TheoremType):
        _open_declared(tex, declared.name, declared)


def kind_of(tex: Expander, name: str) -> str:
    """The kind of statement that an environment is, by all that is known of it."""
    meaning = tex.meaning(f"\\{name}") or tex.meaning(f"\\{name.rstrip('*')}")
    if isinstance(meaning, TheoremType):
        return _kind(tex, meaning)
    # An author may set a theorem's heading by hand.
    heading = kinds.mentioned(" ".join(meaning.prose.split()[:8])) if isinstance(meaning, TexMacro) else ""
    return (
        kinds.named(name)
        or heading
        or ("proof" if "proof" in re.sub("proof_?(tree|figure)", "", name) else "")
    )


def _discards(tex: Expander, name: str, opening: TexMacro) -> bool:
    """Whether an environment sets its text in a box that it never uses."""
    closing = tex.meaning(f"\\end{name}")
    if not {"\\setbox", "\\bgroup"} <= opening.commands or not isinstance(closing, TexMacro):
        return False
    return closing.commands <= {"\\egroup", "\\endgroup", "\\ignorespacesafterend", "\\relax", "\\par"}


@primitive("begin")
def _begin(tex: Expander) -> Tokens | None:
    tex.account_for(tex.current)
    name = tex.name()
    if name == "document":
        tex.in_preamble, tex.documents = False, tex.documents + 1
        return tex.emit("\\begin{document}")
    tex.begin_group()
    meaning = tex.meaning(f"\\{name}")
    if name.rstrip("*") in VERBATIM:
        meaning = PRIMITIVES["\\verbatim@environment"]
    elif name == "comment" and not isinstance(tex.meaning("\\endcomment"), TexMacro):
        meaning = PRIMITIVES["\\comment"]
    if meaning is PRIMITIVES["\\comment"] or (
        isinstance(meaning, TexMacro) and _discards(tex, name, meaning)
    ):
        tex.environments.append((name, True))
        _raw_body(tex)
        return None
    if isinstance(meaning, TexMacro) and Effect.STATES in tex.effect(meaning):
        tex.environments.append((name, True))
        tex.emit(Begun(name, tex.place))
        return meaning.expansion(tex)
    tex.environments.append((name, False))
    if isinstance(meaning, TheoremType):
        _open_declared(tex, name, meaning)
    elif name.rstrip("*") == "restatable":
        title, inner, _ = tex.optional(), tex.name(), tex.argument()
        _open_statement(tex, name, kind_of(tex, inner) or inner, title)
    elif kind := kind_of(tex, name):
        _open_statement(tex, name, kind, tex.optional())
    else:
        tex.emit(f"\\begin{{{name}}}", Begun(name, tex.place))
        if meaning is PRIMITIVES["\\verbatim@environment"]:
            _verbatim(tex)
    return None


@primitive("end")
def _end(tex: Expander) -> Tokens | None:
    name = tex.name() if tex.peek() == "{" else ""
    if name == "document":
        tex.emit("\\end{document}")
        tex.documents -= 1
        # A subfile has a document of its own.
        for _ in range(1 if tex.documents > 0 else len(tex.files)):
            tex.files[-1].pending.clear()
            tex.leave()
    elif (name, True) in tex.environments:
        closing = tex.meaning(f"\\end{name}")
        code = (
            closing.expansion(tex)
            if isinstance(closing, TexMacro)
            else [control(f"\\end{name}")] * bool(closing)
        )
        return [*code, control("\\end@environment"), *braced(characters_of(name))]
    elif name:
        _leave(tex, name)
        tex.emit(f"\\end{{{name}}}")
    return None


@primitive("end@environment")
def _end_expanded(tex: Expander) -> Tokens | None:
    _leave(tex, tex.name())


def _leave(tex: Expander, name: str) -> None:
    tex.emit(Ended(name))
    while any(each == name for each, _ in tex.environments):
        tex.scopes.pop()
        if tex.environments.pop()[0] == name:
            break


@primitive("label")
def _label(tex: Expander) -> Tokens | None:
    # cleveref's `\label[type]{name}`
    tex.optional()
    name = tex.name()
    tex.emit(f"\\label{{{name}}}", Marking("label", (name,), tex.place))


@primitive("lean uses proves")
def _mark(tex: Expander) -> Tokens | None:
    command = tex.current
    if tex.peek() != "{":
        return tex.emit(command.written)
    names = tuple(name.replace("\\_", "_") for name in tex.names(tex.argument()))
    return tex.emit(Marking(command[1:], names, tex.place))


@primitive("leanok notready mathlibok", Effect.NONE)
def _progress(_: Expander) -> Tokens | None:
    """Lean, and not the blueprint, says how far a statement has got."""
