"""The `formalize` command. It imports next to nothing until it knows that it has to do the work itself."""

import sys

from .forwarding import forwarded


def main() -> None:
    words = sys.argv[1:]
    if "-C" in words[1:-1] and "--" not in words:
        at = words.index("-C")
        words = [*words[at : at + 2], *words[:at], *words[at + 2 :]]
    if (status := forwarded(words)) is None:
        from .commands import execute

        status = execute(words)
    sys.exit(status)
