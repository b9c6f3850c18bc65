"""Reads a person's file as text, or says why that cannot be done."""

from pathlib import Path

from ...core.errors import Problem

MAX_FILE_BYTES = 20_000_000


def read_text(path: Path, lean: bool = True) -> str:
    """The file's text, with its line ends as they are. `lean` says that Lean or Lake has to read it too."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise Problem(f"{path} is larger than the limit of {MAX_FILE_BYTES // 10**6} MB. Split it.")
        text = path.read_bytes().decode("utf-8" if lean else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise Problem(f"{path}:{line} is not UTF-8. Save the file as UTF-8.") from None
    except OSError as error:
        raise Problem(f"Cannot read {path}: {error.strerror}.") from None
    if text.startswith("\ufeff"):
        raise Problem(
            f"{path} starts with a byte-order mark, which Lean rejects. Save it as UTF-8 without BOM."
        )
    return text
