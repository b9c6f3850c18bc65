"""What the discussion partner is asked by default, and what can be taken from its answer."""

import re
import textwrap

QUESTION = "How would you prove this? If it is false, say why."


def _blocks(answer: str) -> list[str]:
    return [textwrap.dedent(block).strip() for block in re.findall(r"```lean4?\n(.*?)```", answer, re.DOTALL)]


def lemmas_in(answer: str) -> list[str]:
    return [block for block in _blocks(answer) if block.startswith(("theorem ", "lemma ", "/--"))]


def proof_in(answer: str) -> str:
    lemmas = lemmas_in(answer)
    return next((block for block in reversed(_blocks(answer)) if block not in lemmas), "")
