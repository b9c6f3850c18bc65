"""Small operations on text that every layer needs to do the same way."""

import hashlib
import re
import time

# Terminal escapes, and the marks that reorder what is displayed.
CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def visible(text: str) -> str:
    """Spells out control characters, so that a terminal shows them and does not obey them."""
    return CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def digest(*parts: object) -> str:
    """A fingerprint of strings, numbers and lists or tuples of them."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def checksum(text: str) -> str:
    """A fingerprint of a whole file, which `digest` would spend most of its time quoting."""
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def clip(text: str, limit: int) -> str:
    """Keeps both ends of a text that is too long."""
    if len(text) <= limit:
        return text
    end = limit // 3
    return f"{text[: limit - end]}\n[… {len(text) - limit} characters left out …]\n{text[-end:]}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def dollars(amount: float) -> str:
    return f"${amount:.4f}" if 0 < amount < 0.1 else f"${amount:,.2f}"


def date(at: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(at))
