"""Which kind of statement an environment is, by its caption or its name."""

import re
import unicodedata

_WORDS = {
    "theorem": "theorem thm theo theoreme teorema satz hauptsatz stelling twierdzenie теорема 定理",
    "proposition": "proposition prop proposizione proposicion proposicao предложение 命题",
    "lemma": "lemma lem lemme lema lemat hilfssatz лемма 引理",
    "corollary": "corollary cor coro corollaire corollario corolario korollar folgerung следствие 推论",
    "definition": "definition defn dfn defi definizione definicion definicao определение 定义",
    "proof": "proof pf preuve demonstration beweis dimostrazione demostracion доказательство 证明",
}
_KINDS = {word: kind for kind, words in _WORDS.items() for word in words.split()}
# Many classes declare these, and the class is seldom in the paper's folder.
_USUAL = ("claim", "conjecture", "fact", "observation", "remark", "example")
# A `\label` or a `\uses` inside one of these is its own, and not that of the statement around it.
NUMBERED = re.compile("equation|align|gather|multline|eqnarray|enum|item|list|figure|table|algorithm", re.I)
_LIKE_A_THEOREM = re.compile(
    r"theorem|thm|lemm|propos|coroll|conjec|claim|(?:^|main|my)(?:theo|lem|prop|cor)", re.I
)


def _words(text: str) -> list[str]:
    bare = re.sub(r"\\[a-zA-Z@]+", " ", unicodedata.normalize("NFKD", text))
    return re.findall(r"[^\W\d_]+", re.sub(r"\\.|[{}\u0300-\u036f]", "", bare).lower())


def named(environment: str) -> str:
    """The kind that an environment has by its name alone, if any."""
    name = environment.rstrip("*").lower()
    return name if name in _USUAL else _KINDS.get(name, "")


def mentioned(text: str) -> str:
    return next((_KINDS[word] for word in _words(text) if word in _KINDS), "")


def captioned(caption: str, environment: str) -> str:
    if re.search(r"\\\w*ref\b", caption):
        return "restatement"
    return mentioned(caption) or named(environment) or " ".join(_words(caption)) or environment.rstrip("*")


def looks_like_theorem(environment: str) -> bool:
    return bool(_LIKE_A_THEOREM.search(environment)) and "proof" not in environment.lower()
