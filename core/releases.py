"""The releases of Lean that mend faults by which a crafted input could prove `False`. Their release notes say so."""

import re

MENDS = ((4, 32, 1), (4, 32, 2), (4, 33, 1), (4, 34, 1))


def mended_in(version: str) -> list[str]:
    """The later releases that mend such faults of this one, the one that mends them all last."""
    own = tuple(map(int, re.findall(r"\d+", version)[:3]))
    return [".".join(map(str, release)) for release in MENDS if release > own]
