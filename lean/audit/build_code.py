"""Finds the code that a solution would run while it is built. Only such code can hand the kernel a crafted term.

Lean cannot be asked, since reading a file runs that code. So this goes by keywords, and errs on the safe side.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

from ...core.text import clip
from ..project.prose import without_prose
from ..project.source import as_lean_reads

_KEYWORDS = re.compile(
    r"(?<![\w.'])(?:run_(?:cmd|elab|meta|tac|tacq|conv)|by_elabq?|elab(?:_rules)?|macro(?:_rules)?|(?:builtin_)?initialize"
    r"|d?simproc\w*|\w+_(?:elab|parser|handler|simproc)|unsafe|implemented_by|extern|idbg|binder_predicate|declare_config_elab"
    r"|doc\.verso|plugins|dynlibs)(?![\w'])|#eval|eval[n]?%|--plugin|--load-dynlib"
    # Whatever an attribute registers as a tactic or an extension has one of these in its type.
    r"|\b(?:MetaM|TacticM|TermElabM|CommandElabM|CoreM|MacroM|SimpM|Tactic|TermElab|CommandElab|Macro|Simproc|Delab\w*"
    r"|Unexpander|Linter|Parser|\w+Ext)\b(?!\.[A-Z])"
)


def _running(texts: Iterable[str]) -> Counter[str]:
    """The commands that have a keyword. A command is taken to start at the left margin."""
    commands = (each for text in texts for each in re.split(r"\n(?=\S)", without_prose(as_lean_reads(text))))
    return Counter(
        " ".join(each.split()) for each in commands if _KEYWORDS.search(each) and not _IMPORT.fullmatch(each)
    )


_IMPORT = re.compile(r"(?:public |meta )*import(?: all)? [\w.]+\s*|open [\w. ]+")


def added_code(original: Iterable[str], solution: Mapping[str, str]) -> tuple[str, str] | None:
    """A file of the solution, and a command in it that can run code and that the original lacks."""
    known = _running(original)
    for file, text in solution.items():
        if added := _running([text]) - known:
            return file, clip(next(iter(added)), 120)
    return None
