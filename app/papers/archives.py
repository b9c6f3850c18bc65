"""Opens a paper's sources as arXiv serves them. Nothing is unpacked to the disk."""

import gzip
import io
import json
import posixpath
import re
import tarfile
import zlib
from contextlib import suppress
from pathlib import Path

from ...core.errors import Problem
from .sources import MAX_SOURCE_BYTES, SUFFIXES, ArchiveFiles

MAX_UNPACKED_BYTES, MAX_MEMBERS = 200_000_000, 10_000
DIRECTIONS = ("00README.json", "00README.XXX")
CLASS = re.compile(rb"^[^%\n]*\\document(?:class|style)\b(?![^{]{0,200}\{(?:standalone|subfiles)\})", re.M)


def is_packed(head: bytes) -> bool:
    """Whether a file that starts so is gzipped, or is a tar file."""
    return head.startswith(b"\x1f\x8b") or head[257:262] == b"ustar"


def unpacked(path: Path) -> bytes:
    """A browser may have taken the gzip off already."""
    with path.open("rb") as file:
        stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
        try:
            data = stream.read(MAX_UNPACKED_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise Problem(f"{path} is damaged, so download it again: {error}.") from None
    if len(data) > MAX_UNPACKED_BYTES:
        raise Problem(f"{path} unpacks to more than the limit of {MAX_UNPACKED_BYTES // 10**6} MB.")
    return data


def _members(path: Path, data: bytes) -> dict[str, bytes]:
    """The plain files. Only those that may be read have their content, and links are left out."""
    found: dict[str, bytes] = {}
    room = MAX_UNPACKED_BYTES
    # tarfile takes a header that was cut short for the end of the archive.
    if len(data) % tarfile.BLOCKSIZE:
        raise Problem(f"{path} is damaged, so download it again: it ends too early.")
    try:
        with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as archive:
            for number, member in enumerate(archive):
                name = posixpath.normpath(member.name)
                # A sparse member is larger than its share of the archive.
                if number >= MAX_MEMBERS or (room := room - member.size) < 0:
                    raise Problem(
                        f"{path} is past the limit of {MAX_MEMBERS:,} files or {MAX_UNPACKED_BYTES // 10**6} MB."
                    )
                if member.isfile() and not name.startswith(("/", "../")):
                    file = archive.extractfile(member)
                    wanted = name.lower().endswith(SUFFIXES) or name in DIRECTIONS
                    found[name] = file.read(MAX_SOURCE_BYTES + 1) if file and wanted else b""
    except tarfile.TarError as error:
        raise Problem(f"{path} is damaged, so download it again: {error}.") from None
    return found


def _directed(members: dict[str, bytes]) -> list[str]:
    """The main files that the author named for arXiv."""
    older = members.get("00README.XXX", b"").decode(errors="replace")
    named: list[str] = re.findall(r"^(\S+)[ \t]+toplevelfile\b", older, re.M)
    with suppress(ValueError, KeyError, TypeError, AttributeError, RecursionError):
        sources = json.loads(members.get("00README.json", b"{}"))["sources"]
        named += [str(each["filename"]) for each in sources if each.get("usage") == "toplevel"]
    return [name for name in dict.fromkeys(named) if name in members and name.lower().endswith(SUFFIXES)]


def documents(path: Path, data: bytes) -> list[tuple[ArchiveFiles, str]]:
    """Each file that may be the paper's main one, with the files that it sees."""
    members = _members(path, data) if data[257:262] == b"ustar" else {"main.tex": data}
    sources = [name for name in sorted(members) if name.lower().endswith((".tex", ".ltx", ".latex"))]
    mains = _directed(members) or [name for name in sources if CLASS.search(members[name])]
    if not (mains := mains or (sources if len(sources) == 1 else [])):
        raise Problem(f"{path} holds no LaTeX file with a `\\documentclass`.")
    return [(ArchiveFiles(path, members, posixpath.dirname(name)), f"{path}/{name}") for name in mains]
